/* Block light in a world's loaded chunks. It is worked out for a chunk when first asked for,
 * follows every change from then on, and is forgotten when nobody asks. Main thread only.
 *
 * A chunk's levels take up to 4 KiB, and none are kept if the palettes of the 27 chunks around hold
 * no emitter. An edit changes the levels in place, unless its effect reaches a chunk that nobody
 * asked about: then the light within reach of it is forgotten. A chunk that arrives, is replaced or
 * leaves forgets its own and its neighbours', and a redefined block type forgets all. */
#pragma once

#include "world/blocks/world.h"
#include "world/light/compute.h"

enum {
    VX_LIGHT_KEPT_STEPS = 512, /* a chunk's light lasts one to two times this after its last use */
    VX_LIGHT_MAX_KEPT = 8192,  /* chunks; one more forgets them all */
    /* Edits in one step that are followed in place. Further ones forget the light around them. */
    VX_LIGHT_REPAIRS_PER_STEP = 8,
};

/* 0 to VX_MAX_LIGHT: what blocks give or, if that is more, the world's ambient level less what the
 * block takes away. Chunks that are not loaded are dark and let nothing through. */
int vx_light_at(vx_world *world, vx_ivec3 block);
/* Whether every chunk is loaded that has a say in the block's level. */
bool vx_light_is_known(const vx_world *world, vx_ivec3 block);
/* The host calls it once a step. */
void vx_light_step(vx_world *world);

typedef struct vx_light_stats {
    size_t kept;       /* chunks */
    uint64_t computed; /* chunks worked out in full, since the start */
} vx_light_stats;

vx_light_stats vx_light_stats_of(const vx_world *world);

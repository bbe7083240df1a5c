/* Anything in the world that is not a block. */
#pragma once

#include "world/physics/physics.h"

/* No two actors of a world ever share one, so a stale id finds nothing. A player has the same one
 * in every world, and a copy of a world repeats those of the original. Zero is none. */
typedef uint64_t vx_actor_id;

typedef struct vx_level vx_level;
typedef struct vx_class vx_class;

typedef enum vx_actor_state {
    VX_ACTOR_SPAWNING, /* built, but left out of iterations and searches until the frame ends */
    VX_ACTOR_ALIVE,
    VX_ACTOR_DOOMED, /* gone when the frame ends */
} vx_actor_state;

enum { VX_ACTOR_NAME_SIZE = 33, VX_ACTOR_GRIDS = 2 };

/* See blame.h. */
typedef struct vx_blame {
    uint32_t spawner, instigator;
} vx_blame;

/* Its memory lasts as long as the factory, and is reused. Keep an id or a vx_actor_ref. */
typedef struct vx_actor {
    /* One cache line has all that physics reads, and the next has the rest of a step's needs. */
    _Alignas(64) vx_motion motion; /* with `look`, the transform */
    uint32_t slot;                 /* small and unique in its level, for side tables */
    uint32_t life;                 /* counts the uses of this memory */
    uint32_t revision;             /* grows whenever a property changes */
    uint8_t state;                 /* a vx_actor_state */
    uint8_t warps;                 /* counts teleports, and wraps */
    bool listed;                   /* in the level's list and grids */
    bool persistent;               /* it unloads and returns with its chunk */
    bool possessed;                /* a player steers it */
    bool hidden; /* a spectator: no search finds it, and it is not seen, heard, pushed or hurt */

    _Alignas(64) vx_actor_id id;
    vx_vec3 look;   /* length 1 */
    vx_ivec3 chunk; /* where the level has it filed; follows the position once a frame */
    vx_class *type;
    vx_level *level;
    uint32_t pool_slot; /* like `slot`, but unique among all levels of the factory */
    vx_blame blame;
    uint64_t instigator_until; /* a tick */
    bool stays_stored;         /* it is leaving the level, and its record is final */
    uint32_t list_index;
    uint32_t grid_index[VX_ACTOR_GRIDS];
    char name[VX_ACTOR_NAME_SIZE];
} vx_actor;

/* Finds an actor again without a look-up. All zeroes is none. */
typedef struct vx_actor_ref {
    vx_actor *actor;
    vx_actor_id id;
    uint32_t life;
} vx_actor_ref;

static inline vx_actor_ref vx_actor_ref_of(vx_actor *actor) {
    return (vx_actor_ref){actor, actor->id, actor->life};
}

/* NULL once the actor is gone, even if it has since returned with the same id. */
static inline vx_actor *vx_actor_deref(vx_actor_ref ref) {
    return ref.actor && ref.actor->id == ref.id && ref.actor->life == ref.life ? ref.actor : NULL;
}

typedef VX_ARRAY(vx_actor *) vx_actor_list;

/* Random ticks for the loaded blocks of some types. It knows where those blocks are, and draws from
 * them directly, so a step costs only the ticks that it gives. A chunk is searched once, and only
 * if its palette has such a type. That leaves it compressed. */
#pragma once

#include "core/random.h"
#include "world/block_data/type_set.h"
#include "world/blocks/world.h"

typedef struct vx_ticker {
    vx_type_set types;
    uint64_t chance; /* of a tick for one block in one step, in 2^-32 */
    vx_random random;
    uint64_t total; /* blocks */

    vx_map by_chunk;
    VX_ARRAY(struct vx_ticked_chunk *) chunks; /* NULL in a gap */
    VX_ARRAY(uint64_t) sums;                   /* a Fenwick tree of their counts */
    VX_ARRAY(uint32_t) gaps;
    VX_ARRAY(vx_ivec3) unsearched;
} vx_ticker;

/* Each block has a tick every `seconds` on average, which is at least a step. */
vx_ticker *vx_ticker_create(const vx_world *world, const vx_type_set *types, double seconds,
                            uint64_t seed) VX_ALLOCATES;
/* Accepts NULL. */
void vx_ticker_destroy(vx_ticker *ticker);

/* For a chunk that has not been changed since it was loaded. */
void vx_ticker_add_chunk(vx_ticker *ticker, const vx_chunk *chunk);
void vx_ticker_remove_chunk(vx_ticker *ticker, vx_ivec3 chunk);
/* Once a step: follows world->changes, and searches a share of the new chunks. */
void vx_ticker_follow(vx_ticker *ticker, const vx_world *world);

/* How many ticks a step has. */
uint64_t vx_ticker_roll(vx_ticker *ticker);
/* One of the blocks as of the last vx_ticker_follow(). There must be one. */
vx_ivec3 vx_ticker_pick(vx_ticker *ticker);

/* What both sides of the chunk cache compute alike: the rings of a view, and their hashes. */
#pragma once

#include "core/array.h"
#include "core/buffer.h"
#include "proto/keys.h"

enum {
    VX_RING_GROUND = 2, /* the innermost ring, which is a whole ball */
    VX_RING_GROUND_CHUNKS = 33,
    VX_RING_PARTS = 32, /* of a ring that is offered in detail */
    VX_RING_HASH_SIZE = 8,
};

/* Two bits for each chunk of a ring. */
typedef enum vx_ring_mark { VX_MARK_NONE, VX_MARK_WANTED, VX_MARK_CACHED } vx_ring_mark;

typedef VX_ARRAY(vx_ivec3) vx_ring;

/* Replaces `ring` with the chunks further than `radius` - 1 from `centre` and no further than
 * `radius`, by rising z, then y, then x. Some may be outside the world. */
vx_err vx_ring_list(vx_ring *ring, vx_ivec3 centre, int radius);

/* Where a part starts. That of number `parts` is the ring's end. */
static inline size_t vx_ring_part_start(const vx_ring *ring, size_t part, size_t parts) {
    return ring->count * part / parts;
}

/* Of an encoded chunk, or of a run of such hashes. It is keyed for one player, so that others
 * cannot build two chunks that this player would take for each other. */
uint64_t vx_ring_hash(const vx_public_key *player, vx_bytes bytes);

/* `marks` grows as needed. What lies past its end is VX_MARK_NONE. */
void vx_ring_set_mark(vx_writer *marks, size_t index, vx_ring_mark mark);
vx_ring_mark vx_ring_get_mark(vx_bytes marks, size_t index);

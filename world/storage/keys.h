/* Keys of the world's tables. They sort bytewise, so unlike values they are big-endian, and a
 * region's key is the start of the keys of its chunks, as a chunk's is of its actors'. */
#pragma once

#include "core/memory.h"
#include "world/blocks/position.h"

enum { VX_REGION_KEY_SIZE = 12, VX_CHUNK_KEY_SIZE = 14, VX_ACTOR_KEY_SIZE = 22 };

/* No world comes near a tick or an actor's id this large, and counting on from it stays within what
 * packets carry. A stored one above it is damage. */
#define VX_MAX_STORED_COUNT (UINT64_C(1) << 62)

typedef struct vx_store_key {
    uint8_t data[VX_ACTOR_KEY_SIZE];
    size_t size;
} vx_store_key;

static inline vx_bytes vx_store_key_bytes(const vx_store_key *key) {
    return (vx_bytes){key->data, key->size};
}

vx_store_key vx_number_key(uint64_t number);
vx_store_key vx_world_number_key(uint32_t number);
vx_store_key vx_region_key(vx_ivec3 region);
vx_store_key vx_chunk_key(vx_ivec3 chunk);
vx_store_key vx_actor_key(vx_ivec3 chunk, uint64_t id);

/* The reverse. Both are false for a key that is too short, or outside the world. */
bool vx_key_region(vx_bytes key, vx_ivec3 *region);
bool vx_key_chunk(vx_bytes key, vx_ivec3 *chunk);
/* False for a key that is too short, or whose id no actor can have. */
bool vx_key_actor_id(vx_bytes key, uint64_t *id);

/* The number in bytes `from` to `end` - 1 of a key. False if the key is shorter. */
bool vx_key_part(vx_bytes key, size_t from, size_t end, uint64_t *number);

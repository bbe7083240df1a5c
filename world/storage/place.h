/* Where a world's records are. World 0 has them in the tables of their names. Every other has them
 * in `world_data`, after a prefix of its big-endian number and the table's: one range of keys. */
#pragma once

#include "world/storage/tables.h"

enum { VX_WORLD_NUMBER_SIZE = 4, VX_WORLD_PREFIX_SIZE = 5 };

/* False for the tables that belong to the server as a whole. */
bool vx_table_is_per_world(vx_table table);

/* A record as the database has it. */
typedef struct vx_stored_key {
    vx_table table;
    size_t prefix_size, size;
    uint8_t data[VX_WORLD_PREFIX_SIZE + VX_STORE_MAX_KEY + 1];
} vx_stored_key;

static inline vx_bytes vx_stored_key_bytes(const vx_stored_key *key) {
    return (vx_bytes){key->data, key->size};
}

void vx_stored_key_make(vx_stored_key *stored, uint32_t world, vx_table table, vx_bytes key);

/* A record as its world sees it. */
typedef struct vx_world_key {
    uint32_t world;
    vx_table table;
    vx_bytes key;
} vx_world_key;

/* The reverse. A key of `world_data` that has no valid prefix stays in that table. */
vx_world_key vx_world_key_of(vx_table table, vx_bytes key);

/* Whether a record of world 0's meta table is the server's, and so outlives that world. */
bool vx_meta_is_servers(vx_bytes key);

static inline size_t vx_table_prefix_size(vx_table table) {
    return table == VX_TABLE_WORLD_DATA ? VX_WORLD_PREFIX_SIZE : 0;
}

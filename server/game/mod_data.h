/* What mods keep in the world: values by key, for the mod as a whole or for one player. It is held
 * in memory, and a change is part of its step's commit. It outlives the mod that wrote it. */
#pragma once

#include "core/array.h"
#include "core/map.h"
#include "core/text_index.h"
#include "world/storage/store.h"

enum {
    VX_MAX_DATA_KEY = 128,
    VX_MAX_DATA_VALUE = 256 * 1024,
    VX_MAX_PLAYER_DATA = 1024 * 1024, /* of one mod */
    VX_DATA_OVERHEAD = 96,            /* what an entry counts for beyond its key and value */
};

typedef struct vx_data_entry {
    char *value; /* NULL if its record is damaged */
    char key[];
} vx_data_entry;

/* One mod's values for one owner. */
typedef struct vx_data_bucket {
    vx_text_index entries;
    size_t bytes;
    uint64_t history; /* a hash of the changes since it was read, for replays */
} vx_data_bucket;

/* All zeroes is empty. */
typedef struct vx_mod_data {
    vx_map buckets; /* by mod */
} vx_mod_data;

/* `owner` is a player's number, or 0 for the mods' own data. Any thread; free it after a failure
 * too. */
vx_err vx_mod_data_read(vx_store *store, uint32_t owner, vx_mod_data *data);
void vx_mod_data_free(vx_mod_data *data);

vx_data_bucket *vx_mod_data_bucket(vx_mod_data *data, const char *mod);

typedef struct vx_data_place {
    vx_store *store;
    vx_data_bucket *bucket;
    uint32_t owner;
    const char *mod;
    size_t max_bytes;
} vx_data_place;

/* A NULL value deletes. VX_ERR_LIMIT, changing nothing, if the bucket would grow past its limit. */
vx_err vx_mod_data_put(const vx_data_place *place, const char *key, const char *value);

/* Adds a hash of each mod's changes, for a replay to compare. */
void vx_mod_data_write_digest(const vx_mod_data *data, vx_writer *out);

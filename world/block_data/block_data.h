/* What the blocks of the loaded chunks hold. A change goes to the store at once, and so into the
 * commit of its step. When a block is replaced, all that it held goes with it, but that the content
 * of its inventories waits as spills. Main thread only. */
#pragma once

#include "world/block_data/timer_heap.h"
#include "world/storage/loader.h"

enum {
    VX_MAX_CHUNK_DATA = 2 * 1024 * 1024, /* values, texts and timers, each with its overhead */
    VX_DATUM_OVERHEAD = 128,
    VX_MAX_CHUNK_TEXTS = 512,
};

typedef struct vx_chunk_data {
    vx_map blocks; /* the first vx_datum of each, by its index */
    size_t bytes, texts;
} vx_chunk_data;

/* The owner of the `open` forms of inventories. */
typedef struct vx_inventory_host {
    /* Brings the datum's value up to date, through vx_block_data_update(). With `close` it also
     * frees the open form. */
    void (*flush)(void *user, vx_datum *datum, bool close);
    void *user;
} vx_inventory_host;

typedef struct vx_block_data {
    vx_world_keeper keeper;
    vx_world *world;
    vx_loader *loader;
    const uint64_t *tick;
    vx_inventory_host inventories;

    vx_map chunks; /* of vx_chunk_data, for those that hold or have held anything */
    vx_map timers; /* a vx_timer_heap for each mod */
    VX_ARRAY(vx_datum *) spills;
    vx_map changed_texts; /* a bit for each side, by block; replication empties it */
    uint64_t history;     /* a hash of all changes, for replays */
} vx_block_data;

/* Before any chunk is loaded. The three must outlive it. */
void vx_block_data_init(vx_block_data *data, vx_world *world, vx_loader *loader,
                        const uint64_t *tick);
/* Accepts all zeroes. */
void vx_block_data_free(vx_block_data *data);

void vx_block_data_load(vx_block_data *data, const vx_record *records, size_t count);
void vx_block_data_unload(vx_block_data *data, vx_ivec3 chunk);

static inline vx_chunk_data *vx_chunk_data_of(const vx_block_data *data, vx_ivec3 chunk) {
    return vx_map_get(&data->chunks, vx_key_ivec3(chunk));
}

/* The rest follow by `next`. They are in the order of kind and name, and good until the block or
 * what it holds is changed. */
static inline vx_datum *vx_block_data_first(const vx_block_data *data, vx_ivec3 at) {
    const vx_chunk_data *chunk = vx_chunk_data_of(data, vx_chunk_of_block(at));
    return chunk ? vx_map_get(&chunk->blocks, vx_key_number(vx_block_index(at))) : NULL;
}

/* Whether replacing the block would remove or spill anything. */
bool vx_block_data_holds(vx_block_data *data, vx_ivec3 at);
vx_datum *vx_block_data_find(const vx_block_data *data, vx_ivec3 at, unsigned kind,
                             const char *name);
/* VX_ERR_CORRUPT for one that is damaged. Accepts NULL. */
vx_err vx_datum_check_sound(const vx_datum *datum);

/* Adds or replaces one. It refuses air, and what is over a limit. The chunk must be loaded. */
vx_err vx_block_data_put(vx_block_data *data, vx_ivec3 at, unsigned kind, const char *name,
                         vx_bytes value);
/* Accepts NULL. */
void vx_block_data_remove(vx_block_data *data, vx_datum *datum);

/* An inventory that holds nothing has an empty value, and no record. This adds such a one. */
vx_datum *vx_block_data_add_inventory(vx_block_data *data, vx_ivec3 at, const char *name);
/* For an inventory or a spill. */
void vx_block_data_update(vx_block_data *data, vx_datum *datum, vx_bytes value);

vx_timer_heap *vx_block_data_timers(vx_block_data *data, const char *mod);

/* Appends what the block holds. Only a copy `with_items` has its inventories. */
void vx_block_data_copy(vx_block_data *data, vx_ivec3 at, bool with_items, vx_writer *copy);
/* For a block that has just been set. The texts turn by `orientation`. It fails if something did
 * not fit in the chunk, and has then added the rest. */
vx_err vx_block_data_paste(vx_block_data *data, vx_ivec3 at, vx_bytes copy, unsigned orientation);

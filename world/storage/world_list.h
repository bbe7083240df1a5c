/* The server's list of worlds. A world's number is never used again; its name may be. */
#pragma once

#include "core/array.h"
#include "world/storage/save.h"

enum { VX_WORLD_NAME_SIZE = 33 };

#define VX_MAIN_WORLD "main"

/* Records hold the numbers. */
typedef enum vx_world_stage {
    VX_WORLD_READY,
    VX_WORLD_MAKING, /* being copied or imported; it is purged after a crash */
    VX_WORLD_SET_ASIDE,
    VX_WORLD_PURGING,
    VX_WORLD_DAMAGED, /* its record cannot be read, and is kept as it is */
} vx_world_stage;

typedef struct vx_world_record {
    uint32_t number;
    char name[VX_WORLD_NAME_SIZE];
    char group[VX_WORLD_NAME_SIZE]; /* its worlds share inventories; "" shares with none */
    vx_world_stage stage;
    bool temporary;
    bool open;            /* it was loaded, so its journal may need replaying */
    uint8_t mode;         /* 0 follows players.mode; else vx_mode + 1 */
    uint8_t game_state;   /* 0 playing, 1 paused, 2 stopped */
    int32_t spawn_radius; /* -1 follows the setting */
    bool locked;          /* only staff may build */
    uint64_t seed;
    vx_id terrain;
    int64_t unix_ms; /* when it was made or set aside */
} vx_world_record;

typedef VX_ARRAY(vx_world_record) vx_world_records;

/* Any thread. Replaces the content of `records`, in order of number. If world 0 never had a record,
 * it gets that of a ready world "main". A damaged one is named "damaged-NUMBER". */
vx_err vx_world_records_read(vx_store *store, vx_world_records *records);
/* The one that is ready and has this name, or NULL. */
vx_world_record *vx_world_records_find(const vx_world_records *records, const char *name);

/* Does nothing for a damaged one. */
void vx_world_record_put(vx_store *store, const vx_world_record *record);
void vx_world_record_delete(vx_store *store, uint32_t number);

/* Replaces the content of `writer`. */
void vx_world_record_encode(vx_writer *writer, const vx_world_record *record);
/* VX_ERR_NOT_FOUND for the mark that world 0 is gone. */
vx_err vx_world_record_decode(vx_bytes key, vx_bytes value, vx_world_record *record);

uint32_t vx_world_number_take(vx_save *root);
vx_err vx_world_name_check(const char *name);

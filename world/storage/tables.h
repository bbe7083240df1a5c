/* The tables, and the types that the store and its parts share. */
#pragma once

#include "core/buffer.h"

typedef struct vx_store vx_store;
/* The number of the world that it is a view of. */
uint32_t vx_store_world(const vx_store *store);

typedef struct vx_snapshot vx_snapshot;

/* How messages about damage end. */
#define VX_RESTORE_ADVICE "bring back a backup with `voxel-world restore FILE --force`"

#define VX_REPAIR_ADVICE "run `voxel-world repair`, or " VX_RESTORE_ADVICE

/* The name, and the version of the records that this release writes. A record can gain fields at
 * its end without a new version. Rows are only ever added, at the end. */
#define VX_TABLES(X)               \
    X(META, "meta", 1)             \
    X(RECIPES, "recipes", 1)       \
    X(REGIONS, "regions", 1)       \
    X(CHUNKS, "chunks", 1)         \
    X(JOURNAL, "journal", 1)       \
    X(PLAYERS, "players", 1)       \
    X(NAMES, "names", 1)           \
    X(ACTORS, "actors", 1)         \
    X(MOD_DATA, "mod_data", 1)     \
    X(ROLES, "roles", 1)           \
    X(ACCESS, "access", 1)         \
    X(AUTHORS, "authors", 1)       \
    X(AREAS, "areas", 1)           \
    X(AUDIT, "audit", 1)           \
    X(BLOCK_DATA, "block_data", 1) \
    X(WORLDS, "worlds", 1)         \
    X(PARKED, "parked", 1)         \
    X(WORLD_DATA, "world_data", 1) \
    X(CLUSTER, "cluster", 1)       \
    X(TOKENS, "tokens", 1)         \
    X(MODERATION, "moderation", 1) \
    X(ADDRESSES, "addresses", 1)   \
    X(HISTORY, "history", 1)

typedef enum vx_table {
#define VX_TABLE_CODE(code, name, version) VX_TABLE_##code,
    VX_TABLES(VX_TABLE_CODE)
#undef VX_TABLE_CODE
        VX_TABLE_COUNT
} vx_table;

enum { VX_STORE_FORMAT = 1, VX_STORE_MAX_KEY = 255, VX_STORE_MAX_RECORD = 256 << 20 };

enum { VX_MAX_FROZEN_WORLDS = 128 };

/* Every transaction has a write and then a sync. One whose sync fails may be on the disk or not. */
typedef enum vx_disk_call { VX_DISK_WRITE, VX_DISK_SYNC } vx_disk_call;

/* The host's say in each call, on the thread that writes. It may take its time, and returns 0 or
 * the errno that the call fails with. */
typedef struct vx_disk {
    int (*permit)(void *user, vx_disk_call call); /* may be NULL */
    void *user;
} vx_disk;

typedef struct vx_store_def {
    const char *directory;   /* the world's own folder, USER/world; made if missing */
    size_t map_bytes;        /* address space to start with; it grows as needed */
    size_t max_queued_bytes; /* the store is `full` above this */
    unsigned retry_ms;       /* the pause after a failed transaction */
    unsigned patience_ms;    /* how long a sync or the close waits for one transaction */
    bool threadless;         /* vx_store_poll() does the writing, so that a run is repeatable */
    bool scrubs;             /* unless it is threadless: looks for damage in the background */
    vx_disk disk;
    /* If set, the store reads this in place of the folder, and must never be committed. */
    const vx_snapshot *snapshot;
} vx_store_def;

typedef struct vx_store_status {
    uint64_t committed, durable; /* batch numbers, from 0 at each opening */
    size_t queued_bytes;
    bool full;           /* the host must refuse edits until this clears */
    bool failing;        /* the latest transaction failed; it is being retried */
    bool damaged;        /* it failed because of a bad page, which also makes the store full */
    const char *message; /* why, or ""; good until the next poll */
} vx_store_status;

typedef struct vx_record {
    vx_bytes key, value; /* good during the visit */
    vx_err damage;       /* if set, the value is empty and vx_error_message() says why */
} vx_record;

/* An error ends the scan, which returns it. A visitor must not read or close the store. */
typedef vx_err vx_record_visitor(void *user, const vx_record *record);

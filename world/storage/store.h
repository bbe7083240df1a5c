/* Tables of versioned, checksummed records. The main thread gathers writes into batches, and one
 * storage thread makes each batch durable, whole or not at all. */
#pragma once

#include "core/buffer.h"

typedef struct vx_store vx_store;
typedef struct vx_snapshot vx_snapshot;

/* How messages about damage end. */
#define VX_RESTORE_ADVICE "bring back a backup with `voxel-world restore FILE --force`"
#define VX_REPAIR_ADVICE "run `voxel-world repair`, or " VX_RESTORE_ADVICE

/* The name, and the version of the records that this release writes. A record can gain fields at
 * its end without a new version. Rows are only ever added, at the end. */
#define VX_TABLES(X)           \
    X(META, "meta", 1)         \
    X(RECIPES, "recipes", 1)   \
    X(REGIONS, "regions", 1)   \
    X(CHUNKS, "chunks", 1)     \
    X(JOURNAL, "journal", 1)   \
    X(PLAYERS, "players", 1)   \
    X(NAMES, "names", 1)       \
    X(ACTORS, "actors", 1)     \
    X(MOD_DATA, "mod_data", 1) \
    X(ROLES, "roles", 1)       \
    X(ACCESS, "access", 1)     \
    X(AUTHORS, "authors", 1)   \
    X(AREAS, "areas", 1)       \
    X(AUDIT, "audit", 1)

typedef enum vx_table {
#define VX_TABLE_CODE(code, name, version) VX_TABLE_##code,
    VX_TABLES(VX_TABLE_CODE)
#undef VX_TABLE_CODE
        VX_TABLE_COUNT
} vx_table;

enum { VX_STORE_FORMAT = 1, VX_STORE_MAX_KEY = 255, VX_STORE_MAX_RECORD = 256 << 20 };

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

vx_store_def vx_store_def_default(void);

/* VX_ERR_BUSY if the world is open elsewhere, _VERSION if it is from a newer release, and _CORRUPT
 * if its database is lost or damaged. None of them changes the database. */
vx_err vx_store_open(const vx_store_def *def, vx_store **store);
/* Waits for the committed batches, drops the open one, unlocks the world and releases the opener's
 * reference. An error means that the disk refused batches, none of which was reported durable.
 * After VX_ERR_TIMEOUT the world stays locked until the disk answers. */
vx_err vx_store_close(vx_store *store);
/* Any thread. A reference keeps reads safe: after the close they fail with VX_ERR_CANCELLED. */
vx_store *vx_store_retain(vx_store *store);
void vx_store_release(vx_store *store);

/* Writing is for the main thread. It copies, never fails and never waits for the disk. */

/* A key has 1 to VX_STORE_MAX_KEY bytes. */
void vx_store_put(vx_store *store, vx_table table, vx_bytes key, vx_bytes value);
void vx_store_delete(vx_store *store, vx_table table, vx_bytes key);
/* Lets the records before `key` go, a few with each transaction from the open batch's on. */
void vx_store_expire(vx_store *store, vx_table table, vx_bytes key);
/* Whether the open batch holds anything. */
bool vx_store_changed(const vx_store *store);
/* Closes the open batch. Everything written so far is safe once `durable` reaches the number
 * returned. With nothing written it costs nothing, and returns the same number as before. */
uint64_t vx_store_commit(vx_store *store);

typedef struct vx_store_status {
    uint64_t committed, durable; /* batch numbers, from 0 at each opening */
    size_t queued_bytes;
    bool full;           /* the host must refuse edits until this clears */
    bool failing;        /* the latest transaction failed; it is being retried */
    bool damaged;        /* it failed because of a bad page, which also makes the store full */
    const char *message; /* why, or ""; good until the next poll */
} vx_store_status;

/* Cheap. A threadless store first tries to write what is committed. */
vx_store_status vx_store_poll(vx_store *store);
/* The same `full`, without the writing. */
bool vx_store_full(vx_store *store);
/* Blocks until all that is committed is durable, or an attempt fails or outlasts the patience. For
 * start-up, shutdown and tools. */
vx_err vx_store_sync(vx_store *store);

/* Reading is for any thread, and sees every write made so far, durable or not. It takes no lock
 * that a slow write holds, but may have to fetch a page from the disk. */

/* Replaces the content of `value`. VX_ERR_NOT_FOUND, or _CORRUPT or _VERSION for a record that
 * exists but cannot be read, which must not be treated as absent. */
vx_err vx_store_get(vx_store *store, vx_table table, vx_bytes key, vx_writer *value);

/* Any thread. All that is durable now. It holds up neither writes nor the close. */
vx_err vx_store_snapshot(vx_store *store, vx_snapshot **snapshot);

typedef struct vx_record {
    vx_bytes key, value; /* good during the visit */
    vx_err damage;       /* if set, the value is empty and vx_error_message() says why */
} vx_record;

/* An error ends the scan, which returns it. A visitor must not read or close the store. */
typedef vx_err vx_record_visitor(void *user, const vx_record *record);

/* Visits, in order, the keys from `first` on that share its first `prefix_size` bytes. */
vx_err vx_store_scan(vx_store *store, vx_table table, vx_bytes first, size_t prefix_size,
                     vx_record_visitor *visit, void *user);

/* Shared records. To share another kind: define a vx_shared_kind, add it to the list in records.c,
 * and call vx_shared_publish() after each local change. The database needs nothing new. */
#pragma once

#include "server/cluster/accounts/state.h"

enum { VX_SHARED_ID_SIZE = 128, VX_SHARED_VALUE_SIZE = 32768 };

/* For what a server brings: it counts unless the cluster's record lasts at least as long. */
#define VX_STAMP_BROUGHT 0

typedef struct vx_shared_kind vx_shared_kind;

typedef struct vx_shared_record {
    const vx_shared_kind *kind;
    /* Without spaces. If it begins with a player's key in hexadecimal, `rekey` moves the record. */
    char id[VX_SHARED_ID_SIZE];
    int64_t stamp;    /* of two versions the one with the greater counts */
    int64_t until_ms; /* 0 if it has no end */
    vx_bytes value;   /* empty if it is removed. It may gain fields at its end */
} vx_shared_record;

struct vx_shared_kind {
    const char *name; /* stored */
    int variant;      /* for kinds that share their functions */
    bool unversioned; /* its records never change, so their versions are not kept here */
    bool can_clash;   /* see voxeld.find_clashes() */
    /* Makes the local copy agree. It may be given one version twice. `before` may be NULL.
     * After VX_ERR_BUSY it is given it again soon. */
    vx_err (*apply)(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before);
    /* May be NULL. On a worker: reads what `apply` will, so that the step finds it in memory. */
    void (*prefetch)(vx_store *store, const vx_shared_record *record);

    /* May be NULL. For joining: turns a record of `table` into a shared one, with its value in
     * `value`. False if it is not to be shared. It sees only the first `head_size` bytes, if set.
     */
    bool (*collect)(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value);
    vx_table table;
    size_t head_size;
    /* May be NULL. Whether a record that grants something was removed while the server ran alone.
     */
    bool (*is_withdrawn)(const vx_shared_accounts *self, const vx_shared_record *record);
};

extern const vx_shared_kind vx_shared_names, vx_shared_definitions, vx_shared_assignments,
    vx_shared_listings[VX_LIST_COUNT], vx_shared_kicks, vx_shared_notes, vx_shared_audit;

/* In the order in which they are brought. NULL past the last. */
const vx_shared_kind *vx_shared_kind_at(size_t index);
/* NULL for a kind of a later release. */
const vx_shared_kind *vx_shared_kind_named(const char *name);

/* For an id that is KEY or KEY@SERVER. */
vx_err vx_shared_parse_id(const char *id, vx_public_key *key, char server[VX_CLUSTER_NAME_SIZE]);

extern const vx_cluster_operation vx_shared_change;
/* Stamps the record, and sends it through the outbox. */
void vx_shared_publish(vx_shared_accounts *self, vx_shared_record *record);
/* Applies a record from the database, unless this server has a later version. False if it
 * must be tried again. */
bool vx_shared_take(vx_shared_accounts *self, const vx_shared_record *record);

/* Appends what voxeld.parse_records() reads. */
void vx_shared_write_line(vx_writer *lines, const vx_shared_record *record);
/* Appends the lines as a parameter, and frees them. */
void vx_shared_put_lines(vx_writer *params, vx_writer *lines);

/* The latest version of each record is kept in VX_TABLE_CLUSTER, also of a removed one. */

/* What the keys of a kind's versions begin with, or with NULL those of all kinds. */
void vx_version_prefix(int64_t cluster_id, const vx_shared_kind *kind, vx_writer *key);
/* The value points into `stored`. */
bool vx_version_decode(const vx_record *stored, vx_shared_record *version);
/* Any thread. False if there is none. The value points into `buffer`. */
bool vx_version_read(vx_store *store, int64_t cluster_id, const vx_shared_record *of,
                     vx_shared_record *version, vx_writer *buffer);

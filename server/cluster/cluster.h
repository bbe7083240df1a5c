/* This server as a member of a cluster. A lone server's vx_cluster is NULL. Main thread only.
 * Nothing here waits, and all that the database says goes through the tape. Callbacks run at the
 * start of a step, never within the call that asked.
 *
 * Each file of server/cluster/schema is applied once, in the order of their names. The first has
 * the functions that the others build on. */
#pragma once

#include "proto/keys.h"
#include "server/database/values.h"
#include "server/worlds/worlds.h"

enum { VX_CLUSTER_NAME_SIZE = 33, VX_CLUSTER_ADDRESS_SIZE = 272, VX_CLUSTER_MAX_MEMBERS = 1000 };
enum { VX_CLUSTER_MAX_REQUESTS = 8192, VX_CLUSTER_MAX_QUEUED_BYTES = 128 << 20 };

typedef struct vx_cluster_member {
    char name[VX_CLUSTER_NAME_SIZE];
    char group[VX_CLUSTER_NAME_SIZE]; /* may be empty */
    char inventory_group[VX_CLUSTER_NAME_SIZE];
    char address[VX_CLUSTER_ADDRESS_SIZE]; /* HOST:PORT, for clients */
    char version[32];
    uint8_t key[VX_KEY_SIZE];
    uint32_t players, places;
    bool up, draining;
} vx_cluster_member;

typedef enum vx_cluster_state {
    VX_CLUSTER_CONNECTING, /* no attempt has ended yet */
    VX_CLUSTER_UP,
    VX_CLUSTER_AWAY,
    VX_CLUSTER_REFUSED /* the database answers, but does not take this server */
} vx_cluster_state;

/* What was found to be older than the rest of the cluster remembers. These are bits. */
typedef enum vx_cluster_restore {
    VX_RESTORED_MEMBER = 1,  /* this server: what it believes that it holds may be elsewhere */
    VX_RESTORED_DATABASE = 2 /* it has lost changes, and its change numbers have gone back */
} vx_cluster_restore;

typedef struct vx_cluster {
    vx_worlds *worlds;
    vx_common *common;
    vx_cluster_state state;
    char problem[VX_ERROR_MESSAGE_SIZE]; /* why it is not up */
    /* A part may set `draining`, and the others learn of it at once. In a replay `key` is not the
     * recorded server's. */
    vx_cluster_member self;
    VX_ARRAY(vx_cluster_member) members; /* as last known, with this one, in the order of names */
    /* The restores that the operator has not yet accepted with `cluster accept`. Meanwhile the
     * link is up, but no belongings may be handed over. It outlasts a restart. */
    unsigned restores;

    /* Each part's own state, set by the part. */
    struct vx_custody *custody;

    struct vx_transfers *transfers;

    struct vx_shared_accounts *accounts;

    struct vx_messages *messages;
    struct vx_whereabouts *whereabouts;
    struct vx_shared *shared;

    struct vx_cluster_core *core;
} vx_cluster;

static inline bool vx_cluster_is_up(const vx_cluster *cluster) {
    return cluster && cluster->state == VX_CLUSTER_UP;
}

/* VX_ERR_REFUSED for NULL, and VX_ERR_BUSY unless it is up. The words suit players too. */
vx_err vx_cluster_check_up(const vx_cluster *cluster);
/* NULL if there is none. Good until the next step. */
const vx_cluster_member *vx_cluster_find(const vx_cluster *cluster, const char *name);

/* Requests. Each is one statement and one transaction, and they run in the order of asking. */

/* After a failure `rows` is empty and vx_error_message() says why. VX_ERR_INVALID: the statement
 * failed, and changed nothing. VX_ERR_IO: the link was lost, and it MAY have taken effect. */
typedef void vx_cluster_answer(void *user, vx_err err, vx_sql_rows *rows);

/* `sql` must be a constant. It frees `params`, whatever happens; they may be NULL, as may `answer`
 * and `id`. It fails at once unless the link is up and has room. Otherwise `answer` is called
 * exactly once, usually in the next step, and at the latest when the server stops. */
vx_err vx_cluster_ask(vx_cluster *cluster, const char *sql, vx_writer *params,
                      vx_cluster_answer *answer, void *user, uint64_t *id);
/* Its answer is dropped, though the statement still runs. Accepts 0 and an answered request. */
void vx_cluster_cancel(vx_cluster *cluster, uint64_t id);

/* Parts. */

/* A kind of operation in the outbox. */
typedef struct vx_cluster_operation {
    const char *name; /* stored, so it and its parameters never change */
    const char *sql;  /* one statement */
    /* May be NULL. Not called if the answer was lost with the link. */
    void (*on_applied)(void *part, uint64_t number, vx_sql_rows *rows);
    /* Whether the outbox goes on without it if it raises an error. Otherwise that ends the
     * connection, and it is sent again. Never set it where that could double or lose something. */
    bool may_be_skipped;
} vx_cluster_operation;

/* A query that runs when the link comes up, after voxeld.wake(topic), and every few seconds. One
 * runs at a time, and a wake-up meanwhile has it run again. */
typedef struct vx_cluster_reader {
    const char *topic;
    const char *sql;                                   /* give it a LIMIT */
    void (*put_params)(void *part, vx_writer *params); /* may be NULL */
    bool (*take)(void *part, vx_sql_rows *rows);       /* true to be run again at once */
} vx_cluster_reader;

/* Any member may be left out. */
typedef struct vx_cluster_part {
    const vx_cluster_operation *operations;
    size_t operation_count;
    const vx_cluster_reader *readers;
    size_t reader_count;
    /* Once, before mods start. The store, the accounts and the list of worlds are loaded. */
    vx_err (*load)(void *part);
    void (*step)(void *part); /* in each step, after the answers */
    void (*on_up)(void *part);
    void (*on_down)(void *part); /* after the open requests have failed */
    /* Once for each restore, before on_up if it is found on joining. What it writes is in the same
     * commit as the note that it was noticed. Readers must start again from change 0. */
    void (*on_restore)(void *part, vx_cluster_restore what);
    void (*on_members)(void *part); /* `members` has changed */
    bool (*is_busy)(void *part);    /* true keeps an empty server stepping every 16 ms */
    /* Play has ended, and the last save follows. What it posts or asks is still sent, if the
     * database takes it within two seconds, but nothing more is answered. */
    void (*on_stop)(void *part);
    void (*destroy)(void *part); /* latest part first, before the worlds and sessions go */
} vx_cluster_part;

/* Before the cluster is loaded: see create_cluster_parts() in startup.c. `def` must be a constant.
 */
void vx_cluster_add_part(vx_cluster *cluster, const vx_cluster_part *def, void *part);
/* Has this server's readers of the topic run soon. */
void vx_cluster_wake(vx_cluster *cluster, const char *topic);

/* What lifecycle.c, requests.c, readers.c, membership.c and outbox.c share. No part sees it. */
#pragma once

#include "server/cluster/records.h"
#include "server/database/link.h"

typedef struct vx_joined_part {
    const vx_cluster_part *def;
    void *part;
} vx_joined_part;

typedef struct vx_open_request {
    vx_cluster_answer *answer; /* NULL once it is cancelled */
    void *user;
    size_t size;
    uint64_t asked_ms;
    bool reports_failure; /* nobody else will */
} vx_open_request;

/* The open ones are those from `first` on, and `first_id` is the id of the oldest. */
typedef struct vx_requests {
    VX_ARRAY(vx_open_request) all;
    size_t first, bytes;
    uint64_t first_id;
} vx_requests;

typedef struct vx_running_reader {
    const vx_cluster_reader *def;
    void *part;
    bool wanted, running, failing;
    uint64_t began_ms;
} vx_running_reader;

typedef struct vx_queued_operation {
    const vx_cluster_operation *kind;
    void *part;
    uint64_t run;
    uint64_t commits; /* how many there had been when it was posted */
    uint64_t batch;   /* that holds it, once it is committed */
    vx_writer params;
} vx_queued_operation;

/* Item `first` has the number after the latest applied one. The other counters are numbers. */
typedef struct vx_outbox {
    VX_ARRAY(vx_queued_operation) all;
    size_t first, bytes;
    uint64_t committed, durable, sent;
    bool has_gaps; /* records were lost */
    vx_writer record;
} vx_outbox;

typedef struct vx_membership {
    enum {
        VX_MEMBERSHIP_NONE,
        VX_MEMBERSHIP_NOTING,   /* a restore was found, and the note of it is not yet durable */
        VX_MEMBERSHIP_RESUMING, /* the database is being told */
        VX_MEMBERSHIP_SETTLED   /* the outbox may send */
    } stage;
    uint64_t note;            /* the operation that is in the same commit as that note */
    uint64_t key_start;       /* of this server, as the database has it */
    uint64_t lost_generation; /* to be replaced; or 0 */
    char wanted_address[VX_CLUSTER_ADDRESS_SIZE];
    bool beating, beat_wanted, has_joined;
    vx_cluster_member told; /* as of the latest heartbeat */
    uint64_t beat_ms, marked_ms;
    uint64_t refused_ms; /* when it was first refused since it last joined; or 0 */
    int64_t marked_changes;
    VX_ARRAY(vx_cluster_member) incoming;
} vx_membership;

typedef struct vx_cluster_core {
    vx_database_link *link; /* NULL in a replay */
    vx_writer events;
    VX_ARRAY(vx_joined_part) parts;
    VX_ARRAY(vx_running_reader) readers;
    vx_requests requests;
    vx_outbox outbox;
    vx_membership membership;
    vx_cluster_record record; /* after a change, call vx_cluster_save_record() */
    uint64_t run;
    bool stopping;
    uint64_t failures, losses, set_aside;
    vx_histogram delays;
} vx_cluster_core;

#define VX_TELL_PARTS(cluster, hook, ...)                         \
    do {                                                          \
        VX_EACH (vx_told, &(cluster)->core->parts)                \
            if (vx_told->def->hook)                               \
                vx_told->def->hook(vx_told->part, ##__VA_ARGS__); \
    } while (0)

/* requests.c */

/* Takes over the job, whatever the state and the limits. Returns its id. */
uint64_t vx_requests_submit(vx_cluster *cluster, vx_database_job *job, vx_cluster_answer *answer,
                            void *user);
/* Answers the oldest. `message` is for a failure. */
void vx_requests_answer(vx_cluster *cluster, vx_err err, const char *message, vx_bytes rows);
/* Those that are open now. */
void vx_requests_fail_all(vx_cluster *cluster, const char *message);

static inline size_t vx_requests_open(const vx_requests *requests) {
    return requests->all.count - requests->first;
}

/* readers.c */

void vx_readers_want_all(vx_cluster *cluster);
void vx_readers_run(vx_cluster *cluster);

/* membership.c */

extern const vx_cluster_part vx_membership_part;
void vx_membership_join(vx_cluster *cluster);
void vx_membership_step(vx_cluster *cluster);
void vx_membership_sign_off(vx_cluster *cluster);
void vx_cluster_save_record(vx_cluster *cluster);

/* outbox.c */

extern const vx_cluster_part vx_outbox_part;
/* Sends what has become durable. */
void vx_outbox_send(vx_cluster *cluster);
/* Whether `run` posted the operation, which is the latest applied one or a later one. */
bool vx_outbox_knows(const vx_cluster *cluster, uint64_t number, uint64_t run);
/* Drops the operations up to that number. */
void vx_outbox_note_applied(vx_cluster *cluster, uint64_t number);

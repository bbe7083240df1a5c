/* Mods' shared values and queues, in the database.
 *
 * Taking an entry only marks it as this server's. Once the mod has it, the outbox deletes it, so
 * that is in the same commit as what the mod did with it. An entry that never reached the mod,
 * because of a reload, a crash or a lost answer, is returned to its place. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/cluster/shared_request.h"

/* All zeroes but for the request at the start. It must not move. */
typedef struct vx_shared_call {
    vx_shared_request request;
    uint64_t id;
    bool asked, answered;
    bool holds_entry; /* or may do */
    vx_err err;
    char *failure;
} vx_shared_call;

void vx_shared_add(vx_cluster *cluster);

/* Sends the request if it has not been sent. Call it until it fails or sets `done`. */
vx_err vx_shared_advance(vx_cluster *cluster, vx_shared_call *call, bool *done);
/* For a take that is done: the mod has the entry, if there was one. */
void vx_shared_finish_entry(vx_cluster *cluster, vx_shared_call *call);
/* Frees its contents. A write that has been sent still takes effect. `cluster` may be NULL. */
void vx_shared_end(vx_cluster *cluster, vx_shared_call *call);

/* Sends players to other members of the cluster. A transfer reserves a place at the target and
 * tells the client where to log in. That login, like any other, makes this server let go. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/sessions/sessions.h"

enum {
    VX_MAX_TRANSFERS = 4096,
    VX_TRANSFER_ANSWER_MS = 30000,  /* until the client has stayed, or this server has let go */
    VX_TRANSFER_ARRIVAL_MS = 20000, /* from then on */
};

#define VX_ANY_SERVER "*"

typedef struct vx_transfers vx_transfers;
typedef struct vx_transfer vx_transfer;

typedef enum vx_transfer_manner {
    VX_TRANSFER_QUIET,     /* whoever began it reports the outcome */
    VX_TRANSFER_EXPLAINED, /* the player is told why it cannot begin */
    VX_TRANSFER_FORCED,    /* mods are not asked, and a client that cannot follow is sent away */
} vx_transfer_manner;

typedef struct vx_transfer_def {
    const char *to;    /* a server, or else a group, or VX_ANY_SERVER */
    const char *world; /* of the target; NULL or empty for where they last were */
    vx_transfer_manner manner;
} vx_transfer_def;

/* It sets `cluster->transfers`. The cluster destroys it. */
void vx_transfers_create(vx_cluster *cluster, vx_sessions *sessions);
/* Once a step, with the input. Accepts NULL. */
void vx_transfers_step(vx_cluster *cluster);

/* Checks the form of its names. */
vx_err vx_transfer_check(const vx_transfer_def *def);
/* For a player on any member. It fails on a lone server, whose `cluster` is NULL. `transfer` may be
 * NULL; otherwise release what it gets. */
vx_err vx_transfer_begin(vx_cluster *cluster, const vx_public_key *player,
                         const vx_transfer_def *def, vx_transfer **transfer);
/* Tells the player why one has not begun. */
void vx_transfer_explain(vx_sessions *sessions, const vx_avatar *avatar, const char *reason);
/* VX_ERR_NOT_LOADED while it is under way, and VX_OK once the player stands on the target. */
vx_err vx_transfer_outcome(const vx_transfer *transfer);
/* Empty until the client has been told, or for a player on another member until the end. */
const char *vx_transfer_target(const vx_transfer *transfer);
/* The transfer goes on. Accepts NULL, and may come after the cluster is gone. */
void vx_transfer_release(vx_transfer *transfer);
bool vx_is_transferring(const vx_cluster *cluster, const vx_public_key *player);
size_t vx_transfers_under_way(const vx_cluster *cluster);

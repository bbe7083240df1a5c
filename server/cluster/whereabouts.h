/* The list of who is on which server. `cluster` may be NULL throughout, except to add the part. */
#pragma once

#include "proto/packets.h"
#include "server/cluster/cluster.h"

enum { VX_MAX_LISTED_PLAYERS = 20000 }; /* of other servers */

typedef struct vx_located_player {
    char name[VX_MAX_NAME + 1];
    char server[VX_CLUSTER_NAME_SIZE];
    vx_public_key key;
    bool hidden; /* a spectator */
} vx_located_player;

void vx_whereabouts_add(vx_cluster *cluster);

static inline const char *vx_own_server_name(const vx_cluster *cluster) {
    return cluster ? cluster->self.name : "local";
}

/* Fails with VX_ERR_NOT_LOADED until the list has been read since the first call with this ticket,
 * which starts as 0. All who wait share one read, so no number of them burdens the database. */
vx_err vx_whereabouts_refresh(vx_cluster *cluster, uint64_t *ticket);

typedef void vx_located_visitor(void *user, const vx_located_player *player);
/* This server's players, and then the others as last read. */
void vx_whereabouts_each(const vx_common *common, const vx_cluster *cluster,
                         vx_located_visitor *visit, void *user);

vx_located_player vx_locate_avatar(const vx_cluster *cluster, const vx_avatar *avatar);
/* Finds a player on another server. Its parameters are their name, and this server's. */
extern const char VX_LOCATE_PLAYER[];
/* Reads a row of that statement. */
vx_err vx_located_player_read(vx_sql_rows *rows, vx_located_player *player);

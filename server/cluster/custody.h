/* Has a player be on one server at a time, and one server of an inventory group hold their
 * belongings. docs/internals/cluster.md has the protocol. */
#pragma once

#include "server/cluster/cluster.h"

/* Ends the session of a player who is wanted on `server`, or with NULL whose belongings are lost.
 */
typedef void vx_custody_let_go(void *user, const vx_avatar *avatar, const char *server);

void vx_custody_create(vx_cluster *cluster, vx_custody_let_go *let_go, void *user);
/* Once every session has ended: releases what is held. True if that needs a save. Accepts NULL. */
bool vx_custody_stop(vx_cluster *cluster);

/* Hands on at once what is held of an offline player, before their record moves to another key. */
vx_err vx_custody_release(vx_cluster *cluster, const vx_public_key *key);
/* Takes an offline player's belongings out of the cluster, and makes them this server's own, as
 * they would be before it joined. VX_ERR_NOT_LOADED asks for another call in the next step. */
vx_err vx_custody_collect(vx_cluster *cluster, const vx_public_key *key);

/* The stored players, by key, and who owns each name. */
#pragma once

#include "server/sessions/session.h"
#include "world/storage/store.h"

vx_err vx_player_check_name(const char *name);

/* Any thread. VX_ERR_NOT_FOUND for a key or a name that is new. */
vx_err vx_player_read(vx_store *store, const vx_public_key *key, vx_player *player);
void vx_player_free(vx_player *player);
/* `spelling` gets the name in the letter case that its owner first used. */
vx_err vx_name_read(vx_store *store, const char *name, vx_public_key *owner,
                    char spelling[VX_MAX_NAME + 1]);

void vx_name_write(vx_server *server, const char *name, const vx_public_key *owner);
void vx_player_write(vx_server *server, const vx_public_key *key, const vx_player *player);
/* The same without a server. `record` is an empty writer to work in. */
void vx_player_put(vx_store *store, const vx_public_key *key, const vx_player *player,
                   vx_writer *record);
void vx_player_erase(vx_server *server, const vx_public_key *key);
/* Writes the player, with the state of their actor if they have one. */
void vx_player_save(vx_server *server, vx_connection *client);
/* Writes those whose properties have changed, and every few seconds those who have moved. */
void vx_players_save_due(vx_server *server);
void vx_players_save_all(vx_server *server);

/* Finds a player by name or key, online or not, and has their mods' data kept: see offline.h. A
 * worker reads the disk. */
#pragma once

#include "server/game/offline.h"

typedef struct vx_player_search vx_player_search;

/* `word` may be any text. */
vx_player_search *vx_player_search_create(vx_common *common, const char *word) VX_ALLOCATES;
/* Once a step, until it fails or sets `done`. */
vx_err vx_player_search_poll(vx_player_search *search, bool *done);
/* Once it is done: the name, key and number, or NULL if there is no such player. */
const vx_identity *vx_player_search_result(const vx_player_search *search);
void vx_player_search_destroy(vx_player_search *search);

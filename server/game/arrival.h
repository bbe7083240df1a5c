/* Finds a player a safe place to stand: when they join, after a teleport, and after a death. */
#pragma once

#include "server/game/avatar.h"
#include "world/level/factory.h"

/* The search for the place at which a player enters a world. */
typedef struct vx_entrance {
    const vx_avatar *avatar;
    const vx_motion *wanted; /* with NULL, or no room near it, they start at the spawn */
    vx_bytes components;     /* that they will have */
    /* These two last from call to call, and start as zeroes. */
    vx_load_area *area;
    vx_spawn_search *search;
} vx_entrance;

/* VX_ERR_NOT_LOADED asks for another call in a later step. */
vx_err vx_entrance_find(vx_game *game, const vx_entrance *entrance, vx_motion *motion);
/* Makes the player's actor from their record. */
vx_err vx_avatar_spawn(vx_game *game, vx_avatar *avatar, const vx_motion *motion);

/* Has the ground load where a player will probably arrive. */
void vx_arrival_preload(vx_game *game, const vx_player *record, vx_load_area *area);

/* Gives an arriving avatar its actor. VX_ERR_NOT_LOADED asks for another call in a later step,
 * VX_ERR_NOT_FOUND means that there is no room, and VX_ERR_LIMIT that the actor cannot be made. */
vx_err vx_avatar_arrive(vx_game *game, vx_avatar *avatar);
/* Call it after vx_avatar_arrive() has succeeded. Begins play, and tells the subscribers. */
void vx_avatar_join(vx_game *game, vx_avatar *avatar);

/* Unless the player is known to be in free space, holds them until the blocks there have loaded.
 * It does nothing for any other actor. */
void vx_arrival_after_teleport(vx_game *game, const vx_actor *actor, bool free_there);
/* Once a step: respawns dead players, and places teleported ones. */
void vx_arrival_step(vx_game *game);

/* At the start: fails unless the game has a class that players can be. */
vx_err vx_arrival_check_player_class(const vx_factory *factory);

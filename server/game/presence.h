/* An avatar in its game: how it comes and goes, its actor, and the chunks that it holds. */
#pragma once

#include "server/game/avatar.h"
#include "server/game/game.h"

enum { VX_ARRIVAL_VIEW_DISTANCE = 4 }; /* holds all that the search for ground can reach */

/* Fails unless what the player has in the world's group can be read. */
vx_err vx_player_check_belongings(vx_game *game, const vx_player *record);

/* The mode of those who have none of their own. */
vx_mode vx_usual_mode(const vx_common *common, const vx_world_record *world);
/* Makes the avatar's inventories from its record, which has been checked. */
void vx_avatar_unpack_belongings(vx_game *game, vx_avatar *avatar);

/* The record must pass that check, and is moved to this world if it is another's. Takes over
 * `record` and `mod_data`, and leaves all zeroes there. A view distance of 0 is the server's. */
vx_avatar *vx_avatar_create(vx_game *game, const vx_identity *identity, vx_player *record,
                            vx_mod_data *mod_data, uint8_t view_distance) VX_ALLOCATES;
/* Tells the subscribers, once, that the player is leaving. */
void vx_avatar_announce_leave(vx_game *game, vx_avatar *avatar);
/* Saves the player, takes their actor out of the world, and releases their chunks. */
void vx_avatar_remove_actor(vx_game *game, vx_avatar *avatar);
/* Announces the leave, and does that. */
void vx_avatar_leave(vx_game *game, vx_avatar *avatar);
/* NULL for any other actor, and for NULL. */
vx_avatar *vx_avatar_of_actor(const vx_game *game, const vx_actor *actor);

/* The position from which reach is measured. Fails if the player cannot act at present. */
vx_err vx_avatar_eye(const vx_game *game, const vx_avatar *avatar, vx_pos *eye);

/* Moves the load area to where the actor is. */
void vx_avatar_hold_chunks(vx_game *game, vx_avatar *avatar);
void vx_avatars_hold_chunks(vx_game *game);

/* Logs a line that the player caused, if their budget allows. Tells whether it did. */
#define vx_avatar_log(game, avatar, kind, ...)                                    \
    vx_log_within_budget(&(game)->stats->log_budget, &(avatar)->limits.log_share, \
                         vx_game_ms(game), kind, __VA_ARGS__)

/* Who may change a block by hand: the rules of areas and of the spawn. */
#pragma once

#include "server/game/areas.h"
#include "server/game/avatar.h"

/* The area whose rules apply to the block, or NULL. It is the smallest there, but near the spawn
 * only areas with `at_spawn` count. */
const vx_area *vx_area_in_force(const vx_game *game, vx_ivec3 at);
/* Whether the box is too near the spawn for a claim. */
bool vx_is_near_spawn(const vx_game *game, vx_block_box box);
/* Whether protection.spawn_radius holds the block. */
bool vx_spawn_protects(const vx_game *game, vx_ivec3 at);
/* Whether an area, or the protection of the spawn or the world, holds the block. */
bool vx_areas_cover(const vx_game *game, vx_ivec3 at);
/* Whether the player may place or remove `block` there. Its field counts too. */
vx_err vx_areas_check_edit(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at,
                           vx_block block);
/* Whether the player may use the block, and its inventories. */
vx_err vx_areas_check_use(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at);

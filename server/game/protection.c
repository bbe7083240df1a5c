#include "server/game/protection.h"
#include "server/game/game.h"
#include "world/field/emitters.h"

/* Around the spawn, the place where players land from it, and the way between. */
static vx_block_box spawn_box(const vx_game *game, int32_t radius) {
    const vx_save_settings *world = vx_save_settings_of(game->save);
    const vx_ivec3 spawn = vx_pos_block(world->spawn);
    vx_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low.v[axis] = spawn.v[axis] + VX_MIN(world->landing.v[axis], 0) - radius;
        box.high.v[axis] = spawn.v[axis] + VX_MAX(world->landing.v[axis], 0) + radius;
    }
    return box;
}

static int32_t protected_radius(const vx_game *game) {
    if (game->record->spawn_radius >= 0)
        return game->record->spawn_radius;
    return vx_save_settings_of(game->save)->spawn_unprotected
               ? 0
               : (int32_t)*game->settings->spawn_radius;
}

bool vx_is_near_spawn(const vx_game *game, vx_block_box box) {
    const int32_t radius = protected_radius(game);
    return vx_block_boxes_overlap(spawn_box(game, VX_MAX(radius, VX_CLAIM_CLEARANCE)), box);
}

bool vx_spawn_protects(const vx_game *game, vx_ivec3 at) {
    const int32_t radius = protected_radius(game);
    return radius > 0 && vx_block_box_holds(spawn_box(game, radius), at);
}

const vx_area *vx_area_in_force(const vx_game *game, vx_ivec3 at) {
    return vx_area_at(&game->areas, at, vx_is_near_spawn(game, (vx_block_box){at, at}));
}

bool vx_areas_cover(const vx_game *game, vx_ivec3 at) {
    return game->record->locked || vx_area_in_force(game, at) || vx_spawn_protects(game, at);
}

static vx_err check_place(const vx_game *game, uint32_t player_number, vx_ivec3 at) {
    const vx_area *area = vx_area_in_force(game, at);
    if (!area && game->record->locked)
        return vx_fail(VX_ERR_REFUSED, "the world %s is protected", game->record->name);
    if (area ? vx_area_admits(area, player_number) : !vx_spawn_protects(game, at))
        return VX_OK;
    if (!area)
        return vx_fail(VX_ERR_REFUSED, "blocks within %d of the spawn are protected",
                       protected_radius(game));
    if (area->damaged)
        return vx_fail(VX_ERR_REFUSED,
                       "all blocks are protected until an admin mends the damaged area %s",
                       area->name);
    return vx_fail(VX_ERR_REFUSED, "that is in the protected area %s%s%s", area->name,
                   area->owner.number ? " of " : "", area->owner.name);
}

/* Whether the field is felt in the box of `closed`, which is NULL for the spawn. It does not count
 * if all of that lies in a plot there, an area that is open to the player and takes precedence. */
static bool intrudes(const vx_block_types *types, vx_emitter emitter, vx_block_box box,
                     const vx_area *closed, const vx_area *plot) {
    if (!vx_emitter_reaches(types, emitter, (vx_field_extent){box.low, box.high}))
        return false;
    if (!plot || (closed ? !vx_area_precedes(plot, closed) : !vx_area_holds_at_spawn(plot)))
        return true;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const int axis = (int)side / 2;
        vx_field_extent rest = {box.low, box.high}; /* beyond this side of the plot */
        if (side % 2)
            rest.max.v[axis] = VX_MIN(rest.max.v[axis], plot->box.low.v[axis] - 1);
        else
            rest.min.v[axis] = VX_MAX(rest.min.v[axis], plot->box.high.v[axis] + 1);
        if (rest.min.v[axis] <= rest.max.v[axis] && vx_emitter_reaches(types, emitter, rest))
            return true;
    }
    return false;
}

/* For an emitter at a place that is open to the player. */
static vx_err check_field(const vx_game *game, uint32_t player_number, vx_emitter emitter) {
    const vx_block_type *type = vx_block_type_of(game->types, emitter.block);
    if (type->emission.kind == VX_EMITS_NOTHING)
        return VX_OK;
    const vx_area *plot = vx_area_in_force(game, emitter.at);
    const vx_areas *areas = &game->areas;
    for (size_t i = 0; i < areas->boxes.count; i++) {
        const vx_area *area = areas->all.items[i];
        if (intrudes(game->types, emitter, areas->boxes.items[i], area, plot) &&
            !vx_area_admits(area, player_number))
            return vx_fail(VX_ERR_REFUSED, "the field of %s reaches into the protected area %s%s%s",
                           type->id.text, area->name, area->owner.number ? " of " : "",
                           area->owner.name);
    }
    const int32_t radius = protected_radius(game);
    if (radius > 0 && intrudes(game->types, emitter, spawn_box(game, radius), NULL, plot))
        return vx_fail(VX_ERR_REFUSED, "the field of %s reaches the protected blocks of the spawn",
                       type->id.text);
    return VX_OK;
}

vx_err vx_areas_check_edit(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at,
                           vx_block block) {
    const uint32_t number = avatar->identity.number;
    if (!check_place(game, number, at) && !check_field(game, number, (vx_emitter){at, block}))
        return VX_OK;
    return vx_may(game->accounts, &avatar->identity, "edit") ? VX_OK : VX_ERR_REFUSED;
}

vx_err vx_areas_check_use(const vx_game *game, const vx_avatar *avatar, vx_ivec3 at) {
    vx_block block = VX_AIR;
    vx_world_block(game->world, at, &block);
    return vx_block_type_of(game->types, block)->public_use
               ? VX_OK
               : vx_areas_check_edit(game, avatar, at, VX_AIR);
}

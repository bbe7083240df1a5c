#include "server/game/presence.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/offline.h"
#include "server/game/player_saving.h"
#include "server/game/windows.h"
#include "server/stats/feed.h"
#include "world/components/body.h"

enum {
    MIN_VIEW_DISTANCE = 2,
    /* Moving a wide load area changes many chunks, so it lags a little. */
    LAGGING_VIEW_DISTANCE = 6,
    LAG_METRES = 6,
};

vx_mode vx_usual_mode(const vx_common *common, const vx_world_record *world) {
    return (vx_mode)(world->mode ? world->mode - 1
                                 : *vx_config_choice(common->settings->config, "players.mode"));
}

vx_err vx_player_check_belongings(vx_game *game, const vx_player *record) {
    const vx_group group = vx_group_of(game->record);
    const vx_parked_belongings *parked = vx_parked_belongings_in(&record->parked, &group);
    if (parked && parked->damaged)
        return vx_fail(VX_ERR_CORRUPT, "the stored inventory of the group %s is damaged",
                       group.name);
    if (!parked && !vx_group_equal(&group, &record->group))
        return VX_OK;
    vx_belongings copy;
    const vx_err err =
        vx_belongings_read(&copy, vx_game_items(game), false,
                           vx_writer_bytes(parked ? &parked->belongings : &record->belongings), 0);
    vx_belongings_free(&copy);
    return err ? VX_ERR_CORRUPT : VX_OK;
}

void vx_avatar_unpack_belongings(vx_game *game, vx_avatar *avatar) {
    const uint32_t last_handle = avatar->belongings.last_handle;
    const vx_err err = vx_belongings_read(&avatar->belongings, vx_game_items(game), true,
                                          vx_writer_bytes(&avatar->record.belongings),
                                          vx_usual_mode(game->common, game->record));
    VX_ASSERT(!err);
    vx_windows_open_own(&avatar->belongings);
    avatar->belongings.last_handle = VX_MAX(avatar->belongings.last_handle, last_handle);
}

vx_avatar *vx_avatar_create(vx_game *game, const vx_identity *identity, vx_player *record,
                            vx_mod_data *mod_data, uint8_t view_distance) {
    vx_avatars *avatars = &game->common->avatars;
    vx_avatar *avatar = VX_NEW(vx_avatar);
    avatar->identity = *identity;
    avatar->wanted_view_distance = view_distance;
    avatar->record = *record;
    avatar->mod_data = *mod_data;
    *record = (vx_player){0};
    *mod_data = (vx_mod_data){0};
    const size_t leaver = identity->number % VX_REMEMBERED_LEAVERS;
    if (avatars->leavers[leaver].number == identity->number)
        avatar->limits = avatars->leavers[leaver].limits;
    const vx_group group = vx_group_of(game->record);
    vx_player_change_world(vx_game_store(game), &avatar->record, game->record);
    vx_player_change_group(vx_game_store(game), &avatar->record, &group);
    vx_avatar_unpack_belongings(game, avatar);
    avatar->game = game;
    vx_array_push(&game->players, avatar);
    vx_offline_join(&game->common->offline, avatar);
    vx_avatars_add(avatars, avatar);
    vx_avatar_save(game, avatar);
    return avatar;
}

void vx_avatar_announce_leave(vx_game *game, vx_avatar *avatar) {
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!avatar->announced)
        return;
    avatar->announced = false; /* first, so that the handlers no longer find it listed */
    vx_feed_add(game->stats->feed, VX_FEED_LEAVE, avatar->identity.name);
    if (actor)
        vx_events_tell(game, (vx_event){VX_ON_LEAVE, .actor = actor});
}

void vx_avatar_remove_actor(vx_game *game, vx_avatar *avatar) {
    vx_load_area_move(&game->load_areas, &avatar->area, (vx_load_area){0});
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (actor) {
        vx_avatar_save(game, avatar);
        actor->stays_stored = true;
        vx_level_destroy_actor(vx_game_level(game), actor);
    }
    avatar->actor = (vx_actor_ref){0};
    if (avatar->belongings.unsaved) /* by the actor's last callbacks, or without an actor */
        vx_avatar_save(game, avatar);
}

void vx_avatar_leave(vx_game *game, vx_avatar *avatar) {
    vx_avatars *avatars = &game->common->avatars;
    vx_avatar_announce_leave(game, avatar);
    avatars->present--;
    const size_t leaver = avatar->identity.number % VX_REMEMBERED_LEAVERS;
    avatars->leavers[leaver].number = avatar->identity.number;
    avatars->leavers[leaver].limits = avatar->limits;
    vx_avatar_remove_actor(game, avatar);
    vx_windows_close_all(&avatar->belongings);
    vx_belongings_free(&avatar->belongings);
    vx_offline_leave(&game->common->offline, avatar);
    vx_array_remove_value(&game->players, avatar);
    vx_avatars_mark_left(avatars, avatar);
}

vx_avatar *vx_avatar_of_actor(const vx_game *game, const vx_actor *actor) {
    if (!actor || !actor->possessed)
        return NULL;
    const vx_controller *controller = vx_component_get(vx_game_level(game), actor, VX_CONTROLLER);
    return controller && controller->inputs ? VX_CONTAINER_OF(controller->inputs, vx_avatar, inputs)
                                            : NULL;
}

vx_err vx_avatar_eye(const vx_game *game, const vx_avatar *avatar, vx_pos *eye) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    const vx_body *body = actor ? vx_body_of(vx_game_level(game), actor) : NULL;
    if (!body || avatar->respawning)
        return vx_fail(VX_ERR_REFUSED, "you cannot act at present");
    if (actor->hidden)
        return vx_fail(VX_ERR_REFUSED, "a spectator cannot touch anything");
    *eye = vx_motion_eye(&body->physique, &actor->motion);
    return VX_OK;
}

/* Whether an area of that distance may stay where it is. */
static inline bool suits(vx_load_area area, const vx_pos *position, int distance) {
    const int64_t lag = distance < LAGGING_VIEW_DISTANCE ? 0 : LAG_METRES * VX_UNITS_PER_BLOCK;
    const int64_t last = lag ? VX_UNITS_PER_CHUNK + lag : VX_UNITS_PER_CHUNK - 1;
    bool inside = area.distance == distance;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t from_corner =
            vx_pos_units(*position, axis) - (int64_t)area.centre.v[axis] * VX_UNITS_PER_CHUNK;
        inside &= (uint64_t)(from_corner + lag) <= (uint64_t)(last + lag);
    }
    return inside;
}

static inline void hold_chunks(vx_game *game, vx_avatar *avatar, int distance) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!actor)
        return;
    if (avatar->wanted_view_distance)
        distance = VX_CLAMP(avatar->wanted_view_distance, MIN_VIEW_DISTANCE, distance);
    if (avatar->respawning || avatar->landing)
        distance = VX_MAX(distance, VX_ARRIVAL_VIEW_DISTANCE);
    if (!suits(avatar->area, &actor->motion.position, distance))
        vx_load_area_move(&game->load_areas, &avatar->area,
                          (vx_load_area){actor->motion.position.chunk, distance});
}

void vx_avatar_hold_chunks(vx_game *game, vx_avatar *avatar) {
    hold_chunks(game, avatar, (int)*game->settings->view_distance);
}

void vx_avatars_hold_chunks(vx_game *game) {
    const int distance = (int)*game->settings->view_distance;
    VX_EACH (avatar, &game->players)
        hold_chunks(game, *avatar, distance);
}

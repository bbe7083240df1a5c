#include "server/worlds/crossing.h"

#include "core/text.h"
#include "server/game/arrival.h"
#include "server/game/events.h"
#include "server/game/movement.h"
#include "server/game/player_saving.h"
#include "server/game/presence.h"
#include "server/game/windows.h"

/* What was parked in worlds that have since been purged. */
static void drop_orphans(const vx_worlds *worlds, vx_store *store, vx_player *record) {
    vx_parked *parked = &record->parked;
    for (size_t i = parked->places.count; i-- > 0;)
        if (!vx_worlds_numbered(worlds, parked->places.items[i].world))
            vx_parked_delete_place(store, record->number, parked, parked->places.items[i].world);
    for (size_t i = parked->belongings.count; i-- > 0;) {
        const vx_group group = parked->belongings.items[i].group;
        uint32_t world;
        if (!vx_group_is_of_one_world(&group, &world) || vx_worlds_numbered(worlds, world))
            continue;
        vx_parked_belongings gone =
            vx_parked_take_belongings(store, record->number, parked, &group);
        vx_writer_free(&gone.components);
        vx_writer_free(&gone.belongings);
    }
}

static void depart(vx_avatar *avatar) {
    vx_game *game = avatar->game;
    VX_NOTIFY(game->common, on_departure, avatar);
    vx_avatar_remove_actor(game, avatar);
    vx_array_remove_value(&game->players, avatar);
    avatar->dig.active = avatar->landing = avatar->respawning = avatar->inputs.held = false;
    avatar->spawn_search = (vx_spawn_search){0};
}

/* Within a group the inventories stay the same objects, and only others' windows close. */
static void change_belongings(vx_avatar *avatar, vx_game *to) {
    vx_belongings *belongings = &avatar->belongings;
    const vx_group group = vx_group_of(to->record);
    if (vx_group_equal(&group, &avatar->record.group)) {
        while (belongings->windows.count > VX_HANDLE_GRID)
            vx_window_close(belongings, belongings->windows.items[VX_HANDLE_GRID]->handle);
        if (!belongings->mode_chosen)
            belongings->mode = vx_usual_mode(to->common, to->record);
        belongings->unsent = true;
        return;
    }
    vx_windows_close_all(belongings);
    vx_belongings_free(belongings);
    vx_player_change_group(vx_game_store(to), &avatar->record, &group);
    vx_avatar_unpack_belongings(to, avatar);
}

void vx_avatar_cross(vx_worlds *worlds, vx_avatar *avatar, vx_game *to, const vx_motion *motion,
                     vx_vec3 look) {
    vx_game *from = avatar->game;
    const vx_mode mode = avatar->belongings.mode;
    depart(avatar);
    vx_player_change_world(vx_game_store(to), &avatar->record, to->record);
    change_belongings(avatar, to);
    drop_orphans(worlds, vx_game_store(to), &avatar->record);
    avatar->game = to;
    vx_array_push(&to->players, avatar);
    if (mode == VX_SPECTATOR && avatar->belongings.mode != VX_SPECTATOR)
        vx_avatar_set_flying(to, avatar, false);

    vx_level *level = vx_game_level(to);
    vx_level_lock(level);
    /* Without an actor the player is disconnected, and comes back in the new world. */
    vx_actor *actor = vx_avatar_spawn(to, avatar, motion) ? NULL : avatar->actor.actor;
    if (actor) {
        if (vx_v3_length(look) > 0)
            actor->look = vx_v3_unit(look);
        vx_inputs_drop_knock_backs(&avatar->inputs, (uint8_t)(actor->warps + 1));
        vx_avatar_force_look(to, avatar);
        vx_avatar_hold_chunks(to, avatar);
    }
    vx_avatar_save(to, avatar);
    vx_level_unlock(level);
    VX_NOTIFY(to->common, on_arrival, avatar, from);
    if (to != from)
        vx_avatar_log(to, avatar, VX_LOG_VISITS, "%s went from the world %s to %s",
                      avatar->identity.name, from->record->name, to->record->name);
    if (to != from && vx_actor_deref(avatar->actor))
        vx_events_tell(to, (vx_event){VX_ON_TRAVELLED, actor, .text = from->record->name,
                                      .key = to->record->name});
    if (mode != avatar->belongings.mode && vx_actor_deref(avatar->actor))
        vx_events_tell(
            to, (vx_event){VX_ON_MODE, actor, .text = vx_mode_names[avatar->belongings.mode]});
}

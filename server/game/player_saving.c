#include "server/game/player_saving.h"

#include "server/game/game.h"

enum { SAVE_INTERVAL_STEPS = 256, SAVED_TOGETHER = 256 };

void vx_avatar_save(vx_game *game, vx_avatar *avatar) {
    vx_player *record = &avatar->record;
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (actor) {
        record->steps_played += vx_game_tick(game) - avatar->counted_tick;
        avatar->counted_tick = vx_game_tick(game);
        record->actor = actor->id;
        record->unplaced = false;
        record->motion = actor->motion;
        record->look = actor->look;
        record->components.size = 0;
        vx_write_components(&record->components, vx_game_level(game), actor,
                            &avatar->unknown_fields);
    }
    if (avatar->belongings.unsaved || avatar->belongings.held_unsaved) {
        avatar->belongings.unsaved = avatar->belongings.held_unsaved = false;
        record->belongings.size = 0;
        vx_belongings_write(&record->belongings, &avatar->belongings);
    }
    vx_player_put(game->accounts->store, &avatar->identity.key, record, vx_game_scratch(game));
}

static bool components_changed(vx_game *game, vx_avatar *avatar, const vx_actor *actor) {
    if (avatar->saved_revision == actor->revision)
        return false;
    avatar->saved_revision = actor->revision;
    vx_writer *now = vx_game_scratch(game);
    vx_write_components(now, vx_game_level(game), actor, &avatar->unknown_fields);
    return !vx_bytes_equal(vx_writer_bytes(now), vx_writer_bytes(&avatar->record.components));
}

void vx_avatars_save_due(vx_game *game) {
    /* Many in one step: their records share pages, so one commit costs far less than many. */
    const uint32_t turn =
        game->common->saving.status.full ? UINT32_MAX : vx_game_tick(game) % SAVE_INTERVAL_STEPS;
    VX_EACH (each, &game->players) {
        vx_avatar *avatar = *each;
        const vx_actor *actor = vx_actor_deref(avatar->actor);
        const bool with_movement = avatar->id.slot / SAVED_TOGETHER % SAVE_INTERVAL_STEPS == turn;
        if (avatar->belongings.unsaved ||
            (actor &&
             (components_changed(game, avatar, actor) ||
              (with_movement && !vx_motion_equal(&actor->motion, &avatar->record.motion)))))
            vx_avatar_save(game, avatar);
    }
}

void vx_avatars_save_all(vx_game *game) {
    VX_EACH (avatar, &game->players)
        if ((*avatar)->state == VX_AVATAR_PLAYING)
            vx_avatar_save(game, *avatar);
}

#include "server/game/arrival.h"

#include "core/text.h"
#include "server/accounts/players.h"
#include "server/game/environment.h"
#include "server/game/events.h"
#include "server/game/free_spot.h"
#include "server/game/game.h"
#include "server/game/player_saving.h"
#include "server/game/presence.h"
#include "server/game/spectating.h"
#include "server/stats/feed.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/components/health.h"
#include "world/components/riding.h"
#include "world/field/field.h"
#include "world/level/prototype.h"
#include "world/level/record.h"

static vx_err find_player_class(const vx_factory *factory, vx_class **type) {
    VX_TRY(vx_factory_find_class(factory, VX_PLAYER_CLASS, type));
    const vx_prototypes *components = &(*type)->components;
    if (!vx_prototypes_find(components, VX_BODY) ||
        !vx_prototypes_find(components, VX_CONTROLLER) || !(*type)->transient)
        return vx_fail(VX_ERR_INVALID,
                       "the class %s needs a body, a controller and \"persistent\": false",
                       VX_PLAYER_CLASS);
    return VX_OK;
}

vx_err vx_arrival_check_player_class(const vx_factory *factory) {
    vx_class *type;
    return find_player_class(factory, &type);
}

static vx_spawn_context spawn_context(vx_game *game, const vx_avatar *avatar) {
    return (vx_spawn_context){.world = game->world,
                              .settings = vx_save_settings_of(game->save),
                              .generator = game->generator,
                              .areas = &game->areas,
                              .spots = (uint32_t)*game->settings->spawn_spots,
                              .player_number = avatar->identity.number};
}

static void hold_chunks(vx_game *game, const vx_entrance *entrance, vx_pos around) {
    vx_load_area_move(&game->load_areas, entrance->area,
                      (vx_load_area){around.chunk, VX_ARRIVAL_VIEW_DISTANCE});
}

static vx_err find_wanted_place(vx_game *game, const vx_entrance *entrance,
                                const vx_physique *physique, vx_motion *motion) {
    const vx_pos from = entrance->wanted->position;
    hold_chunks(game, entrance, from);
    if (!vx_load_area_is_loaded((vx_load_area){from.chunk, 2}, &game->sphere, game->world) ||
        !vx_field_cell_of(game->world, from.chunk))
        return VX_ERR_NOT_LOADED;
    *motion = *entrance->wanted;
    return vx_motion_fits(game->world, physique, motion)
               ? VX_OK
               : vx_physics_find_footing(game->world, physique, from, VX_SPAWN_RANGE, motion);
}

vx_err vx_entrance_find(vx_game *game, const vx_entrance *entrance, vx_motion *motion) {
    vx_class *type;
    VX_TRY(find_player_class(game->engine->factory, &type));
    vx_body body; /* the player's own, which may differ in size from the class's */
    vx_peek_component(vx_game_level(game), type, entrance->components, VX_BODY, &body);
    const vx_spawn_context context = spawn_context(game, entrance->avatar);
    vx_spawn_search *search = entrance->search;
    if (search->stage == VX_SPAWN_NOT_BEGUN) {
        const vx_err err = entrance->wanted
                               ? find_wanted_place(game, entrance, &body.physique, motion)
                               : VX_ERR_NOT_FOUND;
        if (err == VX_ERR_NOT_LOADED)
            return err;
        if (err)
            vx_spawn_search_begin(search, &context);
    }
    if (search->stage != VX_SPAWN_NOT_BEGUN) {
        hold_chunks(game, entrance, search->from);
        VX_TRY(vx_spawn_search_step(search, &context, &body.physique, motion));
    }
    vx_find_free_spot(vx_game_level(game), &body, entrance->avatar->record.actor, motion);
    return VX_OK;
}

static bool has_place(const vx_player *record) {
    return record->actor && !record->unplaced;
}

void vx_arrival_preload(vx_game *game, const vx_player *record, vx_load_area *area) {
    const vx_pos around = has_place(record) && record->world == game->record->number
                              ? record->motion.position
                              : vx_save_settings_of(game->save)->spawn;
    vx_load_area_move(&game->load_areas, area,
                      (vx_load_area){around.chunk, VX_ARRIVAL_VIEW_DISTANCE});
}

vx_err vx_avatar_spawn(vx_game *game, vx_avatar *avatar, const vx_motion *motion) {
    vx_level *level = vx_game_level(game);
    vx_spawn_def def = {.motion = *motion, .look = avatar->record.look, .id = avatar->record.actor};
    if (!has_place(&avatar->record))
        def.look = vx_i3_to_v3(vx_side_normal((motion->up / 2 + 1) % 3 * 2));
    VX_TRY(vx_actor_restore(level, VX_PLAYER_CLASS, def,
                            vx_writer_bytes(&avatar->record.components), &avatar->unknown_fields,
                            &avatar->actor));
    vx_actor *actor = avatar->actor.actor;
    avatar->belongings.main->owner.actor = avatar->belongings.grid->owner.actor = avatar->actor;
    vx_text_copy(actor->name, sizeof actor->name, avatar->identity.name);
    avatar->alive_revision = actor->revision - 1; /* it may have been saved dead */
    vx_controller_possess(level, actor, &avatar->inputs);
    vx_avatar_follow_mode(game, avatar);
    return VX_OK;
}

vx_err vx_avatar_arrive(vx_game *game, vx_avatar *avatar) {
    vx_motion motion;
    const vx_player *record = &avatar->record;
    const vx_err err = vx_entrance_find(
        game,
        &(vx_entrance){avatar, has_place(record) ? &record->motion : NULL,
                       vx_writer_bytes(&record->components), &avatar->area, &avatar->spawn_search},
        &motion);
    if (err)
        return err == VX_ERR_NOT_LOADED ? err : VX_ERR_NOT_FOUND;
    avatar->inputs.step = avatar->inputs.step_before = vx_game_tick(game);
    if (vx_avatar_spawn(game, avatar, &motion))
        return VX_ERR_LIMIT;
    vx_avatar_hold_chunks(game, avatar);
    return VX_OK;
}

void vx_avatar_join(vx_game *game, vx_avatar *avatar) {
    avatar->state = VX_AVATAR_PLAYING;
    avatar->counted_tick = vx_game_tick(game);
    vx_avatar_save(game, avatar);
    avatar->announced = true;
    vx_feed_add(game->stats->feed, VX_FEED_JOIN, avatar->identity.name);
    vx_events_tell(game, (vx_event){VX_ON_JOIN, .actor = avatar->actor.actor});
}

/* The load area follows the actor, so waiting where the search looks loads the ground there. */
static void follow_search(vx_game *game, vx_avatar *avatar, vx_actor *actor) {
    vx_level_warp(vx_game_level(game), actor,
                  &(vx_motion){.position = avatar->spawn_search.from, .up = VX_SIDE_POS_Y});
    avatar->search_warps = actor->warps;
}

static void wait_for_ground(vx_game *game, vx_avatar *avatar, vx_actor *actor) {
    avatar->respawning = avatar->inputs.held = true;
    avatar->landing = false;
    follow_search(game, avatar, actor);
}

static void wait_at_spawn(vx_game *game, vx_avatar *avatar, vx_actor *actor) {
    const vx_spawn_context context = spawn_context(game, avatar);
    vx_spawn_search_begin(&avatar->spawn_search, &context);
    wait_for_ground(game, avatar, actor);
}

static void begin_respawn(vx_game *game, vx_avatar *avatar, vx_actor *actor) {
    if (!avatar->record.has_respawn) {
        wait_at_spawn(game, avatar, actor);
        return;
    }
    vx_spawn_search_begin_at(&avatar->spawn_search, avatar->record.respawn);
    wait_for_ground(game, avatar, actor);
}

/* If there is no room, as deep inside the ground, the player goes to the spawn. */
static void land(vx_game *game, vx_avatar *avatar, vx_actor *actor, const vx_body *body) {
    vx_motion motion;
    vx_err err = vx_body_find_room(vx_game_level(game), body, actor->motion.position, &motion);
    if (err == VX_ERR_NOT_LOADED)
        return;
    avatar->landing = avatar->inputs.held = false;
    if (err)
        wait_at_spawn(game, avatar, actor);
    else
        vx_level_warp(vx_game_level(game), actor, &motion);
}

static void respawn(vx_game *game, vx_avatar *avatar, vx_actor *actor) {
    vx_level *level = vx_game_level(game);
    const vx_body *body = vx_body_of(level, actor);
    if (!body || game->engine->state != VX_GAME_PLAYING)
        return;
    avatar->alive_revision = actor->revision;
    if (vx_health_revive(level, actor)) {
        vx_avatar_log(game, avatar, VX_LOG_VISITS, "%s died", actor->name);
        vx_drop_riders(level, actor);
        begin_respawn(game, avatar, actor);
    }
    if (avatar->landing)
        land(game, avatar, actor, body);
    if (!avatar->respawning)
        return;
    vx_motion motion;
    vx_spawn_search *search = &avatar->spawn_search;
    if (actor->warps != avatar->search_warps) /* a mod or a command has moved it */
        vx_spawn_search_redirect(search, actor->motion.position);
    const vx_pos tried = search->from;
    const vx_spawn_context context = spawn_context(game, avatar);
    vx_err err = vx_spawn_search_step(search, &context, &body->physique, &motion);
    if (!err) {
        vx_find_free_spot(level, body, actor->id, &motion);
        vx_level_warp(level, actor, &motion);
        avatar->respawning = avatar->inputs.held = false;
        vx_events_tell(game, (vx_event){VX_ON_RESPAWN, .actor = actor});
    } else if (err != VX_ERR_NOT_LOADED) {
        wait_at_spawn(game, avatar, actor);
    } else if (!vx_pos_equal(tried, search->from)) {
        follow_search(game, avatar, actor);
    }
}

void vx_arrival_after_teleport(vx_game *game, const vx_actor *actor, bool free_there) {
    vx_avatar *avatar = vx_avatar_of_actor(game, actor);
    if (avatar && !avatar->respawning)
        avatar->landing = avatar->inputs.held = !free_there;
}

void vx_arrival_step(vx_game *game) {
    const bool falls_are_limited = vx_game_limits_falls(game);
    VX_EACH (each, &game->players) {
        vx_avatar *avatar = *each;
        vx_actor *actor = vx_actor_deref(avatar->actor);
        if (!actor)
            continue;
        const bool lost = falls_are_limited && vx_avatar_falls_too_far(game, avatar);
        if (!lost && actor->revision == avatar->alive_revision && !avatar->landing &&
            !avatar->respawning)
            continue;
        vx_level_lock(vx_game_level(game)); /* mods hear of the death, and may remove things */
        if (lost)
            begin_respawn(game, avatar, actor);
        respawn(game, avatar, actor);
        vx_level_unlock(vx_game_level(game));
    }
}

#include "server/worlds/changes.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/game/spectating.h"
#include "server/worlds/loading.h"

static vx_err check_ready(const vx_world_entry *entry) {
    return entry->record.stage == VX_WORLD_READY
               ? VX_OK
               : vx_fail(VX_ERR_NOT_FOUND, "the world %s is gone", entry->record.name);
}

static bool is_main(const char *name) {
    return strcmp(name, VX_MAIN_WORLD) == 0;
}

/* ---- Options ---- */

vx_err vx_world_options_apply(const vx_world_options *options, vx_world_record *record) {
    if (options->has_group && options->group[0] && vx_world_name_check(options->group))
        return vx_fail(VX_ERR_INVALID, "a group's name has 1 to %d of a-z, 0-9, _ and -",
                       VX_WORLD_NAME_SIZE - 1);
    if (options->has_spawn_radius &&
        (options->spawn_radius < -1 || options->spawn_radius > VX_MAX_SPAWN_RADIUS))
        return vx_fail(VX_ERR_INVALID, "the radius of the spawn is 0 to %d", VX_MAX_SPAWN_RADIUS);
    if (options->has_group)
        vx_text_copy(record->group, sizeof record->group, options->group);
    if (options->has_mode)
        record->mode = options->mode;
    if (options->has_locked)
        record->locked = options->locked;
    if (options->has_spawn_radius)
        record->spawn_radius = options->spawn_radius;
    return VX_OK;
}

void vx_world_set_spawn(vx_game *game, vx_pos spawn) {
    vx_save_settings *settings = vx_save_settings_of(game->save);
    if (!vx_pos_equal(settings->spawn, spawn))
        settings->landing = vx_i3(0, 0, 0);
    settings->spawn = spawn;
    settings->spawn_chosen = true;
}

static void follow_usual_mode(vx_game *game) {
    VX_EACH (each, &game->players) {
        vx_avatar *avatar = *each;
        const vx_mode mode = vx_usual_mode(
            game->common, game->record); /* a mod that hears of it may change it again */
        if (avatar->belongings.mode_chosen || avatar->belongings.mode == mode)
            continue;
        avatar->belongings.mode = mode;
        avatar->belongings.unsent = true;
        vx_avatar_follow_mode(game, avatar);
        vx_actor *actor = vx_actor_deref(avatar->actor);
        if (actor && avatar->announced)
            vx_events_tell(game, (vx_event){VX_ON_MODE, actor, .text = vx_mode_names[mode]});
    }
}

vx_err vx_world_configure(vx_worlds *worlds, vx_world_entry *entry,
                          const vx_world_options *options) {
    VX_TRY(options->has_spawn ? vx_world_need(worlds, entry) : check_ready(entry));
    VX_TRY(vx_world_options_apply(options, &entry->record));
    vx_worlds_save_record(worlds, entry);
    if (options->has_spawn)
        vx_world_set_spawn(entry->game, options->spawn);
    if (options->has_mode && entry->game)
        follow_usual_mode(entry->game);
    return VX_OK;
}

/* ---- Terrain ---- */

uint64_t vx_world_seed(const vx_worlds *worlds, const char *text) {
    return text && *text ? vx_seed_of(text)
                         : vx_tape_observe(worlds->common.tape, VX_VALUE_SEED, vx_seed_of(""));
}

vx_err vx_world_recipe(const vx_worlds *worlds, const vx_world_record *record, vx_writer *recipe) {
    const vx_assets *assets = worlds->common.assets;
    return vx_recipe_build(assets->vfs, worlds->common.types, &record->terrain, assets->mods.names,
                           assets->mods.all.count, record->seed, recipe);
}

vx_err vx_world_check_terrain(const vx_worlds *worlds, const vx_world_record *record) {
    vx_writer recipe = {0};
    const vx_err err = vx_world_recipe(worlds, record, &recipe);
    vx_writer_free(&recipe);
    return err;
}

/* ---- Setting aside ---- */

static void set_aside(vx_worlds *worlds, vx_world_entry *entry) {
    if (!entry->record.temporary)
        vx_log_info("the world %s is set aside as number %u", entry->record.name,
                    entry->record.number);
    vx_worlds_set_stage(worlds, entry,
                        entry->record.temporary ? VX_WORLD_PURGING : VX_WORLD_SET_ASIDE);
}

vx_err vx_world_reset(vx_worlds *worlds, vx_world_entry *entry, const vx_id *terrain,
                      const uint64_t *seed, vx_world_entry **successor) {
    VX_TRY(check_ready(entry));
    vx_world_record record = entry->record;
    if (record.temporary)
        return vx_fail(VX_ERR_REFUSED, "the world %s is temporary; delete it, and make another",
                       record.name);
    record.terrain = terrain ? *terrain : record.terrain;
    record.seed = seed ? *seed : record.seed;
    record.game_state = 0;
    record.unix_ms = worlds->common.now->unix_ms;
    VX_TRY(vx_world_check_terrain(worlds, &record));
    VX_TRY(vx_worlds_check_room(worlds));
    set_aside(worlds, entry);
    VX_ASSERT(vx_worlds_add(worlds, record, successor) == VX_OK);
    return VX_OK;
}

vx_err vx_world_delete(vx_worlds *worlds, vx_world_entry *entry) {
    VX_TRY(check_ready(entry));
    if (is_main(entry->record.name))
        return vx_fail(VX_ERR_REFUSED, "the world main cannot be deleted, only reset");
    set_aside(worlds, entry);
    return VX_OK;
}

bool vx_world_is_vacated(const vx_worlds *worlds, uint32_t number) {
    const vx_world_entry *entry = vx_worlds_numbered(worlds, number);
    return !entry || !entry->game || entry->record.stage == VX_WORLD_READY ||
           (!entry->game->is_main && !entry->game->players.count);
}

/* ---- Names ---- */

vx_err vx_world_rename(vx_worlds *worlds, vx_world_entry *entry, const char *name) {
    char folded[VX_WORLD_NAME_SIZE];
    VX_TRY(check_ready(entry));
    VX_TRY(vx_world_name_fold(name, folded));
    if (is_main(entry->record.name) || entry->record.temporary)
        return vx_fail(VX_ERR_REFUSED, "%s keeps its name; make a copy instead",
                       entry->record.temporary ? "a temporary world" : "the world main");
    VX_TRY(vx_worlds_check_free(worlds, folded));
    vx_worlds_set_name(worlds, entry, folded);
    return VX_OK;
}

static vx_err check_set_aside(const vx_world_entry *entry) {
    return entry->record.stage == VX_WORLD_SET_ASIDE
               ? VX_OK
               : vx_fail(VX_ERR_REFUSED, "the world %s is not set aside", entry->record.name);
}

vx_err vx_world_restore(vx_worlds *worlds, vx_world_entry *entry, const char *name, bool replaces) {
    char folded[VX_WORLD_NAME_SIZE];
    VX_TRY(check_set_aside(entry));
    VX_TRY(vx_world_name_fold(name, folded));
    vx_world_entry *present = replaces ? vx_worlds_named(worlds, folded) : NULL;
    if (!present)
        VX_TRY(vx_worlds_check_free(worlds, folded));
    else /* or nobody could be sent on to it, and the next start might fail */
        VX_TRY(vx_world_check_terrain(worlds, &entry->record));
    if (entry->game) /* the parts above have begun to let go of it */
        return vx_fail(VX_ERR_NOT_LOADED, "the world %s is still closing", entry->record.name);
    if (present)
        set_aside(worlds, present);
    vx_worlds_set_name(worlds, entry, folded);
    vx_worlds_set_stage(worlds, entry, VX_WORLD_READY);
    return VX_OK;
}

vx_err vx_world_purge(vx_worlds *worlds, vx_world_entry *entry) {
    VX_TRY(check_set_aside(entry));
    if (entry->game == worlds->main)
        return vx_fail(VX_ERR_BUSY, "it serves as the main world until its successor has loaded");
    vx_worlds_set_stage(worlds, entry, VX_WORLD_PURGING);
    return VX_OK;
}

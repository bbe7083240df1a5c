/* new-map: a new world with the accounts of the old one. */
#include <inttypes.h>
#include <sodium.h>

#include "accounts.h"
#include "game.h"
#include "rewrite.h"
#include "server/settings/settings.h"
#include "server_setup.h"

static vx_err apply_option(const vx_tool *tool, const char *option, const char *key,
                           vx_config *config) {
    const char *value = vx_args_string(tool->args, option, NULL);
    return value ? vx_context(vx_config_set(config, key, value), "--%s", option) : VX_OK;
}

static vx_err open_new_world(const vx_config *config, const char *directory, vx_opened *world) {
    *world = (vx_opened){.types = vx_block_types_create()};
    vx_save_def def = vx_save_def_default();
    def.store.directory = directory;
    def.store.threadless = true;
    def.types = world->types;
    VX_ASSERT(sodium_init() >= 0);
    def.seed = vx_seed_of(vx_config_string(config, "world.seed"));
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), "base", &def.terrain));
    VX_TRY(vx_save_open(&def, &world->save));
    world->chosen = world->save;
    return VX_OK;
}

static vx_err fill(vx_tool *tool, const vx_dirs *dirs, const vx_stored_accounts *old,
                   vx_opened *world) {
    /* A terrain that no mod has would leave a world that cannot start. */
    vx_tool_game game;
    const char *mods = vx_file_is_dir(dirs->mods) ? dirs->mods : NULL;
    const vx_err err = vx_tool_game_open_in(dirs->user, dirs->data, mods, world, &game);
    vx_tool_game_close(&game);
    VX_TRY(err);
    vx_save_settings *settings = vx_save_settings_of(world->save);
    settings->tick = old->settings.tick;
    settings->clock = old->settings.clock;
    VX_TRY(vx_stored_accounts_carry_guards(old, world->save));
    VX_TRY(vx_stored_accounts_carry(old, &(vx_stored_accounts){0}, world->save));
    char *action = vx_format("new-map --terrain %s", settings->terrain.text);
    vx_stored_accounts_audit(world->save, action);
    free(action);
    vx_tool_answer(tool, "terrain", json_string(settings->terrain.text));
    vx_tool_answer(tool, "seed", json_sprintf("%" PRIu64, settings->seed));
    return vx_opened_commit(world);
}

/* Somebody who wants one new map should not lose the others by it. */
static vx_err check_only_world(const vx_tool *tool, const vx_snapshot *snapshot) {
    vx_store_def def = vx_store_def_default();
    def.directory = tool->world_dir;
    def.snapshot = snapshot;
    vx_store *store;
    VX_TRY(vx_store_open(&def, &store));
    vx_world_records records = {0};
    const vx_err err = vx_world_records_read(store, &records);
    size_t count = 0;
    VX_EACH (record, &records)
        count += !record->temporary &&
                 (record->stage == VX_WORLD_READY || record->stage == VX_WORLD_DAMAGED);
    vx_array_free(&records);
    vx_store_close(store);
    if (err)
        return vx_fail(err, "%s; --force replaces whatever worlds there are", vx_damage_cause());
    if (count > 1)
        return vx_fail(VX_ERR_REFUSED,
                       "this server has %zu worlds, and new-map replaces them all; use "
                       "`voxelctl world reset NAME` for one, or give --force",
                       count);
    return VX_OK;
}

static vx_err replace_map(vx_tool *tool, const vx_backup_source *setup, vx_rewrite *rewrite,
                          vx_stored_accounts *old) {
    VX_TRY(vx_stored_accounts_open(tool->world_dir, false, old));
    if (old->damage.count > 0)
        return vx_fail(VX_ERR_CORRUPT, "the accounts are damaged: %s; " VX_REPAIR_ADVICE,
                       old->damage.items[0].text);
    if (!vx_args_has(tool->args, "force"))
        VX_TRY(check_only_world(tool, old->snapshot));
    vx_opened world;
    vx_err err = open_new_world(setup->config, rewrite->scratch_world_dir, &world);
    if (!err)
        err = fill(tool, &setup->dirs, old, &world);
    vx_opened_close(&world);
    VX_TRY(err);
    VX_TRY(vx_rewrite_keep_database(rewrite));
    VX_TRY(vx_rewrite_install(rewrite));
    vx_tool_answer(tool, "players", json_integer((json_int_t)old->players.count));
    vx_tool_answer(tool, "set_aside", vx_tool_text(rewrite->kept));
    vx_tool_say(tool, "made a new map with the terrain %s and the seed %s",
                json_string_value(json_object_get(tool->answer, "terrain")),
                json_string_value(json_object_get(tool->answer, "seed")));
    vx_tool_say(tool, "names, roles, bans, mutes, the allow list, invites and the audit log stay");
    vx_tool_say(tool, "the old map is kept in %s", rewrite->kept);
    return VX_OK;
}

static vx_err run(vx_tool *tool, const vx_backup_source *setup) {
    VX_TRY(apply_option(tool, "terrain", "world.terrain", setup->config));
    VX_TRY(apply_option(tool, "seed", "world.seed", setup->config));
    vx_rewrite rewrite;
    vx_stored_accounts old = {0};
    vx_err err = vx_rewrite_begin(tool, &rewrite);
    if (!err)
        err = replace_map(tool, setup, &rewrite, &old);
    vx_stored_accounts_close(&old);
    vx_rewrite_end(&rewrite);
    return err;
}

vx_err vx_tool_new_map(vx_tool *tool) {
    VX_TRY(vx_world_folder_check(tool));
    vx_backup_source setup;
    vx_err err = vx_server_setup_find(tool, vx_args_string(tool->args, "config", NULL), &setup);
    if (!err)
        err = run(tool, &setup);
    vx_backup_source_free(&setup);
    return err;
}

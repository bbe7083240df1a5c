#include "server/game/opening.h"

#include "core/log.h"
#include "server/game/offline.h"
#include "server/game/saving.h"
#include "world/storage/folder.h"

static void warn_of_ignored_settings(const vx_config *config, const vx_save_def *wanted,
                                     const vx_save_settings *world) {
    if (vx_config_string(config, "world.seed")[0] && wanted->seed != world->seed)
        vx_log_warning("world.seed is ignored: this world exists, and keeps its own seed");
    if (strcmp(wanted->terrain.text, world->terrain.text) != 0)
        vx_log_info("this world keeps its terrain, %s; world.terrain is for new worlds",
                    world->terrain.text);
}

static void warn_of_pending_review(const char *directory) {
    char *path = vx_format("%s/" VX_REVIEW_FILE, directory);
    if (vx_file_exists(path))
        vx_log_warning(VX_REVIEW_ADVICE, path);
    free(path);
}

vx_err vx_common_open(vx_common *common, const vx_storage_def *storage) {
    vx_definitions_init(&common->definitions);
    const vx_config *config = common->settings->config;
    vx_save_def def = vx_save_def_default();
    VX_TRY(vx_id_parse(vx_config_string(config, "world.terrain"), "base", &def.terrain));
    def.seed = vx_tape_observe(common->tape, VX_VALUE_SEED,
                               vx_seed_of(vx_config_string(config, "world.seed")));
    def.types = common->types = vx_block_types_create();
    def.store.max_queued_bytes = (size_t)*vx_config_int(config, "storage.max_queued_mib") << 20;
    def.store.threadless = storage->threadless;
    def.store.scrubs = true;
    def.store.disk = storage->disk;
    def.store.directory = storage->directory;
    VX_TRY(vx_save_open(&def, &common->save));
    warn_of_ignored_settings(config, &def, vx_save_settings_of(common->save));
    warn_of_pending_review(storage->directory);
    vx_saving_start_clock(common->save);
    common->tick = vx_save_settings_of(common->save)->tick;
    common->definitions.factory.next_id = vx_save_settings_of(common->save)->next_actor_id;
    return VX_OK;
}

vx_err vx_common_close(vx_common *common, bool save) {
    vx_avatars_free(&common->avatars);
    vx_offline_free(&common->offline);
    vx_mod_data_free(&common->mod_data);
    vx_spawn_rules_free(&common->spawn_rules);
    vx_definitions_free(&common->definitions);
    vx_err err = VX_OK;
    if (save)
        err = vx_save_close(common->save);
    else if (common->save)
        vx_save_abandon(common->save);
    if (common->types)
        vx_block_types_destroy(common->types);
    vx_array_free(&common->subscribers);
    vx_array_free(&common->games);
    return err;
}

#include "server/worlds/lifecycle.h"

#include "server/game/lifecycle.h"
#include "server/game/opening.h"
#include "server/game/spawning.h"
#include "server/game/step.h"
#include "server/worlds/loading.h"
#include "server/worlds/operations.h"
#include "server/worlds/travel.h"

vx_worlds *vx_worlds_create(const vx_common *common) {
    vx_worlds *worlds = VX_NEW(vx_worlds);
    worlds->common = *common;
    worlds->main = vx_game_create(&worlds->common);
    worlds->main->is_main = true;
    return worlds;
}

static vx_err read_list(vx_worlds *worlds) {
    const vx_save_settings *first = vx_save_settings_of(worlds->common.save);
    vx_world_records records = {0};
    const vx_err err = vx_world_records_read(vx_common_store(&worlds->common), &records);
    VX_EACH (record, &records) {
        if (record->number == 0) {
            record->terrain = first->terrain;
            record->seed = first->seed;
        }
        /* Neither outlasts a run. */
        if (record->stage == VX_WORLD_MAKING ||
            (record->temporary && record->stage != VX_WORLD_DAMAGED))
            record->stage = VX_WORLD_PURGING;
        vx_worlds_insert(worlds, record);
    }
    vx_array_free(&records);
    return err;
}

vx_err vx_worlds_load(vx_worlds *worlds) {
    vx_common *common = &worlds->common;
    VX_TRY(read_list(worlds));
    vx_world_entry *main = vx_worlds_named(worlds, VX_MAIN_WORLD);
    if (!main)
        return vx_fail(VX_ERR_CORRUPT,
                       "the record of the world main is damaged; " VX_REPAIR_ADVICE);
    VX_TRY(vx_mods_load_blocks(&common->assets->mods, common->types, common->assets->resources));
    VX_TRY(vx_game_load(worlds->main, &main->record));
    main->game = worlds->main;
    main->record.open = true; /* it is stored only if the world stops being the main one */
    return vx_game_load_assets(worlds->main);
}

void vx_worlds_start(vx_worlds *worlds) {
    vx_spawning_review(&worlds->common);
    vx_game_start(worlds->main);
    VX_EACH (entry, &worlds->all)
        if ((*entry)->record.open && !(*entry)->game &&
            ((*entry)->record.stage == VX_WORLD_READY ||
             (*entry)->record.stage == VX_WORLD_SET_ASIDE))
            vx_world_recover(worlds, *entry);
}

void vx_worlds_end_play(vx_worlds *worlds) {
    vx_world_operations_stop(worlds);
    vx_travel_stop(worlds);
    VX_EACH (game, &worlds->common.games)
        vx_engine_stop((*game)->engine);
}

vx_err vx_worlds_save_now(vx_worlds *worlds) {
    VX_TRY(vx_games_save_now(&worlds->common));
    VX_EACH (game, &worlds->common.games) {
        vx_world_entry *entry = vx_world_entry_of(*game);
        entry->record.open = false;
        if (!(*game)->is_main)
            vx_worlds_save_record(worlds, entry);
    }
    return VX_OK;
}

vx_err vx_worlds_destroy(vx_worlds *worlds, bool save) {
    vx_world_operations_stop(worlds);
    vx_travel_stop(worlds);
    VX_EACH (entry, &worlds->all)
        if ((*entry)->game != worlds->main)
            vx_game_destroy((*entry)->game);
    vx_game_destroy(worlds->main);
    worlds->wanted.count = 0;
    VX_EACH (entry, &worlds->all) {
        vx_world_cancel_loading(worlds, *entry);
        vx_world_entry_destroy(*entry);
    }
    const vx_err err = vx_common_close(&worlds->common, save);
    vx_array_free(&worlds->all);
    vx_array_free(&worlds->wanted);
    vx_array_free(&worlds->operations);
    vx_array_free(&worlds->purging.waiting);
    vx_array_free(&worlds->journeys);
    vx_map_free(&worlds->journeys_by_avatar);
    vx_map_free(&worlds->by_number);
    vx_map_free(&worlds->by_name);
    free(worlds);
    return err;
}

bool vx_worlds_are_idle(const vx_worlds *worlds) {
    return !worlds->wanted.count && !worlds->operations.count && !worlds->purging.job &&
           !worlds->purging.waiting.count && vx_games_are_idle(&worlds->common);
}

#include "server/worlds/worlds.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/lifecycle.h"
#include "server/game/opening.h"
#include "server/game/saving.h"
#include "server/game/spawning.h"
#include "server/game/step.h"
#include "server/worlds/loading.h"
#include "server/worlds/operations.h"
#include "server/worlds/travel.h"

enum { MAX_NAMES_COMPARED = 512 }; /* with a mistyped one */

/* ---- The list ---- */

static vx_world_entry *named(const vx_worlds *worlds, const char *name) {
    return vx_map_get(&worlds->by_name, vx_key_string(name));
}

static vx_world_entry *insert(vx_worlds *worlds, const vx_world_record *record) {
    vx_world_entry *entry = VX_NEW(vx_world_entry);
    entry->record = *record;
    vx_array_push(&worlds->all, entry);
    vx_map_put(&worlds->by_number, vx_key_number(record->number), entry);
    if (vx_world_has_its_name(entry))
        vx_map_put(&worlds->by_name, vx_key_string(record->name), entry);
    if (record->stage == VX_WORLD_PURGING)
        vx_array_push(&worlds->purging.waiting, entry);
    return entry;
}

vx_world_entry *vx_worlds_numbered(const vx_worlds *worlds, uint32_t number) {
    return vx_map_get(&worlds->by_number, vx_key_number(number));
}

vx_world_entry *vx_worlds_named(const vx_worlds *worlds, const char *name) {
    vx_world_entry *entry = named(worlds, name);
    return entry && entry->record.stage == VX_WORLD_READY ? entry : NULL;
}

vx_err vx_world_name_fold(const char *name, char folded[VX_WORLD_NAME_SIZE]) {
    char whole[2 * VX_WORLD_NAME_SIZE]; /* so that one that is cut is still too long */
    vx_text_copy(whole, sizeof whole, name);
    vx_text_fold(whole);
    VX_TRY(vx_world_name_check(whole));
    vx_text_copy(folded, VX_WORLD_NAME_SIZE, whole);
    return VX_OK;
}

vx_err vx_worlds_find(const vx_worlds *worlds, const char *name, vx_world_entry **entry) {
    char folded[VX_WORLD_NAME_SIZE];
    VX_TRY(vx_world_name_fold(name, folded));
    *entry = named(worlds, folded);
    if (*entry && (*entry)->record.stage == VX_WORLD_MAKING)
        return vx_fail(VX_ERR_BUSY, "the world %s is still being made", folded);
    if (*entry)
        return VX_OK;
    vx_nearest nearest = {.word = folded};
    for (size_t i = 0; worlds->by_name.count <= MAX_NAMES_COMPARED && i < worlds->all.count; i++)
        if (vx_world_has_its_name(worlds->all.items[i]))
            vx_nearest_offer(&nearest, worlds->all.items[i]->record.name);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no world %s%s%s", folded,
                   nearest.best ? "; the nearest is " : "", nearest.best ? nearest.best : "");
}

vx_err vx_worlds_check_free(const vx_worlds *worlds, const char *name) {
    return named(worlds, name) ? vx_fail(VX_ERR_EXISTS, "there is a world %s already", name)
                               : VX_OK;
}

vx_err vx_worlds_check_room(const vx_worlds *worlds) {
    if (worlds->all.count < VX_MAX_WORLDS)
        return VX_OK;
    return vx_fail(VX_ERR_LIMIT, "there are %d worlds already, with those that are set aside",
                   VX_MAX_WORLDS);
}

vx_world_record vx_world_record_default(const vx_worlds *worlds) {
    return (vx_world_record){.group = VX_MAIN_WORLD,
                             .stage = VX_WORLD_READY,
                             .spawn_radius = -1,
                             .unix_ms = worlds->common.now->unix_ms};
}

void vx_worlds_save_record(vx_worlds *worlds, const vx_world_entry *entry) {
    vx_world_record_put(vx_common_store(&worlds->common), &entry->record);
}

vx_err vx_worlds_add(vx_worlds *worlds, vx_world_record record, vx_world_entry **added) {
    VX_TRY(vx_world_name_check(record.name));
    VX_TRY(vx_worlds_check_free(worlds, record.name));
    VX_TRY(vx_worlds_check_room(worlds));
    record.number = vx_world_number_take(worlds->common.save);
    record.open = false;
    *added = insert(worlds, &record);
    vx_worlds_save_record(worlds, *added);
    return VX_OK;
}

void vx_worlds_set_stage(vx_worlds *worlds, vx_world_entry *entry, vx_world_stage stage) {
    const vx_key name = vx_key_string(entry->record.name);
    if (vx_world_has_its_name(entry))
        vx_map_remove(&worlds->by_name, name);
    entry->record.stage = stage;
    entry->record.unix_ms = worlds->common.now->unix_ms;
    if (vx_world_has_its_name(entry))
        VX_ASSERT(!vx_map_put(&worlds->by_name, name, entry));
    if (stage == VX_WORLD_PURGING)
        vx_array_push(&worlds->purging.waiting, entry);
    vx_worlds_save_record(worlds, entry);
}

void vx_worlds_set_name(vx_worlds *worlds, vx_world_entry *entry, const char *name) {
    if (vx_world_has_its_name(entry)) {
        vx_map_remove(&worlds->by_name, vx_key_string(entry->record.name));
        VX_ASSERT(!vx_map_put(&worlds->by_name, vx_key_string(name), entry));
    }
    vx_text_copy(entry->record.name, sizeof entry->record.name, name);
    vx_worlds_save_record(worlds, entry);
}

static void free_entry(vx_worlds *worlds, vx_world_entry *entry) {
    vx_world_cancel_loading(worlds, entry);
    free(entry->failure_message);
    free(entry);
}

void vx_worlds_forget(vx_worlds *worlds, vx_world_entry *entry) {
    VX_ASSERT(!entry->game && !vx_world_has_its_name(entry));
    vx_world_record_delete(vx_common_store(&worlds->common), entry->record.number);
    vx_map_remove(&worlds->by_number, vx_key_number(entry->record.number));
    vx_array_remove_value(&worlds->all, entry);
    free_entry(worlds, entry);
}

/* ---- Starting and stopping ---- */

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
        insert(worlds, record);
    }
    vx_array_free(&records);
    return err;
}

vx_err vx_worlds_load(vx_worlds *worlds) {
    vx_common *common = &worlds->common;
    VX_TRY(read_list(worlds));
    vx_world_entry *main = named(worlds, VX_MAIN_WORLD);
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
    VX_EACH (entry, &worlds->all)
        free_entry(worlds, *entry);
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

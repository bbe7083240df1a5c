#include "reconcile_worlds.h"

#include <stdio.h>

#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/record.h"

static bool names_a_world(const vx_finding *finding, uint32_t *number) {
    uint64_t part;
    if (finding->table != VX_TABLE_WORLDS || finding->key.size != VX_WORLD_NUMBER_SIZE ||
        !vx_key_part(finding->key, 0, finding->key.size, &part))
        return false;
    *number = (uint32_t)part;
    return true;
}

static bool read_record(vx_store *store, vx_bytes key, vx_world_record *record) {
    vx_writer value = {0};
    const bool sound = !vx_store_get(store, VX_TABLE_WORLDS, key, &value) &&
                       !vx_world_record_decode(key, vx_writer_bytes(&value), record);
    vx_writer_free(&value);
    return sound;
}

/* Without settings of its own, it gets the first world's terrain. */
static vx_save_settings settings_of(vx_save *root, uint32_t number) {
    vx_store *store = vx_store_of_world(vx_save_store(root), number);
    vx_writer value = {0};
    vx_save_settings settings;
    if (vx_store_get(store, VX_TABLE_META, vx_text_bytes(VX_SETTINGS_RECORD), &value) ||
        vx_save_settings_decode(vx_writer_bytes(&value), &settings))
        settings = *vx_save_settings_of(root);
    vx_writer_free(&value);
    vx_store_release(store);
    return settings;
}

/* Its protection and its group are unknown, so it gets those that let nothing through. */
static void rebuild(vx_save *root, uint32_t number, vx_bytes key, vx_world_records *worlds,
                    vx_findings *notes) {
    vx_store *store = vx_save_store(root);
    const vx_save_settings settings = settings_of(root, number);
    vx_world_record record;
    const bool had_record = read_record(store, key, &record);
    if (!had_record)
        record = (vx_world_record){.number = number,
                                   .open = true,
                                   .spawn_radius = -1,
                                   .locked = true,
                                   .seed = settings.seed,
                                   .terrain = settings.terrain,
                                   .unix_ms = vx_tool_now_ms()};
    (void)snprintf(record.name, sizeof record.name, "recovered-%u", number);
    for (unsigned n = 2; vx_world_records_find(worlds, record.name); n++)
        (void)snprintf(record.name, sizeof record.name, "recovered-%u-%u", number, n);
    if (number == 0 && !vx_world_records_find(worlds, VX_MAIN_WORLD))
        strcpy(record.name, VX_MAIN_WORLD);
    if (!had_record && number == 0)
        strcpy(record.group, VX_MAIN_WORLD);
    vx_world_record_put(store, &record);
    vx_array_push(worlds, record);
    vx_findings_add(notes, VX_TABLE_WORLDS, key, "it is now the world %s%s", record.name,
                    had_record ? "" : ", and locked; its group, mode and protection are lost");
}

/* The world may have been finished, brought back or played since, and must not be purged. */
static void make_safe(vx_store *store, vx_bytes key) {
    vx_world_record record;
    if (!read_record(store, key, &record))
        return;
    record.open = true;
    if (record.stage == VX_WORLD_MAKING)
        record.stage = VX_WORLD_READY;
    if (record.stage == VX_WORLD_SET_ASIDE)
        record.unix_ms = vx_tool_now_ms();
    vx_world_record_put(store, &record);
}

vx_err vx_reconcile_worlds(vx_save *root, const vx_inspection *found, const vx_findings *older,
                           vx_findings *notes, vx_world_records *worlds) {
    vx_store *store = vx_save_store(root);
    uint32_t number;
    VX_TRY(vx_world_records_read(store, worlds));
    VX_EACH (finding, &found->findings)
        if (names_a_world(finding, &number))
            rebuild(root, number, finding->key, worlds, notes);
    VX_EACH (finding, older)
        if (names_a_world(finding, &number))
            make_safe(store, finding->key);
    vx_save_settings *settings = vx_save_settings_of(root);
    VX_TRY(vx_world_records_read(store, worlds));
    if (worlds->count)
        settings->last_world_number =
            VX_MAX(settings->last_world_number, worlds->items[worlds->count - 1].number);
    settings->last_world_number = VX_MAX(settings->last_world_number, found->world_number);
    return VX_OK;
}

#include "world/storage/world_list.h"

#include <stdio.h>

#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/problems.h"
#include "world/storage/record.h"

enum { LAST_MODE = 3, LAST_GAME_STATE = 2 };

vx_err vx_world_name_check(const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (length == 0 || length >= VX_WORLD_NAME_SIZE || name[length])
        return vx_fail(VX_ERR_INVALID, "a world's name has 1 to %d of a-z, 0-9, _ and -",
                       VX_WORLD_NAME_SIZE - 1);
    return VX_OK;
}

uint32_t vx_world_number_take(vx_save *root) {
    return ++vx_save_settings_of(vx_save_root(root))->last_world_number;
}

void vx_world_record_encode(vx_writer *writer, const vx_world_record *record) {
    writer->size = 0;
    vx_write_string(writer, record->name);
    vx_write_string(writer, record->group);
    vx_write_varint(writer, record->stage);
    vx_write_bool(writer, record->temporary);
    vx_write_bool(writer, record->open);
    vx_write_varint(writer, record->mode);
    vx_write_varint(writer, record->game_state);
    vx_write_i32(writer, record->spawn_radius);
    vx_write_bool(writer, record->locked);
    vx_write_u64(writer, record->seed);
    vx_write_string(writer, record->terrain.text);
    vx_write_svarint(writer, record->unix_ms);
}

vx_err vx_world_record_decode(vx_bytes key, vx_bytes value, vx_world_record *record) {
    uint64_t number;
    if (key.size != VX_WORLD_NUMBER_SIZE || !vx_key_part(key, 0, key.size, &number))
        return vx_fail(VX_ERR_CORRUPT, "its key is no world's number");
    if (number == 0 && value.size == 0)
        return vx_fail(VX_ERR_NOT_FOUND, "the first world is gone");
    *record = (vx_world_record){.number = (uint32_t)number};
    vx_reader reader = vx_reader_of(value);
    vx_read_string(&reader, record->name, sizeof record->name);
    vx_read_string(&reader, record->group, sizeof record->group);
    record->stage = (vx_world_stage)vx_read_varint(&reader, VX_WORLD_PURGING);
    record->temporary = vx_read_bool(&reader);
    record->open = vx_read_bool(&reader);
    record->mode = (uint8_t)vx_read_varint(&reader, LAST_MODE);
    record->game_state = (uint8_t)vx_read_varint(&reader, LAST_GAME_STATE);
    record->spawn_radius = vx_read_i32(&reader);
    record->locked = vx_read_bool(&reader);
    record->seed = vx_read_u64(&reader);
    char terrain[VX_ID_SIZE];
    vx_read_string(&reader, terrain, sizeof terrain);
    const int64_t unix_ms = vx_read_svarint(&reader);
    record->unix_ms = VX_CLAMP(unix_ms, 0, INT64_C(1) << 50);
    if (record->spawn_radius < -1)
        vx_reader_reject(&reader, "the spawn's radius is negative");
    VX_TRY(vx_reader_check(&reader));
    VX_TRY(vx_world_name_check(record->name));
    if (record->group[0])
        VX_TRY(vx_world_name_check(record->group));
    return terrain[0] ? vx_id_parse(terrain, NULL, &record->terrain) : VX_OK;
}

void vx_world_record_put(vx_store *store, const vx_world_record *record) {
    if (record->stage == VX_WORLD_DAMAGED)
        return;
    const vx_store_key key = vx_world_number_key(record->number);
    vx_writer value = {0};
    vx_world_record_encode(&value, record);
    vx_store_put(store, VX_TABLE_WORLDS, vx_store_key_bytes(&key), vx_writer_bytes(&value));
    vx_writer_free(&value);
    vx_problems_name_world(vx_store_problems(store), record->number, record->name);
}

void vx_world_record_delete(vx_store *store, uint32_t number) {
    const vx_store_key key = vx_world_number_key(number);
    if (number == 0)
        vx_store_put(store, VX_TABLE_WORLDS, vx_store_key_bytes(&key), (vx_bytes){0});
    else
        vx_store_delete(store, VX_TABLE_WORLDS, vx_store_key_bytes(&key));
    vx_problems_name_world(vx_store_problems(store), number, NULL);
}

typedef struct listing {
    vx_store *store;
    vx_world_records *records;
    bool has_first;
} listing;

static vx_err list_record(void *user, const vx_record *stored) {
    listing *self = user;
    vx_world_record record;
    vx_err err = stored->damage;
    if (!err)
        err = vx_world_record_decode(stored->key, stored->value, &record);
    if (err && err != VX_ERR_NOT_FOUND)
        vx_store_report_record(self->store, VX_TABLE_WORLDS, stored->key);
    uint64_t number;
    if (stored->key.size != VX_WORLD_NUMBER_SIZE ||
        !vx_key_part(stored->key, 0, stored->key.size, &number))
        return VX_OK;
    self->has_first |= number == 0;
    if (err == VX_ERR_NOT_FOUND)
        return VX_OK;
    if (err) {
        record = (vx_world_record){.number = (uint32_t)number,
                                   .group = VX_MAIN_WORLD,
                                   .stage = VX_WORLD_DAMAGED,
                                   .spawn_radius = -1};
        (void)snprintf(record.name, sizeof record.name, "damaged-%u", record.number);
    }
    vx_problems_name_world(vx_store_problems(self->store), record.number, record.name);
    vx_array_push(self->records, record);
    return VX_OK;
}

/* A server that has not committed yet has no settings. */
static vx_world_record first_world(vx_store *any) {
    vx_store *root = vx_store_of_world(any, 0);
    vx_writer value = {0};
    vx_save_settings settings;
    if (vx_store_get(root, VX_TABLE_META, vx_text_bytes(VX_SETTINGS_RECORD), &value) ||
        vx_save_settings_decode(vx_writer_bytes(&value), &settings))
        settings = (vx_save_settings){0};
    vx_writer_free(&value);
    vx_store_release(root);
    return (vx_world_record){.name = VX_MAIN_WORLD,
                             .group = VX_MAIN_WORLD,
                             .open = true,
                             .spawn_radius = -1,
                             .seed = settings.seed,
                             .terrain = settings.terrain};
}

vx_err vx_world_records_read(vx_store *store, vx_world_records *records) {
    records->count = 0;
    listing self = {store, records, false};
    VX_TRY(vx_context(vx_store_scan(store, VX_TABLE_WORLDS, (vx_bytes){0}, 0, list_record, &self),
                      "the list of worlds"));
    if (self.has_first)
        return VX_OK;
    vx_array_reserve(records, records->count + 1);
    memmove(records->items + 1, records->items, records->count++ * sizeof *records->items);
    records->items[0] = first_world(store);
    return VX_OK;
}

vx_world_record *vx_world_records_find(const vx_world_records *records, const char *name) {
    VX_EACH (record, records)
        if (record->stage == VX_WORLD_READY && strcmp(record->name, name) == 0)
            return record;
    return NULL;
}

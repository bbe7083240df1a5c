#include "world/transfer/world_file.h"

#include <unistd.h>

#include "core/file.h"
#include "core/map.h"
#include "world/storage/keys.h"
#include "world/storage/record.h"
#include "world/transfer/departure.h"
#include "world/transfer/file_parts.h"
#include "world/transfer/members.h"

#define WHAT "export"

typedef struct exporter {
    const vx_world_file *file;
    vx_world_file_summary *summary;
    vx_parts parts;
    vx_departure departure;
    vx_map members; /* the set of their numbers */
    vx_slice slice;
    vx_writer part, scratch;
} exporter;

static vx_err send_part(exporter *self, uint8_t kind) {
    const vx_err err = vx_parts_write(&self->parts, kind, vx_writer_bytes(&self->part));
    self->part.size = 0;
    return err;
}

static vx_err write_head(exporter *self, const vx_world_record *world) {
    vx_save_settings *settings = &self->departure.settings;
    if (!self->departure.has_settings) {
        settings->seed = world->seed;
        settings->terrain = world->terrain;
    }
    vx_world_record record = *world;
    record.stage = VX_WORLD_READY;
    record.temporary = record.open = false;
    VX_TRY(vx_parts_write_preamble(&self->parts, VX_WORLD_FILE_FORMAT));
    vx_write_string(&self->part, VX_VERSION);
    vx_world_record_encode(&self->scratch, &record);
    vx_write_blob(&self->part, vx_writer_bytes(&self->scratch));
    vx_save_settings_encode(&self->scratch, settings);
    vx_write_blob(&self->part, vx_writer_bytes(&self->scratch));
    vx_write_blob(&self->part, vx_writer_bytes(&self->departure.block_table));
    return send_part(self, VX_PART_WORLD);
}

static vx_err note_member(void *user, vx_member *member) {
    exporter *self = user;
    vx_map_put(&self->members, vx_key_number(member->number), self);
    return VX_OK;
}

static vx_err note_area(void *user, vx_table table, const vx_record *record) {
    (void)table;
    exporter *self = user;
    VX_TRY(record->damage);
    self->scratch.size = 0;
    return vx_area_replace_members(record->value, note_member, self, &self->scratch);
}

/* A player whose record is damaged is nobody. */
static vx_err note_player(void *user, vx_table table, const vx_record *record) {
    (void)table;
    exporter *self = user;
    vx_member member;
    if (record->key.size == VX_MEMBER_KEY_SIZE && !vx_member_of_player(record->value, &member) &&
        vx_map_get(&self->members, vx_key_number(member.number))) {
        vx_write_varint(&self->part, member.number);
        vx_write_raw(&self->part, record->key.data, record->key.size);
    }
    return VX_OK;
}

static vx_err write_members(exporter *self, vx_store *frozen) {
    vx_world_cursor areas = {.store = frozen, .tables = 1u << VX_TABLE_AREAS};
    vx_world_cursor players = {.store = frozen, .tables = 1u << VX_TABLE_PLAYERS};
    VX_TRY(vx_context(vx_world_cursor_finish(&areas, note_area, self), "an area"));
    if (self->members.count)
        VX_TRY(vx_world_cursor_finish(&players, note_player, self));
    return send_part(self, VX_PART_MEMBERS);
}

static vx_err write_records(exporter *self) {
    while (!vx_world_cursor_ended(&self->departure.cursor)) {
        vx_slice_clear(&self->slice);
        VX_TRY(vx_departure_read(&self->departure, &self->slice));
        if (self->slice.bytes.size > VX_MAX_WORLD_PART)
            return vx_fail(VX_ERR_LIMIT, "a record is over %d bytes", VX_WORLD_FILE_MAX_RECORD);
        VX_TRY(vx_parts_write(&self->parts, VX_PART_RECORDS, vx_writer_bytes(&self->slice.bytes)));
        self->summary->records += self->slice.count;
        if (self->file->progress)
            VX_TRY(self->file->progress(self->file->user, self->summary->records));
    }
    vx_write_varint(&self->part, self->summary->records);
    return send_part(self, VX_PART_END);
}

static vx_err write_all(exporter *self, vx_store *frozen, const vx_world_record *world) {
    VX_TRY(vx_departure_begin(&self->departure, frozen));
    VX_TRY(write_head(self, world));
    VX_TRY(write_members(self, frozen));
    return write_records(self);
}

vx_err vx_world_export(const vx_world_file *file, vx_store *frozen, const vx_world_record *world,
                       vx_world_file_summary *summary) {
    *summary = (vx_world_file_summary){0};
    exporter self = {.file = file,
                     .summary = summary,
                     .parts = {.descriptor = file->descriptor, .name = file->name, .what = WHAT}};
    const vx_err err = write_all(&self, frozen, world);
    summary->bytes = self.parts.bytes;
    vx_parts_free(&self.parts);
    vx_departure_free(&self.departure);
    vx_map_free(&self.members);
    vx_writer_free(&self.slice.bytes);
    vx_writer_free(&self.part);
    vx_writer_free(&self.scratch);
    return vx_context(err, "world %s", world->name);
}

vx_err vx_world_head_read(vx_parts *parts, int descriptor, const char *name, vx_writer *content,
                          vx_world_head *head) {
    vx_parts_free(parts);
    *parts = (vx_parts){.descriptor = descriptor, .name = name, .what = WHAT};
    if (lseek(descriptor, 0, SEEK_SET) != 0)
        return vx_fail(VX_ERR_IO, "it is read twice, so it must be a regular file");
    VX_TRY(vx_parts_read_preamble(parts, VX_WORLD_FILE_FORMAT));
    uint8_t kind;
    content->size = 0;
    VX_TRY(vx_parts_read(parts, VX_MAX_WORLD_PART, &kind, content));
    if (kind != VX_PART_WORLD)
        return vx_fail(VX_ERR_CORRUPT, "its parts are out of order");
    vx_reader reader = vx_reader_of(vx_writer_bytes(content));
    vx_read_blob(&reader, SIZE_MAX); /* the release */
    const vx_bytes record = vx_read_blob(&reader, SIZE_MAX);
    const vx_bytes settings = vx_read_blob(&reader, SIZE_MAX);
    head->block_table = vx_read_blob(&reader, SIZE_MAX);
    VX_TRY(vx_reader_check(&reader));
    const vx_store_key key = vx_world_number_key(1);
    VX_TRY(vx_world_record_decode(vx_store_key_bytes(&key), record, &head->record));
    VX_TRY(vx_save_settings_decode(settings, &head->settings));
    head->record.stage = VX_WORLD_READY;
    head->record.temporary = head->record.open = false;
    head->record.seed = head->settings.seed;
    head->record.terrain = head->settings.terrain;
    return VX_OK;
}

vx_err vx_world_file_peek(int descriptor, const char *name, vx_world_record *world) {
    vx_parts parts = {0};
    vx_writer content = {0};
    vx_world_head head;
    const vx_err err = vx_world_head_read(&parts, descriptor, name, &content, &head);
    if (!err)
        *world = head.record;
    vx_writer_free(&content);
    vx_parts_free(&parts);
    return vx_context(err, "%s", name);
}

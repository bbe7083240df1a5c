#include <fcntl.h>
#include <unistd.h>

#include "core/file.h"
#include "world/transfer/departure.h"
#include "world/transfer/file_parts.h"
#include "world/transfer/job.h"
#include "world/transfer/members.h"
#include "world/transfer/translation.h"

enum { CHECKED_PARTS_PER_TASK = 8 };

typedef enum stage { CHECKING, CHECKED, WRITING } stage;

typedef struct import {
    vx_world_job job;
    int descriptor;
    char *name;
    stage stage;
    bool begun; /* this pass */
    vx_parts parts;
    vx_writer part, members;
    vx_save_settings settings;
    vx_block_types *types; /* the file's */
    uint64_t records, checksum;
    vx_translation translation;
} import;

static vx_err out_of_order(void) {
    return vx_fail(VX_ERR_CORRUPT, "its parts are out of order");
}

static vx_err read_members(import *self) {
    uint8_t kind;
    self->members.size = 0;
    vx_map_clear(&self->translation.member_keys);
    VX_TRY(vx_parts_read(&self->parts, VX_MAX_WORLD_PART, &kind, &self->members));
    if (kind != VX_PART_MEMBERS)
        return out_of_order();
    vx_reader reader = vx_reader_of(vx_writer_bytes(&self->members));
    while (vx_reader_left(&reader)) {
        const uint64_t number = vx_read_varint(&reader, UINT32_MAX);
        const vx_bytes key = vx_read_raw(&reader, VX_MEMBER_KEY_SIZE);
        VX_TRY(vx_reader_check(&reader));
        vx_map_put(&self->translation.member_keys, vx_key_number(number), (void *)key.data);
    }
    return VX_OK;
}

static vx_err begin_pass(import *self) {
    vx_world_head head;
    VX_TRY(vx_world_head_read(&self->parts, self->descriptor, self->name, &self->part, &head));
    if (self->stage == CHECKING) {
        self->settings = head.settings;
        self->types = vx_block_types_create();
        VX_TRY(vx_context(vx_block_table_decode(head.block_table, self->types), "its block table"));
        self->translation.type_count = self->types->all.count;
        self->translation.tick_there = head.settings.tick;
    }
    self->translation.checking = self->stage == CHECKING;
    vx_translation_rewind(&self->translation);
    self->records = 0;
    self->begun = true;
    return read_members(self);
}

static vx_err end_pass(import *self, vx_reader *reader) {
    if (vx_read_varint(reader, UINT64_MAX) != self->records || reader->failure)
        return vx_fail(VX_ERR_CORRUPT, "it lacks some of its records");
    VX_TRY(vx_translation_finish(&self->translation));
    if (self->stage == CHECKING) {
        self->checksum = self->parts.checksum;
        self->stage = CHECKED;
        self->begun = false;
        return VX_OK;
    }
    if (self->parts.checksum != self->checksum)
        return vx_fail(VX_ERR_BUSY, "it was changed while it was read");
    vx_slice_add_settings(&self->job.slice, &self->settings);
    self->job.ended = true;
    return VX_OK;
}

static vx_err read_part(import *self) {
    uint8_t kind;
    self->part.size = 0;
    VX_TRY(vx_parts_read(&self->parts, VX_MAX_WORLD_PART, &kind, &self->part));
    vx_reader reader = vx_reader_of(vx_writer_bytes(&self->part));
    if (kind == VX_PART_END)
        return end_pass(self, &reader);
    if (kind != VX_PART_RECORDS)
        return out_of_order();
    vx_table table;
    for (vx_record record; vx_slice_next(&reader, &table, &record); self->records++) {
        if (self->job.slice.count == VX_SLICE_RECORDS)
            return vx_fail(VX_ERR_LIMIT, "a part has over %d records", VX_SLICE_RECORDS);
        if (record.value.size > VX_WORLD_FILE_MAX_RECORD)
            return vx_fail(VX_ERR_LIMIT, "a record is over %d bytes", VX_WORLD_FILE_MAX_RECORD);
        VX_TRY(vx_translation_add(&self->translation, table, &record, &self->job.slice));
    }
    return vx_reader_check(&reader);
}

static vx_err read_some(import *self) {
    if (!self->begun)
        VX_TRY(begin_pass(self));
    if (self->stage == WRITING)
        return self->job.ended ? VX_OK : read_part(self);
    for (int i = 0; i < CHECKED_PARTS_PER_TASK && self->stage == CHECKING; i++) {
        VX_TRY(read_part(self));
        vx_slice_clear(&self->job.slice);
    }
    return VX_OK;
}

static vx_err read_slice(vx_world_job *job) {
    import *self = (import *)job;
    return vx_context(read_some(self), "%s", self->name);
}

/* The server that wrote the file may have renamed it. */
static const vx_id *id_in_file(const import *self, size_t number) {
    return vx_block_types_present_id(self->types, &self->types->all.items[number]->id);
}

static vx_err number_types(import *self) {
    vx_translation *translation = &self->translation;
    vx_block_types *here = self->job.host.types;
    size_t missing = 0;
    for (size_t i = 0; i < translation->type_count; i++)
        missing += translation->used[i] && !vx_block_types_look_up(here, id_in_file(self, i), NULL);
    if (missing > VX_MIN(VX_WORLD_FILE_MAX_NEW_TYPES, VX_MAX_BLOCK_TYPES - here->all.count))
        return vx_fail(VX_ERR_LIMIT,
                       "it has %zu block types that this server lacks; the limit is %zu", missing,
                       VX_MIN(VX_WORLD_FILE_MAX_NEW_TYPES, VX_MAX_BLOCK_TYPES - here->all.count));
    for (size_t i = 0; i < translation->type_count; i++)
        if (translation->used[i])
            VX_TRY(vx_block_types_reserve(here, id_in_file(self, i), &translation->numbers[i]));
    return VX_OK;
}

static vx_err prepare(vx_world_job *job, bool *ready) {
    import *self = (import *)job;
    *ready = true;
    if (self->descriptor < 0)
        return vx_fail(VX_ERR_IO, "cannot read %s: it is not open, or too many files are",
                       self->name);
    if (self->stage != CHECKED)
        return VX_OK;
    VX_TRY(vx_context(number_types(self), "%s", self->name));
    self->translation.ids.first =
        vx_world_job_take_actor_ids(job, self->translation.ids.places.count);
    self->translation.tick_here = vx_save_settings_of(job->host.root)->tick;
    self->stage = WRITING;
    return VX_OK;
}

static void destroy(vx_world_job *job) {
    import *self = (import *)job;
    if (self->descriptor >= 0)
        close(self->descriptor);
    vx_translation_free(&self->translation);
    vx_block_types_destroy(self->types);
    vx_parts_free(&self->parts);
    vx_writer_free(&self->part);
    vx_writer_free(&self->members);
    free(self->name);
    free(self);
}

vx_world_job *vx_world_import_start(const vx_world_job_host *host, uint32_t to, int descriptor,
                                    const char *name) {
    static const vx_world_job_kind kind = {
        .prepare = prepare, .read = read_slice, .destroy = destroy};
    VX_ASSERT(to != 0);
    import *self = VX_NEW(import);
    vx_world_job_init(&self->job, &kind, host, to);
    self->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    self->name = vx_copy_string(name);
    self->translation.store = self->job.target;
    self->translation.ids.foreign = true;
    return &self->job;
}

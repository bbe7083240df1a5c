/* Shared warnings and notes. An id is KEY@NOTE. */
#include <stdio.h>

#include "core/text.h"
#include "server/accounts/notes.h"
#include "server/cluster/accounts/records.h"

static void write_id(const vx_note *note, vx_shared_record *record) {
    char key[VX_KEY_TEXT_SIZE];
    snprintf(record->id, sizeof record->id, "%s@%s", vx_public_key_text(&note->key, key), note->id);
}

void vx_sharing_on_note(void *user, const vx_note *note, bool present) {
    vx_shared_accounts *self = user;
    if (!vx_sharing_is_on(self->cluster))
        return;
    vx_writer value = {0};
    if (present)
        vx_note_encode(&value, note);
    vx_shared_record record = {.kind = &vx_shared_notes, .value = vx_writer_bytes(&value)};
    write_id(note, &record);
    vx_shared_publish(self, &record);
    vx_writer_free(&value);
}

static vx_err apply(vx_shared_accounts *self, const vx_shared_record *record,
                    const vx_shared_record *before) {
    (void)before;
    vx_note note = {0};
    char id[VX_CLUSTER_NAME_SIZE];
    VX_TRY(vx_shared_parse_id(record->id, &note.key, id));
    if (!vx_note_id_is_valid(id))
        return vx_fail(VX_ERR_CORRUPT, "it names no note");
    vx_text_copy(note.id, sizeof note.id, id);
    if (record->value.size)
        VX_TRY(vx_note_decode(record->value, &note));
    vx_note_adopt(self->accounts, &note, record->value.size > 0);
    if (note.is_warning && !note.seen)
        self->effects.on_warned(self->effects.user, &note.key);
    return VX_OK;
}

static bool collect(vx_shared_accounts *self, const vx_record *local, vx_shared_record *record,
                    vx_writer *value) {
    (void)self;
    vx_note note;
    if (vx_note_record_read(local, &note))
        return false;
    write_id(&note, record);
    vx_note_encode(value, &note);
    return true;
}

const vx_shared_kind vx_shared_notes = {
    .name = "note", .apply = apply, .collect = collect, .table = VX_TABLE_MODERATION};

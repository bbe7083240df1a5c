#include "server/accounts/notes.h"

#include <stdio.h>

#include "core/text.h"
#include "server/accounts/accounts.h"
#include "world/storage/keys.h"

enum { ID_LENGTH = VX_NOTE_ID_SIZE - 1, PREFIX_SIZE = 1 + VX_KEY_SIZE, ID_MASK = 0xffffff };

static vx_bytes record_key(const vx_note *note, uint8_t key[PREFIX_SIZE + ID_LENGTH]) {
    key[0] = VX_NOTE_KEY;
    memcpy(key + 1, note->key.bytes, VX_KEY_SIZE);
    memcpy(key + PREFIX_SIZE, note->id, ID_LENGTH);
    return (vx_bytes){key, PREFIX_SIZE + ID_LENGTH};
}

void vx_note_encode(vx_writer *out, const vx_note *note) {
    vx_write_bool(out, note->is_warning);
    vx_write_bool(out, note->seen);
    vx_write_varint(out, (uint64_t)VX_MAX(note->unix_ms, 0));
    vx_write_string(out, note->by);
    vx_write_string(out, note->text);
}

vx_err vx_note_decode(vx_bytes value, vx_note *note) {
    vx_reader reader = vx_reader_of(value);
    vx_note read = *note;
    read.is_warning = vx_read_bool(&reader);
    read.seen = vx_read_bool(&reader);
    read.unix_ms = (int64_t)vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    vx_read_string(&reader, read.by, sizeof read.by);
    vx_read_string(&reader, read.text, sizeof read.text);
    VX_TRY(vx_reader_check(&reader));
    if (!vx_text_is_printable(read.by) || !vx_text_is_printable(read.text))
        return vx_fail(VX_ERR_CORRUPT, "it holds a control character");
    *note = read;
    return VX_OK;
}

bool vx_note_id_is_valid(const char *id) {
    return strspn(id, "0123456789abcdef") == ID_LENGTH && !id[ID_LENGTH];
}

static bool read_key(vx_bytes key, vx_note *note) {
    *note = (vx_note){.text = "[its record is damaged]"};
    if (key.size != PREFIX_SIZE + ID_LENGTH || key.data[0] != VX_NOTE_KEY)
        return false;
    memcpy(note->key.bytes, key.data + 1, VX_KEY_SIZE);
    memcpy(note->id, key.data + PREFIX_SIZE, ID_LENGTH);
    return vx_note_id_is_valid(note->id);
}

vx_err vx_note_record_read(const vx_record *record, vx_note *note) {
    if (!read_key(record->key, note))
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    return vx_note_decode(record->value, note);
}

static vx_err add_record(void *user, const vx_record *record) {
    vx_notes *notes = user;
    vx_note note;
    if (!read_key(record->key, &note))
        return VX_OK;
    (void)vx_note_decode(record->value, &note);
    vx_array_push(notes, note);
    return VX_OK;
}

static int oldest_first(const void *left, const void *right) {
    const vx_note *a = left, *b = right;
    return a->unix_ms != b->unix_ms ? (a->unix_ms > b->unix_ms) - (a->unix_ms < b->unix_ms)
                                    : strcmp(a->id, b->id);
}

vx_err vx_notes_read(vx_store *store, const vx_public_key *key, vx_notes *notes) {
    uint8_t first[PREFIX_SIZE + ID_LENGTH];
    VX_TRY(vx_store_scan(store, VX_TABLE_MODERATION, record_key(&(vx_note){.key = *key}, first),
                         PREFIX_SIZE, add_record, notes));
    if (notes->count)
        qsort(notes->items, notes->count, sizeof(vx_note), oldest_first);
    return VX_OK;
}

vx_note *vx_notes_find(const vx_notes *notes, const char *id) {
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].id, id) == 0)
            return &notes->items[i];
    return NULL;
}

/* A hash and not a count, so that two servers of a cluster do not choose the same. */
void vx_note_choose_id(vx_note *note, const vx_notes *others) {
    uint64_t number = vx_key_string(note->text).low + (uint64_t)note->unix_ms;
    do
        snprintf(note->id, sizeof note->id, "%06x", (unsigned)(number++ & ID_MASK));
    while (vx_notes_find(others, note->id));
}

void vx_note_adopt(vx_accounts *accounts, const vx_note *note, bool present) {
    uint8_t key[PREFIX_SIZE + ID_LENGTH];
    if (!present) {
        vx_store_delete(accounts->store, VX_TABLE_MODERATION, record_key(note, key));
        return;
    }
    vx_writer *value = vx_accounts_scratch(accounts);
    vx_note_encode(value, note);
    vx_store_put(accounts->store, VX_TABLE_MODERATION, record_key(note, key),
                 vx_writer_bytes(value));
}

void vx_note_change(vx_accounts *accounts, const vx_note *note, bool present) {
    vx_note_adopt(accounts, note, present);
    if (accounts->on_note)
        accounts->on_note(accounts->listener, note, present);
}

void vx_notes_exchange(vx_accounts *accounts, const vx_public_key keys[2], const vx_notes *notes) {
    for (int i = 0; i < 2; i++)
        VX_EACH (note, &notes[i])
            vx_note_change(accounts, note, false);
    for (int i = 0; i < 2; i++)
        VX_EACH (note, &notes[i]) {
            vx_note moved = *note;
            moved.key = keys[1 - i];
            vx_note_change(accounts, &moved, true);
        }
}

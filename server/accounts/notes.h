/* What staff have written about a player: warnings, which the player is shown, and notes, which
 * they are not. They belong to a key, as bans do. */
#pragma once

#include "core/array.h"
#include "server/accounts/lists.h"

typedef struct vx_accounts vx_accounts;

#define VX_NOTE_KEY 'n'
enum { VX_MAX_NOTES = 100, VX_NOTE_ID_SIZE = 7 };

typedef struct vx_note {
    vx_public_key key;
    char id[VX_NOTE_ID_SIZE]; /* hexadecimal digits */
    bool is_warning, seen;
    int64_t unix_ms;
    char by[VX_MAX_NAME + 1], text[VX_MAX_REASON + 1];
} vx_note;

typedef VX_ARRAY(vx_note) vx_notes;

/* Any thread. Oldest first. A damaged one is a note that says so. Free them after a failure too. */
vx_err vx_notes_read(vx_store *store, const vx_public_key *key, vx_notes *notes);
vx_note *vx_notes_find(const vx_notes *notes, const char *id);
/* Gives a new note an id that none of `others` has. */
void vx_note_choose_id(vx_note *note, const vx_notes *others);

/* Puts the note, or with `present` false deletes it, and tells the accounts' listener. */
void vx_note_change(vx_accounts *accounts, const vx_note *note, bool present);
/* The same for another server's change, which no listener hears of. */
void vx_note_adopt(vx_accounts *accounts, const vx_note *note, bool present);
/* Gives each key the other's notes. */
void vx_notes_exchange(vx_accounts *accounts, const vx_public_key keys[2], const vx_notes *notes);

/* All of a note but its key and id. */
void vx_note_encode(vx_writer *out, const vx_note *note);
vx_err vx_note_decode(vx_bytes value, vx_note *note);
bool vx_note_id_is_valid(const char *id);
vx_err vx_note_record_read(const vx_record *record, vx_note *note);

/* Warnings and notes. */
#include "core/text.h"
#include "server/admin/commands/player_records.h"
#include "server/admin/commands/shared_accounts.h"
#include "server/admin/commands/table.h"
#include "server/game/saving.h"
#include "server/sessions/moderation.h"

/* The worker's read brings the notes into memory. They are read again, since they may have changed
 * meanwhile. */
static vx_err read_to_change(vx_call *call, vx_person *person, vx_notes *notes) {
    VX_TRY(vx_arg_person(call, person));
    VX_TRY(vx_call_check_outranks(call, person->number, person->name));
    VX_TRY(vx_call_read_player_records(call, person, &(const vx_player_records *){0}));
    VX_TRY(vx_saving_check_room(call->game));
    return vx_notes_read(call->accounts->store, &person->key, notes);
}

static vx_err add_to(vx_call *call, vx_sessions *sessions, vx_notes *others, bool is_warning) {
    vx_person person;
    VX_TRY(read_to_change(call, &person, others));
    vx_note note = {person.key, .is_warning = is_warning,
                    .unix_ms = vx_accounts_latest_date(call->accounts)};
    VX_TRY(vx_arg_text(call, note.text, sizeof note.text));
    if (!note.text[0] || !vx_text_is_printable(note.text))
        return vx_fail(VX_ERR_USAGE, "TEXT: it is empty, or holds a control character");
    if (others->count >= VX_MAX_NOTES)
        return vx_fail(VX_ERR_LIMIT, "%s has %d notes and warnings already; \"unnote\" removes one",
                       person.name, VX_MAX_NOTES);
    vx_text_copy(note.by, sizeof note.by, call->caller.name);
    vx_note_choose_id(&note, others);
    note.seen = is_warning && vx_sessions_tell_warning(sessions, &note);
    vx_note_change(call->accounts, &note, true);
    vx_call_say_note(call, &note);
    if (is_warning && !note.seen)
        vx_call_say(call, "%s is not here, and sees it %s", person.name,
                    call->commands->cluster ? "on another server or at their next join"
                                            : "at their next join");
    return vx_answer_account_change(call, vx_note_json(&note));
}

static vx_err add(vx_call *call, vx_sessions *sessions, bool is_warning) {
    vx_notes others = {0};
    const vx_err err = add_to(call, sessions, &others, is_warning);
    vx_array_free(&others);
    return err;
}

vx_err vx_command_warn(vx_call *call, vx_sessions *sessions) {
    return add(call, sessions, true);
}

vx_err vx_command_note(vx_call *call, vx_sessions *sessions) {
    return add(call, sessions, false);
}

static vx_err remove_from(vx_call *call, vx_notes *notes) {
    vx_person person;
    VX_TRY(read_to_change(call, &person, notes));
    const char *id = vx_arg_word(call);
    const vx_note *note = vx_notes_find(notes, id);
    if (!note)
        return vx_fail(VX_ERR_NOT_FOUND, "%s has no note \"%.64s\"; \"notes %s\" lists them",
                       person.name, id, person.name);
    vx_note_change(call->accounts, note, false);
    vx_call_say(call, "removed %s", id);
    return vx_answer_account_change(call, json_pack("{ss}", "id", id));
}

vx_err vx_command_unnote(vx_call *call) {
    vx_notes notes = {0};
    const vx_err err = remove_from(call, &notes);
    vx_array_free(&notes);
    return err;
}

vx_err vx_command_notes(vx_call *call) {
    call->only_reads = true;
    vx_person person;
    const vx_player_records *records;
    VX_TRY(vx_arg_person(call, &person));
    VX_TRY(vx_call_read_player_records(call, &person, &records));
    json_t *rows = json_array();
    VX_EACH (note, &records->notes) {
        vx_call_say_note(call, note);
        json_array_append_new(rows, vx_note_json(note));
    }
    if (!records->notes.count)
        vx_call_say(call, "none");
    return vx_call_answer(call, rows);
}

#include "server/command/tape_entries.h"

#include "proto/control.h"

#include <sys/mman.h>

/* The words of a command need not be UTF-8. */
static char *read_text(vx_reader *fields) {
    const vx_bytes text = vx_read_blob(fields, VX_CONTROL_MAX_REQUEST);
    return vx_format("%.*s", (int)text.size, text.size ? (const char *)text.data : "");
}

void vx_call_note_entry(vx_call *call) {
    vx_tape *tape = call->game->tape;
    if (vx_call_by_player(call) || !vx_tape_records(tape))
        return;
    const bool first = !call->number;
    if (first)
        call->number = ++call->commands->calls_recorded;
    vx_writer *fields = vx_tape_draft(tape);
    vx_write_varint(fields, call->number);
    if (first) {
        vx_write_string(fields, call->caller.name);
        vx_write_bool(fields, vx_call_has_file(call));
        vx_write_varint(fields, call->word_count);
        for (size_t i = 0; i < call->word_count; i++)
            vx_write_string(fields, call->words[i]);
    }
    vx_tape_note(tape, VX_ENTRY_CALL);
}

void vx_call_note_end(const vx_call *call) {
    if (!call->number)
        return;
    vx_write_varint(vx_tape_draft(call->game->tape), call->number);
    vx_tape_note(call->game->tape, VX_ENTRY_CALL_END);
}

vx_err vx_call_read_entry(vx_commands *commands, vx_reader *fields, vx_call **call) {
    char who[sizeof(*call)->caller.name], *words[VX_CONTROL_MAX_WORDS];
    vx_read_string(fields, who, sizeof who);
    const bool has_file = vx_read_bool(fields);
    const size_t count = vx_read_varint(fields, VX_COUNT(words));
    VX_TRY(vx_reader_check(fields));
    for (size_t i = 0; i < count; i++)
        words[i] = read_text(fields);
    vx_err err = vx_reader_check(fields);
    if (!err) {
        *call = vx_call_create(commands, words, count);
        memcpy((*call)->caller.name, who, strlen(who) + 1);
        if (has_file) /* what is read comes from the tape, and what is written goes nowhere */
            vx_call_attach_file(*call, memfd_create("replay", MFD_CLOEXEC));
    }
    for (size_t i = 0; i < count; i++)
        free(words[i]);
    return err;
}

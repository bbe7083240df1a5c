#include "server/command/tape_entries.h"

void vx_call_note_entry(vx_call *call) {
    vx_tape *tape = call->game->tape;
    if (vx_call_in_chat(call) || call->only_listens || !vx_tape_records(tape))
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
        if (call->by_web)
            vx_write_blob(fields,
                          (vx_bytes){call->token.bytes, call->anonymous ? 0 : sizeof call->token});
    }
    vx_tape_note(tape, VX_ENTRY_CALL);
}

void vx_call_note_end(const vx_call *call) {
    if (!call->number)
        return;
    vx_write_varint(vx_tape_draft(call->game->tape), call->number);
    vx_tape_note(call->game->tape, VX_ENTRY_CALL_END);
}

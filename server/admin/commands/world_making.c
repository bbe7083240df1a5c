/* Commands that make a world or export one. Giving one up leaves nothing behind. */
#include <inttypes.h>

#include "server/admin/commands/table.h"
#include "server/admin/commands/world_arguments.h"
#include "server/game/saving.h"
#include "server/worlds/operations.h"

typedef struct waiting {
    vx_call_attachment attachment;
    vx_world_operation *operation;
} waiting;

static void give_up(vx_call_attachment *attachment) {
    vx_world_operation *operation = ((waiting *)attachment)->operation;
    vx_world_operation_cancel(operation);
    vx_world_operation_release(operation);
}

/* Has `begin` start the operation, once for the call, and waits for that. */
static vx_err carry_out(vx_call *call, vx_err (*begin)(vx_call *call, vx_world_operation **),
                        const vx_world_operation **operation) {
    waiting *self = vx_call_memory(call, sizeof *self);
    vx_call_leave_world(call);
    if (!self->operation) {
        VX_TRY(vx_saving_check_room(call->game));
        VX_TRY(begin(call, &self->operation));
        self->attachment.end = give_up;
        call->attachment = &self->attachment;
    }
    *operation = self->operation;
    const vx_err err = vx_world_operation_outcome(self->operation);
    if (err != VX_ERR_NOT_LOADED)
        return err;
    /* It may wait its turn, or work, for any length of time. */
    return call->game->common->saving.status.failing ? vx_call_wait(call, "the disk")
                                                     : vx_call_wait_a_step(call);
}

static vx_err make(vx_call *call, vx_err (*begin)(vx_call *call, vx_world_operation **)) {
    const vx_world_operation *operation;
    VX_TRY(carry_out(call, begin, &operation));
    const vx_world_entry *entry =
        vx_worlds_numbered(call->commands->worlds, vx_world_operation_world(operation));
    if (!entry || entry->record.stage != VX_WORLD_READY)
        return vx_fail(VX_ERR_CANCELLED, "the world was made, and has been deleted since");
    const vx_world_record *record = &entry->record;
    vx_call_say(call, "made the %sworld %s, of the terrain %s and in %s%s",
                record->temporary ? "temporary " : "", record->name, record->terrain.text,
                record->group[0] ? "the group " : "a group of its own", record->group);
    return vx_call_answer_when_durable(call, vx_world_json(entry));
}

static vx_err begin_creating(vx_call *call, vx_world_operation **operation) {
    vx_world_def def = {.name = vx_arg_word(call)};
    VX_TRY(vx_context(vx_id_parse(vx_arg_word(call), "base", &def.terrain), "TERRAIN"));
    def.seed = vx_arg_word(call);
    return vx_world_make(call->commands->worlds, &def, operation);
}

vx_err vx_command_world_create(vx_call *call) {
    return make(call, begin_creating);
}

static vx_err begin_copying(vx_call *call, vx_world_operation **operation) {
    vx_world_entry *from;
    VX_TRY(vx_arg_world(call, &from));
    return vx_world_make(call->commands->worlds,
                         &(vx_world_def){.name = vx_arg_word(call), .from = from}, operation);
}

vx_err vx_command_world_copy(vx_call *call) {
    return make(call, begin_copying);
}

static vx_err begin_temporary(vx_call *call, vx_world_operation **operation) {
    vx_world_def def = {.name = vx_arg_word(call), .temporary = true};
    vx_world_entry *from = NULL;
    VX_TRY(strchr(vx_arg_peek(call), ':') ? vx_id_parse(vx_arg_word(call), NULL, &def.level)
                                          : vx_arg_world(call, &from));
    def.from = from;
    VX_TRY(vx_arg_optional_pos(call, &def.options.has_spawn, &def.options.spawn));
    return vx_world_make(call->commands->worlds, &def, operation);
}

vx_err vx_command_world_temporary(vx_call *call) {
    return make(call, begin_temporary);
}

static vx_err take_file(vx_call *call, vx_world_path *file) {
    *file = (vx_world_path){vx_arg_word(call), true, call->file};
    return vx_call_check_file(call);
}

static vx_err begin_importing(vx_call *call, vx_world_operation **operation) {
    vx_world_def def = {0};
    VX_TRY(take_file(call, &def.file));
    def.name = vx_arg_word(call);
    return vx_world_make(call->commands->worlds, &def, operation);
}

vx_err vx_command_world_import(vx_call *call) {
    return make(call, begin_importing);
}

static vx_err begin_exporting(vx_call *call, vx_world_operation **operation) {
    vx_world_entry *from;
    vx_world_path file;
    VX_TRY(vx_arg_world(call, &from));
    VX_TRY(take_file(call, &file));
    return vx_world_export_begin(call->commands->worlds, from, file, operation);
}

vx_err vx_command_world_export(vx_call *call) {
    const char *name = vx_arg_peek(call), *file = call->words[call->word_count - 1];
    const vx_world_operation *operation;
    VX_TRY(carry_out(call, begin_exporting, &operation));
    const uint64_t records = vx_world_operation_records(operation);
    vx_call_say(call, "exported the world %s to %s: %" PRIu64 " records", name, file, records);
    return vx_call_answer(
        call, json_pack("{ss ss sI}", "name", name, "file", file, "records", (json_int_t)records));
}

#include "server/command/call.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/control.h"
#include "server/command/audit.h"
#include "server/command/job.h"
#include "server/command/rows.h"
#include "server/command/tape_entries.h"
#include "server/command/token_caller.h"
#include "server/command/world_choice.h"

vx_call *vx_call_create(vx_commands *commands, char *const *words, size_t count) {
    vx_call *call = VX_NEW(vx_call);
    call->commands = commands;
    call->game = commands->worlds->main;
    call->game->holds++;
    call->accounts = call->game->accounts;
    call->caller.kind = VX_IDENTITY_OPERATOR;
    call->file = -1;
    vx_call_name_operator(call, "operator");
    call->words = vx_alloc(count + 1, sizeof(char *));
    for (; call->word_count < count; call->word_count++) {
        call->words[call->word_count] = vx_copy_string(words[call->word_count]);
        vx_token_hide_secrets(call->words[call->word_count]); /* from the logs, if pasted */
    }
    return call;
}

void vx_call_set_caller(vx_call *call, const vx_avatar *avatar) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    call->caller = avatar->identity;
    call->avatar = avatar->id;
    call->origin = (actor ? actor->motion : avatar->record.motion).position;
    call->origin_world = avatar->game->record->number;
}

void vx_call_set_token(vx_call *call, const vx_token_hash *hash) {
    call->by_web = true;
    call->anonymous = !hash;
    if (hash)
        call->token = *hash;
    const vx_token *token = vx_call_token(call);
    /* No token has this number, so its role allows nothing. */
    call->caller = token ? vx_token_identity(token)
                         : (vx_identity){.number = VX_AUTHOR_TOKEN, .name = "[nobody]"};
}

void vx_call_name_operator(vx_call *call, const char *name) {
    /* No player's name has brackets. */
    snprintf(call->caller.name, sizeof call->caller.name, "[%.*s]", VX_MAX_NAME - 2, name);
}

void vx_call_attach_file(vx_call *call, int descriptor) {
    call->file = descriptor;
}

static void end_attachment(vx_call *call) {
    if (call->attachment)
        call->attachment->end(call->attachment);
    call->attachment = NULL;
}

void vx_call_destroy(vx_call *call) {
    if (!call)
        return;
    vx_call_note_end(call);
    if (call->stage == VX_CALL_RUNNING)
        vx_call_record(call, "unfinished");
    end_attachment(call);
    vx_call_end_job(call);
    vx_call_end_rows(call);
    free(call->people);
    if (call->file >= 0)
        close(call->file);
    VX_EACH (chunk, &call->held)
        vx_loader_release(call->game->loader, *chunk);
    call->game->holds--;
    vx_array_free(&call->held);
    vx_map_free(&call->held_places);
    for (size_t i = 0; i < call->word_count; i++)
        free(call->words[i]);
    free(call->words);
    free(call->memory);
    vx_call_result_free(&call->result);
    free(call);
}

bool vx_call_only_listens(const vx_call *call) {
    return call->only_listens;
}

const vx_call_result *vx_call_result_of(const vx_call *call) {
    return &call->result;
}

vx_call_result vx_call_take_result(vx_call *call) {
    const vx_call_result result = call->result;
    call->result = (vx_call_result){0};
    return result;
}

static vx_err find_command(vx_call *call) {
    VX_TRY(vx_command_find(call->commands, &call->caller, call->words, call->word_count,
                           &call->command, &call->first_argument));
    VX_ASSERT(call->command);
    /* With arguments it creates an actor. Alone it is what players expect. */
    if (!vx_call_by_player(call) || call->first_argument < call->word_count ||
        strcmp(call->command->name, "spawn") != 0)
        return VX_OK;
    char *words[] = {VX_BUILT_IN_PREFIX, "world", "spawn"};
    return vx_command_find(call->commands, &call->caller, words, VX_COUNT(words), &call->command,
                           &(size_t){0});
}

static vx_err run(vx_call *call) {
    VX_TRY(vx_call_check_token(call));
    /* First, since a mod's command may not be kept while the call waits. */
    VX_TRY(vx_call_enter_world(call));
    if (!call->command) {
        VX_TRY(find_command(call));
        VX_TRY(vx_call_check_web_command(call));
        VX_TRY(vx_call_check_permission(call, call->command->permission));
        call->permitted = true;
        VX_TRY(vx_command_check_arity(call->command, call->word_count - call->first_argument));
    }
    call->next_word = call->first_argument;
    if (!call->rows) /* whose lines add up over the runs */
        call->result.text.size = 0;
    VX_TRY(call->command->run(call));
    call->stage = call->wants_durable ? VX_CALL_SAVING : VX_CALL_FINISHED;
    return VX_OK;
}

static vx_err await_disk(vx_call *call) {
    vx_call_follow_main(call);
    if (vx_game_tick(call->game) == call->answered_tick)
        return vx_call_wait(call, "the next step"); /* which hands the changes to the store */
    const vx_store_status *disk = &call->game->common->saving.status;
    if (!call->batch)
        call->batch = disk->committed + vx_store_changed(vx_game_store(call->game));
    if (disk->durable < call->batch)
        return vx_call_wait_for_disk(call);
    call->stage = VX_CALL_FINISHED;
    return VX_OK;
}

bool vx_call_advance(vx_call *call) {
    if (call->stage == VX_CALL_FINISHED)
        return true;
    vx_call_note_entry(call);
    call->waiting = false;
    const bool running = call->stage == VX_CALL_RUNNING;
    vx_err err = running ? run(call) : await_disk(call);
    if (running && !call->waiting) {
        end_attachment(call);
        vx_call_record(call, err ? vx_error_name(err) : "done");
    }
    if (err && !call->waiting) {
        if (call->command)
            vx_error_prefix("%s", call->command->name);
        if (running && vx_call_lacks_token(call)) {
            vx_call_result_fail(&call->result,
                                vx_fail(VX_ERR_REFUSED, "%s",
                                        call->anonymous ? "this needs a token" : VX_BAD_TOKEN));
            json_object_set_new(call->result.json, "error", json_string(VX_UNAUTHENTICATED));
        } else {
            vx_call_result_fail(&call->result, err);
        }
        call->stage = VX_CALL_FINISHED;
    }
    return call->stage == VX_CALL_FINISHED;
}

/* The words of a command need not be UTF-8. */
static char *read_text(vx_reader *fields) {
    const vx_bytes text = vx_read_blob(fields, VX_CONTROL_MAX_REQUEST);
    return vx_format("%.*s", (int)text.size, text.size ? (const char *)text.data : "");
}

vx_err vx_call_read_entry(vx_commands *commands, vx_reader *fields, vx_call **call) {
    char who[sizeof(*call)->caller.name], *words[VX_CONTROL_MAX_WORDS] = {0};
    vx_read_string(fields, who, sizeof who);
    const bool has_file = vx_read_bool(fields);
    const size_t count = vx_read_varint(fields, VX_COUNT(words));
    VX_TRY(vx_reader_check(fields));
    for (size_t i = 0; i < count; i++)
        words[i] = read_text(fields);
    const bool by_web = vx_reader_left(fields);
    vx_token_hash hash;
    const vx_bytes token = by_web ? vx_read_blob(fields, sizeof hash) : (vx_bytes){0};
    vx_err err = vx_reader_check(fields);
    if (!err) {
        *call = vx_call_create(commands, words, count);
        memcpy((*call)->caller.name, who, strlen(who) + 1);
        if (by_web)
            vx_call_set_token(
                *call, token.size == sizeof hash ? memcpy(&hash, token.data, sizeof hash) : NULL);
        if (has_file) /* what is read comes from the tape, and what is written goes nowhere */
            vx_call_attach_file(*call, memfd_create("replay", MFD_CLOEXEC));
    }
    for (size_t i = 0; i < count; i++)
        free(words[i]);
    return err;
}

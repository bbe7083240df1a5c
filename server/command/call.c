#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/number.h"
#include "core/text.h"
#include "server/command/audit.h"
#include "server/command/job.h"
#include "server/command/rows.h"
#include "server/command/tape_entries.h"

enum {
    MAX_LINE = 2048,
    /* After the ground under players' feet, and before their distant view. */
    CHUNK_PRIORITY = 4,
};

void vx_reply_write_json(vx_writer *out, const json_t *json, bool for_player) {
    char *text = vx_json_format(json, for_player ? VX_JSON_COMPACT : VX_JSON_ASCII);
    vx_write_raw(out, text, strlen(text));
    free(text);
}

void vx_call_result_free(vx_call_result *result) {
    vx_writer_free(&result->json_text);
    vx_writer_free(&result->text);
    json_decref(result->json);
    *result = (vx_call_result){0};
}

void vx_call_result_fail(vx_call_result *result, vx_err err) {
    char message[MAX_LINE];
    vx_text_escape(message, sizeof message, vx_error_message());
    vx_call_result_free(result);
    result->err = err;
    result->json = json_pack("{ss ss}", "error", vx_error_name(err), "message", message);
    vx_write_raw(&result->text, message, strlen(message));
}

vx_call *vx_call_create(vx_commands *commands, char *const *words, size_t count) {
    vx_call *call = VX_NEW(vx_call);
    call->commands = commands;
    call->game = commands->game;
    call->accounts = commands->game->accounts;
    call->caller.kind = VX_IDENTITY_OPERATOR;
    call->file = -1;
    vx_call_name_operator(call, "operator");
    call->words = vx_alloc(count + 1, sizeof(char *));
    for (; call->word_count < count; call->word_count++)
        call->words[call->word_count] = vx_copy_string(words[call->word_count]);
    return call;
}

void vx_call_set_caller(vx_call *call, const vx_avatar *avatar) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    call->caller = avatar->identity;
    call->avatar = avatar->id;
    call->origin = (actor ? actor->motion : avatar->record.motion).position;
}

void vx_call_name_operator(vx_call *call, const char *name) {
    /* No player's name has brackets. */
    snprintf(call->caller.name, sizeof call->caller.name, "[%.*s]", VX_MAX_NAME - 2, name);
}

void vx_call_attach_file(vx_call *call, int descriptor) {
    call->file = descriptor;
}

bool vx_call_has_file(const vx_call *call) {
    struct stat info;
    return call->file >= 0 && fstat(call->file, &info) == 0 && S_ISREG(info.st_mode);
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
    vx_array_free(&call->held);
    vx_map_free(&call->held_places);
    for (size_t i = 0; i < call->word_count; i++)
        free(call->words[i]);
    free(call->words);
    free(call->memory);
    vx_call_result_free(&call->result);
    free(call);
}

const vx_call_result *vx_call_result_of(const vx_call *call) {
    return &call->result;
}

vx_call_result vx_call_take_result(vx_call *call) {
    const vx_call_result result = call->result;
    call->result = (vx_call_result){0};
    return result;
}

vx_err vx_call_check_permission(const vx_call *call, const char *permission) {
    if (vx_call_may(call, permission))
        return VX_OK;
    if (strcmp(permission, VX_OPERATOR_ONLY) == 0)
        return vx_fail(VX_ERR_REFUSED, "this works only from voxelctl, not from the game");
    return vx_fail(VX_ERR_REFUSED, "you need the permission \"%s\", which the role %s lacks",
                   permission, vx_player_role(call->accounts, call->caller.number)->name);
}

static vx_err run(vx_call *call) {
    if (!call->command) {
        VX_TRY(vx_command_find(call->commands, &call->caller, call->words, call->word_count,
                               &call->command, &call->first_argument));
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
    if (vx_game_tick(call->game) == call->answered_tick)
        return vx_call_wait(call, "the next step"); /* which hands the changes to the store */
    const vx_store_status *disk = &call->game->saving.status;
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
        vx_call_result_fail(&call->result, err);
        call->stage = VX_CALL_FINISHED;
    }
    return call->stage == VX_CALL_FINISHED;
}

void vx_call_say(vx_call *call, const char *format, ...) {
    char line[MAX_LINE], escaped[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    vx_text_escape(escaped, sizeof escaped, line);
    vx_write_raw(&call->result.text, escaped, strlen(escaped));
    vx_write_u8(&call->result.text, '\n');
}

void vx_call_say_fields(vx_call *call, json_t *object) {
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        char *dumped = vx_json_format(value, 0);
        vx_call_say(call, "%s %s", name, json_is_string(value) ? json_string_value(value) : dumped);
        free(dumped);
    }
}

vx_err vx_call_answer(vx_call *call, json_t *json) {
    VX_ASSERT(json && !call->result.json);
    call->result.json = json;
    return VX_OK;
}

vx_err vx_call_answer_when_durable(vx_call *call, json_t *json) {
    call->wants_durable = true;
    call->answered_tick = vx_game_tick(call->game);
    return vx_call_answer(call, json);
}

vx_err vx_call_wait(vx_call *call, const char *what) {
    if (++call->steps_waited > VX_CALL_TIMEOUT_STEPS)
        return vx_fail(VX_ERR_TIMEOUT, "gave up waiting for %s", what);
    call->waiting = true;
    return VX_ERR_BUSY;
}

vx_err vx_call_wait_for_disk(vx_call *call) {
    const vx_store_status *disk = &call->game->saving.status;
    if (disk->failing)
        return vx_fail(VX_ERR_IO, "not on the disk yet, and the server keeps trying: %s",
                       disk->message);
    return vx_call_wait(call, "the disk");
}

vx_err vx_call_wait_a_step(vx_call *call) {
    call->steps_waited = 0;
    return vx_call_wait(call, "the next step");
}

vx_err vx_call_spend(vx_call *call, size_t effort) {
    vx_call_budget *budget = vx_call_by_player(call) ? &call->commands->players_budget
                                                     : &call->commands->operator_budget;
    if (budget->tick != vx_game_tick(call->game))
        *budget = (vx_call_budget){.tick = vx_game_tick(call->game)};
    if (budget->spent >= VX_CALL_EFFORT_PER_STEP)
        return vx_call_wait_a_step(call);
    budget->spent += effort;
    return VX_OK;
}

void vx_call_progress(vx_call *call, uint64_t done, uint64_t total) {
    if (done > call->result.done || total != call->result.total)
        call->steps_waited = 0;
    call->result.done = done;
    call->result.total = total;
}

void *vx_call_memory(vx_call *call, size_t size) {
    if (!call->memory)
        call->memory = vx_alloc(1, size);
    return call->memory;
}

void vx_call_hold_chunk(vx_call *call, vx_ivec3 chunk) {
    if (vx_map_get(&call->held_places, vx_key_ivec3(chunk)))
        return;
    vx_array_push(&call->held, chunk);
    vx_map_put(&call->held_places, vx_key_ivec3(chunk), (void *)(uintptr_t)call->held.count);
    vx_loader_hold(call->game->loader, chunk, CHUNK_PRIORITY);
}

void vx_call_release_chunk(vx_call *call, vx_ivec3 chunk) {
    void *place = vx_map_get(&call->held_places, vx_key_ivec3(chunk));
    VX_ASSERT(place);
    vx_map_put(&call->held_places, vx_key_ivec3(call->held.items[call->held.count - 1]), place);
    vx_map_remove(&call->held_places, vx_key_ivec3(chunk));
    vx_array_swap_remove(&call->held, (uintptr_t)place - 1);
    vx_loader_release(call->game->loader, chunk);
}

vx_err vx_call_need_chunk(vx_call *call, vx_ivec3 chunk) {
    vx_call_hold_chunk(call, chunk);
    vx_err err = vx_loader_check(call->game->loader, chunk);
    return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "a chunk to load") : err;
}

vx_err vx_call_read_block(vx_call *call, vx_ivec3 at, vx_block *block) {
    VX_TRY(vx_call_need_chunk(call, vx_chunk_of_block(at)));
    VX_ASSERT(vx_world_block(call->game->world, at, block));
    return VX_OK;
}

vx_err vx_call_need_all_actors(vx_call *call) {
    vx_err err = vx_actor_store_complete_index(call->game->actor_store, vx_game_store(call->game),
                                               call->game->pool);
    return err == VX_ERR_BUSY ? vx_call_wait(call, "the stored actors to be read") : err;
}

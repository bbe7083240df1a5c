#include "server/command/command.h"

#include "core/number.h"
#include "core/text.h"
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

/* After the ground under players' feet, and before their distant view. */
enum { CHUNK_PRIORITY = 4 };

bool vx_call_has_file(const vx_call *call) {
    struct stat info;
    return call->file >= 0 && fstat(call->file, &info) == 0 && S_ISREG(info.st_mode);
}

vx_err vx_call_check_file(const vx_call *call) {
    return vx_call_has_file(call)
               ? VX_OK
               : vx_fail(VX_ERR_USAGE, "no open regular file came with the request; use voxelctl");
}

vx_err vx_call_check_permission(const vx_call *call, const char *permission) {
    if (vx_call_may(call, permission))
        return VX_OK;
    if (strcmp(permission, VX_OPERATOR_ONLY) == 0)
        return vx_fail(VX_ERR_REFUSED, "this works only from voxelctl, not %s",
                       call->by_web ? "with a token" : "from the game");
    return vx_fail(VX_ERR_REFUSED, "you need the permission \"%s\", which the role %s lacks",
                   permission, vx_player_role(call->accounts, call->caller.number)->name);
}

void vx_call_say(vx_call *call, const char *format, ...) {
    char line[VX_RESULT_LINE_SIZE], escaped[VX_RESULT_LINE_SIZE];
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
    const vx_store_status *disk = &call->game->common->saving.status;
    if (disk->failing)
        return vx_fail(VX_ERR_IO, "not on the disk yet, and the server keeps trying: %s",
                       disk->message);
    return vx_call_wait(call, "the disk");
}

vx_err vx_call_wait_a_step(vx_call *call) {
    call->steps_waited = 0;
    return vx_call_wait(call, "the next step");
}

vx_err vx_call_listen(vx_call *call) {
    call->only_listens = true;
    return vx_call_wait_a_step(call);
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

void vx_call_leave_world(vx_call *call) {
    call->needs_no_world = true;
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

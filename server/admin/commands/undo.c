/* Commands that take an edit back and make it again. One that is cut short can be given again, and
 * goes on from where it was. */
#include <inttypes.h>

#include "server/admin/commands/editing.h"
#include "server/command/people.h"
#include "server/game/saving.h"

enum { ACTORS_PER_STEP = 512 };

typedef struct replay {
    size_t next;            /* of the changes to actors */
    size_t actors, skipped; /* changes made, and changes that no longer apply */
} replay;

static replay *replay_of(vx_call *call) {
    return vx_call_memory(call, sizeof(replay));
}

/* A block that has been changed again since stays as it is. */
static vx_block swap_block(vx_call *call, vx_ivec3 at, vx_block present) {
    vx_edit *edit = vx_call_editing(call)->replayed;
    const vx_patched_contents *contents = vx_patch_contents(&edit->blocks, at, false);
    vx_block before, after;
    if (contents && contents->renewed && contents->undone == edit->undone) {
        replay_of(call)->skipped += present != contents->block;
        return present == contents->block ? present | VX_FILL_RENEW : present;
    }
    if (!vx_patch_find(&edit->blocks, at, &before, &after))
        return present;
    if (present == before || present == after)
        return edit->undone ? after : before;
    replay_of(call)->skipped++;
    return present;
}

/* What the block held takes the place of what the one that returns had. */
static void swap_contents(vx_call *call, vx_ivec3 at) {
    vx_edit *edit = vx_call_editing(call)->replayed;
    const vx_bytes removed = vx_world_last_removed(call->game->world);
    vx_patched_contents *contents = vx_patch_contents(&edit->blocks, at, removed.size > 0);
    if (!contents)
        return;
    vx_writer *gone = edit->undone ? &contents->before : &contents->after;
    edit->bytes -= VX_MIN(edit->bytes, gone->size);
    gone->size = 0;
    vx_write_raw(gone, removed.data, removed.size);
    edit->bytes += gone->size;
    contents->undone = !edit->undone;
    vx_call_paste_contents(call, at,
                           vx_writer_bytes(edit->undone ? &contents->after : &contents->before), 0);
}

/* Both where the actor is and where it will be. */
static vx_err await_actor(vx_call *call, const vx_actor_change *change) {
    if (!call->game->is_main) /* it may have been unloaded since, and have forgotten its actors */
        VX_TRY(vx_call_need_all_actors(call));
    const vx_stored_actor *stored = vx_actor_store_find(call->game->actor_store, change->actor);
    if (stored && !vx_level_find(vx_game_level(call->game), change->actor))
        VX_TRY(vx_call_need_chunk(call, stored->position.chunk));
    vx_pos destination;
    return vx_actor_change_destination(change, &destination)
               ? vx_call_need_chunk(call, destination.chunk)
               : VX_OK;
}

static vx_err swap_actors(vx_call *call, vx_edit *edit) {
    replay *job = replay_of(call);
    for (int budget = ACTORS_PER_STEP; job->next < edit->actors.count; job->next++) {
        vx_actor_change *change = &edit->actors.items[job->next];
        if (change->undone != edit->undone)
            continue;
        vx_call_progress(call, job->next, edit->actors.count);
        if (!budget--)
            return vx_call_wait(call, "the next step");
        VX_TRY(await_actor(call, change));
        vx_level *level = vx_game_level(call->game);
        if (!vx_call_check_may_change(call, vx_level_find(level, change->actor)) &&
            !vx_actor_change_swap(level, call->game->actor_store, change)) {
            change->undone = !change->undone;
            job->actors++;
        } else {
            job->skipped++;
        }
    }
    return VX_OK;
}

static vx_err begin(vx_call *call, bool undoing) {
    if (vx_call_selection(call)->busy)
        return vx_call_wait(call, "your other edits to end");
    VX_TRY(vx_saving_check_room(call->game));
    const vx_history *history = &vx_call_editor(call)->history;
    const uint32_t author = vx_call_author(call), world = call->game->record->number;
    vx_edit *edit = undoing ? vx_history_to_undo(history, author, world)
                            : vx_history_to_redo(history, author, world);
    if (!edit)
        return vx_fail(VX_ERR_NOT_FOUND, "you have nothing to %s", call->command->name);
    edit->in_use = true;
    vx_call_editing(call)->replayed = edit;
    vx_call_editing(call)->changed_block = swap_contents;
    return VX_OK;
}

static vx_err run_replay(vx_call *call, bool undoing) {
    if (!call->attachment)
        VX_TRY(begin(call, undoing));
    vx_edit *edit = vx_call_editing(call)->replayed;
    if (edit->blocks.chunks.count)
        VX_TRY(vx_call_fill(call, edit->blocks.low, edit->blocks.high, swap_block));
    VX_TRY(swap_actors(call, edit));
    edit->undone = undoing;

    const replay *job = replay_of(call);
    const uint64_t blocks = vx_call_editing(call)->changed;
    vx_call_say(call, "%s %s: %" PRIu64 " blocks and %zu actors", undoing ? "undid" : "redid",
                edit->command, blocks, job->actors);
    vx_call_say_overfull(call, vx_call_editing(call)->overfull);
    if (job->skipped)
        vx_call_say(call, "skipped %zu that have changed or gone since", job->skipped);
    return vx_call_answer_when_durable(
        call, json_pack("{ss sI sI sI}", "command", edit->command, "blocks", (json_int_t)blocks,
                        "actors", (json_int_t)job->actors, "skipped", (json_int_t)job->skipped));
}

vx_err vx_command_undo(vx_call *call) {
    return run_replay(call, true);
}

vx_err vx_command_redo(vx_call *call) {
    return run_replay(call, false);
}

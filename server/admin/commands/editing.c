#include "server/admin/commands/editing.h"

#include <inttypes.h>

#include "core/text.h"

enum { BOX_ARGUMENTS = 6 };

vx_selection *vx_call_selection(const vx_call *call) {
    return vx_editor_selection(vx_call_editor(call), vx_call_author(call),
                               call->game->record->number);
}

static void end_editing(vx_call_attachment *attachment) {
    vx_editing *editing = VX_CONTAINER_OF(attachment, vx_editing, attachment);
    vx_fill_cancel(&editing->editor->fills, editing->fill);
    if (editing->edit)
        vx_history_add(&editing->editor->history, editing->edit);
    if (editing->replayed)
        editing->replayed->in_use = false;
    vx_clipboard_release(editing->clipboard);
    editing->selection->busy--;
    free(editing);
}

vx_editing *vx_call_editing(vx_call *call) {
    if (!call->attachment) {
        vx_editing *editing = VX_NEW(vx_editing);
        *editing =
            (vx_editing){{end_editing}, vx_call_editor(call), .selection = vx_call_selection(call)};
        editing->selection->busy++;
        call->attachment = &editing->attachment;
    }
    return VX_CONTAINER_OF(call->attachment, vx_editing, attachment);
}

static vx_edit *edit_of(vx_call *call) {
    vx_editing *editing = vx_call_editing(call);
    if (!editing->edit) {
        editing->edit = VX_NEW(vx_edit);
        editing->edit->command = call->command->name;
        editing->edit->author = editing->selection->author;
        editing->edit->world = editing->selection->world;
    }
    return editing->edit;
}

void vx_call_note_block(vx_call *call, const vx_block_change *change) {
    vx_patch_note(&edit_of(call)->blocks, change, vx_world_last_removed(call->game->world));
}

void vx_call_note_actor(vx_call *call, vx_actor_change change) {
    vx_edit *edit = edit_of(call);
    vx_array_push(&edit->actors, change);
}

void vx_call_note_spawn(vx_call *call, vx_actor_id id) {
    vx_call_note_actor(call, (vx_actor_change){.actor = id, .aspect = VX_ASPECT_EXISTENCE});
}

void vx_call_forget_changes(vx_call *call) {
    vx_editing *editing = vx_call_editing(call);
    vx_edit_destroy(editing->edit);
    editing->edit = NULL;
}

static vx_block choose_for_call(void *user, vx_ivec3 at, vx_block present) {
    vx_call *call = user;
    return vx_call_editing(call)->choose(call, at, present);
}

static void note_for_call(void *user, const vx_block_change *change) {
    const vx_editing *editing = vx_call_editing(user);
    if (!editing->replayed)
        vx_call_note_block(user, change);
    if (editing->changed_block)
        editing->changed_block(user, change->at);
}

static void end_fill(void *user, vx_err err, uint64_t changed) {
    vx_editing *editing = vx_call_editing(user);
    editing->fill = NULL;
    editing->fill_err = err;
    editing->changed = changed;
    if (err)
        vx_text_copy(editing->fill_message, sizeof editing->fill_message, vx_error_message());
}

void vx_call_paste_contents(vx_call *call, vx_ivec3 at, vx_bytes copy, unsigned orientation) {
    if (vx_block_data_paste(&call->game->active_blocks.data, at, copy, orientation))
        vx_call_editing(call)->overfull++;
}

void vx_call_say_overfull(vx_call *call, size_t blocks) {
    if (blocks)
        vx_call_say(call, "%zu blocks lack some of their data or texts, as their chunks are full",
                    blocks);
}

vx_err vx_call_fill(vx_call *call, vx_ivec3 low, vx_ivec3 high, vx_block_chooser *choose) {
    vx_editing *editing = vx_call_editing(call);
    if (!editing->choose) {
        editing->choose = choose;
        const vx_fill_def def = {.game = call->game,
                                 .from = low,
                                 .to = high,
                                 .author = editing->selection->author,
                                 .user = call,
                                 .choose = choose_for_call,
                                 .changed = note_for_call,
                                 .done = end_fill};
        VX_TRY(vx_fill_start(&vx_call_editor(call)->fills, &def, &editing->fill));
    }
    if (editing->fill) {
        uint64_t done, total;
        vx_fill_progress(editing->fill, &done, &total);
        vx_call_progress(call, done, total);
        return vx_call_wait(call, "chunks, the disk or an earlier edit of the same place");
    }
    if (editing->fill_err && editing->changed)
        return vx_fail(editing->fill_err, "%s; the %" PRIu64 " blocks changed so far stay",
                       editing->fill_message, editing->changed);
    return editing->fill_err ? vx_fail(editing->fill_err, "%s", editing->fill_message) : VX_OK;
}

vx_err vx_arg_box_or_selection(vx_call *call, vx_ivec3 *low, vx_ivec3 *high) {
    if (vx_args_left(call) >= BOX_ARGUMENTS)
        return vx_arg_box(call, low, high);
    const vx_selection *selection = vx_call_selection(call);
    if (!selection->selected)
        return vx_fail(VX_ERR_USAGE, "nothing is selected; select a box, or give its corners");
    call->arguments_left_out = BOX_ARGUMENTS;
    *low = selection->low;
    *high = selection->high;
    return VX_OK;
}

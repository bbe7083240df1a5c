/* Commands that fill, copy and paste boxes of blocks. Each reads its arguments only the first time
 * that it is run, as the selection may change while it waits. */
#include <inttypes.h>

#include "core/text.h"
#include "server/admin/commands/editing.h"

typedef struct box_job {
    bool begun;
    vx_ivec3 low, high;
    vx_block block;
    uint16_t old_type;
    bool keeps_orientation;
    vx_stamp stamp;
} box_job;

static box_job *job_of(vx_call *call) {
    return vx_call_memory(call, sizeof(box_job));
}

/* The box, when `least` to `most` other arguments must follow it. */
static vx_err take_box(vx_call *call, size_t least, size_t most) {
    box_job *job = job_of(call);
    const size_t left = vx_args_left(call), others = left >= 6 ? left - 6 : left;
    if (others < least || others > most)
        return vx_fail(VX_ERR_USAGE, "wrong number of arguments; usage: %s %s", call->command->name,
                       call->command->usage);
    return vx_arg_box_or_selection(call, &job->low, &job->high);
}

static vx_err change_box(vx_call *call, vx_block_chooser *choose) {
    box_job *job = job_of(call);
    job->begun = true;
    VX_TRY(vx_call_fill(call, job->low, job->high, choose));
    const uint64_t changed = vx_call_editing(call)->changed;
    vx_call_say(call, "changed %" PRIu64 " blocks", changed);
    vx_call_say_overfull(call, vx_call_editing(call)->overfull);
    return vx_call_answer_when_durable(call, json_pack("{sI}", "changed", (json_int_t)changed));
}

static vx_block fill_block(vx_call *call, vx_ivec3 at, vx_block present) {
    (void)at, (void)present;
    return job_of(call)->block;
}

vx_err vx_command_fill(vx_call *call) {
    box_job *job = job_of(call);
    if (!job->begun) {
        VX_TRY(take_box(call, 1, 2));
        VX_TRY(vx_arg_block(call, &job->block));
    }
    return change_box(call, fill_block);
}

static vx_block replace_block(vx_call *call, vx_ivec3 at, vx_block present) {
    (void)at;
    const box_job *job = job_of(call);
    if (vx_block_type_number(present) != job->old_type)
        return present;
    return job->keeps_orientation
               ? vx_block_make(vx_block_type_number(job->block), vx_block_orientation(present))
               : job->block;
}

vx_err vx_command_replace(vx_call *call) {
    box_job *job = job_of(call);
    if (!job->begun) {
        VX_TRY(take_box(call, 2, 3));
        VX_TRY(vx_block_types_find(call->game->types, vx_arg_word(call), &job->old_type));
        const bool orientation_given = vx_args_left(call) > 1;
        VX_TRY(vx_arg_block(call, &job->block));
        job->keeps_orientation = !orientation_given && job->block != VX_AIR;
    }
    return change_box(call, replace_block);
}

static vx_block copy_block(vx_call *call, vx_ivec3 at, vx_block present) {
    vx_clipboard *clipboard = vx_call_editing(call)->clipboard;
    const vx_ivec3 within = vx_i3_sub(at, job_of(call)->low);
    vx_writer copy = {0};
    *vx_clipboard_at(clipboard, within) = present;
    if (clipboard->content_bytes <= VX_CLIPBOARD_MAX_CONTENTS)
        vx_block_data_copy(&call->game->active_blocks.data, at, true, &copy);
    if (copy.size)
        vx_map_put(&clipboard->contents, vx_key_ivec3(within), vx_copy(&copy, sizeof copy));
    clipboard->content_bytes += copy.capacity;
    return present;
}

vx_err vx_command_copy(vx_call *call) {
    box_job *job = job_of(call);
    vx_editing *editing = vx_call_editing(call);
    if (!editing->clipboard) {
        VX_TRY(take_box(call, 0, 0));
        const vx_ivec3 size = vx_i3_add(vx_i3_sub(job->high, job->low), vx_i3(1, 1, 1));
        const double blocks = (double)size.x * size.y * size.z;
        if (blocks > VX_CLIPBOARD_MAX_BLOCKS)
            return vx_fail(VX_ERR_LIMIT, "the box holds %.0f blocks, and the limit is %d", blocks,
                           VX_CLIPBOARD_MAX_BLOCKS);
        editing->clipboard = vx_clipboard_create(size);
    }
    VX_TRY(vx_call_fill(call, job->low, job->high, copy_block));
    if (editing->clipboard->content_bytes > VX_CLIPBOARD_MAX_CONTENTS)
        return vx_fail(VX_ERR_LIMIT, "the blocks hold over %d bytes; copy a smaller box",
                       VX_CLIPBOARD_MAX_CONTENTS);
    vx_editor_set_clipboard(editing->editor, editing->selection->author, editing->clipboard);
    const vx_ivec3 size = editing->clipboard->size;
    vx_call_say(call, "copied %d x %d x %d blocks", size.x, size.y, size.z);
    return vx_call_answer(call, json_pack("{s[iii]}", "size", size.x, size.y, size.z));
}

static vx_block paste_block(vx_call *call, vx_ivec3 at, vx_block present) {
    const vx_stamp *stamp = &job_of(call)->stamp;
    const vx_block block = vx_stamp_block(stamp, at);
    const bool renews =
        block == present && (vx_stamp_contents(stamp, at).size ||
                             vx_block_data_holds(&call->game->active_blocks.data, at));
    return renews ? block | VX_FILL_RENEW : block;
}

static void paste_contents(vx_call *call, vx_ivec3 at) {
    const vx_stamp *stamp = &job_of(call)->stamp;
    vx_call_paste_contents(call, at, vx_stamp_contents(stamp, at), stamp->orientation);
}

vx_err vx_command_paste(vx_call *call) {
    static const char *const axes[] = {"x", "y", "z", NULL};
    box_job *job = job_of(call);
    if (!job->begun) {
        int64_t turns = 0;
        int axis = 1;
        VX_TRY(vx_arg_block_pos(call, &job->low));
        VX_TRY(vx_arg_int(call, 0, 3, &turns));
        if (vx_args_left(call) && vx_parse_word(vx_arg_word(call), axes, &axis))
            return vx_context(VX_ERR_USAGE, "AXIS");
        vx_editing *editing = vx_call_editing(call);
        if (!editing->selection->clipboard)
            return vx_fail(VX_ERR_REFUSED, "you have copied nothing yet");
        editing->clipboard = vx_clipboard_share(editing->selection->clipboard);
        job->stamp =
            vx_stamp_of(editing->clipboard, job->low, vx_orientation_about(axis, (unsigned)turns));
        job->high = job->stamp.high;
        editing->changed_block = paste_contents;
    }
    return change_box(call, paste_block);
}

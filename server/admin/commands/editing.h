/* For commands that change the world in a way that their caller can undo. All that a call notes
 * becomes one entry of the history when it ends, also if it fails or is given up midway. */
#pragma once

#include "server/admin/commands/table.h"
#include "server/command/command.h"
#include "server/editor/editor.h"

typedef vx_block vx_block_chooser(vx_call *call, vx_ivec3 at, vx_block present);

/* A call's editing state. It is freed with the call. */
typedef struct vx_editing {
    vx_call_attachment attachment;
    vx_editor *editor;
    vx_selection *selection;
    vx_edit *edit;           /* what it has changed */
    vx_edit *replayed;       /* what it is undoing or redoing; the history's */
    vx_clipboard *clipboard; /* what it is copying or pasting */

    /* See vx_call_fill(). */
    vx_fill *fill;
    void (*changed_block)(vx_call *call, vx_ivec3 at); /* optional: just after each change */
    size_t overfull;          /* blocks whose contents did not all fit in their chunk */
    vx_block_chooser *choose; /* NULL until it has started */
    vx_err fill_err;
    char fill_message[VX_ERROR_MESSAGE_SIZE];
    uint64_t changed;
} vx_editing;

vx_selection *vx_call_selection(const vx_call *call);
/* Creates the state on first use. */
vx_editing *vx_call_editing(vx_call *call);

/* For the world's latest change. */
void vx_call_note_block(vx_call *call, const vx_block_change *change);
/* Takes ownership of a change that has been made, and adds it to the call's edit. */
void vx_call_note_actor(vx_call *call, vx_actor_change change);
void vx_call_note_spawn(vx_call *call, vx_actor_id id);
/* For a call that has put back all that it changed. */
void vx_call_forget_changes(vx_call *call);

/* Starts a fill, once for the call, and waits for it. Its changes are noted unless the call is an
 * undo or a redo. */
vx_err vx_call_fill(vx_call *call, vx_ivec3 low, vx_ivec3 high, vx_block_chooser *choose);

/* vx_block_data_paste(). It counts the block as `overfull` if that fails. */
void vx_call_paste_contents(vx_call *call, vx_ivec3 at, vx_bytes copy, unsigned orientation);
void vx_call_say_overfull(vx_call *call, size_t blocks);

/* Takes a box if at least six arguments are left, and otherwise yields the selection. */
vx_err vx_arg_box_or_selection(vx_call *call, vx_ivec3 *low, vx_ivec3 *high);

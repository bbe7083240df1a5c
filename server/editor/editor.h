/* What the editor remembers between commands, for each player and for the operator. None of it is
 * saved. Main thread only. */
#pragma once

#include "server/editor/clipboard.h"
#include "server/editor/fill.h"
#include "server/editor/history.h"
#include "server/worlds/worlds.h"

/* One author's selection in one world, and their clipboard, which is the same in all. A player's
 * are freed when they leave; their history stays. */
typedef struct vx_selection {
    uint32_t author, world;
    bool selected;
    vx_ivec3 low, high;      /* the selection's corners */
    vx_clipboard *clipboard; /* NULL until something is copied */
    vx_actor_id picked;
    unsigned busy; /* calls that are copying, editing or undoing */
} vx_selection;

/* All zeroes but for `worlds` at the start. */
typedef struct vx_editor {
    vx_worlds *worlds;
    vx_fills fills;
    uint32_t rollbacks;             /* the number of the latest */
    uint64_t rollback_locked_until; /* a tick */
    VX_ARRAY(vx_selection *) selections;
    vx_history history;
} vx_editor;

/* Made on first use. It lasts until the next step, and for as long as it is busy. */
vx_selection *vx_editor_selection(vx_editor *editor, uint32_t author, uint32_t world);
/* Takes a share of it. */
void vx_editor_set_clipboard(vx_editor *editor, uint32_t author, vx_clipboard *clipboard);
vx_err vx_editor_load(vx_editor *editor);
/* Works on the fills, forgets the selections of players who have left, and lands those who may no
 * longer fly. */
void vx_editor_step(vx_editor *editor);

static inline bool vx_editor_is_idle(const vx_editor *editor) {
    return !editor->fills.queue.count;
}

void vx_editor_free(vx_editor *editor);

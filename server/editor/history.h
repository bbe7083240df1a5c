/* What commands have changed, so that their callers can take it back. Main thread only. */
#pragma once

#include "server/editor/actor_change.h"
#include "server/editor/patch.h"

enum {
    VX_HISTORY_DEPTH = 64,            /* edits for each author; one more pushes out the oldest */
    VX_HISTORY_MAX_EDITS = 4096,      /* for all authors together, likewise */
    VX_HISTORY_MAX_BYTES = 128 << 20, /* likewise */
};

/* All that one command changed. */
typedef struct vx_edit {
    const char *command; /* its name; static */
    uint32_t author, world;
    bool undone;
    bool in_use; /* it is being undone or redone, and must stay */
    size_t bytes;
    vx_patch blocks;
    VX_ARRAY(vx_actor_change) actors;
} vx_edit;

/* All zeroes is an empty one. */
typedef struct vx_history {
    VX_ARRAY(vx_edit *) edits; /* oldest first */
} vx_history;

/* Takes over the edit. What its author had undone in that world can no longer be redone. */
void vx_history_add(vx_history *history, vx_edit *edit);
/* NULL if there is none. */
vx_edit *vx_history_to_undo(const vx_history *history, uint32_t author, uint32_t world);
vx_edit *vx_history_to_redo(const vx_history *history, uint32_t author, uint32_t world);
void vx_history_free(vx_history *history);
/* Accepts NULL. */
void vx_edit_destroy(vx_edit *edit);

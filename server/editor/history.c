#include "server/editor/history.h"

void vx_edit_destroy(vx_edit *edit) {
    if (!edit)
        return;
    vx_patch_free(&edit->blocks);
    VX_EACH (change, &edit->actors)
        vx_writer_free(&change->other);
    vx_array_free(&edit->actors);
    free(edit);
}

static size_t measure(const vx_edit *edit) {
    size_t bytes = sizeof *edit + vx_patch_bytes(&edit->blocks);
    VX_EACH (change, &edit->actors)
        bytes += sizeof *change + change->other.size;
    return bytes;
}

void vx_history_add(vx_history *history, vx_edit *edit) {
    edit->bytes = measure(edit);
    size_t own = 1, all = 1, bytes = edit->bytes;
    bool full = false;
    for (size_t i = history->edits.count; i-- > 0;) {
        vx_edit **older = &history->edits.items[i];
        const bool same_author = (*older)->author == edit->author;
        full |= all >= VX_HISTORY_MAX_EDITS || bytes + (*older)->bytes > VX_HISTORY_MAX_BYTES;
        const bool outdated =
            same_author &&
            (((*older)->undone && (*older)->world == edit->world) || own >= VX_HISTORY_DEPTH);
        if ((full || outdated) && !(*older)->in_use) {
            vx_edit_destroy(*older);
            *older = NULL;
        } else {
            own += same_author;
            all++;
            bytes += (*older)->bytes;
        }
    }
    size_t kept = 0;
    VX_EACH (older, &history->edits)
        if (*older)
            history->edits.items[kept++] = *older;
    history->edits.count = kept;
    vx_array_push(&history->edits, edit);
}

vx_edit *vx_history_to_undo(const vx_history *history, uint32_t author, uint32_t world) {
    vx_edit *latest = NULL;
    VX_EACH (edit, &history->edits)
        if ((*edit)->author == author && (*edit)->world == world && !(*edit)->undone)
            latest = *edit;
    return latest;
}

vx_edit *vx_history_to_redo(const vx_history *history, uint32_t author, uint32_t world) {
    VX_EACH (edit, &history->edits)
        if ((*edit)->author == author && (*edit)->world == world && (*edit)->undone)
            return *edit;
    return NULL;
}

void vx_history_free(vx_history *history) {
    VX_EACH (edit, &history->edits)
        vx_edit_destroy(*edit);
    vx_array_free(&history->edits);
}

#include "server/editor/editor.h"

#include "server/accounts/authors.h"

vx_selection *vx_editor_selection(vx_editor *editor, uint32_t author, uint32_t world) {
    vx_clipboard *clipboard = NULL;
    VX_EACH (selection, &editor->selections) {
        if ((*selection)->author != author)
            continue;
        if ((*selection)->world == world)
            return *selection;
        clipboard = (*selection)->clipboard;
    }
    vx_selection *selection = VX_NEW(vx_selection);
    *selection = (vx_selection){author, world,
                                .clipboard = clipboard ? vx_clipboard_share(clipboard) : NULL};
    vx_array_push(&editor->selections, selection);
    return selection;
}

void vx_editor_set_clipboard(vx_editor *editor, uint32_t author, vx_clipboard *clipboard) {
    /* That one outlasts the world where the copy was made. */
    vx_editor_selection(editor, author, editor->worlds->main->record->number);
    VX_EACH (selection, &editor->selections) {
        if ((*selection)->author != author)
            continue;
        vx_clipboard_release((*selection)->clipboard);
        (*selection)->clipboard = vx_clipboard_share(clipboard);
    }
}

static void destroy_selection(vx_selection *selection) {
    vx_clipboard_release(selection->clipboard);
    free(selection);
}

static void drop_unused_selection(vx_editor *editor) {
    if (!editor->selections.count)
        return;
    const vx_common *common = &editor->worlds->common;
    const size_t turn = common->tick % editor->selections.count; /* one a step */
    vx_selection *selection = editor->selections.items[turn];
    const bool has_left = selection->author != VX_AUTHOR_SERVER &&
                          !vx_avatar_numbered(&common->avatars, selection->author);
    if (!selection->busy && (has_left || !vx_worlds_numbered(editor->worlds, selection->world))) {
        destroy_selection(selection);
        vx_array_swap_remove(&editor->selections, turn);
    }
}

void vx_editor_step(vx_editor *editor) {
    const vx_common *common = &editor->worlds->common;
    vx_fills_step(&editor->fills);
    VX_EACH (avatar, &common->avatars.all)
        if ((*avatar)->inputs.flying && !vx_may(common->accounts, &(*avatar)->identity, "edit"))
            (*avatar)->inputs.flying = false;
    drop_unused_selection(editor);
}

vx_err vx_editor_load(vx_editor *editor) {
    return vx_authors_count_rollbacks(vx_common_store(&editor->worlds->common), &editor->rollbacks);
}

void vx_editor_free(vx_editor *editor) {
    vx_fills_free(&editor->fills);
    VX_EACH (selection, &editor->selections)
        destroy_selection(*selection);
    vx_array_free(&editor->selections);
    vx_history_free(&editor->history);
}

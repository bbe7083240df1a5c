#include "server/editor/editor.h"

#include "server/accounts/authors.h"

vx_selection *vx_editor_selection(vx_editor *editor, uint32_t author) {
    VX_EACH (selection, &editor->selections)
        if ((*selection)->author == author)
            return *selection;
    vx_selection *selection = VX_NEW(vx_selection);
    selection->author = author;
    vx_array_push(&editor->selections, selection);
    return selection;
}

static void destroy_selection(vx_selection *selection) {
    vx_clipboard_release(selection->clipboard);
    free(selection);
}

static void drop_unused_selection(vx_editor *editor) {
    if (!editor->selections.count)
        return;
    const size_t turn = vx_game_tick(editor->game) % editor->selections.count; /* one a step */
    vx_selection *selection = editor->selections.items[turn];
    if (!selection->busy && selection->author != VX_AUTHOR_SERVER &&
        !vx_avatar_numbered(&editor->game->common->avatars, selection->author)) {
        destroy_selection(selection);
        vx_array_swap_remove(&editor->selections, turn);
    }
}

void vx_editor_step(vx_editor *editor) {
    const vx_game *game = editor->game;
    vx_fills_step(&editor->fills);
    VX_EACH (avatar, &game->common->avatars.all)
        if ((*avatar)->inputs.flying && !vx_may(game->accounts, &(*avatar)->identity, "edit"))
            (*avatar)->inputs.flying = false;
    drop_unused_selection(editor);
}

vx_err vx_editor_load(vx_editor *editor) {
    return vx_authors_count_rollbacks(vx_game_store(editor->game), &editor->rollbacks);
}

void vx_editor_free(vx_editor *editor) {
    vx_fills_free(&editor->fills);
    VX_EACH (selection, &editor->selections)
        destroy_selection(*selection);
    vx_array_free(&editor->selections);
    vx_history_free(&editor->history);
}

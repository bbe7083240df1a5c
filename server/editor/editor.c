#include "server/editor/editor.h"

#include "server/state.h"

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

static bool is_present(const vx_server *server, uint32_t author) {
    if (author == VX_AUTHOR_SERVER)
        return true;
    VX_EACH (client, &server->clients.all)
        if (vx_connection_is_player(*client) && (*client)->player.number == author)
            return true;
    return false;
}

void vx_editor_step(vx_server *server) {
    VX_EACH (client, &server->clients.all)
        if ((*client)->inputs.flying && !vx_player_may(server, *client, "edit"))
            (*client)->inputs.flying = false;

    vx_editor *editor = &server->editor;
    if (!editor->selections.count)
        return;
    const size_t turn =
        vx_server_tick(server) % editor->selections.count; /* one a step is enough */
    vx_selection *selection = editor->selections.items[turn];
    if (!selection->busy && !is_present(server, selection->author)) {
        destroy_selection(selection);
        vx_array_swap_remove(&editor->selections, turn);
    }
}

void vx_editor_free(vx_editor *editor) {
    VX_EACH (selection, &editor->selections)
        destroy_selection(*selection);
    vx_array_free(&editor->selections);
    vx_history_free(&editor->history);
}

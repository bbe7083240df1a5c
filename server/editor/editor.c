#include "server/editor/editor.h"

#include "server/state.h"

vx_desk *vx_editor_desk(vx_editor *editor, uint32_t author) {
    VX_EACH (desk, &editor->desks)
        if ((*desk)->author == author)
            return *desk;
    vx_desk *desk = VX_NEW(vx_desk);
    desk->author = author;
    vx_array_push(&editor->desks, desk);
    return desk;
}

static void destroy_desk(vx_desk *desk) {
    vx_clipboard_release(desk->clipboard);
    free(desk);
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
    if (!editor->desks.count)
        return;
    const size_t turn = vx_server_tick(server) % editor->desks.count; /* one a step is enough */
    vx_desk *desk = editor->desks.items[turn];
    if (!desk->busy && !is_present(server, desk->author)) {
        destroy_desk(desk);
        vx_array_swap_remove(&editor->desks, turn);
    }
}

void vx_editor_free(vx_editor *editor) {
    VX_EACH (desk, &editor->desks)
        destroy_desk(*desk);
    vx_array_free(&editor->desks);
    vx_history_free(&editor->history);
}

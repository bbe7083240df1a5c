#include "server/replication/hud.h"

static bool belongs_to(const vx_hud_text *text, const char *mod, size_t length) {
    return strncmp(text->packet.id, mod, length) == 0 && text->packet.id[length] == ':';
}

static vx_err check_room(const vx_hud *hud, const char *id) {
    int all = 0, own = 0;
    VX_EACH (text, &hud->texts) {
        all += text->packet.text[0] != '\0';
        own += text->packet.text[0] && belongs_to(text, id, strcspn(id, ":"));
    }
    if (own == VX_HUD_TEXTS_PER_MOD || all == VX_MAX_HUD_TEXTS)
        return vx_fail(VX_ERR_LIMIT, "a player's HUD holds %d texts of one mod, and %d in all",
                       VX_HUD_TEXTS_PER_MOD, VX_MAX_HUD_TEXTS);
    return VX_OK;
}

/* Keeps a removed text only until the client has been told. */
static void drop_removed(vx_hud *hud) {
    for (size_t i = hud->texts.count; i-- > 0;)
        if (!hud->texts.items[i].packet.text[0] && !hud->texts.items[i].shown)
            vx_array_swap_remove(&hud->texts, i);
}

vx_err vx_hud_set(vx_hud *hud, const vx_hud_packet *packet) {
    vx_hud_text *found = NULL;
    VX_EACH (text, &hud->texts)
        if (strcmp(text->packet.id, packet->id) == 0)
            found = text;
    if (packet->text[0] && !(found && found->packet.text[0]))
        VX_TRY(check_room(hud, packet->id));
    if (!found) {
        vx_array_push(&hud->texts, (vx_hud_text){0});
        found = &hud->texts.items[hud->texts.count - 1];
    }
    if (strcmp(found->packet.text, packet->text) != 0 || found->packet.anchor != packet->anchor ||
        found->packet.colour != packet->colour)
        hud->changed = found->changed = true;
    found->packet = *packet;
    drop_removed(hud);
    return VX_OK;
}

void vx_hud_remove_mod(vx_hud *hud, const char *mod) {
    VX_EACH (text, &hud->texts)
        if (belongs_to(text, mod, strlen(mod))) {
            text->packet.text[0] = '\0';
            hud->changed = text->changed = true;
        }
    drop_removed(hud);
}

void vx_hud_send(vx_hud *hud, vx_connection *connection) {
    if (!hud->changed || vx_connection_queued(connection) >= VX_BACKLOG)
        return;
    /* Removals go first, so that the client never holds more than the limit. */
    for (int shown = 0; shown < 2; shown++)
        VX_EACH (text, &hud->texts)
            if (text->changed && (text->packet.text[0] != '\0') == shown) {
                vx_write_hud(&connection->main, &text->packet);
                text->shown = shown;
                text->changed = false;
            }
    hud->changed = false;
    drop_removed(hud);
}

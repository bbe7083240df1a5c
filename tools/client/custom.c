/* What the server's mods send: texts for the HUD, and messages of their own. */
#include "client/state.h"
#include "core/text.h"

vx_err vx_client_on_hud(vx_client *client, const vx_packet *packet) {
    vx_hud_packet sent = packet->hud;
    vx_id id;
    VX_TRY(vx_id_parse(sent.id, NULL, &id));
    vx_text_copy(sent.id, sizeof sent.id, id.text);
    if (sent.anchor > VX_HUD_BOTTOM_RIGHT)
        sent.anchor = VX_HUD_TOP;
    size_t at = 0;
    while (at < client->hud.count && strcmp(client->hud.items[at].id, sent.id) < 0)
        at++;
    if (at < client->hud.count && strcmp(client->hud.items[at].id, sent.id) == 0)
        memmove(&client->hud.items[at], &client->hud.items[at + 1],
                (--client->hud.count - at) * sizeof sent);
    if (sent.text[0]) {
        if (client->hud.count == VX_MAX_HUD_TEXTS)
            return vx_fail(VX_ERR_LIMIT, "there are more than %d texts", VX_MAX_HUD_TEXTS);
        vx_array_push(&client->hud, sent);
        memmove(&client->hud.items[at + 1], &client->hud.items[at],
                (client->hud.count - 1 - at) * sizeof sent);
        client->hud.items[at] = sent;
    }
    vx_client_emit(client,
                   (vx_client_event){.kind = VX_EVENT_HUD, .name = sent.id, .text = sent.text});
    return VX_OK;
}

bool vx_client_next_hud(const vx_client *client, size_t *cursor, vx_client_hud *hud) {
    if (*cursor >= client->hud.count)
        return false;
    const vx_hud_packet *held = &client->hud.items[(*cursor)++];
    *hud = (vx_client_hud){held->id, held->text, (vx_hud_anchor)held->anchor, held->colour};
    return true;
}

bool vx_client_find_hud(const vx_client *client, const char *id, vx_client_hud *hud) {
    for (size_t cursor = 0; vx_client_next_hud(client, &cursor, hud);)
        if (strcmp(hud->id, id) == 0)
            return true;
    return false;
}

vx_err vx_client_on_message(vx_client *client, const vx_packet *packet) {
    vx_bytes data = packet->server_message.data;
    vx_id channel;
    VX_TRY(vx_id_parse(packet->server_message.channel, NULL, &channel));
    char text[VX_MAX_CUSTOM_TO_CLIENT + 1];
    size_t length = vx_message_is_text(data) ? data.size : 0;
    if (length)
        memcpy(text, data.data, length);
    text[length] = '\0';
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_MESSAGE,
                                             .name = channel.text,
                                             .text = text,
                                             .data = data.data,
                                             .size = data.size});
    return VX_OK;
}

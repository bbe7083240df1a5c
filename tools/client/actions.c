/* What the server's mods let the player do with a key. */
#include "client/state.h"
#include "core/text.h"

static void announce(vx_client *client) {
    if (client->ui.actions.count == client->ui.actions_expected)
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_ACTIONS});
}

vx_err vx_client_on_actions(vx_client *client, const vx_packet *packet) {
    client->ui.actions.count = 0;
    client->ui.actions_expected = packet->actions.count;
    announce(client);
    return VX_OK;
}

vx_err vx_client_on_action(vx_client *client, const vx_packet *packet) {
    vx_action_packet sent = packet->action;
    vx_id id;
    VX_TRY(vx_id_parse(sent.id, NULL, &id));
    if (client->ui.actions.count == client->ui.actions_expected)
        return vx_fail(VX_ERR_INVALID, "it was not announced");
    vx_text_copy(sent.id, sizeof sent.id, id.text);
    if (!vx_is_key_name(sent.key))
        sent.key[0] = '\0';
    vx_array_push(&client->ui.actions, sent);
    announce(client);
    return VX_OK;
}

bool vx_client_next_action(const vx_client *client, size_t *cursor, vx_client_action *action) {
    if (*cursor >= client->ui.actions.count)
        return false;
    const vx_action_packet *held = &client->ui.actions.items[(*cursor)++];
    *action = (vx_client_action){held->id, held->label, held->key};
    return true;
}

/* Only a listed one is sent, so a server without actions never gets the packet. */
int vx_client_act(vx_client *client, const char *id, uint32_t *request) {
    vx_id wanted;
    VX_TRY(vx_client_check_joined(client));
    VX_TRY(vx_id_parse(id, NULL, &wanted));
    VX_EACH (action, &client->ui.actions) {
        if (strcmp(action->id, wanted.text) != 0)
            continue;
        VX_TRY(vx_client_begin_request(client, request));
        vx_act_packet act = {.request = client->requests.last};
        vx_text_copy(act.id, sizeof act.id, action->id);
        vx_write_act(vx_client_outbox(client), &act);
        return VX_OK;
    }
    return vx_fail(VX_ERR_NOT_FOUND, "the server has no action %s", wanted.text);
}

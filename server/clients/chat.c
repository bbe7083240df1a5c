#include "server/clients/chat.h"

#include "core/log.h"
#include "core/text.h"
#include "server/state.h"

enum { CHAT_BURST = 10 };

static vx_chat_packet chat_packet(const char *sender, const char *text) {
    vx_chat_packet chat;
    vx_text_copy(chat.sender, sizeof chat.sender, sender);
    vx_text_copy(chat.text, sizeof chat.text, text);
    return chat;
}

void vx_chat_tell(vx_connection *client, const char *text) {
    vx_chat_packet chat = chat_packet("", text);
    vx_write_chat(vx_connection_outbox(client), &chat);
}

static void broadcast(vx_server *server, const char *sender, const char *text) {
    vx_chat_packet chat = chat_packet(sender, text);
    /* Chat must not push a slow client over the limit that disconnects it. */
    VX_EACH (client, &server->clients.all)
        if ((*client)->state == VX_CONNECTION_PLAYING &&
            vx_link_queued((*client)->link) < VX_MAX_QUEUED / 8)
            vx_write_chat(vx_connection_outbox(*client), &chat);
}

vx_err vx_on_say(vx_server *server, vx_connection *client, const vx_packet *packet) {
    const char *text = packet->say.text;
    uint64_t interval_us = 60000000 / (uint64_t)*server->settings.chat_per_minute;
    const char *first = text + strspn(text, " ");
    if (*first == '/')
        vx_command_from_chat(server, client, first + 1);
    if (!*first || *first == '/')
        return VX_OK;
    if (!vx_text_is_printable(text)) {
        vx_chat_tell(client, "Not sent: chat may not hold control characters.");
    } else if (!vx_allowance_take(&client->chat_rate, vx_server_ms(server), interval_us,
                                  CHAT_BURST)) {
        vx_chat_tell(client, "Not sent: you are chatting too fast.");
    } else {
        vx_log_info("<%s> %s", client->player.name, text);
        broadcast(server, client->player.name, text);
    }
    return VX_OK;
}

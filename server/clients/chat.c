#include "server/clients/chat.h"

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/events.h"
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

static void offer(vx_connection *client, const vx_chat_packet *chat) {
    if (client->state == VX_CONNECTION_PLAYING && vx_link_queued(client->link) < VX_BACKLOG)
        vx_write_chat(vx_connection_outbox(client), chat);
}

void vx_chat_offer_lines(vx_connection *client, const char *lines) {
    vx_chat_packet chat = {.sender = ""};
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        vx_text_copy(chat.text, VX_MIN(length + 1, sizeof chat.text), lines);
        offer(client, &chat);
        lines += length + (lines[length] == '\n');
    }
}

static void broadcast(vx_server *server, const char *sender, const char *text) {
    vx_chat_packet chat = chat_packet(sender, text);
    VX_EACH (client, &server->clients.all)
        offer(*client, &chat);
}

static vx_err ask_mods(vx_server *server, const vx_connection *client, const char *text) {
    vx_script_event event = {VX_ON_CHAT, vx_actor_deref(client->actor), .text = text};
    return event.actor ? vx_events_ask(server, &event)
                       : vx_fail(VX_ERR_REFUSED, "you cannot act at present");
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
    } else if (ask_mods(server, client, text)) {
        char *notice = vx_format("Not sent: %s", vx_error_message());
        vx_chat_tell(client, notice);
        free(notice);
    } else {
        vx_log_info("<%s> %s", client->player.name, text);
        broadcast(server, client->player.name, text);
    }
    return VX_OK;
}

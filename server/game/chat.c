#include "server/game/chat.h"

#include "core/text.h"
#include "server/accounts/targets.h"
#include "server/scripts/events.h"
#include "server/state.h"

enum {
    CHAT_BURST = 10,
    /* Of established players together, since each line goes to everyone. */
    SHARED_LINES_PER_SECOND = 20,
    SHARED_BURST = 200,
    /* Of newcomers together, since a key costs nothing to make. */
    NEWCOMER_LINES_PER_SECOND = 2,
    NEWCOMER_BURST = 30,
};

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

void vx_chat_broadcast(vx_server *server, const char *sender, const char *text) {
    vx_chat_packet chat = chat_packet(sender, text);
    VX_EACH (client, &server->clients.all)
        offer(*client, &chat);
}

static vx_err ask_mods(vx_server *server, const vx_connection *client, const char *text) {
    vx_event event = {VX_ON_CHAT, vx_actor_deref(client->actor), .text = text};
    return event.actor ? vx_events_ask(server, &event)
                       : vx_fail(VX_ERR_REFUSED, "you cannot act at present");
}

/* The longer someone has played, the further they may overdraw what they share with others. So a
 * flood leaves room for all who were there before it. */
static vx_err take_shared_line(vx_server *server, const vx_connection *client,
                               uint64_t own_interval_us) {
    const uint64_t now_ms = vx_server_ms(server);
    const uint64_t steps =
        client->player.steps_played + vx_server_tick(server) - client->counted_tick;
    const uint64_t seconds = steps * VX_STEP_MS / 1000;
    const bool taken =
        seconds < VX_NEWCOMER_SECONDS
            ? vx_allowance_take(&server->clients.newcomer_chat_rate, now_ms,
                                VX_MIN(own_interval_us, 1000000) / NEWCOMER_LINES_PER_SECOND,
                                NEWCOMER_BURST + seconds)
            : vx_allowance_take(&server->clients.chat_rate, now_ms,
                                VX_MIN(own_interval_us, 1000000 / SHARED_LINES_PER_SECOND),
                                SHARED_BURST + VX_MIN(seconds / 60, SHARED_BURST));
    return taken ? VX_OK : vx_fail(VX_ERR_LIMIT, "too many are chatting at once.");
}

static vx_err check_line(vx_server *server, vx_connection *client, const char *text) {
    if (!vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "chat may not hold control characters.");
    const uint64_t interval_us = 60000000 / (uint64_t)*server->settings.chat_per_minute;
    if (!vx_allowance_take(&client->chat_rate, vx_server_ms(server), interval_us, CHAT_BURST))
        return vx_fail(VX_ERR_LIMIT, "you are chatting too fast.");
    const vx_listing *mute = vx_list_match(server, VX_MUTES, client, client->player.number);
    char terms[VX_TERMS_SIZE];
    if (mute)
        return vx_fail(VX_ERR_REFUSED, "you are muted%s", vx_listing_terms(mute, terms));
    VX_TRY(take_shared_line(server, client, interval_us));
    return ask_mods(server, client, text);
}

vx_err vx_on_say(vx_server *server, vx_connection *client, const vx_packet *packet) {
    const char *text = packet->say.text, *first = text + strspn(text, " ");
    if (*first == '/')
        vx_command_from_chat(server, client, first + 1);
    if (!*first || *first == '/')
        return VX_OK;
    vx_err err = check_line(server, client, text);
    if (err) {
        char *notice = vx_format("Not sent: %s", vx_error_message());
        vx_chat_tell(client, notice);
        free(notice);
        vx_refusals_add(&server->refusals, "chat", vx_error_name(err));
    } else {
        vx_connection_log(server, client, VX_LOG_CHAT, "<%s> %s", client->player.name, text);
        vx_chat_broadcast(server, client->player.name, text);
    }
    return VX_OK;
}

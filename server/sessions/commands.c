#include "server/sessions/commands.h"

#include <stdio.h>

#include "core/text.h"
#include "proto/control.h"
#include "server/command/command.h"

enum { BURST_SECONDS = 4, MAX_CHAT_LINES = 100 };

/* Returns the length of the first line of `*text`, and moves on to the next. */
static size_t skip_line(vx_bytes *text) {
    const uint8_t *end = memchr(text->data, '\n', text->size);
    size_t length = end ? (size_t)(end - text->data) : text->size, used = length + (end != NULL);
    *text = (vx_bytes){text->data + used, text->size - used};
    return length;
}

static void answer_in_chat(vx_connection *client, const vx_call_result *result) {
    vx_bytes text = vx_writer_bytes(&result->text);
    vx_chat_packet chat = {0};
    size_t lines = 0;
    while (text.size) {
        const char *start = (const char *)text.data;
        int length = (int)skip_line(&text);
        if (++lines > MAX_CHAT_LINES)
            continue;
        char line[2 * VX_MAX_NOTICE];
        snprintf(line, sizeof line, "%s%.*s", result->err ? "Failed: " : "", length, start);
        vx_text_copy(chat.text, sizeof chat.text, line);
        vx_write_chat(&client->replies, &chat);
    }
    if (lines > MAX_CHAT_LINES) {
        snprintf(chat.text, sizeof chat.text, "... and %zu more lines", lines - MAX_CHAT_LINES);
        vx_write_chat(&client->replies, &chat);
    }
}

/* As many whole lines as fit. */
static vx_bytes leading_lines(vx_bytes text, size_t most) {
    if (text.size <= most)
        return text;
    while (most && text.data[most - 1] != '\n')
        most--;
    return (vx_bytes){text.data, most};
}

static void answer_in_packet(vx_connection *client, uint32_t number, const vx_call_result *result) {
    vx_writer dumped = {0};
    if (result->json)
        vx_reply_write_json(&dumped, result->json, true);
    const vx_bytes json = vx_writer_bytes(result->json ? &dumped : &result->json_text);
    vx_command_reply_packet reply = {
        .number = number, .text = leading_lines(vx_writer_bytes(&result->text), VX_MAX_REPLY_TEXT)};
    if (json.size <= VX_MAX_REPLY_JSON)
        reply.json = json;
    reply.cut = !reply.json.size || reply.text.size < result->text.size;
    vx_text_copy(reply.error, sizeof reply.error, result->err ? vx_error_name(result->err) : "");
    vx_write_command_reply(&client->replies, &reply);
    vx_writer_free(&dumped);
}

static void answer(vx_connection *client, uint32_t number, const vx_call_result *result) {
    if (number)
        answer_in_packet(client, number, result);
    else
        answer_in_chat(client, result);
}

static vx_err enqueue(vx_server *server, vx_connection *client, uint32_t number, char *line) {
    vx_command_queue *queue = &client->commands;
    char *words[VX_CONTROL_MAX_WORDS];
    size_t count;
    if (queue->count == VX_MAX_WAITING_COMMANDS)
        return vx_fail(VX_ERR_BUSY, "%d of your commands are waiting already; slow down",
                       VX_MAX_WAITING_COMMANDS);
    if (!vx_text_is_printable(line))
        return vx_fail(VX_ERR_USAGE, "a command may not hold control characters");
    VX_TRY(vx_text_split(line, words, VX_COUNT(words), &count));
    vx_call *call = vx_call_create(server, words, count);
    vx_call_set_caller(call, client);
    queue->items[queue->count++] = (struct vx_queued_command){call, number};
    return VX_OK;
}

static void submit(vx_server *server, vx_connection *client, uint32_t number, const char *line) {
    char copy[VX_MAX_COMMAND + 1];
    vx_text_copy(copy, sizeof copy, line);
    vx_err err = enqueue(server, client, number, copy);
    if (!err)
        return;
    vx_call_result refusal = {0};
    vx_call_result_fail(&refusal, err);
    answer(client, number, &refusal);
    vx_call_result_free(&refusal);
}

vx_err vx_on_command(vx_server *server, vx_connection *client, const vx_packet *packet) {
    if (!packet->command.number)
        return vx_fail(VX_ERR_INVALID, "its number is 0");
    const char *line = packet->command.line + strspn(packet->command.line, " ");
    submit(server, client, packet->command.number, line + (*line == '/'));
    return VX_OK;
}

void vx_command_from_chat(vx_server *server, vx_connection *client, const char *line) {
    submit(server, client, 0, line);
}

static bool may_start(vx_server *server, vx_connection *client) {
    uint64_t per_second = (uint64_t)*server->settings.commands_per_s;
    /* Answers must not push a slow client over the limit that disconnects it. */
    return !vx_session_is_backlogged(server, client) &&
           !vx_log_share_is_overdrawn(&client->log_share, vx_server_ms(server)) &&
           vx_allowance_take(&client->command_rate, vx_server_ms(server), 1000000 / per_second,
                             per_second * BURST_SECONDS);
}

static void advance(vx_server *server, vx_connection *client) {
    vx_command_queue *queue = &client->commands;
    queue->started = queue->started || may_start(server, client);
    struct vx_queued_command first = queue->items[0];
    if (!queue->started || !vx_call_advance(first.call))
        return;
    const vx_err err = vx_call_result_of(first.call)->err;
    if (err)
        vx_refusals_add(&server->refusals, "command", vx_error_name(err));
    answer(client, first.number, vx_call_result_of(first.call));
    vx_call_destroy(first.call);
    queue->started = false;
    memmove(queue->items, queue->items + 1, --queue->count * sizeof first);
}

void vx_player_commands_step(vx_server *server) {
    VX_EACH (client, &server->clients.all)
        if ((*client)->commands.count && (*client)->state == VX_CONNECTION_PLAYING)
            advance(server, *client);
}

void vx_command_queue_clear(vx_command_queue *queue) {
    for (unsigned i = 0; i < queue->count; i++)
        vx_call_destroy(queue->items[i].call);
    *queue = (vx_command_queue){0};
}

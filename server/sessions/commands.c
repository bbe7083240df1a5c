#include "server/sessions/commands.h"

#include <stdio.h>

#include "core/text.h"
#include "proto/control.h"
#include "server/command/call.h"
#include "server/command/command.h"
#include "server/sessions/handlers.h"
#include "server/sessions/sessions.h"

enum { BURST_SECONDS = 4, MAX_CHAT_LINES = 100 };

/* Returns the length of the first line of `*text`, and moves on to the next. */
static size_t skip_line(vx_bytes *text) {
    const uint8_t *end = memchr(text->data, '\n', text->size);
    size_t length = end ? (size_t)(end - text->data) : text->size, used = length + (end != NULL);
    *text = (vx_bytes){text->data + used, text->size - used};
    return length;
}

static void answer_in_chat(vx_writer *replies, const vx_call_result *result) {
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
        vx_write_chat(replies, &chat);
    }
    if (lines > MAX_CHAT_LINES) {
        snprintf(chat.text, sizeof chat.text, "... and %zu more lines", lines - MAX_CHAT_LINES);
        vx_write_chat(replies, &chat);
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

static void answer_in_packet(vx_writer *replies, uint32_t number, const vx_call_result *result) {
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
    vx_write_command_reply(replies, &reply);
    vx_writer_free(&dumped);
}

static void answer(vx_writer *replies, uint32_t number, const vx_call_result *result) {
    if (number)
        answer_in_packet(replies, number, result);
    else
        answer_in_chat(replies, result);
}

static vx_err enqueue(vx_sessions *sessions, vx_session *session, uint32_t number, char *line) {
    vx_command_queue *queue = &session->commands;
    char *words[VX_CONTROL_MAX_WORDS];
    size_t count;
    if (queue->count == VX_MAX_WAITING_COMMANDS)
        return vx_fail(VX_ERR_BUSY, "%d of your commands are waiting already; slow down",
                       VX_MAX_WAITING_COMMANDS);
    if (!vx_text_is_printable(line))
        return vx_fail(VX_ERR_USAGE, "a command may not hold control characters");
    VX_TRY(vx_text_split(line, words, VX_COUNT(words), &count));
    vx_call *call = vx_call_create(sessions->commands, words, count);
    vx_call_set_caller(call, vx_session_avatar(sessions, session));
    sessions->waiting_commands++;
    queue->items[queue->count++] = (struct vx_queued_command){call, number};
    return VX_OK;
}

static void submit(vx_sessions *sessions, vx_session *session, uint32_t number, const char *line) {
    char copy[VX_MAX_COMMAND + 1];
    vx_text_copy(copy, sizeof copy, line);
    vx_err err = enqueue(sessions, session, number, copy);
    if (!err)
        return;
    vx_call_result refusal = {0};
    vx_call_result_fail(&refusal, err);
    answer(&vx_session_viewer(sessions, session)->replies, number, &refusal);
    vx_call_result_free(&refusal);
}

vx_err vx_on_command(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    if (!packet->command.number)
        return vx_fail(VX_ERR_INVALID, "its number is 0");
    const char *line = packet->command.line + strspn(packet->command.line, " ");
    submit(sessions, session, packet->command.number, line + (*line == '/'));
    return VX_OK;
}

void vx_command_from_chat(vx_sessions *sessions, vx_session *session, const char *line) {
    submit(sessions, session, 0, line);
}

static bool may_start(vx_sessions *sessions, vx_session *session) {
    vx_player_limits *limits = &vx_session_avatar(sessions, session)->limits;
    uint64_t per_second = (uint64_t)*sessions->common->settings->commands_per_s;
    /* Answers must not push a slow client over the limit that disconnects it. */
    return !vx_session_is_backlogged(sessions, session) &&
           !vx_log_share_is_overdrawn(&limits->log_share, vx_common_ms(sessions->common)) &&
           vx_allowance_take(&limits->command_rate, vx_common_ms(sessions->common),
                             1000000 / per_second, per_second * BURST_SECONDS);
}

static void advance(vx_sessions *sessions, vx_session *session) {
    vx_command_queue *queue = &session->commands;
    queue->started = queue->started || may_start(sessions, session);
    struct vx_queued_command first = queue->items[0];
    if (!queue->started || !vx_call_advance(first.call))
        return;
    const vx_err err = vx_call_result_of(first.call)->err;
    if (err)
        vx_refusals_add(&sessions->common->stats->refusals, "command", vx_error_name(err));
    answer(&vx_session_viewer(sessions, session)->replies, first.number,
           vx_call_result_of(first.call));
    vx_call_destroy(first.call);
    sessions->waiting_commands--;
    queue->started = false;
    memmove(queue->items, queue->items + 1, --queue->count * sizeof first);
}

void vx_sessions_run_commands(vx_sessions *sessions) {
    for (size_t i = 0; sessions->waiting_commands && i < sessions->all.count; i++) {
        vx_session *session = sessions->all.items[i];
        if (session->commands.count && session->state == VX_SESSION_PLAYING)
            advance(sessions, session);
    }
}

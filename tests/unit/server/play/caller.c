#include "caller.h"

#include <stdio.h>

#include "core/text.h"
#include "proto/packets.h"
#include "server/command/call.h"
#include "server/parts.h"

static test_answer answer;
static bool answered;

static void copy_bytes(char *out, size_t capacity, vx_bytes bytes) {
    snprintf(out, capacity, "%.*s", (int)bytes.size, bytes.size ? (const char *)bytes.data : "");
}

static void keep_answer(test_guest *guest, const vx_packet *packet) {
    if (packet->kind != VX_PACKET_COMMAND_REPLY || packet->command_reply.number != guest->requests)
        return;
    answered = true;
    const vx_command_reply_packet *reply = &packet->command_reply;
    vx_text_copy(answer.error, sizeof answer.error, reply->error);
    copy_bytes(answer.text, sizeof answer.text, reply->text);
    copy_bytes(answer.json, sizeof answer.json, reply->json);
    answer.cut = reply->cut;
}

void caller_send(test_guest *guest, const char *line) {
    vx_command_packet command = {.number = ++guest->requests};
    vx_text_copy(command.line, sizeof command.line, line);
    vx_write_command(guest_outbox(guest, VX_CHANNEL_MAIN), &command);
}

static void ask_as_operator(test_stage *stage, const char *line) {
    char copy[VX_MAX_COMMAND], *words[16];
    size_t count;
    vx_text_copy(copy, sizeof copy, line);
    assert_ok(vx_text_split(copy, words, VX_COUNT(words), &count));
    vx_call *call = vx_call_create(stage->server->commands, words, count);
    stage_until(stage, vx_call_advance(call));
    const vx_call_result *result = vx_call_result_of(call);
    answer = (test_answer){0};
    vx_text_copy(answer.error, sizeof answer.error, result->err ? vx_error_name(result->err) : "");
    copy_bytes(answer.text, sizeof answer.text, vx_writer_bytes(&result->text));
    json_t *json = result->json ? json_incref(result->json)
                                : json_loadb((const char *)result->json_text.data,
                                             result->json_text.size, 0, NULL);
    json_dumpb(json, answer.json, sizeof answer.json - 1, JSON_COMPACT);
    json_decref(json);
    vx_call_destroy(call);
}

const test_answer *caller_ask(test_stage *stage, test_guest *guest, const char *line) {
    if (!guest) {
        ask_as_operator(stage, line);
        return &answer;
    }
    guest->on_packet = keep_answer;
    caller_send(guest, line);
    answered = false;
    stage_until(stage, answered);
    guest->on_packet = NULL;
    return &answer;
}

void caller_expect(test_stage *stage, test_guest *guest, const char *line, const char *error,
                   const char *words) {
    caller_ask(stage, guest, line);
    if (strcmp(answer.error, error) != 0 || !strstr(answer.text, words))
        fail_msg("%s: got \"%s\" \"%s\", not \"%s\" \"%s\"", line, answer.error, answer.text, error,
                 words);
}

void caller_expect_chat(test_stage *stage, const test_guest *guest, const char *words) {
    stage_until(stage, strstr(guest->latest[VX_PACKET_CHAT].chat.text, words));
}

void caller_say(test_guest *guest, const char *text) {
    vx_say_packet packet;
    vx_text_copy(packet.text, sizeof packet.text, text);
    vx_write_say(guest_outbox(guest, VX_CHANNEL_MAIN), &packet);
}

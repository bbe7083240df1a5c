/* Runs commands as a guest, or as the operator, and checks their answers. */
#pragma once

#include "stage.h"

typedef struct test_answer {
    char error[33], text[VX_MAX_REPLY_TEXT + 1], json[VX_MAX_REPLY_JSON + 1];
    bool cut;
} test_answer;

/* Sends the command without waiting. */
void caller_send(test_guest *guest, const char *line);
/* A NULL guest is the operator. The answer lasts until the next one. */
const test_answer *caller_ask(test_stage *stage, test_guest *guest, const char *line);
/* `error` is empty for success, and the text must hold `words`. */
void caller_expect(test_stage *stage, test_guest *guest, const char *line, const char *error,
                   const char *words);

#define OPERATOR(line, error, words) caller_expect(stage, NULL, line, error, words)
#define AS(guest, line, error, words) caller_expect(stage, guest, line, error, words)

void caller_say(test_guest *guest, const char *text);
/* Waits until the guest's latest line of chat holds `words`. */
void caller_expect_chat(test_stage *stage, const test_guest *guest, const char *words);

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

/* For the tests of what players see and press. */
#pragma once

#include "caller.h"
#include "client/ui.h"

/* Restarts with the mod "demo", which runs whatever ui_run() sends it, and has `source` too. */
void ui_start(test_stage *stage, const char *source);
/* A guest with the interface and items features, once it has joined or been refused. */
test_guest *ui_guest(test_stage *stage, const char *name, const char *language);
/* Runs code in which `p` is the guest's player, and waits for its effects to arrive. Its value, or
 * the message of what it throws, must hold `words`. */
void ui_run(test_stage *stage, test_guest *guest, const char *code, const char *words);
/* Of the guest's latest request. */
const vx_verdict_packet *ui_verdict(test_stage *stage, const test_guest *guest);
/* Whether the log holds the words, since the last stage_expect_log(). */
bool ui_logged(const test_stage *stage, const char *words);

#define LATEST(guest, NAME, name) (&(guest)->latest[VX_PACKET_##NAME].name)

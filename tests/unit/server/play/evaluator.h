/* Lets a test run JavaScript in the mod "demo". It has `vx`, a list `heard`, `who(name)` for a
 * player, and `spawn(at, components, class)` for an actor that does not think. */
#pragma once

#include "caller.h"

/* Restarts the stage with that mod. */
void evaluator_start(test_stage *stage);
/* Returns the value as a text, or the message that is thrown. The code has no double quotes. Its
 * `var`s last. */
const char *evaluate(test_stage *stage, const char *code);

#define RUN(code) assert_string_equal(evaluate(stage, code "; 'done'"), "done")
#define EXPECT(code, text) assert_string_equal(evaluate(stage, code), text)
#define EXPECT_TRUE(code) EXPECT(code, "true")
#define UNTIL(code) stage_until(stage, strcmp(evaluate(stage, code), "true") == 0)

/* The mod "demo" with blocks that do things, for evaluate(). Its code also has `world`, and
 * `items()`, which counts those on the ground. */
#pragma once

#include "evaluator.h"

/* `source` is added to its main.js. Ann is not there yet, and the chunks around 0 0 0 are held. */
test_stage *blocks_open(const char *source);
/* Holds them again, after a restart. */
void blocks_hold(test_stage *stage);
/* Waits until they are gone. */
void blocks_unload(test_stage *stage);
/* The reason of the refusal, or "". */
const char *blocks_use(test_stage *stage, vx_client *client, int x, int y, int z, unsigned side);
/* Waits for the verdict, and likewise. */
const char *blocks_verdict(test_stage *stage, vx_client *client, uint32_t request);

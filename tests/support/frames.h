/* For tests of the engine, which has no loop of its own. */
#pragma once

#include "world/engine.h"

static inline void test_run_frames(vx_engine *engine, int count) {
    for (int i = 0; i < count; i++) {
        vx_engine_begin_frame(engine);
        vx_engine_simulate(engine);
        vx_engine_end_frame(engine);
    }
}

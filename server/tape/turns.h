/* The turns that time and worker threads put on a tape. They work with any tape, and with none. */
#pragma once

#include "core/pool.h"
#include "server/tape/tape.h"
#include "server/tape/time.h"

/* For a turn that has no fields. */
void vx_turn_note(vx_tape *tape, vx_fact kind);

/* `kind` is VX_TURN_RECEIVE or VX_TURN_ADVANCE. */
void vx_turn_time(vx_tape *tape, vx_fact kind, vx_time before, vx_time now);
/* Moves `*now` on. */
vx_err vx_turn_read_time(vx_reader *fields, vx_time *now);
/* A date that is stored as its difference from `from`. */
int64_t vx_turn_read_date(vx_reader *fields, int64_t from);
void vx_turn_step(vx_tape *tape);

/* vx_pool_poll(). In a replay it finishes the tasks that the recorded step did, and no others. */
void vx_turn_finish_tasks(vx_tape *tape, vx_pool *pool);

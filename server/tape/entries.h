/* Records and replays time, steps and finished tasks. The tape may be NULL. */
#pragma once

#include "core/pool.h"
#include "server/tape/tape.h"
#include "server/tape/time.h"

/* For an entry that has no fields. */
void vx_tape_note_entry(vx_tape *tape, vx_fact kind);

/* `kind` is VX_ENTRY_RECEIVE or VX_ENTRY_ADVANCE. */
void vx_tape_note_time(vx_tape *tape, vx_fact kind, vx_time before, vx_time now);
/* Moves `*now` on. */
vx_err vx_entry_read_time(vx_reader *fields, vx_time *now);
/* A date that is stored as its difference from `from`. */
int64_t vx_entry_read_date(vx_reader *fields, int64_t from);
void vx_tape_step(vx_tape *tape);

/* vx_pool_poll(). In a replay it finishes the tasks that the recorded step did, and no others. */
void vx_tape_finish_tasks(vx_tape *tape, vx_pool *pool);

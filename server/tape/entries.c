#include "server/tape/entries.h"

#include <inttypes.h>

static const int64_t latest_date_ms = INT64_C(1) << 48;

void vx_tape_note_entry(vx_tape *tape, vx_fact kind) {
    if (vx_tape_records(tape)) {
        vx_tape_draft(tape);
        vx_tape_note(tape, kind);
    }
}

void vx_tape_note_time(vx_tape *tape, vx_fact kind, vx_time before, vx_time now) {
    if (!vx_tape_records(tape))
        return;
    vx_writer *fields = vx_tape_draft(tape);
    vx_write_varint(fields, now.ns - before.ns);
    vx_write_svarint(fields, now.unix_ms - before.unix_ms);
    vx_tape_note(tape, kind);
}

int64_t vx_entry_read_date(vx_reader *fields, int64_t from) {
    int64_t date;
    if (!__builtin_add_overflow(from, vx_read_svarint(fields), &date) && date >= 0 &&
        date <= latest_date_ms)
        return date;
    vx_reader_reject(fields, "a date is out of range");
    return 0;
}

vx_err vx_entry_read_time(vx_reader *fields, vx_time *now) {
    const uint64_t passed_ns = vx_read_varint(fields, INT64_MAX - now->ns);
    const int64_t unix_ms = vx_entry_read_date(fields, now->unix_ms);
    VX_TRY(vx_reader_check(fields));
    *now = (vx_time){now->ns + passed_ns, unix_ms};
    return VX_OK;
}

void vx_tape_step(vx_tape *tape) {
    vx_tape_note_entry(tape, VX_ENTRY_STEP);
    if (!vx_tape_replays(tape))
        return;
    const vx_fact next = vx_tape_next_entry(tape, &(vx_reader){0});
    if (next && next != VX_ENTRY_STEP)
        vx_tape_require(tape, vx_fail(VX_ERR_INVALID, "the recorded run took no step here"));
}

static void note_task(void *tape, uint64_t number) {
    vx_write_varint(vx_tape_draft(tape), number);
    vx_tape_note(tape, VX_FACT_TASK);
}

void vx_tape_finish_tasks(vx_tape *tape, vx_pool *pool) {
    if (!vx_tape_replays(tape)) {
        vx_pool_poll_noting(pool, vx_tape_records(tape) ? note_task : NULL, tape);
        return;
    }
    for (vx_reader fields; vx_tape_take(tape, VX_FACT_TASK, &fields);) {
        const uint64_t number = vx_read_varint(&fields, UINT64_MAX);
        if (!vx_pool_finish(pool, number))
            vx_tape_require(tape, vx_fail(VX_ERR_INVALID,
                                          "the recorded run finished task %" PRIu64
                                          ", which this one does not have",
                                          number));
    }
}

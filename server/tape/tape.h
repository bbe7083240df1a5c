/* All that enters the simulation from outside, as it is recorded or played back. It comes in
 * entries, and an entry holds facts, which are in order only among their own kind.
 * docs/internals/formats.md has the format. Main thread only. A NULL tape neither records nor
 * replays. */
#pragma once

#include "core/array.h"
#include "server/tape/files.h"
#include "server/tape/spool.h"
#include "world/storage/parts.h"

/* The numbers are stored, so each group only ever grows at its end. */
typedef enum vx_fact {
    /* These begin an entry. */
    VX_ENTRY_START = 1,
    VX_ENTRY_RECEIVE,
    VX_ENTRY_ADVANCE,
    VX_ENTRY_STEP,
    VX_ENTRY_CALL,
    VX_ENTRY_CALL_END,
    VX_ENTRY_STOP,
    VX_ENTRY_END,

    VX_FACT_SETTING = 16,
    VX_FACT_FILES,
    VX_FACT_ARRIVAL,
    VX_FACT_TASK,
    VX_FACT_JOB,
    VX_FACT_INVITE,
    VX_FACT_HASH,
    VX_FACT_WORLD_FILE,
    VX_FACT_DATABASE,

    /* For vx_tape_observe(). */
    VX_VALUE_SEED = 32,
    VX_VALUE_BATCHES_WAITING,
    VX_VALUE_DISK_FULL,
    VX_VALUE_DISK_FAILING,
    VX_VALUE_SCRIPT_OVERDUE,
    VX_VALUE_DECORATION_OVER,
    VX_VALUE_ROUND_TRIP,
    VX_VALUE_CLIENT_BACKLOGGED,
    VX_VALUE_PACKET_REFUSED,
    VX_VALUE_SETTINGS_REFUSED,
    VX_VALUE_PLAYER_OVER_SHARE,
    VX_VALUE_SCRIPT_HALTED,
    VX_VALUE_SCRIPT_THROTTLED,
    VX_VALUE_LOAD_STOPPED,
    VX_VALUE_BUDGET_LEFT,
    VX_VALUE_WORLD_JOB,
    VX_VALUE_CLIENT_MOVING,
    VX_VALUE_CLUSTER_RUN,

    VX_FACT_KINDS
} vx_fact;

enum { VX_TAPE_MAX_ENTRY = 640 << 20, VX_TAPE_MAX_FACTS = 1 << 20 /* in one entry */ };

typedef struct vx_tape_lane {
    uint64_t value, observations; /* the second counts within the entry */
    VX_ARRAY(vx_bytes) facts;     /* of this entry, in a replay */
    size_t taken;
} vx_tape_lane;

typedef struct vx_tape {
    vx_spool *spool; /* NULL in a replay */
    vx_writer draft;
    vx_known_files files;
    vx_tape_lane lanes[VX_FACT_KINDS];

    /* Only for a replay. */
    vx_parts parts;
    const char *root;  /* for its files */
    vx_writer window;  /* this entry's bytes, and some that follow */
    size_t next_entry; /* where in it */
    bool exhausted;    /* this entry is the last, and may lack some of its facts */
    bool abandoned;    /* the server goes on as if it had no tape */
    vx_err failure;
    char message[VX_ERROR_MESSAGE_SIZE];
} vx_tape;

/* Takes over `spool`. */
vx_tape *vx_tape_to_record(vx_spool *spool) VX_ALLOCATES;
/* Reads from the descriptor's position, and leaves it open. `name` must outlive the tape. */
vx_err vx_tape_to_replay(int descriptor, const char *name, vx_tape **tape);
/* Accepts NULL. */
void vx_tape_destroy(vx_tape *tape);

static inline bool vx_tape_records(const vx_tape *tape) {
    return tape && tape->spool;
}

static inline bool vx_tape_replays(const vx_tape *tape) {
    return tape && !tape->spool && !tape->abandoned;
}

static inline bool vx_tape_runs(const vx_tape *tape) {
    return tape && !tape->abandoned;
}

uint64_t vx_tape_exchange(vx_tape *tape, vx_fact value, uint64_t live);

/* For a value that timing or chance decides. Returns `live`, or in a replay what that was. Only
 * changes are stored. */
static inline uint64_t vx_tape_observe(vx_tape *tape, vx_fact value, uint64_t live) {
    return vx_tape_runs(tape) ? vx_tape_exchange(tape, value, live) : live;
}

/* Recording: write the fields to the draft, which starts empty, and then note it. */
vx_writer *vx_tape_draft(vx_tape *tape);
void vx_tape_note(vx_tape *tape, vx_fact kind);
/* Notes how the files from vx_files_pack() differ from those noted before. */
void vx_tape_note_files(vx_tape *tape, vx_bytes packed);

/* Replaying. What the readers point into lasts until the next entry. */

/* Yields 0 after the last entry, and after a failure. */
vx_fact vx_tape_next_entry(vx_tape *tape, vx_reader *fields);
/* False once this entry has no more of the kind. */
bool vx_tape_take(vx_tape *tape, vx_fact kind, vx_reader *fields);
/* Makes those changes under `root`. False if this entry has no more, or they cannot be made. */
bool vx_tape_take_files(vx_tape *tape);
/* If `err` is a failure, ends the replay after this entry, with the current error message. The
 * first failure is kept. Returns whether `err` is VX_OK. */
bool vx_tape_require(vx_tape *tape, vx_err err);

/* Which blocks changed in each step, in order. It carries an edit from its commit until its chunk
 * is written whole, and stays on as the world's history. */
#pragma once

#include "world/blocks/world.h"
#include "world/storage/clock.h"
#include "world/storage/store.h"

/* A record's stamp is its key: the time in 1/1024 ms, raised where that is needed to keep stamps
 * growing, so the order holds when the wall clock goes back. */
typedef struct vx_journal {
    vx_store *store;
    uint64_t next_stamp;
    uint64_t checkpoint; /* changes before this stamp are in stored chunks, or unapplied */
    uint64_t purged;     /* no record before this stamp is obsolete; see purge.h */
    /* After a clock that was far ahead, the stamps from that date on are this much ahead. */
    int64_t shift_ms, shifted_since_ms;
    uint64_t expired;        /* records before this stamp have been let go, since the opening */
    uint64_t appended_bytes; /* since the opening */
    vx_writer record;
} vx_journal;

#define VX_JOURNAL_ALL_PURGED UINT64_MAX

typedef struct vx_moment {
    uint64_t tick;
    int64_t unix_ms;
} vx_moment;

/* An error ends the reading. A visitor must not read the store. */
typedef vx_err vx_change_visitor(void *user, vx_moment moment, vx_block_change change);

/* Any thread. Visits the block changes from a stamp on. Damaged records are logged and skipped. */
vx_err vx_journal_read(vx_store *store, uint64_t first_stamp, vx_change_visitor *visit, void *user);

/* Reads a long history in slices, so that no read holds the database for long. */
typedef struct vx_journal_cursor {
    uint64_t first_stamp, next_stamp;
    uint64_t end_stamp; /* the caller may lower it: records from there on are left out */
    size_t slice_bytes; /* after which a slice ends */
    size_t bytes;       /* of the latest slice */
    bool ended;
    vx_change_note note; /* of the change that is being visited */
} vx_journal_cursor;

vx_journal_cursor vx_journal_cursor_at(int64_t unix_ms);
/* Like vx_journal_read(), for one slice. */
vx_err vx_journal_read_slice(vx_store *store, vx_journal_cursor *cursor, vx_change_visitor *visit,
                             void *user);
/* Visits the record at `next_stamp`, unless it has expired, and leaves it in `value`. */
vx_err vx_journal_read_record(vx_store *store, vx_journal_cursor *cursor, vx_writer *value,
                              vx_change_visitor *visit, void *user);

/* Whether a record holds nothing but changes of actors. */
bool vx_journal_record_is_obsolete(vx_bytes value);

/* Whether a key of the meta table is one of the journal's own. */
bool vx_is_journal_meta_key(vx_bytes key);

/* The rest is for the main thread. */
vx_err vx_journal_open(vx_store *store, vx_journal *journal);
void vx_journal_close(vx_journal *journal);

/* The date of the latest record, or 0. */
int64_t vx_journal_latest_date(const vx_journal *journal);
/* Before a record is added. Keeps the stamps in step with the days that pass, whatever the wall
 * clock has done, so that records expire on time. */
void vx_journal_follow_clock(vx_journal *journal, const vx_world_clock *clock, int64_t wall_ms);
/* Returns the new record's stamp. `notes` are as in vx_world. */
uint64_t vx_journal_append(vx_journal *journal, vx_moment moment, const vx_block_change *changes,
                           size_t count, vx_bytes notes);
void vx_journal_set_checkpoint(vx_journal *journal, uint64_t stamp);
void vx_journal_set_purged(vx_journal *journal, uint64_t stamp);
/* Lets go of what is both older than `unix_ms` and before the checkpoint. */
void vx_journal_expire(vx_journal *journal, int64_t unix_ms);

/* The changes before the checkpoint whose chunks could not be read. They never expire. */
vx_err vx_journal_read_unapplied(vx_journal *journal, vx_change_visitor *visit, void *user);
void vx_journal_set_unapplied(vx_journal *journal, const vx_block_change *changes, size_t count);

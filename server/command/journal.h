/* For commands that search the history of blocks, a slice at a time. */
#pragma once

#include "server/command/job.h"
#include "world/storage/history_search.h"

/* The first member of the job's memory. */
typedef struct vx_journal_search {
    vx_change_visitor *visit;       /* both run on a worker, and are given the job's memory */
    void (*conclude)(void *memory); /* once, at the end */

    vx_store *store;
    vx_successors successors; /* by which renamed blocks are visited as what they are today */
    vx_journal_cursor cursor;
    vx_history_search history;
    uint64_t asked_at_tick;
} vx_journal_search;

/* Makes the next vx_call_search_journal() read from that time on. */
void vx_call_restart_search(vx_call *call, vx_journal_search *search, int64_t since_ms,
                            vx_history_filter filter);
/* Waits until all that happened before the command has been visited. */
vx_err vx_call_search_journal(vx_call *call, vx_journal_search *search);
/* For the job's clean-up. */
void vx_journal_search_free(vx_journal_search *search);

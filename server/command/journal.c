#include "server/command/journal.h"

static vx_err visit_renamed(void *memory, vx_moment moment, vx_block_change change) {
    const vx_journal_search *search = memory;
    change.before = vx_block_successor(&search->successors, change.before);
    change.after = vx_block_successor(&search->successors, change.after);
    return search->visit(memory, moment, change);
}

static vx_err read_slice(void *memory, const vx_job_file *file) {
    (void)file;
    vx_journal_search *search = memory;
    VX_TRY(vx_history_read_slice(search->store, &search->history, &search->cursor, visit_renamed,
                                 memory));
    if (search->cursor.ended)
        search->conclude(memory);
    return VX_OK;
}

/* Up to the journal's present end, so that it does not matter when a worker gets to it. */
static vx_err offload_slice(vx_call *call, vx_journal_search *search) {
    if (!vx_call_has_offloaded(call))
        search->cursor.end_stamp = vx_save_journal(call->game->save)->next_stamp;
    return vx_call_offload(call, read_slice);
}

void vx_call_restart_search(vx_call *call, vx_journal_search *search, int64_t since_ms,
                            vx_history_filter filter) {
    if (vx_call_has_offloaded(call))
        vx_call_renew_job(call);
    if (!search->store) {
        search->store = vx_store_retain(vx_game_store(call->game));
        search->successors = vx_successors_copy(&call->game->types->successors);
    }
    search->cursor = vx_journal_cursor_at(since_ms);
    vx_history_search_free(&search->history);
    search->history = (vx_history_search){.filter = filter};
    search->asked_at_tick = vx_game_tick(call->game);
}

vx_err vx_call_search_journal(vx_call *call, vx_journal_search *search) {
    if (vx_game_tick(call->game) == search->asked_at_tick)
        return vx_call_wait(call, "the next step"); /* which journals the latest changes */
    VX_TRY(offload_slice(call, search));
    const vx_journal_cursor cursor = search->cursor;
    if (cursor.ended)
        return VX_OK;
    const uint64_t end = vx_save_journal(call->game->save)->next_stamp;
    vx_call_progress(call, cursor.next_stamp - cursor.first_stamp, end - cursor.first_stamp);
    call->steps_waited = 0;
    vx_call_renew_job(call);
    return offload_slice(call, search);
}

void vx_journal_search_free(vx_journal_search *search) {
    if (search->store)
        vx_store_release(search->store);
    vx_history_search_free(&search->history);
    vx_array_free(&search->successors);
}

#include "server/sessions/requests.h"

#include "core/text.h"

vx_err vx_request_begin(vx_session *session, uint32_t request) {
    if (request <= session->request_log.last_request)
        return vx_fail(VX_ERR_INVALID, "request %u does not follow %u", request,
                       session->request_log.last_request);
    session->request_log.last_request = request;
    return VX_OK;
}

/* `saved` speaks for all requests up to its number, so it must stay below a deferred one. */
static void note_unsaved(vx_request_log *log) {
    log->uncommitted =
        log->deferred ? VX_MIN(log->last_accepted, log->deferred - 1) : log->last_accepted;
}

static void answer(vx_sessions *sessions, vx_session *session, uint32_t request, const char *what,
                   vx_err outcome) {
    vx_request_log *log = &session->request_log;
    vx_verdict_packet verdict = {.request = request, .accepted = !outcome};
    if (outcome) {
        vx_text_copy(verdict.reason, sizeof verdict.reason, vx_error_message());
        vx_refusals_add(&sessions->common->stats->refusals, what, vx_error_name(outcome));
    } else {
        log->last_accepted = VX_MAX(log->last_accepted, request);
        note_unsaved(log);
    }
    vx_write_verdict(&vx_session_viewer(sessions, session)->replies, &verdict);
}

void vx_request_answer(vx_sessions *sessions, vx_session *session, const char *what,
                       vx_err outcome) {
    answer(sessions, session, session->request_log.last_request, what, outcome);
}

void vx_request_defer(vx_session *session) {
    VX_ASSERT(!session->request_log.deferred);
    session->request_log.deferred = session->request_log.last_request;
}

void vx_request_answer_deferred(vx_sessions *sessions, vx_session *session, const char *what,
                                vx_err outcome) {
    vx_request_log *log = &session->request_log;
    const uint32_t request = log->deferred;
    log->deferred = 0;
    answer(sessions, session, request, what, outcome);
    if (log->last_accepted > request)
        note_unsaved(log);
}

/* Every request accepted so far is in `batch` or an earlier one. */
static void note_commit(vx_request_log *log, uint64_t batch) {
    /* If all receipts are in use, the last one is extended to this batch. */
    log->receipt_count = VX_MIN(log->receipt_count + 1, VX_MAX_RECEIPTS);
    log->receipts[log->receipt_count - 1].batch = batch;
    log->receipts[log->receipt_count - 1].request = log->uncommitted;
    log->uncommitted = 0;
}

static void report_durable(vx_sessions *sessions, vx_session *session, uint64_t durable_batch) {
    vx_request_log *log = &session->request_log;
    unsigned done = 0;
    while (done < log->receipt_count && log->receipts[done].batch <= durable_batch)
        done++;
    if (done == 0)
        return;
    vx_write_saved(&vx_session_viewer(sessions, session)->replies,
                   &(vx_saved_packet){log->receipts[done - 1].request});
    log->receipt_count -= done;
    memmove(log->receipts, log->receipts + done, log->receipt_count * sizeof log->receipts[0]);
}

void vx_requests_report_saved(vx_sessions *sessions) {
    const vx_saving *saving = &sessions->common->saving;
    const bool committed = saving->commits != sessions->commits_seen;
    if (!committed && saving->status.durable == sessions->durable_seen)
        return;
    sessions->commits_seen = saving->commits;
    sessions->durable_seen = saving->status.durable;
    VX_EACH (session, &sessions->all) {
        if (committed && (*session)->request_log.uncommitted)
            note_commit(&(*session)->request_log, saving->latest_batch);
        report_durable(sessions, *session, saving->status.durable);
    }
}

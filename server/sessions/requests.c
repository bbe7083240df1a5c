#include "server/sessions/requests.h"

#include "core/text.h"
#include "server/state.h"
#include "world/components/body.h"

vx_err vx_request_begin(vx_connection *client, uint32_t request) {
    if (request <= client->request_log.last_request)
        return vx_fail(VX_ERR_INVALID, "request %u does not follow %u", request,
                       client->request_log.last_request);
    client->request_log.last_request = request;
    return VX_OK;
}

void vx_request_answer(vx_server *server, vx_connection *client, const char *what, vx_err outcome) {
    vx_verdict_packet verdict = {.request = client->request_log.last_request, .accepted = !outcome};
    if (outcome) {
        vx_text_copy(verdict.reason, sizeof verdict.reason, vx_error_message());
        vx_refusals_add(&server->refusals, what, vx_error_name(outcome));
    } else {
        client->request_log.uncommitted = verdict.request;
    }
    vx_write_verdict(&client->replies, &verdict);
}

vx_err vx_request_eye(const vx_server *server, const vx_connection *client, vx_pos *eye) {
    const vx_actor *actor = vx_actor_deref(client->actor);
    const vx_body *body = actor ? vx_body_of(vx_server_level(server), actor) : NULL;
    if (!body || client->respawning)
        return vx_fail(VX_ERR_REFUSED, "you cannot act at present");
    *eye = vx_motion_eye(&body->physique, &actor->motion);
    return VX_OK;
}

void vx_requests_committed(vx_server *server, uint64_t batch) {
    VX_EACH (client, &server->clients.all) {
        vx_request_log *log = &(*client)->request_log;
        if (!log->uncommitted)
            continue;
        /* With no receipt free, the last one waits for this batch as well. */
        log->receipt_count = VX_MIN(log->receipt_count + 1, VX_MAX_RECEIPTS);
        log->receipts[log->receipt_count - 1].batch = batch;
        log->receipts[log->receipt_count - 1].request = log->uncommitted;
        log->uncommitted = 0;
    }
}

void vx_requests_report_durable(vx_server *server, uint64_t durable_batch) {
    VX_EACH (client, &server->clients.all) {
        vx_request_log *log = &(*client)->request_log;
        unsigned done = 0;
        while (done < log->receipt_count && log->receipts[done].batch <= durable_batch)
            done++;
        if (done == 0)
            continue;
        vx_write_saved(&(*client)->replies, &(vx_saved_packet){log->receipts[done - 1].request});
        log->receipt_count -= done;
        memmove(log->receipts, log->receipts + done, log->receipt_count * sizeof log->receipts[0]);
    }
}

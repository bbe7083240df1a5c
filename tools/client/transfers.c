#include <sodium.h>

#include "client/state.h"
#include "core/text.h"

enum {
    ANSWER_MS = 3000, /* for the other server's handshake */
    SHORT_VISIT_MS = 1000,
    MAX_BOUNCES = 32,
};

const char *vx_client_server_name(const vx_client *client) {
    return client->transfer.server_name;
}

const char *vx_client_transfer_target(const vx_client *client) {
    const vx_client *candidate = client->transfer.candidate;
    return candidate ? candidate->transfer.server_name : NULL;
}

vx_err vx_client_on_member(vx_client *client, const vx_packet *packet) {
    vx_text_copy(client->transfer.server_name, sizeof client->transfer.server_name,
                 packet->member.name);
    return VX_OK;
}

void vx_transfer_end(vx_client *client) {
    vx_client_transfer *transfer = &client->transfer;
    vx_client_destroy(transfer->candidate);
    free(transfer->end_cause);
    free(transfer->end_reason);
    free(transfer->failure);
    free(transfer->notice);
    transfer->candidate = NULL;
    transfer->end_cause = transfer->end_reason = transfer->failure = transfer->notice = NULL;
}

/* ---- Setting out ---- */

static vx_err try_server(vx_client *client, const char *name, const char *address,
                         const vx_public_key *key) {
    vx_client *candidate;
    VX_TRY(vx_client_create_candidate(client, address, &candidate));
    vx_text_copy(candidate->transfer.server_name, sizeof candidate->transfer.server_name, name);
    candidate->transfer.server_key = *key;
    client->transfer.candidate = candidate;
    client->transfer.answer_by_ms = client->now_ms + ANSWER_MS;
    return VX_OK;
}

static vx_err set_out(vx_client *client, const vx_transfer_packet *packet) {
    vx_client_transfer *transfer = &client->transfer;
    if (client->now_ms - transfer->joined_ms >= SHORT_VISIT_MS)
        transfer->bounces = 0;
    if (transfer->bounces == MAX_BOUNCES)
        return vx_fail(VX_ERR_LIMIT, "the servers have passed the player on %d times in a row",
                       MAX_BOUNCES);
    transfer->bounces++;
    if (client->def.transport)
        return vx_fail(VX_ERR_REFUSED, "this client can reach only one server");
    vx_public_key key;
    memcpy(key.bytes, packet->key.data, sizeof key.bytes);
    transfer->number = packet->number;
    return try_server(client, packet->name, packet->address, &key);
}

static void stay(vx_client *client, uint32_t number, const char *name, const char *reason) {
    vx_stay_packet packet = {.number = number};
    vx_text_copy(packet.reason, sizeof packet.reason, reason);
    vx_write_stay(vx_client_outbox(client), &packet);
    vx_client_emit(client,
                   (vx_client_event){.kind = VX_EVENT_STAYED, .name = name, .text = packet.reason});
}

vx_err vx_client_on_transfer(vx_client *client, const vx_packet *packet) {
    const vx_transfer_packet *wanted = &packet->transfer;
    if (!client->def.transfers)
        return vx_fail(VX_ERR_INVALID, "the client did not ask for that feature");
    if (wanted->key.size != VX_KEY_SIZE)
        return vx_fail(VX_ERR_INVALID, "the key has %zu bytes", wanted->key.size);
    if (!vx_text_is_printable(wanted->address) || strchr(wanted->address, ' '))
        return vx_fail(VX_ERR_INVALID, "the address has spaces or control characters");
    if (client->transfer.candidate) {
        stay(client, wanted->number, wanted->name, "another transfer is under way");
        return VX_OK;
    }
    if (set_out(client, wanted))
        stay(client, wanted->number, wanted->name, vx_error_message());
    else
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_TRANSFER,
                                                 .name = wanted->name,
                                                 .text = wanted->address});
    return VX_OK;
}

/* ---- Failing ---- */

static void give_up(vx_client *client, const char *cause, const char *reason) {
    char *kept_cause = vx_copy_string(cause), *kept_reason = vx_copy_string(reason);
    vx_transfer_end(client);
    vx_client_close(client, VX_CLOSE_LEFT, kept_cause, kept_reason);
    free(kept_cause);
    free(kept_reason);
}

static void fail_to_go_back(vx_client *client, const char *reason) {
    char *both = vx_format("%s; and going back failed: %s", client->transfer.failure, reason);
    give_up(client, "transfer_failed", both);
    free(both);
}

static vx_err try_own_server(vx_client *client) {
    const vx_client_transfer *transfer = &client->transfer;
    return try_server(client, transfer->server_name, client->server, &transfer->server_key);
}

static void go_back(vx_client *client, const char *name, const char *reason) {
    vx_client_transfer *transfer = &client->transfer;
    transfer->failure = vx_format("could not join %s: %s", name, reason);
    if (try_own_server(client))
        fail_to_go_back(client, vx_error_message());
    else
        vx_client_emit(client,
                       (vx_client_event){.kind = VX_EVENT_STAYED, .name = name, .text = reason});
}

bool vx_transfer_defers_close(vx_client *client, const char *cause, const char *reason) {
    vx_client_transfer *transfer = &client->transfer;
    /* The server may let go just after the client has given up on the other one. */
    if (transfer->number && !transfer->candidate && strcmp(cause, "transferred") == 0 &&
        !try_own_server(client))
        transfer->failure = vx_copy_string("the transfer failed");
    if (!transfer->candidate)
        return false;
    if (!transfer->end_cause) {
        transfer->end_cause = vx_copy_string(cause);
        transfer->end_reason = vx_copy_string(reason);
    }
    client->phase = VX_CLIENT_LOGGING_IN;
    return true;
}

void vx_transfer_advance(vx_client *client) {
    vx_client_transfer *transfer = &client->transfer;
    vx_client *candidate = transfer->candidate;
    if (candidate->phase == VX_CLIENT_CONNECTING && client->now_ms >= transfer->answer_by_ms)
        vx_client_close(candidate, VX_CLOSE_TIMEOUT, "timeout", "the server does not answer");
    vx_client_advance(candidate);
    if (candidate->phase != VX_CLIENT_CLOSED) {
        char *notice = candidate->transfer.notice;
        candidate->transfer.notice = NULL;
        if (notice)
            vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_CHAT, .text = notice});
        free(notice);
        return;
    }
    transfer->candidate = NULL;
    const char *name = candidate->transfer.server_name, *reason = candidate->close_reason;
    if (transfer->failure)
        fail_to_go_back(client, reason);
    else if (!transfer->end_cause)
        stay(client, transfer->number, name, reason);
    else if (strcmp(transfer->end_cause, "transferred") == 0)
        go_back(client, name, reason);
    else
        give_up(client, transfer->end_cause, transfer->end_reason);
    vx_client_destroy(candidate);
}

/* ---- Arriving ---- */

static bool has_join(vx_bytes message) {
    vx_packet packet;
    for (vx_reader reader = vx_reader_of(message); vx_reader_left(&reader);) {
        const vx_err err = vx_read_packet(&reader, VX_FROM_SERVER, VX_CHANNEL_MAIN, &packet);
        if (err && err != VX_ERR_NOT_FOUND)
            break;
        if (!err && packet.kind == VX_PACKET_JOIN)
            return true;
    }
    return false;
}

/* The host may be waiting for answers that will never come. */
static void refuse_unanswered(vx_client *client) {
    static const char reason[] = "the player has gone to another server";
    vx_requests *requests = &client->requests;
    for (uint32_t age = VX_MIN(requests->last, (uint32_t)VX_CLIENT_REQUEST_MEMORY); age--;) {
        vx_packet refusal = {.verdict = {.request = requests->last - age}};
        const vx_request_fate fate = vx_client_request_fate(client, refusal.verdict.request);
        vx_text_copy(refusal.verdict.reason, sizeof refusal.verdict.reason, reason);
        if (fate == VX_REQUEST_PENDING)
            (void)vx_client_on_verdict(client, &refusal);
        else if (fate == VX_REQUEST_ACCEPTED) /* the next server's `saved` does not cover it */
            requests->fates[refusal.verdict.request % VX_CLIENT_REQUEST_MEMORY] =
                VX_REQUEST_UNKNOWN;
    }
    requests->last_accepted = 0;
    while (client->commands_unanswered)
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_COMMAND,
                                                 .request = client->last_command -
                                                            --client->commands_unanswered,
                                                 .name = "cancelled",
                                                 .text = reason,
                                                 .json = "null"});
}

static void exchange_contents(vx_client *client, vx_client *candidate) {
    vx_client **by_peer = client->hub->by_peer;
    if (by_peer[client->peer] == client)
        by_peer[client->peer] = candidate;
    by_peer[candidate->peer] = client;
    vx_client *before = VX_NEW(vx_client);
    *before = *client;
    *client = *candidate;
    *candidate = *before;
    sodium_memzero(&before->keys, sizeof before->keys);
    free(before);
}

vx_client *vx_transfer_take_over(vx_client *candidate, unsigned channel, vx_bytes message) {
    vx_client *client = candidate->transfer.origin;
    if (!client || channel != VX_CHANNEL_MAIN || !has_join(message))
        return candidate;
    exchange_contents(client, candidate);
    vx_client *before = candidate;
    client->def = before->def;
    client->owns_hub = before->owns_hub;
    client->stats = before->stats;
    client->stats.transfers++;
    client->requests = before->requests;
    client->last_command = before->last_command;
    client->commands_unanswered = before->commands_unanswered;
    client->transfer.bounces = before->transfer.bounces;
    client->transfer.origin = before->transfer.candidate = NULL;
    before->owns_hub = false;
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_TRANSFERRED,
                                             .name = client->transfer.server_name,
                                             .text = client->server});
    refuse_unanswered(client);
    vx_client_destroy(before);
    return client;
}

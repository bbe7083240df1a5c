#include "server/sessions/intake.h"

#include "core/prefetch.h"
#include "server/sessions/dispatch.h"

enum { ARRIVALS_AT_ONCE = 32 };

static void apply(vx_sessions *sessions, const vx_arrival *news) {
    vx_session *session = sessions->by_peer[news->peer];
    char reason[VX_CLOSE_TEXT_SIZE];
    switch (news->kind) {
    case VX_ARRIVAL_CONNECTED:
        vx_session_accept(sessions, news->peer, vx_arrival_address(news));
        break;
    case VX_ARRIVAL_SECURED:
        memcpy(&session->identity.key, news->bytes.data, sizeof session->identity.key);
        session->identity.has_key = true;
        session->state = VX_SESSION_SECURE;
        break;
    case VX_ARRIVAL_BROKEN:
        vx_session_end(sessions, session, (vx_close_reason)news->number,
                       news->number == VX_CLOSE_FLOOD ? "flood" : "protocol", "%.*s",
                       (int)news->bytes.size, (const char *)news->bytes.data);
        break;
    case VX_ARRIVAL_DISCONNECTED:
        vx_session_forget(sessions, session, vx_close_text((uint32_t)news->number, reason));
        break;
    default:
        session->heard_at_ms = vx_common_ms(sessions->common);
        vx_dispatch(sessions, session, (vx_channel)news->number, news->bytes);
    }
}

static void take_from_network(vx_sessions *sessions, const vx_arrival *news) {
    /* The network hears of a session's end only with the next orders. */
    if (news->kind != VX_ARRIVAL_CONNECTED && !sessions->by_peer[news->peer])
        return;
    if (vx_tape_records(sessions->common->tape)) {
        vx_write_arrival(vx_tape_draft(sessions->common->tape), news);
        vx_tape_note(sessions->common->tape, VX_FACT_ARRIVAL);
    }
    apply(sessions, news);
}

static bool is_possible(const vx_session *session, const vx_arrival *news) {
    if (!session || news->kind == VX_ARRIVAL_CONNECTED)
        return !session && news->kind == VX_ARRIVAL_CONNECTED;
    const bool secure = session->state != VX_SESSION_HANDSHAKE;
    if (news->kind == VX_ARRIVAL_SECURED)
        return !secure && news->bytes.size == sizeof session->identity.key;
    return news->kind != VX_ARRIVAL_HEARD || (news->number < VX_CHANNEL_COUNT && secure);
}

static vx_err take_from_tape(vx_sessions *sessions, const vx_arrival *news) {
    if (!is_possible(sessions->by_peer[news->peer], news))
        return vx_fail(VX_ERR_INVALID, "connection %u is not as it was in the recorded run",
                       news->peer);
    apply(sessions, news);
    return VX_OK;
}

static vx_err read_taped(const vx_sessions *sessions, vx_reader *fields, vx_arrival *news) {
    *news = vx_read_arrival(fields);
    VX_TRY(vx_reader_check(fields));
    if (news->peer >= vx_network_transport(sessions->network)->peer_slots)
        return vx_fail(VX_ERR_INVALID, "there is no connection %u", news->peer);
    return VX_OK;
}

/* From the tape, or else from `arrived`. False after the last. */
static bool read_next(const vx_sessions *sessions, vx_reader *arrived, vx_arrival *news) {
    vx_tape *tape = sessions->common->tape;
    if (vx_reader_left(arrived)) {
        *news = vx_read_arrival(arrived);
        VX_ASSERT(!arrived->failure);
        return true;
    }
    vx_reader fields;
    if (!vx_tape_replays(tape) || !vx_tape_take(tape, VX_FACT_ARRIVAL, &fields))
        return false;
    const vx_err err = read_taped(sessions, &fields, news);
    vx_tape_require(tape, err);
    return !err;
}

/* Messages come in no order, so their senders are fetched together. */
static void prefetch_senders(const vx_sessions *sessions, const vx_arrival *batch, size_t count) {
    for (size_t i = 0; i < count; i++)
        vx_prefetch_range(sessions->by_peer[batch[i].peer], offsetof(vx_session, request_log));
    for (size_t i = 0; i < count; i++) {
        const vx_session *session = sessions->by_peer[batch[i].peer];
        if (!session || session->state != VX_SESSION_PLAYING)
            continue;
        const vx_avatar *avatar = sessions->common->avatars.by_slot.items[session->avatar.slot];
        vx_prefetch_range(avatar, offsetof(vx_avatar, inputs.queue));
        vx_prefetch_range(&avatar->inputs.queue[(sessions->common->tick + 1) % VX_INPUT_QUEUE],
                          2 * sizeof *avatar->inputs.queue);
    }
}

void vx_intake_receive(vx_sessions *sessions) {
    vx_tape *tape = sessions->common->tape;
    const bool replays = vx_tape_replays(tape);
    vx_reader arrived = vx_reader_of(
        replays ? (vx_bytes){0}
                : vx_network_receive(sessions->network, vx_common_ms(sessions->common)));
    vx_arrival batch[ARRIVALS_AT_ONCE];
    for (size_t count = ARRIVALS_AT_ONCE; count == ARRIVALS_AT_ONCE;) {
        for (count = 0; count < ARRIVALS_AT_ONCE && read_next(sessions, &arrived, &batch[count]);)
            count++;
        prefetch_senders(sessions, batch, count);
        for (size_t i = 0; i < count; i++) {
            if (!replays)
                take_from_network(sessions, &batch[i]);
            else if (!tape->failure)
                vx_tape_require(tape, take_from_tape(sessions, &batch[i]));
        }
    }
}

#include "server/sessions/transfer_packets.h"

#include "core/text.h"
#include "server/sessions/handlers.h"

/* After a `stay`, the other server's request to let go may still be on its way. */
enum { LATE_RELEASE_MS = 2000 };

bool vx_sessions_can_transfer(const vx_sessions *sessions, const vx_avatar *avatar) {
    return vx_session_of(sessions, avatar->id)->features & VX_FEATURE_TRANSFERS;
}

void vx_sessions_name_server(vx_sessions *sessions, const vx_avatar *avatar, const char *name) {
    vx_member_packet packet;
    vx_text_copy(packet.name, sizeof packet.name, name);
    if (vx_sessions_can_transfer(sessions, avatar))
        vx_write_member(vx_session_outbox(vx_session_of(sessions, avatar->id)), &packet);
}

void vx_sessions_send_transfer(vx_sessions *sessions, const vx_avatar *avatar,
                               vx_transfer_packet *packet) {
    vx_session *session = vx_session_of(sessions, avatar->id);
    free(session->transfer.stay_reason);
    session->transfer.stay_reason = NULL;
    session->transfer.until_ms =
        vx_common_ms(sessions->common) + VX_LOGIN_DEADLINE_MS + VX_ARRIVAL_DEADLINE_MS;
    packet->number = ++session->transfer.number;
    vx_write_transfer(vx_session_outbox(session), packet);
}

vx_err vx_on_stay(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_stay_packet *stay = &packet->stay;
    if (!stay->number || stay->number > session->transfer.number)
        return vx_fail(VX_ERR_INVALID, "there was no transfer %u", stay->number);
    if (stay->number < session->transfer.number || session->transfer.stay_reason)
        return VX_OK;
    char reason[sizeof stay->reason];
    session->transfer.stay_reason =
        vx_copy_string(vx_text_escape(reason, sizeof reason, stay->reason));
    session->transfer.until_ms = vx_common_ms(sessions->common) + LATE_RELEASE_MS;
    return VX_OK;
}

const char *vx_sessions_stay_reason(const vx_sessions *sessions, const vx_avatar *avatar) {
    return vx_session_of(sessions, avatar->id)->transfer.stay_reason;
}

bool vx_sessions_has_let_go(const vx_sessions *sessions, const vx_avatar *avatar) {
    return vx_session_of(sessions, avatar->id)->transfer.has_let_go;
}

void vx_sessions_send_away(vx_sessions *sessions, const vx_avatar *avatar, const char *reason) {
    vx_session_end(sessions, vx_session_of(sessions, avatar->id), VX_CLOSE_STOPPING, "stopping",
                   "%s", reason);
}

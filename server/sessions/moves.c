#include "server/sessions/moves.h"

#include "server/game/events.h"
#include "server/replication/moves.h"
#include "server/sessions/digs.h"
#include "server/sessions/handlers.h"

static vx_err on_event(vx_subscriber *self, vx_event *event) {
    (void)self;
    (void)event;
    return VX_OK;
}

static void on_departure(vx_subscriber *self, vx_avatar *avatar) {
    vx_sessions *sessions = VX_CONTAINER_OF(self, vx_sessions, subscriber);
    vx_session *session = vx_session_of(sessions, avatar->id);
    session->held_slot = avatar->belongings.held_slot;
    vx_session_leave_digs(sessions, session);
    vx_viewer_depart(vx_session_viewer(sessions, session), avatar);
}

static void on_arrival(vx_subscriber *self, vx_avatar *avatar, vx_game *from) {
    vx_sessions *sessions = VX_CONTAINER_OF(self, vx_sessions, subscriber);
    vx_session *session = vx_session_of(sessions, avatar->id);
    (void)from;
    /* The client chooses it, and is told of it only at a join. */
    vx_belongings_hold(&avatar->belongings, session->held_slot);
    session->moving = true;
    vx_viewer_change_world(sessions->replication, vx_session_viewer(sessions, session), avatar);
}

void vx_sessions_follow_moves(vx_sessions *sessions) {
    sessions->subscriber = (vx_subscriber){
        .on_event = on_event, .on_departure = on_departure, .on_arrival = on_arrival};
    vx_events_subscribe(sessions->common, &sessions->subscriber);
}

vx_err vx_on_world_ack(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    return vx_viewer_confirm_move(vx_session_viewer(sessions, session), packet->world_ack.move);
}

/* Not a custom message, which goes to the server's mods, nor the answer to a form, which names it.
 */
static const uint32_t *request_on_world(const vx_packet *packet) {
    switch (packet->kind) {
    case VX_PACKET_PLACE:
        return &packet->place.request;
    case VX_PACKET_REMOVE:
        return &packet->remove.request;
    case VX_PACKET_HIT:
        return &packet->hit.request;
    case VX_PACKET_USE:
        return &packet->use.request;
    case VX_PACKET_USE_BLOCK:
        return &packet->use_block.request;
    case VX_PACKET_USE_ITEM:
        return &packet->use_item.request;
    case VX_PACKET_DROP_ITEM:
        return &packet->drop_item.request;
    case VX_PACKET_MOVE_ITEM:
        return &packet->move_item.request;
    case VX_PACKET_CRAFT:
        return &packet->craft.request;
    case VX_PACKET_ACT:
        return &packet->act.request;
    default:
        return NULL;
    }
}

const uint32_t *vx_outdated_request(vx_sessions *sessions, vx_session *session,
                                    const vx_packet *packet) {
    const uint32_t *request = request_on_world(packet);
    if (!request || !session->moving)
        return NULL;
    session->moving =
        vx_tape_observe(sessions->common->tape, VX_VALUE_CLIENT_MOVING,
                        vx_viewer_may_be_behind(vx_session_viewer(sessions, session)));
    return session->moving ? request : NULL;
}

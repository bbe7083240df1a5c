/* The handlers of proto/block_packets.h. */
#include "server/game/block_use.h"
#include "server/sessions/handlers.h"
#include "server/sessions/requests.h"
#include "server/sessions/sessions.h"

vx_err vx_on_use_block(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_use_block_packet *use = &packet->use_block;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, use->request));
    vx_request_answer(sessions, session, "touch",
                      vx_avatar_use_block(avatar->game, avatar, use->at, (vx_side)use->side));
    return VX_OK;
}

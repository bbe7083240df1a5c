/* The packets of items. */
#include "server/game/item_moves.h"
#include "server/sessions/handlers.h"
#include "server/sessions/requests.h"

vx_err vx_on_hold(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    vx_belongings_hold(&vx_session_avatar(sessions, session)->belongings, packet->hold.slot);
    return VX_OK;
}

vx_err vx_on_move_item(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_move_item_packet *asked = &packet->move_item;
    const vx_item_move move = {.from = asked->from,
                               .from_slot = asked->from_slot,
                               .to = asked->to,
                               .to_slot = asked->to_slot,
                               .item = asked->item,
                               .count = asked->count,
                               .swap_for = asked->swap_for};
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, asked->request));
    vx_request_answer(sessions, session, "item", vx_avatar_move_items(avatar->game, avatar, &move));
    return VX_OK;
}

vx_err vx_on_craft(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_craft_packet *craft = &packet->craft;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, craft->request));
    vx_request_answer(
        sessions, session, "item",
        vx_avatar_craft(avatar->game, avatar, craft->recipe, craft->from_grid, craft->times));
    return VX_OK;
}

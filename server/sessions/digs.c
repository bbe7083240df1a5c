#include "server/sessions/digs.h"

#include "server/game/digging.h"
#include "server/game/hand.h"
#include "server/game/pickup.h"
#include "server/replication/digs.h"
#include "server/sessions/handlers.h"
#include "server/sessions/requests.h"

static void tell_of_stop(vx_sessions *sessions, const vx_digger *digger) {
    vx_digs_send(sessions->replication, digger->world,
                 &(vx_digging_packet){digger->actor, digger->at, 0});
}

/* The player asked for it, so the refusal has no reason. */
static void give_up(vx_sessions *sessions, vx_session *session, vx_avatar *avatar) {
    __auto_type diggers = &sessions->diggers;
    size_t index = 0;
    while (diggers->items[index].avatar.generation != avatar->id.generation)
        index++;
    avatar->dig.active = false;
    tell_of_stop(sessions, &diggers->items[index]);
    vx_array_swap_remove(diggers, index);
    vx_request_answer_deferred(sessions, session, "dig", vx_fail(VX_ERR_REFUSED, "%s", ""));
}

void vx_session_leave_digs(vx_sessions *sessions, vx_session *session) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    if (avatar->dig.active)
        give_up(sessions, session, avatar);
    VX_EACH (digger, &sessions->diggers)
        if (digger->world == avatar->game->slot)
            vx_digs_hide(vx_session_viewer(sessions, session), digger->actor, digger->at);
}

void vx_session_dig(vx_sessions *sessions, vx_session *session, vx_ivec3 at) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    const vx_dig *dig = &avatar->dig;
    if (dig->active && vx_i3_equal(dig->at, at)) {
        vx_request_answer(sessions, session, "dig",
                          vx_fail(VX_ERR_REFUSED, "you are digging that already"));
        return;
    }
    if (dig->active)
        give_up(sessions, session, avatar);
    const vx_err err = vx_dig_begin(avatar->game, avatar, at);
    if (!dig->active) {
        vx_request_answer(sessions, session, "edit", err);
        return;
    }
    vx_request_defer(session);
    vx_array_push(&sessions->diggers,
                  (vx_digger){avatar->id, avatar->actor.id, at, avatar->game->slot});
    const uint32_t duration_ms = (uint32_t)(dig->ends - sessions->common->tick) * VX_STEP_MS;
    vx_digs_send(sessions->replication, avatar->game->slot,
                 &(vx_digging_packet){avatar->actor.id, at, duration_ms});
}

/* False once it is over. */
static bool step_dig(vx_sessions *sessions, const vx_digger *digger) {
    vx_avatar *avatar = vx_avatar_get(&sessions->common->avatars, digger->avatar);
    if (!avatar || avatar->state != VX_AVATAR_PLAYING) {
        tell_of_stop(sessions, digger);
        return false;
    }
    const vx_err err = vx_dig_continue(avatar->game, avatar);
    if (avatar->dig.active)
        return true;
    vx_request_answer_deferred(sessions, vx_session_of(sessions, avatar->id), "edit", err);
    if (err)
        tell_of_stop(sessions, digger);
    return false;
}

void vx_digs_step(vx_sessions *sessions) {
    size_t kept = 0;
    VX_EACH (digger, &sessions->diggers)
        if (step_dig(sessions, digger))
            sessions->diggers.items[kept++] = *digger;
    sessions->diggers.count = kept;
}

vx_err vx_on_stop_digging(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    if (avatar->dig.active && packet->stop_digging.request == session->request_log.deferred)
        give_up(sessions, session, avatar);
    return VX_OK;
}

vx_err vx_on_drop_item(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_drop_item_packet *drop = &packet->drop_item;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, drop->request));
    vx_request_answer(sessions, session, "drop",
                      vx_avatar_throw(avatar->game, avatar, drop->slot, drop->count));
    return VX_OK;
}

vx_err vx_on_use_item(vx_sessions *sessions, vx_session *session, const vx_packet *packet) {
    const vx_use_item_packet *use = &packet->use_item;
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    VX_TRY(vx_request_begin(session, use->request));
    vx_request_answer(
        sessions, session, "touch",
        vx_avatar_use_item(avatar->game, avatar, use->aimed ? &use->at : NULL, (vx_side)use->side));
    return VX_OK;
}

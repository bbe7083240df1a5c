#include "server/sessions/gates.h"

#include "core/text.h"
#include "server/game/arrival.h"

/* A reason is told once it has lasted so long, so that an ordinary hand-over says nothing. */
enum { QUIET_STEPS = 1000 / VX_STEP_MS };

static void tell_reason(vx_sessions *sessions, vx_session *session) {
    vx_gate_wait *wait = &session->wait;
    const uint64_t tick = sessions->common->tick;
    if (!wait->reason || strcmp(wait->reason, vx_error_message()) != 0) {
        free(wait->reason);
        wait->reason = vx_copy_string(vx_error_message());
        wait->tell_tick = tick + QUIET_STEPS;
    }
    if (tick < wait->tell_tick)
        return;
    wait->tell_tick = UINT64_MAX;
    vx_waiting_packet packet;
    vx_text_escape(packet.reason, sizeof packet.reason, wait->reason);
    if (!(session->features & VX_FEATURE_WORLDS))
        return;
    vx_write_waiting(vx_session_outbox(session), &packet);
    vx_connection_send(&session->connection);
}

static void keep_waiting(vx_sessions *sessions, const vx_lookup *lookup, vx_game *game) {
    vx_session *session = lookup->session;
    vx_gate_wait *wait = &session->wait;
    if (wait->game != game) {
        vx_session_stop_waiting(sessions, session);
        wait->game = game;
        game->holds++;
        sessions->waiting_logins++;
    }
    tell_reason(sessions, session);
    vx_arrival_preload(game, &lookup->player, &wait->area);
}

vx_err vx_gates_ask(vx_sessions *sessions, vx_lookup *lookup, vx_game *game, bool *rewritten) {
    vx_session *session = lookup->session;
    if (!session->login_id)
        session->login_id = ++sessions->logins;
    vx_login login = {session->login_id, session->identity, lookup->name_is_owned, session->invite,
                      .cause = "busy"};
    login.who.number = lookup->player.number;
    vx_text_copy(login.who.name, sizeof login.who.name, lookup->name);
    vx_err err = VX_OK;
    for (size_t i = 0; i < VX_GATE_PLACES && !err; i++) {
        vx_login_gate *gate = sessions->common->login_gates[i];
        err = gate ? gate->check(gate, &login) : VX_OK;
    }
    *rewritten = login.rewritten;
    if (err == VX_ERR_NOT_LOADED)
        keep_waiting(sessions, lookup, game);
    else if (err)
        vx_session_end(sessions, session, VX_CLOSE_REFUSED, login.cause, "%s", vx_error_message());
    return err;
}

#include "server/sessions/session.h"

#include "core/text.h"

#include "core/log.h"
#include "server/accounts/visits.h"
#include "server/command/call.h"
#include "server/game/presence.h"
#include <stdarg.h>
#include <stdio.h>

void vx_session_cancel_lookup(vx_sessions *sessions, vx_session *session) {
    if (session->lookup)
        vx_pool_cancel(sessions->common->pool, &session->lookup->task);
    session->lookup = NULL;
}

static void leave_game(vx_sessions *sessions, vx_session *session) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    vx_session_cancel_lookup(sessions, session);
    if (!avatar)
        return;
    if (session->state == VX_SESSION_PLAYING) {
        vx_visits_note(sessions->common->accounts, &avatar->identity, false);
        vx_join_notices_add(&sessions->notices, avatar, false);
    }
    vx_avatar_leave(avatar->game, avatar);
    /* A player whose actor is gone has raised no event that would close it. */
    vx_form_close_any(&sessions->replication->ui->forms, avatar, false);
    /* A look-up under way may have read the record from before. */
    VX_EACH (other, &sessions->joining)
        if ((*other)->lookup &&
            vx_public_key_equal(&(*other)->identity.key, &session->identity.key))
            vx_session_cancel_lookup(sessions, *other);
}

static void drop_commands(vx_sessions *sessions, vx_session *session) {
    vx_command_queue *queue = &session->commands;
    sessions->waiting_commands -= queue->count;
    for (unsigned i = 0; i < queue->count; i++)
        vx_call_destroy(queue->items[i].call);
    *queue = (vx_command_queue){0};
}

enum {
    /* Lines about connections that never became players. */
    ANONYMOUS_LOG_INTERVAL_US = 5000000,
    STRANGER_LOG_BURST = 50,
};

bool vx_sessions_may_log_anonymous(vx_sessions *sessions) {
    return vx_allowance_take(&sessions->stranger_log, vx_common_ms(sessions->common),
                             ANONYMOUS_LOG_INTERVAL_US, STRANGER_LOG_BURST);
}

static void log_end(vx_sessions *sessions, const vx_session *session, const char *reason) {
    char address[VX_ADDRESS_TEXT_SIZE];
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    if (session->state == VX_SESSION_PLAYING)
        vx_avatar_log(avatar->game, avatar, VX_LOG_VISITS, "%s left: %s", session->identity.name,
                      reason);
    else if (vx_sessions_may_log_anonymous(sessions))
        vx_log_info("%s did not join: %s", vx_address_text(session->identity.address, address),
                    reason);
}

void vx_session_give_up_place(vx_sessions *sessions, vx_session *session) {
    sessions->waiting_logins -= session->wait.reason != NULL;
    free(session->wait.reason);
    session->wait.reason = NULL;
}

void vx_session_stop_waiting(vx_sessions *sessions, vx_session *session) {
    vx_gate_wait *wait = &session->wait;
    if (!wait->game)
        return;
    vx_load_area_move(&wait->game->load_areas, &wait->area, (vx_load_area){0});
    wait->game->holds--;
    wait->game = NULL;
    vx_session_give_up_place(sessions, session);
}

static void leave_gates(vx_sessions *sessions, vx_session *session) {
    vx_session_stop_waiting(sessions, session);
    for (size_t i = 0; i < VX_GATE_PLACES && session->login_id; i++) {
        vx_login_gate *gate = sessions->common->login_gates[i];
        if (gate && gate->on_end)
            gate->on_end(gate, session->login_id, &session->identity.key);
    }
}

void vx_session_forget(vx_sessions *sessions, vx_session *session, const char *reason) {
    log_end(sessions, session, reason);
    leave_game(sessions, session);
    leave_gates(sessions, session);
    session->state = VX_SESSION_GONE;
    sessions->ended++;
    sessions->by_peer[session->connection.peer] = NULL;
}

void vx_session_end(vx_sessions *sessions, vx_session *session, vx_close_reason reason,
                    const char *cause, const char *format, ...) {
    if (session->state == VX_SESSION_GONE)
        return;
    char text[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const bool playing = session->state == VX_SESSION_PLAYING;
    vx_refusals_add(&sessions->common->stats->refusals, playing ? "visit" : "login", cause);
    vx_goodbye_packet goodbye;
    vx_text_copy(goodbye.cause, sizeof goodbye.cause, cause);
    vx_text_escape(goodbye.reason, sizeof goodbye.reason, text);
    if (playing)
        vx_viewer_send_replies(vx_session_viewer(sessions, session));
    vx_write_goodbye(vx_session_outbox(session), &goodbye);
    vx_connection_close(&session->connection, reason);
    vx_session_forget(sessions, session, goodbye.reason);
}

/* One connection is always left free, so that those who never log in cannot keep anyone out. */
static void make_room(vx_sessions *sessions) {
    if (sessions->all.count - sessions->ended <
        vx_server_max_connections(sessions->common->settings->config))
        return;
    VX_EACH (session, &sessions->joining)
        if ((*session)->state < VX_SESSION_ARRIVING) {
            vx_session_end(sessions, *session, VX_CLOSE_FULL, "busy",
                           "too many are logging in at once; try again");
            return;
        }
}

void vx_session_accept(vx_sessions *sessions, vx_peer peer, vx_address address) {
    vx_session *session = VX_NEW(vx_session);
    session->identity.address = address;
    vx_connection_open(&session->connection, sessions->network, peer);
    session->connected_at_ms = session->heard_at_ms = vx_common_ms(sessions->common);
    sessions->by_peer[peer] = session;
    vx_array_push(&sessions->all, session);
    vx_array_push(&sessions->joining, session);
    make_room(sessions);
}

void vx_session_destroy(vx_sessions *sessions, vx_session *session) {
    vx_avatar *avatar = vx_session_avatar(sessions, session);
    drop_commands(sessions, session);
    vx_viewer_destroy(sessions->replication, vx_session_viewer(sessions, session));
    if (avatar)
        vx_avatar_destroy(&sessions->common->avatars, avatar);
    vx_connection_free(&session->connection);
    free(session->transfer.stay_reason);
    free(session);
}

bool vx_session_is_backlogged(const vx_sessions *sessions, const vx_session *session) {
    return vx_tape_observe(sessions->common->tape, VX_VALUE_CLIENT_BACKLOGGED,
                           vx_connection_queued(&session->connection) >= VX_BACKLOG);
}

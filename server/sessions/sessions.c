#include "server/sessions/sessions.h"

#include "server/accounts/visits.h"
#include "server/game/movement.h"
#include "server/sessions/digs.h"
#include "server/sessions/intake.h"
#include "server/sessions/login.h"
#include "server/sessions/moves.h"
#include "server/sessions/requests.h"

/* A hold ends by itself if its holder goes away. */
enum { HOLD_STEPS = 2 * VX_MAX_FRAMES_PER_ADVANCE };
enum { STEPS_PER_IDLE_CHECK = 16 };

static void tell_all(void *sessions, const char *text) {
    vx_sessions_broadcast(sessions, "", text);
}

vx_sessions *vx_sessions_create(const vx_sessions_def *def) {
    vx_sessions *sessions = VX_NEW(vx_sessions);
    *sessions = (vx_sessions){
        .network = def->network,
        .keys = def->keys,
        .worlds = def->worlds,
        .common = &def->worlds->common,
        .replication = def->replication,
        .commands = def->commands,
        .countdown = {def->worlds->common.now, tell_all, .user = sessions},
        .by_peer = vx_alloc(vx_network_transport(def->network)->peer_slots, sizeof(vx_session *)),
    };
    vx_sessions_follow_moves(sessions);
    return sessions;
}

void vx_sessions_destroy(vx_sessions *sessions) {
    if (!sessions)
        return;
    VX_EACH (session, &sessions->all)
        vx_session_destroy(sessions, *session);
    vx_array_free(&sessions->all);
    vx_array_free(&sessions->joining);
    vx_array_free(&sessions->by_avatar);
    vx_array_free(&sessions->diggers);
    free(sessions->by_peer);
    free(sessions);
}

/* ---- The step ---- */

static void check_deadline(vx_sessions *sessions, vx_session *session) {
    const uint64_t now = vx_common_ms(sessions->common);
    const uint64_t idle_s = (uint64_t)*sessions->common->settings->idle_timeout_s;
    if (session->state == VX_SESSION_PLAYING) {
        if (idle_s && now - session->heard_at_ms > idle_s * 1000)
            vx_session_end(sessions, session, VX_CLOSE_TIMEOUT, "idle",
                           "the client sent nothing for %u s", (unsigned)idle_s);
    } else if (session->state <= VX_SESSION_SECURE) {
        if (now - session->connected_at_ms > VX_LOGIN_DEADLINE_MS)
            vx_session_end(sessions, session, VX_CLOSE_TIMEOUT, "timeout",
                           "no login came within %d s", VX_LOGIN_DEADLINE_MS / 1000);
    } else if (now - session->connected_at_ms > VX_ARRIVAL_DEADLINE_MS) {
        vx_session_end(sessions, session, VX_CLOSE_TIMEOUT, "timeout", "%s; try again",
                       session->wait.reason
                           ? session->wait.reason
                           : "the server could not load your surroundings in time");
    }
}

static void end_dismissed(vx_sessions *sessions) {
    const vx_avatars *avatars = &sessions->common->avatars;
    VX_EACH (entry, &avatars->all) {
        const vx_avatar *avatar = *entry;
        vx_session *session = vx_session_of(sessions, avatar->id);
        if (avatar->state == VX_AVATAR_PLAYING && !vx_actor_deref(avatar->actor))
            vx_session_end(sessions, session, VX_CLOSE_REFUSED, "removed",
                           "your actor was destroyed; join again");
        if (avatar->kick_reason)
            vx_session_end(sessions, session, VX_CLOSE_KICKED, "kicked", "%s", avatar->kick_reason);
    }
}

static void send_join_notice(vx_sessions *sessions) {
    char line[VX_MAX_CHAT];
    if (!vx_join_notices_take(&sessions->notices, vx_common_ms(sessions->common), line))
        return;
    VX_EACH (session, &sessions->all)
        if ((*session)->state == VX_SESSION_PLAYING && ((*session)->features & VX_FEATURE_NOTICES))
            vx_sessions_offer_lines(sessions, vx_session_avatar(sessions, *session), line);
}

void vx_sessions_receive(vx_sessions *sessions) {
    vx_intake_receive(sessions);
}

void vx_sessions_step(vx_sessions *sessions) {
    vx_log_budget_report(&sessions->common->stats->log_budget, vx_common_ms(sessions->common));
    end_dismissed(sessions);
    VX_EACH (session, &sessions->joining) {
        vx_login_step(sessions, *session);
        check_deadline(sessions, *session);
    }
    for (size_t i = sessions->common->tick % STEPS_PER_IDLE_CHECK; i < sessions->all.count;
         i += STEPS_PER_IDLE_CHECK)
        check_deadline(sessions, sessions->all.items[i]);
    send_join_notice(sessions);
    vx_countdown_step(&sessions->countdown);
    vx_addresses_expire(sessions->common->accounts);
}

void vx_sessions_step_digs(vx_sessions *sessions) {
    vx_digs_step(sessions);
}

void vx_sessions_report_saved(vx_sessions *sessions) {
    vx_requests_report_saved(sessions);
}

static void shorten_lists(vx_sessions *sessions) {
    size_t kept = 0;
    VX_EACH (session, &sessions->joining)
        if ((*session)->state < VX_SESSION_PLAYING)
            sessions->joining.items[kept++] = *session;
    sessions->joining.count = kept;
    if (!sessions->ended)
        return;
    kept = sessions->ended = 0;
    VX_EACH (session, &sessions->all) {
        if ((*session)->state == VX_SESSION_GONE)
            vx_session_destroy(sessions, *session);
        else
            sessions->all.items[kept++] = *session;
    }
    sessions->all.count = kept;
}

void vx_sessions_flush(vx_sessions *sessions) {
    VX_EACH (lost, &sessions->replication->lost)
        vx_session_end(sessions, vx_session_of(sessions, *lost), VX_CLOSE_KICKED, "removed",
                       "your actor was removed from the world");
    vx_network_publish(sessions->network, vx_common_ms(sessions->common));
    shorten_lists(sessions);
}

void vx_sessions_stop(vx_sessions *sessions, const char *reason) {
    VX_EACH (session, &sessions->all)
        vx_session_end(sessions, *session, VX_CLOSE_STOPPING, "stopping", "%s", reason);
    vx_network_publish(sessions->network, vx_common_ms(sessions->common));
}

void vx_sessions_let_go(vx_sessions *sessions, const vx_avatar *avatar, const char *server) {
    vx_session *session = vx_session_of(sessions, avatar->id);
    session->transfer.has_let_go =
        server && vx_common_ms(sessions->common) < session->transfer.until_ms;
    if (session->transfer.has_let_go)
        vx_session_end(sessions, session, VX_CLOSE_REPLACED, "transferred", "went to the server %s",
                       server);
    else if (server)
        vx_session_end(sessions, session, VX_CLOSE_REPLACED, "replaced",
                       "you logged in on the server %s", server);
    else
        vx_session_end(
            sessions, session, VX_CLOSE_KICKED, "released",
            "your belongings were taken from this server while it was cut off; join again");
}

/* ---- For admins ---- */

vx_transport *vx_sessions_transport(const vx_sessions *sessions) {
    return vx_network_transport(sessions->network);
}

const vx_public_key *vx_sessions_server_key(const vx_sessions *sessions) {
    return &sessions->keys->public_key;
}

vx_peer_status vx_sessions_status(const vx_sessions *sessions, const vx_avatar *avatar) {
    return avatar->state == VX_AVATAR_LEFT
               ? (vx_peer_status){0}
               : vx_connection_status(&vx_session_of(sessions, avatar->id)->connection);
}

uint64_t vx_sessions_connected_ms(const vx_sessions *sessions, const vx_avatar *avatar) {
    return avatar->state == VX_AVATAR_LEFT
               ? 0
               : vx_common_ms(sessions->common) -
                     vx_session_of(sessions, avatar->id)->connected_at_ms;
}

size_t vx_sessions_count(const vx_sessions *sessions) {
    return sessions->all.count;
}

const vx_identity *vx_sessions_identity(const vx_sessions *sessions, size_t index) {
    const vx_session *session = sessions->all.items[index];
    return session->state == VX_SESSION_GONE ? NULL : &session->identity;
}

void vx_sessions_kick(vx_sessions *sessions, size_t index, const char *cause, const char *reason) {
    vx_session_end(sessions, sessions->all.items[index], VX_CLOSE_KICKED, cause, "%s", reason);
}

void vx_sessions_write_digest(const vx_sessions *sessions, vx_writer *out) {
    vx_ui_write_digest(sessions->replication->ui, out);
    VX_EACH (session, &sessions->all) {
        const vx_avatar *avatar = vx_session_avatar(sessions, *session);
        vx_write_varint(out, (*session)->state);
        if (!avatar)
            continue;
        vx_mod_data_write_digest(&avatar->mod_data, out);
        vx_avatar_write_movement_digest(avatar, out);
        if (avatar->dig.active)
            vx_write_varint(out, avatar->dig.ends);
        if (avatar->belongings.main)
            vx_belongings_write(out, &avatar->belongings);
    }
}

bool vx_sessions_hold_logins(vx_sessions *sessions, const vx_call *holder,
                             const vx_public_key keys[2]) {
    const uint64_t tick = sessions->common->tick;
    if (sessions->held_logins.holder != holder && tick < sessions->held_logins.until_tick)
        return false;
    sessions->held_logins.holder = holder;
    sessions->held_logins.until_tick = tick + HOLD_STEPS;
    memcpy(sessions->held_logins.keys, keys, sizeof sessions->held_logins.keys);
    return true;
}

void vx_sessions_release_logins(vx_sessions *sessions) {
    sessions->held_logins.until_tick = 0;
}

bool vx_sessions_is_looking_up(const vx_sessions *sessions, const vx_public_key *key) {
    VX_EACH (session, &sessions->joining)
        if ((*session)->lookup && vx_public_key_equal(&(*session)->identity.key, key))
            return true;
    return false;
}

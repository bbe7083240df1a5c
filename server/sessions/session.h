/* One connection, from its first datagram to its goodbye. Only for this folder. */
#pragma once

#include "server/command/registry.h"
#include "server/replication/replication.h"
#include "server/sessions/countdown.h"
#include "server/sessions/join_notices.h"

typedef enum vx_session_state {
    VX_SESSION_HANDSHAKE,
    VX_SESSION_SECURE,   /* it may send its login */
    VX_SESSION_LOOKUP,   /* its key and name are being looked up */
    VX_SESSION_ARRIVING, /* it has an avatar */
    VX_SESSION_PLAYING,  /* and a viewer */
    VX_SESSION_GONE,     /* freed, with both, when the step ends */
} vx_session_state;

enum { VX_MAX_RECEIPTS = 8 };

/* A player's requests on their way to the disk. */
typedef struct vx_request_log {
    uint32_t last_request;
    uint32_t uncommitted; /* the latest accepted request that is in no batch yet, or 0 */
    uint32_t last_accepted;
    uint32_t deferred; /* one that is answered later than those after it, or 0 */
    unsigned receipt_count;
    struct {
        uint64_t batch;
        uint32_t request;
    } receipts[VX_MAX_RECEIPTS];
} vx_request_log;

/* A player's commands that have not been answered yet. All zeroes is empty. */
typedef struct vx_command_queue {
    unsigned count;
    bool started; /* the first has been counted against the rate limit */
    struct vx_queued_command {
        vx_call *call;
        uint32_t number; /* 0 for one from chat */
    } items[VX_MAX_WAITING_COMMANDS];
} vx_command_queue;

/* A login's wait at a gate. */
typedef struct vx_gate_wait {
    vx_game *game; /* held; NULL unless it waits */
    vx_load_area area;
    char *reason;
    uint64_t tell_tick;
} vx_gate_wait;

typedef struct vx_session {
    vx_session_state state;
    vx_avatar_id avatar;
    uint64_t heard_at_ms;
    vx_allowance requests;
    vx_connection connection;
    vx_request_log request_log;
    bool moving;       /* its requests may still be meant for the world before */
    uint8_t held_slot; /* within a move */
    vx_command_queue commands;

    struct {
        uint32_t number;
        uint64_t until_ms; /* before this, a login elsewhere is taken for that transfer */
        char *stay_reason;
        bool has_let_go;
    } transfer; /* the latest */

    vx_identity identity;
    uint64_t connected_at_ms;
    /* From the login. */
    uint32_t features;
    uint8_t view_distance;
    vx_language language;
    vx_hash held_types;
    char invite[VX_MAX_INVITE + 1];
    struct vx_lookup *lookup; /* the task under way, if any */
    uint64_t login_id;        /* 0 until the mods have let it go on to the gates */
    vx_gate_wait wait;
} vx_session;

/* It outlasts its avatar by a step, so that those nearby hear of the end. */
typedef struct vx_digger {
    vx_avatar_id avatar;
    vx_actor_id actor;
    vx_ivec3 at;
    uint32_t world; /* the slot of its game */
} vx_digger;

typedef struct vx_sessions {
    vx_subscriber subscriber;
    vx_network *network;
    const vx_keypair *keys;
    vx_worlds *worlds;
    vx_common *common; /* the worlds' */
    vx_replication *replication;
    vx_commands *commands;

    VX_ARRAY(vx_session *) all;     /* oldest first; it shrinks only in vx_sessions_flush() */
    VX_ARRAY(vx_session *) joining; /* the same, of those that were not playing then */
    size_t ended;                   /* of `all` */
    vx_session **by_peer;
    VX_ARRAY(vx_session *) by_avatar; /* by its slot */
    VX_ARRAY(vx_digger) diggers;
    size_t waiting_commands, waiting_logins;
    uint64_t logins; /* that have come to the gates */
    uint64_t commits_seen, durable_seen;
    vx_allowance stranger_log;
    vx_join_notices notices;
    vx_countdown countdown;
    struct {
        const vx_call *holder;
        uint64_t until_tick;
        vx_public_key keys[2];
    } held_logins;
} vx_sessions;

/* Reads the records of a key and a name on the pool, since that may wait for the disk. */
typedef struct vx_lookup {
    vx_task task;
    vx_store *store;
    vx_public_key key;
    char name[VX_MAX_NAME + 1];
    vx_player player; /* all zeroes for a new key */
    vx_mod_data mod_data;
    bool name_is_owned;
    vx_public_key name_owner;
    vx_err failure;
    char message[VX_ERROR_MESSAGE_SIZE];
    /* For the main thread. */
    vx_sessions *sessions;
    vx_session *session;
    uint64_t mark; /* see offline.h */
} vx_lookup;

static inline vx_writer *vx_session_outbox(vx_session *session) {
    return &session->connection.main;
}

/* These two are NULL until it has one. */
static inline vx_avatar *vx_session_avatar(const vx_sessions *sessions, const vx_session *session) {
    return vx_avatar_get(&sessions->common->avatars, session->avatar);
}

static inline vx_viewer *vx_session_viewer(const vx_sessions *sessions, const vx_session *session) {
    return vx_viewer_get(sessions->replication, session->avatar);
}

static inline vx_session *vx_session_of(const vx_sessions *sessions, vx_avatar_id avatar) {
    return sessions->by_avatar.items[avatar.slot];
}

void vx_session_accept(vx_sessions *sessions, vx_peer peer, vx_address address);
/* Works in every state. `cause` is a static, stable word for programs, and the rest a sentence. */
void vx_session_end(vx_sessions *sessions, vx_session *session, vx_close_reason reason,
                    const char *cause, const char *format, ...) VX_PRINTF(5);
/* Ends a session that the transport has already closed. */
void vx_session_forget(vx_sessions *sessions, vx_session *session, const char *reason);
/* Frees a session that has ended. */
void vx_session_destroy(vx_sessions *sessions, vx_session *session);

/* Whether the rate limit allows a log line about a connection that has not logged in. */
bool vx_sessions_may_log_anonymous(vx_sessions *sessions);
/* Whether VX_BACKLOG is reached. For decisions that the simulation can see: a replay repeats them.
 */
bool vx_session_is_backlogged(const vx_sessions *sessions, const vx_session *session);

/* For a login that waited at a gate, once its avatar counts as a player. The ground stays loaded.
 */
void vx_session_give_up_place(vx_sessions *sessions, vx_session *session);
/* Gives up the place and the ground that a waiting login has. */
void vx_session_stop_waiting(vx_sessions *sessions, vx_session *session);

/* Does nothing unless one is under way. */
void vx_session_cancel_lookup(vx_sessions *sessions, vx_session *session);

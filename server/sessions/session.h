/* One connection, from its first datagram to its goodbye. */
#pragma once

#include "core/allowance.h"
#include "proto/link.h"
#include "proto/packets.h"
#include "server/game/mod_data.h"
#include "server/game/spawn_search.h"
#include "server/replication/download.h"
#include "server/replication/hearing.h"
#include "server/replication/hud.h"
#include "server/replication/sightings.h"
#include "server/replication/view.h"
#include "server/sessions/commands.h"
#include "server/stats/log_budget.h"
#include "world/components/inputs.h"
#include "world/level/record.h"

typedef struct vx_server vx_server;

typedef enum vx_connection_state {
    VX_CONNECTION_HANDSHAKE,
    VX_CONNECTION_SECURE,   /* it may send its login */
    VX_CONNECTION_LOOKUP,   /* its key and name are being looked up */
    VX_CONNECTION_ARRIVING, /* accepted, and waiting for the ground that it will stand on */
    VX_CONNECTION_PLAYING,
    VX_CONNECTION_GONE, /* freed when the step ends */
} vx_connection_state;

enum { VX_MAX_NAMES_OF_A_KEY = 8 };

/* What is kept of a player between visits. */
typedef struct vx_player {
    uint32_t number; /* the author of their edits */
    char name[VX_MAX_NAME + 1];
    vx_actor_id actor; /* 0 until they have stood in the world */
    vx_motion motion;
    vx_vec3 look;
    vx_writer components; /* owned; see vx_write_components() */
    vx_leftovers leftovers;
    vx_mod_data mod_data;
    char names[VX_MAX_NAMES_OF_A_KEY][VX_MAX_NAME + 1]; /* all that the key owns */
    size_t name_count;
    uint64_t steps_played; /* over all visits, up to the last save */
} vx_player;

enum { VX_NEWCOMER_SECONDS = 300 }; /* of play */

enum { VX_MAX_RECEIPTS = 8 };
/* Bytes queued. Chat and the like must not push a slow client over the limit that disconnects it.
 */
enum { VX_BACKLOG = VX_MAX_QUEUED / 8 };

/* A player's requests on their way to the disk. */
typedef struct vx_request_log {
    uint32_t last_request;
    uint32_t uncommitted; /* the latest accepted request that is in no batch yet, or 0 */
    unsigned receipt_count;
    struct {
        uint64_t batch;
        uint32_t request;
    } receipts[VX_MAX_RECEIPTS];
} vx_request_log;

/* What every step reads comes first, up to the head of `inputs`. */
typedef struct vx_connection {
    vx_connection_state state;
    vx_peer peer;
    vx_link *link;
    vx_actor_ref actor;
    char *kick_reason; /* owned; the visit ends at the next step, and nothing more is heard */
    uint64_t heard_at_ms;
    vx_allowance messages;
    uint64_t newest_input;
    int32_t input_lead;
    uint32_t features;
    uint32_t saved_revision; /* the actor's, when its components were last compared */
    uint32_t sent_revision;  /* of the player's own properties */
    uint8_t wanted_view_distance;
    bool landing;    /* teleported, and held until there is known to be room */
    bool respawning; /* dead, and held until there is ground to stand on */
    bool sent_flying;
    bool look_due;             /* the client is to be told where to look */
    uint64_t look_held_until;  /* inputs up to this step do not turn the player */
    vx_physique sent_physique; /* the body's own, without the gait */
    vx_writer replies;         /* packets that must follow this step's block changes */
    vx_hud hud;
    vx_sightings sightings;
    vx_request_log request_log;
    vx_inputs inputs;

    vx_view view;
    vx_hearing hearing;
    vx_command_queue commands;
    vx_download download;
    vx_allowance requests, edit_rate, chat_rate, touch_rate, command_rate, custom_rate;
    vx_log_share log_share;
    uint64_t counted_tick; /* up to which the player's steps_played goes */

    vx_address address;
    vx_public_key key; /* once secure */
    uint64_t connected_at_ms;
    char invite[VX_MAX_INVITE + 1];
    struct vx_lookup *lookup; /* the task under way, if any */
    bool announced;           /* mods have heard of the join, and not yet of the leave */
    uint8_t search_warps;     /* the actor's, when the search below last moved it */
    vx_spawn_search spawn_search;
    vx_player player; /* its motion and look are those last saved */
} vx_connection;

static inline void vx_connection_prefetch(const vx_connection *client) {
    vx_prefetch_range(client, offsetof(vx_connection, request_log.receipts));
    vx_prefetch_range(&client->inputs, offsetof(vx_inputs, queue));
}

/* What a player had spent when they left, so that coming back does not refill it. */
typedef struct vx_spent_allowances {
    uint32_t player_number;
    vx_allowance edit_rate, chat_rate, command_rate;
    vx_log_share log_share;
} vx_spent_allowances;

enum { VX_REMEMBERED_LEAVERS = 1024 };

/* All zeroes at the start. */
typedef struct vx_clients {
    vx_connection **by_peer;
    VX_ARRAY(vx_connection *) all; /* oldest first; it shrinks only in vx_clients_sweep() */
    size_t players;                /* arriving or playing */
    vx_allowance stranger_log, chat_rate, newcomer_chat_rate;
    vx_log_budget log_budget;
    vx_peer expected[2]; /* whose datagrams came last */
    /* Logins with these keys wait while a command moves their records. */
    struct {
        const void *holder;
        uint64_t until_tick;
        vx_public_key keys[2];
    } held;
    vx_spent_allowances spent[VX_REMEMBERED_LEAVERS]; /* by player number, which wraps */
} vx_clients;

/* For a loop over `all` that looks at each player's actor. */
void vx_clients_prefetch_ahead(const vx_server *server, vx_connection *const *entry);
/* Handshakes, logins and deadlines. */
void vx_clients_step(vx_server *server);
void vx_clients_sweep(vx_clients *clients);
void vx_clients_free(vx_clients *clients);

static inline vx_writer *vx_connection_outbox(vx_connection *client) {
    return vx_link_outbox(client->link, VX_CHANNEL_MAIN);
}

void vx_connection_accept(vx_server *server, vx_peer peer, vx_address address);
/* For one that the transport has ended already. */
void vx_connection_forget(vx_server *server, vx_connection *client, const char *reason);

/* Logs a line that the player caused, if their budget allows. Tells whether it did. */
#define vx_connection_log(server, client, kind, ...)                          \
    vx_log_within_budget(&(server)->clients.log_budget, &(client)->log_share, \
                         vx_server_ms(server), kind, __VA_ARGS__)
/* Whether a line about a connection that is no player's may be logged now. */
bool vx_clients_may_log_stranger(vx_server *server);

/* Whether VX_BACKLOG is reached. For decisions that the simulation can see: a replay repeats them.
 */
bool vx_session_is_backlogged(const vx_server *server, const vx_connection *client);

/* Seals and sends what has gathered. A failure ends the connection. */
void vx_connection_flush(vx_server *server, vx_connection *client);

/* Works in every state. `cause` is a static, stable word for programs, and the rest a sentence. */
void vx_connection_end(vx_server *server, vx_connection *client, vx_close_reason reason,
                       const char *cause, const char *format, ...) VX_PRINTF(5);

static inline bool vx_connection_is_player(const vx_connection *client) {
    return client->state == VX_CONNECTION_ARRIVING || client->state == VX_CONNECTION_PLAYING;
}

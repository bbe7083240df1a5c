/* What the client library's files share. Not for its users. */
#pragma once

#include "client/actors.h"
#include "client/animation.h"
#include "client/block_texts.h"
#include "client/cache.h"
#include "client/chunk_memo.h"
#include "client/client.h"
#include "client/content.h"
#include "client/digs.h"
#include "client/items_state.h"
#include "client/pace.h"
#include "client/prediction.h"
#include "client/properties.h"
#include "client/transfer_state.h"
#include "client/ui_state.h"
#include "proto/link.h"
#include "world/light/sky.h"

struct vx_client_hub {
    vx_transport *transport;
    bool owns_transport;
    vx_chunk_memo *chunk_memo; /* not owned; may be NULL */
    vx_client **by_peer;
    VX_ARRAY(vx_client *) clients;
};

typedef struct vx_requests {
    uint32_t last, saved_through, last_accepted, unanswered;
    uint8_t fates[VX_CLIENT_REQUEST_MEMORY]; /* vx_request_fate, by number */
    char refusal[VX_MAX_NOTICE + 1];
} vx_requests;

typedef enum vx_move_stage {
    VX_MOVE_OVER,
    VX_MOVE_UNPLACED, /* no `self` has come from the new world */
    VX_MOVE_LANDING,  /* its ground is on the way */
} vx_move_stage;

/* What every step or snapshot touches comes first, since a swarm has thousands of these. */
struct vx_client {
    vx_client_def def; /* its pointers to text and keys are not kept */
    vx_client_phase phase;
    vx_peer peer;
    uint64_t now_ms;
    vx_client_hub *hub;
    vx_link *link;
    vx_world *world;
    unsigned packets_unflushed; /* on the main channel */
    bool inputs_unflushed;
    bool batches;        /* the feature is in force */
    bool snapshot_stale; /* the latest to arrive was overtaken, and so was the `self` with it */
    bool jump_waiting;
    bool sky_fades;
    vx_move_stage move;
    uint32_t left_snapshot;      /* the last of the world before */
    uint64_t sent_step, sent_ms; /* of the latest message of inputs */
    uint64_t actor;
    vx_vec3 first_look;
    float reach;
    vx_controls controls;
    vx_pace pace;
    vx_client_stats stats;
    vx_client_transfer transfer;
    vx_actors actors;
    vx_prediction prediction;

    bool owns_hub;
    uint64_t join_deadline_ms;
    vx_keypair keys;
    vx_invite_packet invite;
    char *name, *server, *known_servers; /* the last is NULL if servers are not remembered */
    char *user_dir;
    char *close_cause, *close_reason;
    uint32_t revision; /* the server's */

    char world_name[VX_MAX_WORLD_TEXT + 1];
    bool world_is_temporary;
    vx_view_packet view;
    vx_chunk_cache cache;
    vx_client_models models;
    vx_seen_properties properties;
    vx_requests requests;
    uint32_t last_command, commands_unanswered;
    vx_content content;
    VX_ARRAY(vx_hud_packet) hud; /* by identifier */
    vx_client_items items;
    vx_client_digs digs;
    vx_client_ui ui;
    bool uses_blocks; /* the feature is in force */
    vx_block_texts block_texts;
    vx_sky_fade sky; /* in ms */
};

/* Whether what its own server sends still counts. */
static inline bool vx_client_is_listening(const vx_client *client) {
    return client->phase != VX_CLIENT_CLOSED && !client->transfer.end_cause;
}

/* client.c */
/* The same player, connecting to another server. It is not among the hub's clients. */
vx_err vx_client_create_candidate(vx_client *origin, const char *server, vx_client **candidate);
void vx_client_emit(vx_client *client, vx_client_event event);
/* Ends the connection, unless it has ended. `tell` is what the server hears. */
void vx_client_close(vx_client *client, vx_close_reason tell, const char *cause,
                     const char *reason);
/* Where to append one packet for the main channel. */
vx_writer *vx_client_outbox(vx_client *client);
vx_err vx_client_check_joined(const vx_client *client);
void vx_client_on_transport(vx_client *client, const vx_transport_event *event);
/* The part of an update between the hub's poll and its flush. */
void vx_client_advance(vx_client *client);

/* hub.c */
vx_client_hub *vx_client_hub_around(vx_transport *transport);

/* receive.c. A failure means that the server broke the protocol. */
vx_err vx_client_receive(vx_client *client, vx_channel channel, vx_bytes message);

/* movement.c */
void vx_client_take_steps(vx_client *client);
vx_err vx_client_on_physique(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_influence(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_self(vx_client *client, const vx_packet *packet);

/* terrain.c */
bool vx_client_in_view(const vx_client *client, vx_ivec3 chunk);
/* Forgets every chunk. */
void vx_client_close_view(vx_client *client);
vx_err vx_client_on_block_type(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_view(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_chunk(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_uniform_chunks(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_block_change(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_field(vx_client *client, const vx_packet *packet);

/* commands.c */
vx_err vx_client_on_command_reply(vx_client *client, const vx_packet *packet);

/* properties.c */
vx_err vx_client_on_property(vx_client *client, const vx_packet *packet);

/* custom.c */
vx_err vx_client_on_hud(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_message(vx_client *client, const vx_packet *packet);

/* sky.c */
vx_err vx_client_on_sky(vx_client *client, const vx_packet *packet);
/* Brings the world's ambient level up to date. */
void vx_client_follow_sky(vx_client *client);

/* worlds.c */
vx_err vx_client_on_world(vx_client *client, const vx_packet *packet);

/* sounds.c */
vx_err vx_client_on_sound(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_sound_stop(vx_client *client, const vx_packet *packet);

/* requests.c */
/* Takes the next number, which is then `requests.last`. `request` may be NULL. */
vx_err vx_client_begin_request(vx_client *client, uint32_t *request);
vx_err vx_client_on_verdict(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_saved(vx_client *client, const vx_packet *packet);

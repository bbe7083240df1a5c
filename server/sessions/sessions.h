/* All connections. Other floors name a player by their avatar, and never see a packet. */
#pragma once

#include "server/command/registry.h"
#include "server/replication/replication.h"

typedef struct vx_sessions vx_sessions;
struct vx_cluster_message;

enum { VX_MAX_WHISPER = 350 }; /* bytes, which leaves room in a line of chat for the sender */

/* All of it outlives the sessions. */
typedef struct vx_sessions_def {
    vx_network *network;
    const vx_keypair *keys;
    vx_worlds *worlds;
    vx_replication *replication;
    vx_commands *commands;
} vx_sessions_def;

/* Before any mod subscribes, so that what it sends on hearing of a move follows the move. */
vx_sessions *vx_sessions_create(const vx_sessions_def *def) VX_ALLOCATES;
/* End them first. Accepts NULL. */
void vx_sessions_destroy(vx_sessions *sessions);

/* ---- The step ---- */

/* Between steps: handles what has arrived. */
void vx_sessions_receive(vx_sessions *sessions);
/* Logins and deadlines. */
void vx_sessions_step(vx_sessions *sessions);
void vx_sessions_run_commands(vx_sessions *sessions);
/* Checks the digs under way, and answers those that end. */
void vx_sessions_step_digs(vx_sessions *sessions);
/* After the game has had its chance to commit: tells players which of their edits are durable. */
void vx_sessions_report_saved(vx_sessions *sessions);
/* After replication: hands the step's output to the network, and frees the sessions that have
 * ended. */
void vx_sessions_flush(vx_sessions *sessions);
/* Says goodbye to everyone. */
void vx_sessions_stop(vx_sessions *sessions, const char *reason);

/* Ends the session of a player who has logged in on `server`, or with NULL of one whose belongings
 * this server has lost. */
void vx_sessions_let_go(vx_sessions *sessions, const vx_avatar *avatar, const char *server);

/* ---- To players ---- */

/* Chat from the server itself. It does nothing unless they are playing. */
void vx_sessions_tell(vx_sessions *sessions, const vx_avatar *avatar, const char *text);
/* Sends each line as chat, but drops them for a client that is far behind. */
void vx_sessions_offer_lines(vx_sessions *sessions, const vx_avatar *avatar, const char *lines);
/* `sender` is empty for the server itself. */
void vx_sessions_broadcast(vx_sessions *sessions, const char *sender, const char *text);
/* A private message, cut to fit. `sender` is empty for the server itself. False, and nothing is
 * sent, unless the player is here and their client keeps up. */
bool vx_sessions_whisper(vx_sessions *sessions, const char *sender, const char *to,
                         const char *text);
/* A vx_message_listener: shows a line from another server. */
void vx_sessions_relay_chat(void *sessions, const struct vx_cluster_message *line);
/* A custom message. False, and nothing is sent, while the client is far behind. */
bool vx_sessions_send_message(vx_sessions *sessions, const vx_avatar *avatar, const vx_id *channel,
                              vx_bytes data);
/* NULL unless they have joined. */
vx_hud *vx_sessions_hud(const vx_sessions *sessions, const vx_avatar *avatar);
/* To those nearby in that world who can take them. */
void vx_sessions_show_particles(vx_sessions *sessions, const vx_game *game,
                                const vx_particles_packet *particles);

/* ---- For admins ---- */

vx_transport *vx_sessions_transport(const vx_sessions *sessions);
const vx_public_key *vx_sessions_server_key(const vx_sessions *sessions);
/* These two are all zeroes for a player who has left. */
vx_peer_status vx_sessions_status(const vx_sessions *sessions, const vx_avatar *avatar);
uint64_t vx_sessions_connected_ms(const vx_sessions *sessions, const vx_avatar *avatar);

/* The connections in every state, oldest first. An index is good until the step ends. */
size_t vx_sessions_count(const vx_sessions *sessions);
/* NULL if it has ended. */
const vx_identity *vx_sessions_identity(const vx_sessions *sessions, size_t index);
/* `cause` is a static, stable word for programs. */
void vx_sessions_kick(vx_sessions *sessions, size_t index, const char *cause, const char *reason);
/* Adds the state of each, and its player's stored data, to a replay's hash. */
void vx_sessions_write_digest(const vx_sessions *sessions, vx_writer *out);

/* Makes logins with the two keys wait for a few steps, while their records move. Call it again each
 * step. False if another holder is doing that. */
bool vx_sessions_hold_logins(vx_sessions *sessions, const vx_call *holder,
                             const vx_public_key keys[2]);
void vx_sessions_release_logins(vx_sessions *sessions);
/* Whether a login is reading the record of that key, as one that began before a hold may be. */
bool vx_sessions_is_looking_up(const vx_sessions *sessions, const vx_public_key *key);

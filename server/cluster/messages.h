/* Chat and mods' messages between servers. Each arrives at most once, and all in one order. */
#pragma once

#include "server/cluster/cluster.h"

enum { VX_MAX_CLUSTER_MESSAGE = 8192, VX_MAX_CLUSTER_CHANNEL = 64 };

/* Stored in the database. */
typedef enum vx_message_kind {
    VX_MESSAGE_CHAT = 1,
    VX_MESSAGE_ANNOUNCEMENT,
    VX_MESSAGE_WHISPER,
    VX_MESSAGE_MOD
} vx_message_kind;

/* A text that is NULL is sent as an empty one. */
typedef struct vx_cluster_message {
    vx_message_kind kind;
    const char *server;  /* the only one that it is for; on arrival, the one that it is from */
    const char *group;   /* the only one that it is for */
    const char *author;  /* a player's name, or a mod's; empty for the server itself */
    const char *subject; /* the name of the player whispered to, or the mod's channel */
    const char *body;
} vx_cluster_message;

/* It gets only what has been checked, and is within the rate limits for chat. */
typedef void vx_message_listener(void *user, const vx_cluster_message *message);

void vx_messages_add(vx_cluster *cluster, vx_message_listener *on_chat, void *user);
/* It does nothing on a lone server. */
void vx_messages_listen_to_mods(vx_cluster *cluster, vx_message_listener *listener, void *user);

/* Passes a public line on to the other servers, if there are any and it can be done now. `author`
 * is empty for the server itself. */
void vx_messages_share_chat(vx_cluster *cluster, const char *author, const char *text);

/* The statement that sends a message, and its parameters. */
extern const char VX_POST_MESSAGE[];
vx_writer vx_message_params(const vx_cluster *cluster, const vx_cluster_message *message);

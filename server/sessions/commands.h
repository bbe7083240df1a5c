/* Players' commands, from chat and from the `command` packet. Each player's run one at a time, in
 * the order sent, and no faster than players.commands_per_second. */
#pragma once

#include "proto/packets.h"

struct vx_connection;
struct vx_server;

/* All zeroes is empty. */
typedef struct vx_command_queue {
    struct vx_queued_command {
        struct vx_call *call;
        uint32_t number; /* 0 for one from chat */
    } items[VX_MAX_WAITING_COMMANDS];
    unsigned count;
    bool started; /* the first has been paid for */
} vx_command_queue;

vx_err vx_on_command(struct vx_server *server, struct vx_connection *client,
                     const vx_packet *packet);
/* `line` is what followed the slash. The answer comes as chat. */
void vx_command_from_chat(struct vx_server *server, struct vx_connection *client, const char *line);
void vx_player_commands_step(struct vx_server *server);
/* Gives up those that wait. What they have done stays done. */
void vx_command_queue_clear(vx_command_queue *queue);

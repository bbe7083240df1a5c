/* The turns of a tape, as the server notes them and a replay reads them. The functions that take a
 * server work with any tape, and with none. */
#pragma once

#include "server/command/call.h"
#include "server/server.h"
#include "server/tape/tape.h"

/* What the server was started with, apart from its settings and files. */
typedef struct vx_start_turn {
    char release[32];
    int64_t unix_ms;
    uint32_t peer_slots;
    bool players_are_admins, reloads_settings;
} vx_start_turn;

/* Makes the server's tape, if it is to record. Call it before anything else is noted. */
vx_err vx_recording_prepare(vx_server *server);
/* Creates the file, and backs up into it the world, which must be open and unchanged. */
vx_err vx_recording_begin(vx_server *server);
/* The file of a server that did not start is removed. */
void vx_recording_end(vx_server *server, bool started);

vx_err vx_start_turn_read(vx_reader *fields, vx_start_turn *start);
/* Takes this turn's settings into both maps; `overrides` gets those of the command line. */
vx_err vx_start_turn_settings(vx_tape *tape, vx_config *config, vx_config *overrides);

/* `kind` is VX_TURN_RECEIVE or _ADVANCE. Call it before the server takes over the time. */
void vx_turn_time(vx_server *server, vx_fact kind, vx_time now);
/* Moves `*now` on. */
vx_err vx_turn_read_time(vx_reader *fields, vx_time *now);

void vx_turn_step(vx_server *server);
void vx_turn_stop(vx_server *server);

/* These note the operator's calls. A player's follow from their packets. */
void vx_turn_call(vx_call *call);
void vx_turn_call_end(const vx_call *call);
/* The fields that follow the number of a call, in its first turn. */
vx_err vx_turn_read_call(vx_server *server, vx_reader *fields, vx_call **call);

/* vx_pool_poll(). In a replay it finishes the tasks that the recorded step did, and no others. */
void vx_turn_finish_tasks(vx_server *server);

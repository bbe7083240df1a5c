/* What scripted bots and swarms share: their options, who they are, and the process around them. */
#pragma once

#include <jansson.h>

#include "client/client.h"
#include "proto/keys.h"

typedef struct vx_bot_options {
    const char *server, *user_dir;
    const char *name; /* of a lone bot, or what a swarm's names start with */
    vx_keypair keys;  /* the user directory's, from which each name's key is derived */
    const char *invite;
    const char *language; /* may be NULL */
    uint8_t view_distance;
    bool content;
    bool cache;
    bool notices;
    uint32_t timeout_ms; /* for each thing that a bot waits for */
    uint64_t seed;
} vx_bot_options;

enum { VX_BOT_NAME_SIZE = 11 };

/* Loads or creates the key of `options->user_dir`, and makes a default name from it. Bots with
 * another directory thus never find their default names taken. */
vx_err vx_bot_load_identity(vx_bot_options *options, char default_name[VX_BOT_NAME_SIZE]);
/* Connects as `name`. `def` brings the callbacks and the hub. */
vx_err vx_bot_connect(const vx_bot_options *options, const char *name, vx_client_def def,
                      vx_client **client);

uint64_t vx_bot_now_ms(void);
/* From then on SIGINT and SIGTERM only set a flag, so that bots can say goodbye. */
void vx_bot_catch_signals(void);
bool vx_bot_interrupted(void);

/* Writes one line to standard output at once, and releases `value`. */
void vx_bot_print(json_t *value);

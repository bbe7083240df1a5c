/* The real server in this process, on a clock and a network that the test drives. */
#pragma once

#include "client/client.h"
#include "core/dates.h"
#include "proto/link.h"
#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/server.h"
#include "server/sessions/session.h"
#include "support/test.h"

/* Speaks the protocol packet by packet, so it can also break the rules. */
typedef struct test_guest {
    vx_transport *transport;
    vx_peer peer;
    vx_keypair keys;
    vx_link *link;
    bool mute;   /* sends nothing more, not even the rest of the handshake */
    bool closed; /* the transport has said so */
    uint32_t requests;
    unsigned counts[VX_PACKET_KINDS];
    size_t bytes[VX_PACKET_KINDS];
    vx_packet latest[VX_PACKET_KINDS]; /* without their blobs */
    void (*on_packet)(struct test_guest *guest, const vx_packet *packet);
} test_guest;

typedef struct test_stage {
    vx_dirs dirs;
    vx_vfs *vfs;
    vx_config *config;
    vx_pool *pool;
    vx_transport *transport;
    vx_server *server;
    uint64_t now_ms;
    int64_t date_ahead_ms; /* of `now_ms`: lets days pass without a timeout */
    vx_writer log;
    int disk_error; /* every write and sync fails with it */
    VX_ARRAY(test_guest *) guests;
    VX_ARRAY(vx_client *) clients;
    VX_ARRAY(vx_transport *) client_transports;
} test_stage;

/* Flat terrain, a small view and no spawner, then the given "SECTION.KEY=VALUE"s. */
#define stage_open(...) stage_open_with((const char *[]){__VA_ARGS__, NULL})
test_stage *stage_open_with(const char *const *settings);
/* Likewise, on whatever world and mods are in that folder. */
test_stage *stage_open_in(const char *user_dir, const char *const *settings);
/* Writes a file of the mod `mod`, and a mod.conf if it has none. It counts from the next restart.
 */
void stage_write_mod(test_stage *stage, const char *mod, const char *file, const char *text);
/* Restarts with the mod "demo", whose main.js is `source` after `import * as vx from "voxeld"`. */
void stage_run_script(test_stage *stage, const char *source);
/* Waits for a line in the log that holds `words`, and forgets the log up to there. */
void stage_expect_log(test_stage *stage, const char *words);
/* Stops the server and starts it on the same world. Guests and clients are left disconnected. */
void stage_restart(test_stage *stage);
void stage_close(test_stage *stage);

void stage_run(test_stage *stage, int steps);
/* A day in each step, so that the server believes its clock. */
static inline void stage_run_until_day(test_stage *stage, int64_t day) {
    while (stage->date_ahead_ms < day * VX_MS_PER_DAY) {
        stage->date_ahead_ms = VX_MIN(stage->date_ahead_ms + VX_MS_PER_DAY, day * VX_MS_PER_DAY);
        stage_run(stage, 1);
    }
}
#define stage_until(stage, condition)                    \
    for (int stage_waited = 0; !(condition);) {          \
        if (++stage_waited > 3000)                       \
            fail_msg("never came true: %s", #condition); \
        stage_run(stage, 1);                             \
    }

vx_block stage_block_named(const test_stage *stage, const char *id);
/* The chunk must be loaded. */
vx_block stage_block(const test_stage *stage, vx_ivec3 at);
void stage_fill(test_stage *stage, vx_ivec3 low, vx_ivec3 high, const char *id);
/* NULL unless somebody of that name is playing. */
vx_avatar *stage_avatar(const test_stage *stage, const char *name);
/* These three are for one who is playing. */
vx_viewer *stage_viewer(const test_stage *stage, const char *name);
vx_session *stage_session(const test_stage *stage, const char *name);
vx_actor *stage_actor(const test_stage *stage, const char *name);
void stage_teleport(test_stage *stage, const char *name, double x, double y, double z);

/* A client of the library, predicting. It returns once that is playing. */
vx_client *stage_player(test_stage *stage, const char *name, vx_network_conditions conditions);

/* Likewise, with a chunk cache in `user_dir`. */
vx_client *stage_caching_player(test_stage *stage, const char *name, const char *user_dir,
                                vx_network_conditions conditions);

/* `keys` may be NULL for new ones. Nothing has been exchanged yet. */
test_guest *guest_connect(test_stage *stage, const vx_keypair *keys);
/* Returns once the guest has a join or a goodbye. */
test_guest *guest_login(test_stage *stage, const vx_keypair *keys, const char *name);
vx_writer *guest_outbox(test_guest *guest, vx_channel channel);
/* Both wait for the verdict. */
const vx_verdict_packet *guest_place(test_stage *stage, test_guest *guest, vx_ivec3 at,
                                     vx_block block);
const vx_verdict_packet *guest_remove(test_stage *stage, test_guest *guest, vx_ivec3 at);
/* Waits for the disconnect, and checks the goodbye before it. */
void guest_expect_goodbye(test_stage *stage, const test_guest *guest, const char *cause,
                          const char *words);

#define assert_contains(text, words)                              \
    do {                                                          \
        if (!strstr(text, words))                                 \
            fail_msg("\"%s\" does not hold \"%s\"", text, words); \
    } while (0)

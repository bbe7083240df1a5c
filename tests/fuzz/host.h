/* The real server with the game in tests/fuzz/data, on a fake clock and network, without threads.
 */
#pragma once

#include "fuzz/wire.h"
#include "server/game/game.h"
#include "server/parts.h"

#define FUZZ_USER_DIR "user" /* in the scratch folder */

typedef struct fuzz_host {
    /* The caller may set these, and leaves the rest zero. */
    bool players_are_admins;
    const char *record_path;
    const char *setting; /* SECTION.KEY=VALUE */

    vx_config *config;
    vx_dirs dirs;
    vx_vfs *vfs;
    vx_pool *pool;
    vx_transport *transport;
    vx_server *server;
    uint64_t now_ms;
    fuzz_wire guests[2]; /* Ann and Bob; neither is connected at first */
} fuzz_host;

/* Leaves the user directory without a world. */
void fuzz_host_wipe(void);
/* Opens the world that is there, or makes one. After a failure there is nothing to stop. */
vx_err fuzz_host_start(fuzz_host *host);
void fuzz_host_stop(fuzz_host *host);

void fuzz_host_run(fuzz_host *host, int steps);
/* Returns once the guest has a link, whose handshake has only begun. */
void fuzz_host_dial(fuzz_host *host, size_t guest);
/* Dials and logs in. False if the guest is not playing soon after. */
bool fuzz_host_join(fuzz_host *host, size_t guest);
/* Runs the operator's command, and gives it up if it takes many steps. */
vx_err fuzz_host_command(fuzz_host *host, vx_bytes line);
/* Commands that leave something in every table, once Ann has joined. Each must succeed. */
void fuzz_host_furnish(fuzz_host *host);

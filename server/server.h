/* The game server, without a loop of its own. Its host (the daemon, standalone play, a test) gives
 * it the time, the network and the disk, and calls it on one thread. */
#pragma once

#include "core/config.h"
#include "core/pool.h"
#include "core/vfs.h"
#include "proto/transport.h"
#include "server/settings/settings.h"
#include "server/tape/time.h"
#include "world/storage/store.h"

typedef struct vx_server vx_server;

/* All that it points to must outlive the server. */
typedef struct vx_server_def {
    vx_config *config; /* from vx_server_config_create() */
    vx_config_source source;
    const vx_dirs *dirs;
    vx_vfs *vfs;
    vx_pool *pool;
    vx_transport *transport;
    unsigned cores; /* threads that share the step and the network, the host's included; 0 is 1 */
    /* With several cores, another thread reads the transport's socket by uv_hrtime(), and calls
     * this with `source.host` when somebody connects. May be NULL. */
    void (*wake)(void *host);
    int64_t unix_ms; /* the date, until the first vx_time */
    vx_disk disk;
    bool players_are_admins; /* for standalone play */
    bool threadless_storage; /* commits are written within the step, which makes a run repeatable */
    const char *record_path; /* a new file or a folder, to record the run in; or NULL */
    struct vx_tape *tape;    /* to replay; or NULL */
} vx_server_def;

/* Into how many shares to divide the transport. */
uint32_t vx_server_shares(unsigned cores);

/* Loads the mods, then opens or creates the world. */
vx_err vx_server_create(const vx_server_def *def, vx_server **created);

/* Handles what has arrived. Call it after `wake`, or on one core when the transport's `fd` is
 * readable. */
void vx_server_receive(vx_server *server, vx_time now);
/* Receives, and runs the steps that are due, a few at most. The first call starts the clock.
 * Returns when the next step is due, in `now.ns` terms; that may be in the past. */
uint64_t vx_server_advance(vx_server *server, vx_time now);

/* Whether nobody and nothing waits for the next step, so that the host may run several at a time.
 */
bool vx_server_is_idle(const vx_server *server);

/* Saves everything, tells the players `reason`, and frees the server whatever happens. An error
 * means that the last changes, none of which was reported saved, are not on the disk. Poll the
 * transport afterwards until it has nothing `closing`, so that the goodbyes arrive. */
vx_err vx_server_stop(vx_server *server, const char *reason);

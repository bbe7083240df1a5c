/* The parts of a server, each owned through its own header. Only the server and its hosts see this;
 * no part does. */
#pragma once

#include "core/pool.h"
#include "proto/keys.h"
#include "server/settings/settings.h"
#include "server/tape/tape.h"
#include "server/tape/time.h"
#include "server/worlds/worlds.h"

typedef struct vx_server {
    vx_time now;
    bool clock_started;
    vx_settings settings;
    vx_keypair keys;
    vx_pool *pool;
    struct vx_team *team; /* NULL on one core */
    vx_tape *tape;
    struct vx_recording *recording;
    struct vx_digest *digest;
    struct vx_stats *stats;
    struct vx_assets *assets;
    struct vx_accounts *accounts;
    struct vx_network *network;
    vx_worlds *worlds;
    struct vx_cluster *cluster; /* NULL on a lone server */
    struct vx_portals *portals;
    struct vx_ui *ui;
    struct vx_replication *replication;
    struct vx_editor *editor;
    struct vx_live_map *map;
    struct vx_commands *commands;
    struct vx_sessions *sessions;
    struct vx_scripts *scripts;
    struct vx_modules *modules;
    struct vx_built_ins *built_ins;
} vx_server;

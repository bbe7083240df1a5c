/* What the parts of the server share. Hosts use server.h. */
#pragma once

#include "core/resource.h"
#include "proto/keys.h"
#include "server/accounts/lists.h"
#include "server/accounts/roles.h"
#include "server/admin/digest.h"
#include "server/assets/catalogue.h"
#include "server/assets/mods.h"
#include "server/command/call.h"
#include "server/editor/editor.h"
#include "server/editor/fill.h"
#include "server/game/areas.h"
#include "server/game/rewind.h"
#include "server/game/saving.h"
#include "server/game/spawning.h"
#include "server/modules/modules.h"
#include "server/replication/replication.h"
#include "server/scripts/scripts.h"
#include "server/server.h"
#include "server/sessions/session.h"
#include "server/settings/settings.h"
#include "server/stats/overload.h"
#include "server/stats/timing.h"
#include "server/tape/tape.h"
#include "world/engine.h"
#include "world/level/keeper.h"
#include "world/storage/loader.h"
#include "world/terrain/generator.h"

struct vx_server {
    vx_server_def def;
    vx_settings settings;
    vx_time now;
    bool clock_started;
    uint64_t started_ns, advanced_ns;
    vx_timing timing;
    vx_overload overload;
    vx_refusals refusals;
    vx_digest digest;
    struct {
        char *path; /* NULL unless it records */
        bool created;
        uint64_t calls;
    } recording;

    vx_resources *resources;
    vx_mods mods;
    vx_catalogue catalogue;
    vx_block_types *types;
    vx_world *world;
    bool blocks_closed; /* late in a step, when the journal or the fields would miss a change */
    vx_save *save;
    vx_generator *generator; /* for terrain not explored yet */
    vx_loader *loader;
    vx_engine *engine;
    vx_spawner spawner;
    vx_keeper *keeper;
    vx_scripts scripts;
    vx_modules modules;
    vx_mod_data mod_data;
    vx_saving saving;
    vx_fills fills;
    vx_editor editor;

    vx_keypair keys;
    vx_clients clients;
    vx_roles roles;
    vx_lists lists;
    vx_areas areas;
    uint64_t actions_audited;       /* since the start */
    uint32_t rollbacks;             /* the number of the latest */
    uint64_t rollback_locked_until; /* a tick */
    VX_ARRAY(const struct vx_command *) added_commands;
    vx_call_budget operator_budget, players_budget;
    vx_rewind rewind;
    vx_replication replication;
    vx_actor_list nearby; /* scratch for searches */
    vx_writer scratch;
};

static inline vx_level *vx_server_level(const vx_server *server) {
    return server->engine->level;
}

static inline uint64_t vx_server_tick(const vx_server *server) {
    return server->engine->level->tick;
}

static inline uint64_t vx_server_ms(const vx_server *server) {
    return server->now.ns / 1000000;
}

/* An empty writer for one packet or record. The next call takes it back. */
static inline vx_writer *vx_server_scratch(vx_server *server) {
    server->scratch.size = 0;
    return &server->scratch;
}

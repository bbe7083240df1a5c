#include "server/spawning.h"

#include "server/state.h"

vx_err vx_spawning_start(vx_server *server) {
    VX_EACH (mod, &server->mods.all)
        VX_TRY(vx_spawn_rules_load(&server->spawner.rules, server->def.vfs, mod->name,
                                   &server->engine->factory, server->generator));
    return VX_OK;
}

static const vx_id *biome_at(void *loader, vx_ivec3 block) {
    return vx_loader_biome(loader, block);
}

void vx_spawning_step(vx_server *server) {
    const vx_settings *settings = &server->settings;
    const bool enabled = *settings->spawner_enabled;
    if (server->engine->state != VX_GAME_PLAYING || (!enabled && !server->spawner.creatures.count))
        return;
    server->nearby.count = 0;
    VX_EACH (client, &server->clients.all) {
        vx_actor *player = vx_actor_deref((*client)->actor);
        if (player)
            vx_array_push(&server->nearby, player);
    }
    const vx_spawner_input input = {
        .players = &server->nearby,
        .max_per_player = (size_t)*settings->creatures_per_player,
        .max_in_world = enabled ? (size_t)*settings->creatures_in_world : 0,
        .biome_at = biome_at,
        .host = server->loader,
    };
    vx_spawner_step(&server->spawner, vx_server_level(server), &input);
}

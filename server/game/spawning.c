#include "server/game/spawning.h"

#include "core/log.h"
#include "server/state.h"

vx_err vx_spawning_read(const vx_mods *mods, const char *only, const vx_factory *factory,
                        const vx_generator *generator, vx_spawn_rules *rules) {
    const char *trusted[VX_MAX_MODS + 1] = {0}, **next = trusted;
    VX_EACH (mod, &mods->all)
        if ((only && strcmp(only, mod->name) != 0) || vx_mod_has_script(mods->vfs, mod->name))
            *next++ = mod->name;
    VX_EACH (mod, &mods->all)
        if (!only || strcmp(only, mod->name) == 0)
            VX_TRY(vx_spawn_rules_load(rules, mods->vfs, mod->name, factory, generator, trusted));
    return VX_OK;
}

void vx_spawning_review(vx_server *server) {
    vx_physique physique;
    VX_EACH (rule, &server->spawner.rules)
        if (vx_spawn_rule_physique(rule, &server->engine->factory, &physique))
            vx_log_warning("a rule in spawns.json of %s spawns nothing: %s", rule->mod,
                           vx_error_message());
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

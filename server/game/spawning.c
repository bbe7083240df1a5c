#include "server/game/spawning.h"

#include "core/log.h"
#include "server/game/game.h"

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

void vx_spawning_review(const vx_common *common) {
    vx_physique physique;
    VX_EACH (rule, &common->spawn_rules)
        if (vx_spawn_rule_physique(rule, &common->definitions.factory, &physique))
            vx_log_warning("a rule in spawns.json of %s spawns nothing: %s", rule->mod,
                           vx_error_message());
}

static const vx_id *biome_at(void *loader, vx_ivec3 block) {
    return vx_loader_biome(loader, block);
}

void vx_spawning_step(vx_game *game) {
    const vx_settings *settings = game->settings;
    const bool enabled = *settings->spawner_enabled;
    if (game->engine->state != VX_GAME_PLAYING || (!enabled && !game->spawner.creatures.count))
        return;
    game->nearby.count = 0;
    VX_EACH (avatar, &game->players) {
        vx_actor *player = vx_actor_deref((*avatar)->actor);
        if (player && !player->hidden)
            vx_array_push(&game->nearby, player);
    }
    const vx_spawner_input input = {
        .rules = &game->common->spawn_rules,
        .generator = game->generator,
        .players = &game->nearby,
        .max_per_player = (size_t)*settings->creatures_per_player,
        .max_in_world = enabled ? (size_t)*settings->creatures_in_world : 0,
        .biome_at = biome_at,
        .host = game->loader,
    };
    vx_spawner_step(&game->spawner, vx_game_level(game), &input);
}

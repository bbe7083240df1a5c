#include "server/admin/mods/new_terrains.h"

#include "core/log.h"

void vx_new_terrains_list(vx_new_terrains *terrains, const vx_common *common) {
    VX_EACH (game, &common->games)
        vx_array_push(terrains, (vx_new_terrain){.world = *(*game)->record});
}

static vx_err build(vx_new_terrain *terrain, const vx_mods *mods, vx_block_types *types) {
    vx_err err = vx_recipe_build(mods->vfs, types, &terrain->world.terrain, mods->names,
                                 mods->all.count, terrain->world.seed, &terrain->recipe);
    if (!err)
        err = vx_generator_create(vx_writer_bytes(&terrain->recipe), &terrain->generator);
    return vx_context(err, "the terrain of the world %s", terrain->world.name);
}

vx_err vx_new_terrains_build(vx_new_terrains *terrains, const vx_mods *mods,
                             vx_block_types *types) {
    VX_EACH (terrain, terrains)
        VX_TRY(build(terrain, mods, types));
    return VX_OK;
}

static vx_new_terrain *find(const vx_new_terrains *terrains, const vx_game *game) {
    VX_EACH (terrain, terrains)
        if (terrain->world.number == game->record->number)
            return terrain;
    return NULL;
}

void vx_new_terrains_take(vx_new_terrains *terrains, const vx_common *common) {
    VX_EACH (each, &common->games) {
        vx_game *game = *each;
        if (!find(terrains, game)) { /* it has loaded since */
            vx_array_push(terrains, (vx_new_terrain){.world = *game->record});
            if (build(find(terrains, game), &common->assets->mods, common->types)) {
                vx_log_error("%s; it goes on as it was", vx_error_message());
                continue;
            }
        }
        vx_new_terrain *terrain = find(terrains, game);
        const vx_err err = vx_loader_set_recipe(game->loader, vx_writer_bytes(&terrain->recipe));
        VX_ASSERT(!err);
        vx_generator *old = game->generator;
        game->generator = terrain->generator;
        terrain->generator = old;
    }
}

void vx_new_terrains_free(vx_new_terrains *terrains) {
    VX_EACH (terrain, terrains) {
        vx_generator_destroy(terrain->generator);
        vx_writer_free(&terrain->recipe);
    }
    vx_array_free(terrains);
}

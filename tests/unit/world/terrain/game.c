#include "game.h"

#include "core/random.h"
#include "world/blocks/voxels_file.h"

static void write_json(const char *folder, const char *name, const char *text) {
    if (!text)
        return;
    char *json = vx_copy_string(text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    test_write_file(folder, name, json);
    free(json);
}

static vx_vfs *mount_game(test_mod mod) {
    vx_dirs dirs;
    vx_vfs *vfs = NULL;
    assert_ok(vx_dirs_resolve(NULL, NULL, NULL, &dirs));
    assert_ok(vx_vfs_create(&(vx_dirs){.data = dirs.data}, &vfs));
    vx_dirs_free(&dirs);
    const char *folder = test_scratch_dir();
    write_json(folder, "voxels.json", mod.voxels);
    write_json(folder, "biomes.json", mod.biomes);
    write_json(folder, "terrains/land.json", mod.terrain);
    write_json(folder, "structures.json", mod.structures);
    write_json(folder, "levels/build.json", mod.level);
    assert_ok(vx_vfs_mount(vfs, folder, "game/extra"));
    return vfs;
}

vx_err game_try(test_game *game, const char *terrain, uint64_t seed, test_mod mod) {
    static const char *const mods[] = {"base", "extra"};
    vx_vfs *vfs = mount_game(mod);
    vx_resources *resources = vx_resources_create(vfs);
    if (!game->types)
        game->types = vx_block_types_create();
    const size_t first = mod.alone ? 1 : 0;
    for (size_t i = first; i < VX_COUNT(mods); i++)
        assert_ok(vx_block_types_load(game->types, resources, mods[i]));
    vx_id id;
    assert_ok(vx_id_parse(terrain, "base", &id));
    vx_err err = vx_recipe_build(vfs, game->types, &id, &mods[first], VX_COUNT(mods) - first, seed,
                                 &game->recipe);
    vx_resources_destroy(resources);
    vx_vfs_release(vfs);
    return err ? err : vx_generator_create(vx_writer_bytes(&game->recipe), &game->generator);
}

test_game game_open(const char *terrain, uint64_t seed, test_mod mod) {
    test_game game = {0};
    assert_ok(game_try(&game, terrain, seed, mod));
    return game;
}

void game_close(test_game *game) {
    vx_generator_destroy(game->generator);
    vx_writer_free(&game->recipe);
    vx_block_types_destroy(game->types);
}

uint16_t game_type(const test_game *game, const char *id) {
    uint16_t type = 0;
    assert_ok(vx_block_types_find(game->types, id, &type));
    return type;
}

vx_block game_block(const test_game *game, vx_ivec3 at) {
    vx_voxels voxels = vx_generate_chunk(game->generator, vx_chunk_of_block(at));
    vx_block block = vx_voxels_get(&voxels, vx_block_index(at));
    vx_voxels_free(&voxels);
    return block;
}

unsigned game_count(const test_game *game, vx_ivec3 chunk, uint16_t type) {
    vx_voxels voxels = vx_generate_chunk(game->generator, chunk);
    unsigned count = voxels.bits == 0 && voxels.uniform == type ? VX_CHUNK_VOLUME : 0;
    for (unsigned i = 0; voxels.bits && i < VX_CHUNK_VOLUME; i++)
        count += vx_block_type_number(vx_voxels_get(&voxels, i)) == type;
    vx_voxels_free(&voxels);
    return count;
}

uint64_t game_hash(const test_game *game, vx_ivec3 first, int side) {
    uint64_t hash = 0, *names = vx_alloc(game->types->all.count, sizeof *names);
    for (size_t type = 0; type < game->types->all.count; type++)
        names[type] = vx_key_string(game->types->all.items[type]->id.text).low;
    for (int i = 0; i < side * side * side; i++) {
        vx_voxels voxels = vx_generate_chunk(game->generator, cube_point(first, side, i));
        for (unsigned block = 0; block < (voxels.bits ? VX_CHUNK_VOLUME : 1); block++) {
            const vx_block found = vx_voxels_get(&voxels, block);
            hash =
                vx_mix64(hash + names[vx_block_type_number(found)] + vx_block_orientation(found));
        }
        vx_voxels_free(&voxels);
    }
    free(names);
    return hash;
}

void game_load_emitters(const test_game *game, vx_fields *fields, vx_ivec3 region) {
    vx_emitting_types emitting;
    vx_emitting_types_of(game->types, &emitting);
    vx_chunk_set chunks = vx_generator_chunks_with(game->generator, NULL, region, emitting.bits);
    vx_emitter_list list = {0};
    for (unsigned i = 0; i < VX_REGION_CHUNKS; i++) {
        if (!vx_chunk_set_has(&chunks, i))
            continue;
        vx_voxels voxels = vx_generate_chunk(game->generator, vx_chunk_at_index(region, i));
        vx_emitters_collect(&voxels, vx_chunk_at_index(region, i), &emitting, &list);
        vx_voxels_free(&voxels);
    }
    vx_fields_set_region(fields, region, list.items, list.count);
    vx_array_free(&list);
}

vx_ivec3 cube_point(vx_ivec3 first, int side, int index) {
    return vx_i3_add(first, vx_i3(index % side, index / side % side, index / side / side));
}

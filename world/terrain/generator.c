
#include "world/terrain/generator.h"
#include "world/terrain/chunk.h"
#include "world/terrain/scatter.h"

vx_err vx_generator_create(vx_bytes recipe, vx_generator **generator) {
    vx_generator *made = VX_NEW(vx_generator);
    vx_err err = vx_context(vx_recipe_read(recipe, &made->recipe), "terrain recipe");
    if (err) {
        vx_generator_destroy(made);
        return err;
    }
    made->recipe.hash = vx_key_bytes(recipe.data, recipe.size).low;
    vx_recipe_find_home(&made->recipe);
    *generator = made;
    return VX_OK;
}

void vx_generator_destroy(vx_generator *generator) {
    if (!generator)
        return;
    vx_recipe_free(&generator->recipe);
    free(generator);
}

size_t vx_generator_type_count(const vx_generator *generator) {
    size_t highest = VX_AIR;
    VX_EACH (rule, &generator->recipe.rules)
        highest = VX_MAX(highest, rule->type);
    VX_EACH (size, &generator->recipe.sizes)
        highest = VX_MAX(highest, size->core);
    VX_EACH (fixture, &generator->recipe.fixtures)
        highest = VX_MAX(highest, fixture->type);
    VX_EACH (shape, &generator->recipe.structures.shapes)
        VX_EACH (entry, &shape->palette)
            highest = VX_MAX(highest, vx_block_type_number(entry->block));
    return highest + 1;
}

vx_voxels vx_generate_chunk(const vx_generator *generator, vx_ivec3 chunk) {
    return vx_recipe_generate(generator, NULL, chunk);
}

vx_voxels vx_generate_chunk_at_seam(const vx_generator *generator, const vx_seam *seam,
                                    vx_ivec3 chunk) {
    return vx_recipe_generate(generator, seam, chunk);
}

/* No set stands for every type. */
static bool set_has(const uint64_t *types, uint16_t type) {
    return !types || types[type / 64] >> type % 64 & 1;
}

static bool may_hold(const vx_site *site, const vx_recipe *recipe, const uint64_t *types,
                     int lowest_solidity) {
    if (site->levels.max[VX_SOLIDITY] >= lowest_solidity)
        return true;
    vx_block_pattern stamps[VX_MAX_STAMPS];
    const size_t count = vx_site_stamps(site, recipe, stamps);
    for (size_t i = 0; i < count; i++)
        if (set_has(types, stamps[i].type))
            return true;
    return false;
}

/* After the last, z is past the box. */
static vx_ivec3 next_in_box(vx_ivec3 at, vx_ivec3 first, vx_ivec3 last) {
    if (at.x < last.x)
        return vx_i3(at.x + 1, at.y, at.z);
    return at.y < last.y ? vx_i3(first.x, at.y + 1, at.z) : vx_i3(first.x, first.y, at.z + 1);
}

static vx_chunk_set ground_with(const vx_recipe *recipe, vx_ivec3 region, const uint64_t *types) {
    int lowest_solidity = INT16_MAX;
    VX_EACH (rule, &recipe->rules)
        if (set_has(types, rule->type))
            lowest_solidity = VX_MIN(lowest_solidity, rule->levels.min[VX_SOLIDITY]);
    vx_chunk_set chunks = {{0}}, done = {{0}};
    vx_site site;
    for (unsigned index = 0; index < VX_REGION_CHUNKS; index++) {
        if (vx_chunk_set_has(&done, index))
            continue;
        const vx_ivec3 first = vx_chunk_at_index(region, index);
        const vx_ivec3 last =
            vx_site_focus(&site, recipe, first, vx_chunk_at_index(region, VX_REGION_CHUNKS - 1));
        for (vx_ivec3 at = first; at.z <= last.z; at = next_in_box(at, first, last)) {
            vx_site_scan(&site, recipe, at);
            vx_chunk_set_add(&done, vx_chunk_index(at));
            if (may_hold(&site, recipe, types, lowest_solidity))
                vx_chunk_set_add(&chunks, vx_chunk_index(at));
        }
    }
    return chunks;
}

static bool scatter_has(const vx_structures *structures, const vx_scatter *scatter,
                        const uint64_t *types) {
    VX_EACH (variant, &scatter->variants)
        VX_EACH (entry, &structures->shapes.items[variant->shape].palette)
            if (set_has(types, vx_block_type_number(entry->block)))
                return true;
    return false;
}

static void add_structures(const vx_recipe *recipe, vx_ivec3 region, const uint64_t *types,
                           vx_chunk_set *chunks) {
    vx_scatter wanted[VX_MAX_SCATTERS];
    size_t count = 0;
    VX_EACH (scatter, &recipe->structures.scatters)
        if (scatter_has(&recipe->structures, scatter, types))
            wanted[count++] = *scatter;
    if (!count)
        return;
    vx_sampler sampler;
    vx_sampler_init(&sampler, recipe, vx_chunk_at_index(region, 0));
    for (unsigned index = 0; index < VX_REGION_CHUNKS; index++)
        if (!vx_chunk_set_has(chunks, index) &&
            vx_scatter_may_reach(&sampler, wanted, count, vx_chunk_at_index(region, index)))
            vx_chunk_set_add(chunks, index);
}

static vx_chunk_set chunks_with(const vx_generator *generator, const vx_seam *seam, vx_ivec3 region,
                                const uint64_t *types) {
    vx_chunk_set chunks = ground_with(&generator->recipe, region, types);
    add_structures(&generator->recipe, region, types, &chunks);
    for (size_t i = 0; seam && i < seam->count; i++)
        if (vx_seam_is_new_maker(seam, i, generator))
            add_structures(&seam->elders[i].generator->recipe, region, types, &chunks);
    return chunks;
}

vx_chunk_set vx_generator_empty_chunks(const vx_generator *generator, const vx_seam *seam,
                                       vx_ivec3 region) {
    vx_chunk_set chunks = chunks_with(generator, seam, region, NULL);
    for (size_t i = 0; i < VX_COUNT(chunks.words); i++)
        chunks.words[i] = ~chunks.words[i];
    return chunks;
}

vx_chunk_set vx_generator_chunks_with(const vx_generator *generator, const vx_seam *seam,
                                      vx_ivec3 region, const uint64_t *types) {
    if (!set_has(types, VX_AIR))
        return chunks_with(generator, seam, region, types);
    vx_chunk_set all;
    memset(&all, 0xff, sizeof all);
    return all;
}

const vx_id *vx_generator_biome(const vx_generator *generator, vx_ivec3 block) {
    vx_sampler sampler;
    vx_sampler_init(&sampler, &generator->recipe, vx_chunk_of_block(block));
    const vx_sample sample = vx_sampler_at(&sampler, block, 1);
    const vx_biome *biome = vx_recipe_biome(&generator->recipe, &sample.levels);
    return biome ? &biome->id : NULL;
}

vx_err vx_generator_check_biome(const vx_generator *generator, const vx_id *id) {
    return vx_recipe_find_biome(&generator->recipe, id, &(size_t){0});
}

bool vx_generator_admits(const vx_generator *generator, const char *mod,
                         const vx_terrain_list *terrains) {
    return vx_recipe_admits(&generator->recipe, mod, terrains);
}

float vx_generator_spawn_height(const vx_generator *generator) {
    return generator->recipe.layout == VX_LAYOUT_PLANE ? 0 : VX_SPAWN_HEADROOM + 0.5f;
}

vx_pos vx_generator_spawn(const vx_generator *generator, uint32_t number) {
    return vx_find_spawn(generator, number);
}

/* One chunk from a recipe: scan, sample, choose, stamp, pack. */
#include "world/terrain/chunk.h"

#include "world/terrain/kernel.h"

enum { MAX_CHOICES = 256 };

typedef struct palette {
    size_t count;
    vx_block blocks[MAX_CHOICES];
} palette;

static uint32_t twice(int value) {
    return (uint16_t)value * 0x10001u;
}

static vx_candidate candidate_of(const vx_rule *rule, const vx_levels *bounds) {
    vx_candidate candidate = {.weight = rule->weight};
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        int shift = INT16_MIN - rule->levels.min[field];
        candidate.shift[field] = twice(shift);
        candidate.limit[field] = twice(rule->levels.max[field] + 1 + shift);
        candidate.depends_on[field] = field == VX_SOLIDITY /* which caves lower */ ||
                                      rule->levels.min[field] > bounds->min[field] ||
                                      rule->levels.max[field] < bounds->max[field];
    }
    return candidate;
}

/* Weights too great for 16-bit sums shrink in proportion, but none to nothing. */
static void fit_weights(vx_candidates *candidates) {
    uint32_t total = 0;
    for (size_t i = 0; i < candidates->count; i++)
        total += candidates->items[i].weight;
    for (size_t i = 0; i < candidates->count; i++) {
        uint32_t weight = candidates->items[i].weight;
        if (total > UINT16_MAX)
            weight = weight * (UINT16_MAX - VX_MAX_RULES) / total + 1;
        candidates->items[i].weight = twice((int)weight);
    }
}

/* Finds the rules that may apply somewhere in the chunk. The palette gets their types, then air. */
static void gather_candidates(const vx_recipe *recipe, const vx_levels *bounds,
                              vx_candidates *candidates, palette *types) {
    candidates->count = types->count = 0;
    candidates->lowest_solidity = INT16_MAX;
    VX_EACH (rule, &recipe->rules) {
        if (!vx_levels_overlap(&rule->levels, bounds))
            continue;
        if (types->count && types->blocks[types->count - 1] == rule->type)
            candidates->items[candidates->count - 1].next_choice = 0;
        else
            types->blocks[types->count++] = rule->type;
        vx_candidate *candidate = &candidates->items[candidates->count++];
        *candidate = candidate_of(rule, bounds);
        candidate->next_choice = twice(1);
        if (rule->levels.min[VX_SOLIDITY] < candidates->lowest_solidity)
            candidates->lowest_solidity = rule->levels.min[VX_SOLIDITY];
    }
    types->blocks[types->count++] = VX_AIR;
    fit_weights(candidates);
}

static void choose_blocks(const vx_recipe *recipe, const vx_site *site, palette *types,
                          uint8_t choices[VX_CHUNK_VOLUME]) {
    const vx_kernel *kernel = vx_kernel_in_use();
    vx_lattice lattice;
    vx_candidates candidates;
    kernel->sample(recipe, site, &lattice);
    gather_candidates(recipe, &lattice.bounds, &candidates, types);
    candidates.random_key = vx_terrain_hash(recipe, VX_SALT_CHOICE, site->chunk);
    if (candidates.count)
        kernel->choose(&lattice, &candidates, (uint8_t)(types->count - 1), choices);
    else
        memset(choices, 0, VX_CHUNK_VOLUME);
}

static void apply_stamp(const vx_block_pattern *stamp, palette *types,
                        uint8_t choices[VX_CHUNK_VOLUME]) {
    size_t choice = 0;
    while (choice < types->count && types->blocks[choice] != stamp->type)
        choice++;
    if (choice == types->count)
        types->blocks[types->count++] = stamp->type;
    for (int z = stamp->first.z; z <= stamp->last.z; z += stamp->step.z)
        for (int y = stamp->first.y; y <= stamp->last.y; y += stamp->step.y)
            for (int x = stamp->first.x; x <= stamp->last.x; x += stamp->step.x)
                choices[vx_block_index(vx_i3(x, y, z))] = (uint8_t)choice;
}

static bool has_terrain(const vx_site *site, const vx_recipe *recipe) {
    VX_EACH (rule, &recipe->rules)
        if (rule->levels.min[VX_SOLIDITY] <= site->levels.max[VX_SOLIDITY])
            return true;
    return false;
}

vx_voxels vx_recipe_generate(const vx_recipe *recipe, vx_ivec3 chunk) {
    _Static_assert(VX_MAX_RULE_TYPES + 1 + VX_MAX_PLANETOID_SIZES + VX_MAX_FIXTURES <= MAX_CHOICES,
                   "a choice must fit a byte");
    vx_site site;
    vx_site_focus(&site, recipe, chunk, chunk);
    vx_site_scan(&site, recipe, chunk);
    vx_block_pattern stamps[VX_MAX_STAMPS];
    size_t stamp_count = vx_site_stamps(&site, recipe, stamps);
    if (stamp_count == 0 && !has_terrain(&site, recipe))
        return (vx_voxels){0};
    palette types;
    uint8_t choices[VX_CHUNK_VOLUME];
    choose_blocks(recipe, &site, &types, choices);
    for (size_t i = 0; i < stamp_count; i++)
        apply_stamp(&stamps[i], &types, choices);
    if (types.count == 1)
        return (vx_voxels){0};
    return vx_voxels_pack(types.blocks, types.count, choices);
}

/* The same sums in the same order as the kernel's, for one block. */
static int16_t level_at(const int16_t *levels, vx_ivec3 inside) {
    int planes[2];
    for (int z = 0; z < 2; z++) {
        int lines[2];
        for (int y = 0; y < 2; y++) {
            int line =
                (inside.z / VX_LATTICE_STEP + z) * VX_LATTICE_SIDE + inside.y / VX_LATTICE_STEP + y;
            int point = line * VX_LATTICE_SIDE + inside.x / VX_LATTICE_STEP;
            lines[y] =
                vx_level_between(levels[point], levels[point + 1], inside.x % VX_LATTICE_STEP);
        }
        planes[z] = vx_level_between(lines[0], lines[1], inside.y % VX_LATTICE_STEP);
    }
    return (int16_t)vx_level_between(planes[0], planes[1], inside.z % VX_LATTICE_STEP);
}

vx_levels vx_recipe_levels_at(const vx_recipe *recipe, vx_ivec3 block) {
    const vx_ivec3 chunk = vx_chunk_of_block(block);
    vx_site site;
    vx_site_focus(&site, recipe, chunk, chunk);
    vx_site_scan(&site, recipe, chunk);
    vx_lattice lattice;
    vx_kernel_in_use()->sample(recipe, &site, &lattice);
    vx_ivec3 inside = vx_i3_sub(block, vx_i3_scale(site.chunk, VX_CHUNK_SIDE));
    vx_levels levels;
    for (int field = 0; field < VX_NOISE_FIELDS; field++)
        levels.min[field] = levels.max[field] = level_at(lattice.levels[field], inside);
    return levels;
}

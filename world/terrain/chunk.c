/* One chunk from a recipe: scan, sample, choose, add structures, stamp, pack. */
#include "world/terrain/chunk.h"

#include "world/terrain/canvas.h"
#include "world/terrain/scatter.h"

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
                              vx_candidates *candidates, vx_canvas *types) {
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

static void choose_blocks(vx_sampler *sampler, vx_canvas *canvas) {
    const vx_lattice *lattice = vx_sampler_sample_chunk(sampler);
    vx_candidates candidates;
    gather_candidates(sampler->recipe, &lattice->bounds, &candidates, canvas);
    if (!candidates.count) {
        canvas->count = 0;
        return;
    }
    candidates.random_key = vx_terrain_hash(sampler->recipe, VX_SALT_CHOICE, sampler->site.chunk);
    vx_kernel_in_use()->choose(lattice, &candidates, (uint8_t)(canvas->count - 1), canvas->choices);
}

static void apply_stamp(const vx_block_pattern *stamp, vx_canvas *canvas) {
    const vx_paint paint = vx_canvas_paint(canvas, stamp->type);
    for (int z = stamp->first.z; z <= stamp->last.z; z += stamp->step.z)
        for (int y = stamp->first.y; y <= stamp->last.y; y += stamp->step.y)
            for (int x = stamp->first.x; x <= stamp->last.x; x += stamp->step.x)
                vx_canvas_set(canvas, vx_block_index(vx_i3(x, y, z)), paint);
}

static bool has_terrain(const vx_site *site, const vx_recipe *recipe) {
    VX_EACH (rule, &recipe->rules)
        if (rule->levels.min[VX_SOLIDITY] <= site->levels.max[VX_SOLIDITY])
            return true;
    return false;
}

/* A structure that touches several regions is drawn only by the recipe of the one that was explored
 * first. `own` is the recipe of the region that `seam` is for. */
static const vx_generator *owner_of(const vx_placement *placement, const vx_generator *own,
                                    const vx_seam *seam, vx_ivec3 region) {
    const vx_elder *first = NULL;
    for (size_t i = 0; seam && i < seam->count; i++) {
        const vx_elder *elder = &seam->elders[i];
        if (vx_placement_touches(placement, vx_i3_add(region, elder->offset)) &&
            (!first || elder->rank < first->rank))
            first = elder;
    }
    return first ? first->generator : own;
}

static void draw_structures(vx_sampler *sampler, const vx_generator *maker, const vx_generator *own,
                            const vx_seam *seam, vx_canvas *canvas) {
    const vx_structures *structures = &maker->recipe.structures;
    const vx_ivec3 chunk = sampler->site.chunk;
    vx_placements found;
    vx_placements_init(&found);
    vx_scatter_find(sampler, structures->scatters.items, structures->scatters.count, &found);
    VX_EACH (placement, &found)
        if (owner_of(placement, own, seam, vx_region_of_chunk(chunk)) == maker)
            vx_canvas_draw(canvas, chunk, structures, placement);
    vx_placements_free(&found);
}

static vx_voxels generate(const vx_recipe *recipe, const vx_generator *own, const vx_seam *seam,
                          vx_ivec3 chunk) {
    vx_sampler sampler;
    vx_sampler_init(&sampler, recipe, chunk);
    vx_canvas canvas;
    vx_canvas_init(&canvas);
    vx_block_pattern stamps[VX_MAX_STAMPS];
    const size_t stamp_count = vx_site_stamps(&sampler.site, recipe, stamps);
    if (has_terrain(&sampler.site, recipe))
        choose_blocks(&sampler, &canvas);
    if (own)
        draw_structures(&sampler, own, own, seam, &canvas);
    for (size_t i = 0; seam && i < seam->count; i++)
        if (vx_seam_is_new_maker(seam, i, own)) {
            vx_sampler_init(&sampler, &seam->elders[i].generator->recipe, chunk);
            draw_structures(&sampler, seam->elders[i].generator, own, seam, &canvas);
        }
    for (size_t i = 0; i < stamp_count; i++)
        apply_stamp(&stamps[i], &canvas);
    return vx_canvas_finish(&canvas);
}

bool vx_seam_is_new_maker(const vx_seam *seam, size_t index, const vx_generator *own) {
    const vx_generator *maker = seam->elders[index].generator;
    for (size_t i = 0; i < index; i++)
        if (seam->elders[i].generator == maker)
            return false;
    return maker && maker != own && maker->recipe.structures.scatters.count;
}

vx_voxels vx_recipe_generate_ground(const vx_recipe *recipe, vx_ivec3 chunk) {
    return generate(recipe, NULL, NULL, chunk);
}

vx_voxels vx_recipe_generate(const vx_generator *generator, const vx_seam *seam, vx_ivec3 chunk) {
    return generate(&generator->recipe, generator, seam, chunk);
}

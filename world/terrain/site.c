#include "world/terrain/site.h"

/* How deep in the planetoid the nearest lattice point of the chunks from `first` to `last` is, at
 * most.
 */
static inline float depth_in(const vx_planetoid *planetoid, vx_ivec3 first, vx_ivec3 last) {
    vx_ivec3 offset = planetoid->centre;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        offset.v[axis] -= VX_CLAMP(offset.v[axis], first.v[axis] * VX_CHUNK_SIDE,
                                   (last.v[axis] + 1) * VX_CHUNK_SIDE);
    return (float)planetoid->radius - vx_v3_length(vx_i3_to_v3(offset));
}

static float reach_of_planetoids(const vx_recipe *recipe) {
    return VX_MAX(VX_SKY_HEIGHT + recipe->relief, VX_CALM_DISTANCE + recipe->gap);
}

vx_ivec3 vx_site_focus(vx_site *site, const vx_recipe *recipe, vx_ivec3 first, vx_ivec3 last) {
    site->around.count = 0;
    if (recipe->layout != VX_LAYOUT_BODIES)
        return last;
    const vx_ivec3 cell = vx_cell_of_chunk(recipe, first);
    for (int axis = 0; axis < 3; axis++)
        while (vx_cell_of_chunk(recipe, last).v[axis] != cell.v[axis])
            last.v[axis]--;
    vx_planetoids all;
    vx_cell_planetoids(recipe, cell, &all);
    for (size_t i = 0; i < all.count; i++)
        if (depth_in(&all.items[i], first, last) > -reach_of_planetoids(recipe))
            site->around.items[site->around.count++] = all.items[i];
    return last;
}

/* Finding a cell's planetoids costs a fifth of a chunk, and a thread's next chunk is mostly near
 * its last. So each thread remembers a cube of eight cells. */
void vx_site_focus_cell(vx_site *site, const vx_recipe *recipe, vx_ivec3 cell) {
    static _Thread_local struct known_cell {
        uint64_t recipe;
        vx_ivec3 cell;
        vx_planetoids planetoids;
    } cube[8];
    site->around.count = 0;
    if (recipe->layout != VX_LAYOUT_BODIES)
        return;
    struct known_cell *known = &cube[(cell.x & 1) | (cell.y & 1) << 1 | (cell.z & 1) << 2];
    if (!known->planetoids.count || known->recipe != recipe->hash ||
        !vx_i3_equal(known->cell, cell)) {
        known->recipe = recipe->hash;
        known->cell = cell;
        vx_cell_planetoids(recipe, cell, &known->planetoids);
    }
    site->around.count = known->planetoids.count;
    memcpy(site->around.items, known->planetoids.items,
           known->planetoids.count * sizeof(vx_planetoid));
}

/* Returns the greatest depth that the chunk may have before relief is added. */
static float gather_planetoids(vx_site *site, const vx_recipe *recipe) {
    const float reach = reach_of_planetoids(recipe);
    float deepest = -reach;
    for (size_t i = 0; i < site->around.count; i++) {
        const vx_planetoid *planetoid = &site->around.items[i];
        float depth = depth_in(planetoid, site->chunk, site->chunk);
        if (depth > -reach)
            site->near.items[site->near.count++] = *planetoid;
        deepest = VX_MAX(deepest, depth);
    }
    return deepest;
}

void vx_site_scan(vx_site *site, const vx_recipe *recipe, vx_ivec3 chunk) {
    site->chunk = chunk;
    site->near.count = 0;
    float deepest = recipe->layout == VX_LAYOUT_BODIES ? gather_planetoids(site, recipe)
                                                       : -0.5f - (float)chunk.y * VX_CHUNK_SIDE;
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        site->levels.min[field] = -VX_LEVEL_LIMIT;
        site->levels.max[field] = VX_LEVEL_LIMIT;
    }
    const float sky = -VX_SKY_HEIGHT * VX_LEVELS_PER_BLOCK;
    float level = (deepest + recipe->relief) * VX_LEVELS_PER_BLOCK + 1; /* 1 covers rounding */
    site->levels.min[VX_SOLIDITY] = (int16_t)sky;
    site->levels.max[VX_SOLIDITY] = (int16_t)VX_CLAMP(level, sky, VX_LEVEL_LIMIT);
}

/* Cuts the stamp down to the chunk. False if none of it is left. */
static bool clip(vx_block_pattern *stamp) {
    for (int axis = 0; axis < 3; axis++) {
        int32_t *first = &stamp->first.v[axis], step = stamp->step.v[axis];
        if (*first < 0)
            *first = (*first % step + step) % step;
        stamp->last.v[axis] = VX_MIN(stamp->last.v[axis], VX_CHUNK_SIDE - 1);
        if (*first > stamp->last.v[axis])
            return false;
    }
    return true;
}

static vx_block_pattern core_bar(const vx_planetoid *planetoid, vx_ivec3 corner, int axis) {
    vx_ivec3 centre = vx_i3_sub(planetoid->centre, corner);
    vx_block_pattern bar = {planetoid->core, centre, centre, vx_i3(1, 1, 1)};
    bar.first.v[axis]--;
    bar.last.v[axis]++;
    return bar;
}

static vx_block_pattern fixture_stamp(const vx_fixture *fixture, vx_ivec3 corner) {
    vx_ivec3 at = vx_i3_sub(fixture->at, corner);
    vx_block_pattern stamp = {fixture->type, at, at, vx_i3(1, 1, 1)};
    for (int axis = 0; axis < 3; axis++) {
        int32_t spacing = fixture->spacing.v[axis];
        if (spacing == 0)
            continue;
        stamp.step.v[axis] = spacing;
        stamp.first.v[axis] %= spacing;
        if (axis != 1)
            stamp.last.v[axis] = VX_CHUNK_SIDE;
    }
    return stamp;
}

size_t vx_site_stamps(const vx_site *site, const vx_recipe *recipe,
                      vx_block_pattern stamps[VX_MAX_STAMPS]) {
    vx_ivec3 corner = vx_i3_scale(site->chunk, VX_CHUNK_SIDE);
    size_t count = 0;
    for (size_t i = 0; i < site->near.count; i++) {
        /* Most cores are far off, and clip() would divide to find that out. */
        if (!vx_coordinates_within(vx_i3_sub(site->near.items[i].centre, corner), -1,
                                   VX_CHUNK_SIDE + 1))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            stamps[count] = core_bar(&site->near.items[i], corner, axis);
            count += clip(&stamps[count]);
        }
    }
    VX_EACH (fixture, &recipe->fixtures) {
        stamps[count] = fixture_stamp(fixture, corner);
        count += clip(&stamps[count]);
    }
    return count;
}

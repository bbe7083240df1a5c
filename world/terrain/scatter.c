#include "world/terrain/scatter.h"

enum {
    /* Air of a lower solidity is no root. Most of the sky is ruled out by that. */
    LOWEST_ROOT_LEVEL = -3 * VX_LEVELS_PER_BLOCK,
    SLACK = 1, /* blocks by which interpolation may move the surface */
};

/* One search for the roots of one scatter. */
typedef struct search {
    vx_sampler *sampler;
    const vx_scatter *scatter;
    vx_ivec3 low;                    /* the chunk's first block */
    int lowest_level, highest_level; /* of a root */
    float top, bottom;               /* the heights over the bare shape between which roots lie */
    vx_placements *found;            /* NULL if it only asks whether there may be any */
    bool may_reach;
} search;

/* The plane, or a side of a planetoid. Places on it are `u` and `v`, and a height. */
typedef struct face {
    const vx_planetoid *body;
    vx_ivec3 origin;
    vx_side up;
    int axis, sign, u_axis, v_axis;
    int32_t u, v, height; /* the chunk's least */
} face;

static void append(vx_placements *list, vx_placement placement) {
    if (list->count == list->capacity) {
        vx_placement *longer = vx_alloc(list->capacity *= 2, sizeof *longer);
        memcpy(longer, list->items, list->count * sizeof *longer);
        vx_placements_free(list);
        list->items = longer;
    }
    list->items[list->count++] = placement;
}

static inline vx_ivec3 block_on(const face *side, int32_t u, int32_t v, int32_t height) {
    const int32_t h = side->sign * height;
    return vx_i3_add(side->origin, side->axis == 0   ? vx_i3(h, u, v)
                                   : side->axis == 1 ? vx_i3(v, h, u)
                                                     : vx_i3(u, v, h));
}

bool vx_is_on_surface(vx_sampler *sampler, vx_ivec3 at, vx_side up) {
    const int axis = (int)up / 2, level = vx_sampler_solidity(sampler, at, axis);
    return level < 0 && level >= LOWEST_ROOT_LEVEL &&
           vx_sampler_solidity(sampler, vx_i3_sub(at, vx_side_normal(up)), axis) >= 0;
}

static bool is_on_cave_floor(const search *job, vx_ivec3 at, vx_side up) {
    const int axis = (int)up / 2;
    if (!vx_sampler_in_cave(job->sampler, at, axis))
        return false;
    return !vx_sampler_in_cave(job->sampler, vx_i3_sub(at, vx_side_normal(up)), axis);
}

static bool list_has(const vx_number_list *list, size_t number) {
    VX_EACH (item, list)
        if (*item == number)
            return true;
    return list->count == 0;
}

static bool ground_suits(const search *job, const face *side, vx_ivec3 root) {
    const vx_scatter *scatter = job->scatter;
    const vx_recipe *recipe = job->sampler->recipe;
    const vx_sample ground =
        vx_sampler_at(job->sampler, vx_i3_sub(root, vx_side_normal(side->up)), side->axis);
    if (ground.type == VX_AIR || !list_has(&scatter->ground, ground.type) ||
        !vx_levels_overlap(&scatter->levels, &ground.levels))
        return false;
    if (!scatter->biomes.count)
        return true;
    const vx_biome *biome = vx_recipe_biome(recipe, &ground.levels);
    return biome && list_has(&scatter->biomes, (size_t)(biome - recipe->biomes.items));
}

/* At each corner, the surface is no more than `slope` blocks above or below the root's. */
static bool is_level_enough(const search *job, const face *side, const vx_placement *placement) {
    const int32_t across = placement->variant->extent.across, slope = job->scatter->slope;
    for (int corner = 0; slope != VX_ANY_SLOPE && corner < 4; corner++) {
        face moved = *side;
        moved.origin = placement->root;
        const int32_t u = corner & 1 ? across : -across, v = corner & 2 ? across : -across;
        if (vx_sampler_solidity(job->sampler, block_on(&moved, u, v, slope), side->axis) >= 0 ||
            vx_sampler_solidity(job->sampler, block_on(&moved, u, v, -1 - slope), side->axis) < 0)
            return false;
    }
    return true;
}

/* Leaves the gaps between planetoids open for jumping. */
static bool has_headroom(const search *job, const face *side, const vx_placement *placement) {
    const vx_recipe *recipe = job->sampler->recipe;
    const int32_t above = placement->variant->extent.above;
    if (!vx_planetoid_is_seen(recipe, side->body, placement->low, placement->high))
        return false;
    if (above <= 0)
        return true;
    const vx_planetoids *others =
        vx_sampler_planetoids(job->sampler, vx_chunk_of_block(placement->root));
    for (size_t i = 0; i < others->count; i++) {
        const vx_planetoid *other = &others->items[i];
        const int64_t least = other->radius + (int32_t)recipe->gap + above;
        if (vx_i3_length_squared(vx_i3_sub(placement->root, other->centre)) < least * least &&
            !vx_i3_equal(other->centre, side->origin))
            return false;
    }
    return true;
}

static bool crowds_the_spawn(const search *job, const vx_placement *placement) {
    const int32_t clearing = job->scatter->clearing;
    const vx_ivec3 margin = vx_i3(clearing, clearing, clearing);
    return clearing > 0 &&
           vx_box_holds(vx_i3_sub(placement->low, margin), vx_i3_add(placement->high, margin),
                        job->sampler->recipe->home);
}

static void try_root(const search *job, const face *side, vx_placement placement, bool near_spawn) {
    const vx_extent extent = placement.variant->extent;
    const vx_ivec3 across = vx_i3(extent.across, extent.across, extent.across);
    placement.low = vx_i3_sub(placement.root, across);
    placement.high = vx_i3_add(placement.root, across);
    const int32_t height = placement.root.v[side->axis];
    placement.low.v[side->axis] = height - (side->sign > 0 ? extent.below : extent.above);
    placement.high.v[side->axis] = height + (side->sign > 0 ? extent.above : extent.below);
    if (vx_block_in_world(placement.low) && vx_block_in_world(placement.high) &&
        (near_spawn || !crowds_the_spawn(job, &placement)) &&
        (!side->body || has_headroom(job, side, &placement)) &&
        ground_suits(job, side, placement.root) && is_level_enough(job, side, &placement))
        append(job->found, placement);
}

static const vx_variant *pick_variant(const vx_scatter *scatter, vx_random *random) {
    const vx_variant *variant = scatter->variants.items;
    for (uint32_t point = vx_random_below(random, scatter->total_weight); point >= variant->weight;
         variant++)
        point -= variant->weight;
    return variant;
}

/* Narrows the heights to those at which the column can have a root. */
static void bound_heights(const search *job, const face *side, int32_t u, int32_t v, int32_t *low,
                          int32_t *high) {
    if (!side->body) {
        *low = VX_MAX(*low, (int32_t)job->bottom - 1);
        *high = VX_MIN(*high, (int32_t)job->top + 1);
        return;
    }
    const float aside = (float)u * (float)u + (float)v * (float)v;
    const float outer = VX_MAX((float)side->body->radius + job->top, 0);
    const float inner = VX_MAX((float)side->body->radius + job->bottom, 0);
    *high = VX_MIN(*high, (int32_t)sqrtf(VX_MAX(outer * outer - aside, 0)));
    *low = VX_MAX(*low, (int32_t)sqrtf(VX_MAX(inner * inner - aside, 0)));
    /* Anything lower belongs to another side. */
    *low = VX_MAX(*low, VX_MAX(abs(u), abs(v)) + 1);
}

/* A bit for each block of a chunk's column that is worth a closer look. */
static unsigned likely_roots(const search *job, const face *side, vx_ivec3 block) {
    const vx_column_scan scan =
        vx_sampler_scan(job->sampler, block, side->axis, job->lowest_level, job->highest_level);
    if (job->scatter->in_caves)
        return scan.within;
    return scan.within &
           (side->sign > 0 ? scan.over << 1 | 1 : scan.over >> 1 | 1u << (VX_CHUNK_SIDE - 1));
}

static void try_column(search *job, const face *side, int32_t u, int32_t v, vx_random random,
                       bool near_spawn) {
    const vx_variant *variant = pick_variant(job->scatter, &random);
    const vx_extent extent = variant->extent;
    if (u + extent.across < side->u || u - extent.across >= side->u + VX_CHUNK_SIDE ||
        v + extent.across < side->v || v - extent.across >= side->v + VX_CHUNK_SIDE)
        return;
    int32_t low = side->height - extent.above,
            high = side->height + VX_CHUNK_SIDE - 1 + extent.below;
    bound_heights(job, side, u, v, &low, &high);
    job->may_reach |= low <= high;
    if (!job->found)
        return;
    const unsigned orientation =
        vx_upright(side->up) + (job->scatter->turns ? vx_random_below(&random, 4) : 0);
    /* A chunk at a time. `start` is the height of its lowest layer. */
    for (int32_t start = side->height + ((low - side->height) & -VX_CHUNK_SIDE);
         low <= high && start <= high; start += VX_CHUNK_SIDE)
        for (unsigned likely = likely_roots(job, side, block_on(side, u, v, start)); likely;
             likely &= likely - 1) {
            const int bit = __builtin_ctz(likely);
            const int32_t height = start + (side->sign > 0 ? bit : VX_CHUNK_SIDE - 1 - bit);
            const vx_ivec3 at = block_on(side, u, v, height);
            if (height >= low && height <= high &&
                (job->scatter->in_caves ? is_on_cave_floor(job, at, side->up)
                                        : vx_is_on_surface(job->sampler, at, side->up)))
                try_root(job, side,
                         (vx_placement){job->scatter, variant, at, .orientation = orientation},
                         near_spawn);
        }
}

static int32_t divide_down(int32_t value, int32_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static void try_grid(search *job, const face *side, uint64_t key) {
    const vx_scatter *scatter = job->scatter;
    const int32_t spacing = scatter->spacing, across = scatter->extent.across;
    const uint32_t play = (uint32_t)(spacing - scatter->apart + 1);
    const int32_t first_u = divide_down(side->u - across, spacing) * spacing,
                  first_v = divide_down(side->v - across, spacing) * spacing;
    for (int32_t v = first_v; v < side->v + VX_CHUNK_SIDE + across; v += spacing)
        for (int32_t u = first_u; u < side->u + VX_CHUNK_SIDE + across; u += spacing) {
            const uint64_t bits =
                vx_mix64(key + ((uint64_t)(uint32_t)v << 32 | (uint32_t)u) * 0x9e3779b97f4a7c15u);
            if ((int32_t)(bits & (VX_CERTAIN - 1)) < scatter->chance)
                try_column(job, side, u + (int32_t)((bits >> 16 & 0xffff) * play >> 16),
                           v + (int32_t)((bits >> 32 & 0xffff) * play >> 16), (vx_random){bits},
                           false);
        }
}

static void try_near_spawn(search *job, const face *side, uint64_t key) {
    VX_EACH (offset, &job->scatter->near_spawn) {
        const vx_ivec3 step =
            vx_orientation_apply(vx_upright(side->up), vx_i3(offset->x, 0, offset->z));
        const vx_ivec3 at = vx_i3_sub(vx_i3_add(job->sampler->recipe->home, step), side->origin);
        try_column(job, side, at.v[side->u_axis], at.v[side->v_axis], (vx_random){vx_mix64(++key)},
                   true);
    }
}

/* Of the range from `low` to `high`, the least magnitude. */
static int32_t nearest_to_zero(int32_t low, int32_t high) {
    return VX_MAX(VX_MAX(low, -high), 0);
}

static void try_face(search *job, const vx_planetoid *body, vx_side up) {
    const vx_recipe *recipe = job->sampler->recipe;
    const vx_extent extent = job->scatter->extent;
    const int axis = (int)up / 2;
    face side = {body,
                 body ? body->centre : vx_i3(0, 0, 0),
                 up,
                 axis,
                 up % 2 ? -1 : 1,
                 (axis + 1) % 3,
                 .v_axis = (axis + 2) % 3};
    const vx_ivec3 corner = vx_i3_sub(job->low, side.origin);
    side.u = corner.v[side.u_axis];
    side.v = corner.v[side.v_axis];
    side.height = side.sign > 0 ? corner.v[axis] : 1 - VX_CHUNK_SIDE - corner.v[axis];
    const int32_t highest = side.height + VX_CHUNK_SIDE - 1 + extent.below,
                  beyond = VX_CHUNK_SIDE - 1 + extent.across;
    if (body ? highest <= VX_MAX(nearest_to_zero(side.u - extent.across, side.u + beyond),
                                 nearest_to_zero(side.v - extent.across, side.v + beyond))
             : highest < (int32_t)job->bottom - 1 ||
                   side.height - extent.above > (int32_t)job->top + 1)
        return;
    const uint64_t key =
        vx_mix64(vx_terrain_hash(recipe, VX_SALT_SPAWN, side.origin) ^ (job->scatter->salt + up));
    if (job->scatter->chance)
        try_grid(job, &side, key);
    if (up == recipe->home_up && (!body || body->home))
        try_near_spawn(job, &side, key);
}

static search begin(vx_sampler *sampler, const vx_scatter *scatter, vx_ivec3 chunk,
                    vx_placements *found) {
    search job = {sampler,           scatter, vx_i3_scale(chunk, VX_CHUNK_SIDE),
                  LOWEST_ROOT_LEVEL, -1,      .found = found};
    const float relief = sampler->recipe->relief + SLACK;
    /* A root is next to a block of solidity 0 or more. */
    job.top = relief + 1;
    job.bottom = -relief;
    if (scatter->in_caves) {
        job.lowest_level = VX_MAX(scatter->levels.min[VX_SOLIDITY] + LOWEST_ROOT_LEVEL, 0);
        job.highest_level = VX_MIN(scatter->levels.max[VX_SOLIDITY], VX_LEVEL_LIMIT - 1);
        job.top = relief - (float)job.lowest_level / VX_LEVELS_PER_BLOCK;
        job.bottom = -relief - (float)job.highest_level / VX_LEVELS_PER_BLOCK;
    }
    return job;
}

/* A planetoid, and the squares of the distances from its centre to the chunk's blocks. */
typedef struct near_body {
    vx_planetoid body;
    int64_t nearest, farthest;
    unsigned sides; /* a bit for each whose structures may reach the chunk */
} near_body;

static int32_t reach_of(vx_extent extent) {
    const int32_t height = VX_MAX(abs(extent.above), abs(extent.below));
    return (int32_t)sqrtf((float)(2 * extent.across * extent.across + height * height)) + 1;
}

/* `reach` is from a planetoid's radius, and `spread` is past the edge of a side. */
static size_t gather_bodies(vx_sampler *sampler, vx_ivec3 chunk, int32_t reach, int32_t spread,
                            near_body bodies[VX_MAX_CELL_PLANETOIDS]) {
    const vx_planetoids *all = vx_sampler_planetoids(sampler, chunk);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const vx_ivec3 low = vx_i3_sub(vx_i3_scale(chunk, VX_CHUNK_SIDE), all->items[i].centre);
        const int32_t outer = all->items[i].radius + reach;
        if (!vx_coordinates_within(low, -outer - VX_CHUNK_SIDE, outer + 1))
            continue;
        vx_ivec3 nearest, farthest;
        for (int axis = 0; axis < 3; axis++) {
            nearest.v[axis] = nearest_to_zero(low.v[axis], low.v[axis] + VX_CHUNK_SIDE - 1);
            farthest.v[axis] = VX_MAX(-low.v[axis], low.v[axis] + VX_CHUNK_SIDE - 1);
        }
        if (vx_i3_length_squared(nearest) > (int64_t)outer * outer)
            continue;
        unsigned sides = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int32_t aside =
                VX_MAX(nearest.v[(axis + 1) % 3], nearest.v[(axis + 2) % 3]) - spread;
            sides |=
                (unsigned)((low.v[axis] + VX_CHUNK_SIDE - 1 > aside) | (-low.v[axis] > aside) << 1)
                << 2 * axis;
        }
        bodies[count++] = (near_body){all->items[i], vx_i3_length_squared(nearest),
                                      vx_i3_length_squared(farthest), sides};
    }
    return count;
}

static void try_body(search *job, const near_body *near) {
    const int32_t reach = reach_of(job->scatter->extent) + 2;
    const int64_t outer = near->body.radius + (int32_t)job->top + reach,
                  inner = VX_MAX(near->body.radius + (int32_t)job->bottom - reach, 0);
    if (near->nearest <= outer * outer && near->farthest >= inner * inner)
        for (unsigned sides = near->sides; sides; sides &= sides - 1)
            try_face(job, &near->body, (vx_side)__builtin_ctz(sides));
}

/* A single block on the surface has its root in the chunk, so the chunk's own bounds tell. */
static bool is_ruled_out(const vx_sampler *sampler, const vx_scatter *scatter) {
    const vx_levels *bounds = sampler->sampled ? &sampler->lattice.bounds : &sampler->site.levels;
    return !scatter->in_caves && !scatter->extent.across && !scatter->extent.above &&
           !scatter->extent.below &&
           (bounds->min[VX_SOLIDITY] >= 0 || bounds->max[VX_SOLIDITY] < LOWEST_ROOT_LEVEL);
}

static bool run(vx_sampler *sampler, const vx_scatter *scatters, size_t count, vx_ivec3 chunk,
                vx_placements *found) {
    const vx_recipe *recipe = sampler->recipe;
    int32_t reach = 0, spread = 0;
    for (size_t i = 0; i < count; i++) {
        reach = VX_MAX(reach, reach_of(scatters[i].extent));
        spread = VX_MAX(spread, scatters[i].extent.across + scatters[i].extent.below);
    }
    near_body bodies[VX_MAX_CELL_PLANETOIDS];
    const size_t body_count =
        count ? gather_bodies(sampler, chunk, reach + (int32_t)recipe->relief + SLACK + 4, spread,
                              bodies)
              : 0;
    const bool is_plane = recipe->layout == VX_LAYOUT_PLANE;
    bool near_home = is_plane;
    for (size_t n = 0; n < body_count; n++)
        near_home |= bodies[n].body.home;
    for (size_t i = 0; i < count && (is_plane || body_count); i++) {
        if ((!scatters[i].chance && !near_home) || (found && is_ruled_out(sampler, &scatters[i])))
            continue;
        search job = begin(sampler, &scatters[i], chunk, found);
        if (is_plane)
            try_face(&job, NULL, VX_SIDE_POS_Y);
        for (size_t n = 0; n < body_count; n++)
            if (scatters[i].chance || bodies[n].body.home)
                try_body(&job, &bodies[n]);
        if (job.may_reach && !found)
            return true;
    }
    return false;
}

static int compare(const void *first, const void *second) {
    const vx_placement *a = first, *b = second;
    if (a->scatter != b->scatter)
        return a->scatter < b->scatter ? -1 : 1;
    for (int axis = 0; axis < 3; axis++)
        if (a->root.v[axis] != b->root.v[axis])
            return a->root.v[axis] < b->root.v[axis] ? -1 : 1;
    if (a->variant != b->variant)
        return a->variant < b->variant ? -1 : 1;
    return (int)a->orientation - (int)b->orientation;
}

void vx_scatter_find(vx_sampler *sampler, const vx_scatter *scatters, size_t count,
                     vx_placements *found) {
    run(sampler, scatters, count, sampler->site.chunk, found);
    if (found->count > 1)
        qsort(found->items, found->count, sizeof *found->items, compare);
}

bool vx_scatter_may_reach(vx_sampler *sampler, const vx_scatter *scatters, size_t count,
                          vx_ivec3 chunk) {
    return run(sampler, scatters, count, chunk, NULL);
}

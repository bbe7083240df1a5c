/* Places to start. */
#include "world/terrain/chunk.h"
#include "world/terrain/generator.h"

enum {
    PLANE_SPACING = 24, /* blocks between spots */
    SPOTS_PER_NODE = 8,
    CLEARANCE = 24, /* blocks from a spot to other planetoids, whose pull would upset it */
    MAX_ATTEMPTS = 16,
};

static uint64_t power(uint64_t side, int dimensions) {
    return dimensions == 2 ? side * side : side * side * side;
}

/* Numbers the points of a grid outward from the origin, shell after shell, along x and z, and in
 * three dimensions along y too. Each shell adds a face on one side of each axis, by turns. */
static vx_ivec3 spiral(uint64_t number, int dimensions) {
    static const int axes[3] = {0, 2, 1};
    uint64_t side = 0;
    while (power(side + 1, dimensions) <= number)
        side++;
    number -= power(side, dimensions);
    uint64_t sides[3] = {side, side, dimensions == 2 ? 1 : side}, steps[3] = {0};
    int face = 0;
    for (; face < (dimensions == 2 ? 1 : 2); face++) {
        uint64_t area = sides[(face + 1) % 3] * sides[(face + 2) % 3];
        if (number < area)
            break;
        number -= area;
        sides[face]++;
    }
    uint64_t width = VX_MAX(sides[(face + 1) % 3], 1);
    steps[face] = side;
    steps[(face + 1) % 3] = number % width;
    steps[(face + 2) % 3] = number / width;
    vx_ivec3 point;
    for (int i = 0; i < 3; i++) /* 0, 1, -1, 2, -2 and so on */
        point.v[axes[i]] = steps[i] % 2 ? (int32_t)(steps[i] + 1) / 2 : -(int32_t)steps[i] / 2;
    return point;
}

/* Goes down from `at` through air, `range` blocks at most, and returns the last block of air. */
static vx_ivec3 descend(const vx_recipe *recipe, vx_ivec3 at, vx_ivec3 up, int range) {
    vx_ivec3 chunk = vx_chunk_of_block(at);
    vx_voxels voxels = vx_recipe_generate(recipe, chunk);
    for (; range > 0; range--) {
        vx_ivec3 below = vx_i3_sub(at, up);
        if (!vx_i3_equal(vx_chunk_of_block(below), chunk)) {
            chunk = vx_chunk_of_block(below);
            vx_voxels_free(&voxels);
            voxels = vx_recipe_generate(recipe, chunk);
        }
        if (vx_voxels_get(&voxels, vx_block_index(below)) != VX_AIR)
            break;
        at = below;
    }
    vx_voxels_free(&voxels);
    return at;
}

static vx_pos spot_on_plane(const vx_recipe *recipe, uint32_t number) {
    vx_ivec3 at = vx_i3_scale(spiral(number, 2), PLANE_SPACING);
    if (recipe->rules.count) {
        at.y = (int32_t)recipe->relief + VX_SKY_HEIGHT;
        at = descend(recipe, at, vx_i3(0, 1, 0), 4 * at.y);
    }
    return vx_pos_move(vx_pos_of_block(at), vx_v3(0.5f, 0, 0.5f));
}

static bool is_clear_of_others(const vx_recipe *recipe, const vx_planetoid *planetoid,
                               vx_ivec3 at) {
    vx_planetoids others;
    vx_cell_planetoids(recipe, vx_cell_of_chunk(recipe, vx_chunk_of_block(at)), &others);
    for (size_t i = 0; i < others.count; i++) {
        const vx_planetoid *other = &others.items[i];
        int64_t least = other->radius + CLEARANCE;
        if (!vx_i3_equal(other->centre, planetoid->centre) &&
            vx_i3_length_squared(vx_i3_sub(at, other->centre)) < least * least)
            return false;
    }
    return true;
}

/* Above the highest hill, over the middle of one of the planetoid's six sides, where it is level.
 */
static vx_ivec3 above_side(const vx_recipe *recipe, const vx_planetoid *planetoid, vx_ivec3 up) {
    return vx_i3_add(planetoid->centre,
                     vx_i3_scale(up, planetoid->radius + (int32_t)recipe->relief + 1));
}

static vx_pos spot_below(const vx_recipe *recipe, const vx_planetoid *planetoid, vx_ivec3 at,
                         vx_ivec3 up) {
    at = descend(recipe, at, up, planetoid->radius);
    return vx_pos_of_block_centre(vx_i3_add(at, vx_i3_scale(up, VX_SPAWN_HEADROOM)));
}

/* Tries for a planetoid without open caves, and for a spot that no other planetoid overhangs. */
static vx_pos spot_on_planetoids(const vx_recipe *recipe, uint32_t number) {
    vx_ivec3 node = spiral(number / SPOTS_PER_NODE, 3), up = vx_i3(0, 1, 0);
    vx_planetoids planetoids;
    vx_node_planetoids(recipe, node, &planetoids);
    vx_random random = {vx_terrain_hash(recipe, VX_SALT_SPAWN, vx_i3((int32_t)number, 0, 0))};
    for (int attempt = 0; number > 0 && attempt < MAX_ATTEMPTS; attempt++) {
        const vx_planetoid *planetoid =
            &planetoids.items[vx_random_below(&random, (uint32_t)planetoids.count)];
        vx_ivec3 side = vx_side_normal((vx_side)vx_random_below(&random, VX_SIDE_COUNT));
        vx_ivec3 at = above_side(recipe, planetoid, side);
        int32_t aside = planetoid->radius / 3;
        for (int axis = 0; axis < 3; axis++)
            if (side.v[axis] == 0)
                at.v[axis] += (int32_t)vx_random_below(&random, 2 * (uint32_t)aside + 1) - aside;
        if (!planetoid->open && is_clear_of_others(recipe, planetoid, at))
            return spot_below(recipe, planetoid, at, side);
    }
    /* The home planetoid, at the first node. A link's neighbours lie along its own axis. */
    const vx_planetoid *planetoid = &planetoids.items[planetoids.count > 1];
    if (!is_clear_of_others(recipe, planetoid, above_side(recipe, planetoid, up)) &&
        !planetoid->home)
        up = vx_i3(1, 0, 0);
    return spot_below(recipe, planetoid, above_side(recipe, planetoid, up), up);
}

vx_pos vx_recipe_spawn(const vx_recipe *recipe, uint32_t number) {
    return recipe->layout == VX_LAYOUT_PLANE ? spot_on_plane(recipe, number)
                                             : spot_on_planetoids(recipe, number);
}

/* Places to start. */
#include "world/terrain/chunk.h"
#include "world/terrain/generator.h"

enum {
    PLANE_SPACING = 24, /* blocks between spots */
    SPOTS_PER_NODE = 8,
    CLEARANCE = 24, /* blocks from a spot to other planetoids, whose pull would upset it */
    MAX_ATTEMPTS = 16,
    SIDE_STEP = 3, /* blocks between the places that are tried round a structure */
    SIDE_STEPS = 25,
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

/* The line along which a spot is looked for: down from `top`, for `range` blocks at most. */
typedef struct column {
    vx_ivec3 top;
    vx_side up;
    int range;
} column;

static vx_voxels blocks_of(const vx_recipe *recipe, const vx_generator *structures,
                           vx_ivec3 chunk) {
    return structures ? vx_generate_chunk(structures, chunk)
                      : vx_recipe_generate_ground(recipe, chunk);
}

/* Returns the last block of air. Without a generator, it passes through structures. */
static vx_ivec3 descend(const vx_recipe *recipe, const vx_generator *structures, column line) {
    const vx_ivec3 up = vx_side_normal(line.up);
    vx_ivec3 at = line.top;
    vx_ivec3 chunk = vx_chunk_of_block(at);
    vx_voxels voxels = blocks_of(recipe, structures, chunk);
    for (int left = line.range; left > 0; left--) {
        vx_ivec3 below = vx_i3_sub(at, up);
        if (!vx_i3_equal(vx_chunk_of_block(below), chunk)) {
            chunk = vx_chunk_of_block(below);
            vx_voxels_free(&voxels);
            voxels = blocks_of(recipe, structures, chunk);
        }
        if (vx_voxels_get(&voxels, vx_block_index(below)) != VX_AIR)
            break;
        at = below;
    }
    vx_voxels_free(&voxels);
    return at;
}

static column column_on_plane(const vx_recipe *recipe, uint32_t number) {
    vx_ivec3 at = vx_i3_scale(spiral(number, 2), PLANE_SPACING);
    at.y = recipe->rules.count ? (int32_t)recipe->relief + VX_SKY_HEIGHT : 0;
    return (column){at, VX_SIDE_POS_Y, 4 * at.y};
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
static vx_ivec3 above_side(const vx_recipe *recipe, const vx_planetoid *planetoid, vx_side up) {
    return vx_i3_add(
        planetoid->centre,
        vx_i3_scale(vx_side_normal(up), planetoid->radius + (int32_t)recipe->relief + 1));
}

/* Tries for a planetoid without open caves, and for a spot that no other planetoid overhangs. */
static column column_on_planetoids(const vx_recipe *recipe, uint32_t number) {
    vx_ivec3 node = spiral(number / SPOTS_PER_NODE, 3);
    vx_planetoids planetoids;
    vx_node_planetoids(recipe, node, &planetoids);
    vx_random random = {vx_terrain_hash(recipe, VX_SALT_SPAWN, vx_i3((int32_t)number, 0, 0))};
    for (int attempt = 0; number > 0 && attempt < MAX_ATTEMPTS; attempt++) {
        const vx_planetoid *planetoid =
            &planetoids.items[vx_random_below(&random, (uint32_t)planetoids.count)];
        const vx_side side = (vx_side)vx_random_below(&random, VX_SIDE_COUNT);
        vx_ivec3 at = above_side(recipe, planetoid, side);
        int32_t aside = planetoid->radius / 3;
        for (int axis = 0; axis < 3; axis++)
            if (axis != (int)side / 2)
                at.v[axis] += (int32_t)vx_random_below(&random, 2 * (uint32_t)aside + 1) - aside;
        if (!planetoid->open && is_clear_of_others(recipe, planetoid, at))
            return (column){at, side, planetoid->radius};
    }
    /* The home planetoid, at the first node. A link's neighbours lie along its own axis. */
    const vx_planetoid *planetoid = &planetoids.items[planetoids.count > 1];
    vx_side up = VX_SIDE_POS_Y;
    if (!is_clear_of_others(recipe, planetoid, above_side(recipe, planetoid, up)) &&
        !planetoid->home)
        up = VX_SIDE_POS_X;
    return (column){above_side(recipe, planetoid, up), up, planetoid->radius};
}

static column column_of(const vx_recipe *recipe, uint32_t number) {
    return recipe->layout == VX_LAYOUT_PLANE ? column_on_plane(recipe, number)
                                             : column_on_planetoids(recipe, number);
}

void vx_recipe_find_home(vx_recipe *recipe) {
    const column line = column_of(recipe, 0);
    recipe->home = descend(recipe, NULL, line);
    recipe->home_up = line.up;
}

/* The nearest ground with no structure on or over it. Failing that, the top of the structure. */
static vx_ivec3 step_aside(const vx_generator *generator, column line) {
    const vx_recipe *recipe = &generator->recipe;
    const int axis = (int)line.up / 2;
    for (unsigned attempt = 0; recipe->structures.scatters.count && attempt < SIDE_STEPS;
         attempt++) {
        const vx_ivec3 step = vx_i3_scale(spiral(attempt, 2), SIDE_STEP);
        column moved = line;
        moved.top.v[(axis + 1) % 3] += step.x;
        moved.top.v[(axis + 2) % 3] += step.z;
        const vx_ivec3 ground = descend(recipe, NULL, moved);
        if (vx_i3_equal(descend(recipe, generator, moved), ground))
            return ground;
    }
    return descend(recipe, generator, line);
}

vx_pos vx_find_spawn(const vx_generator *generator, uint32_t number) {
    const vx_recipe *recipe = &generator->recipe;
    const column line = column_of(recipe, number);
    const vx_ivec3 at = number ? step_aside(generator, line) : recipe->home;
    if (recipe->layout == VX_LAYOUT_PLANE)
        return vx_pos_move(vx_pos_of_block(at), vx_v3(0.5f, 0, 0.5f));
    return vx_pos_of_block_centre(
        vx_i3_add(at, vx_i3_scale(vx_side_normal(line.up), VX_SPAWN_HEADROOM)));
}

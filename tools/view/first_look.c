#include "view/first_look.h"

#include "world/blocks/ray.h"

#define STEP ((float)M_PI / 36)
#define LOWEST (-6 * STEP)

enum {
    COLUMNS = 72, /* rays all round, and from LOWEST upward, a STEP apart */
    ROWS = 19,
    HALF_WIDTH = 9, /* the rays in a picture of the default size */
    HEIGHT = 14,
    IN_THE_WAY = 5, /* metres */
    NEARBY = 36,
};

typedef enum sight { SKY, GROUND, PLANT, OBSTACLE, BODY, SIGHTS } sight;

static vx_vec3 way_of(const vx_head *head, float column, float row) {
    vx_head turned = *head;
    vx_head_turn(&turned, column * STEP, 0);
    turned.pitch = LOWEST + row * STEP;
    return vx_head_forward(&turned);
}

static sight look_along(const vx_head *head, const vx_world *world, vx_vec3 way, float range) {
    vx_ray_hit hit;
    if (vx_world_ray(world, head->eye, vx_v3_scale(way, range), VX_BLOCK_SOLID, &hit) != VX_RAY_HIT)
        return SKY;
    const float rise = vx_v3_dot(way, head->up);
    if (hit.distance < IN_THE_WAY && rise > -0.1f)
        return OBSTACLE;
    if (hit.distance < NEARBY)
        return vx_block_flags(world->types, hit.block) & VX_BLOCK_OPAQUE ? GROUND : PLANT;
    return rise > 0 ? BODY : GROUND;
}

/* Each kind of sight counts up to its share of the picture, so the best view has some of each. */
static float merit(const sight *seen, int column, int row) {
    static const float wanted[SIGHTS] = {
        [SKY] = 0.4f, [GROUND] = 0.25f, [PLANT] = 0.1f, [BODY] = 0.3f};
    float shares[SIGHTS] = {0}, sum = 0;
    for (int x = -HALF_WIDTH; x <= HALF_WIDTH; x++)
        for (int y = row; y < row + HEIGHT; y++)
            shares[seen[(column + x + COLUMNS) % COLUMNS * ROWS + y]] +=
                (1.5f - (float)abs(x) / HALF_WIDTH) / (2 * HALF_WIDTH * HEIGHT);
    for (sight kind = 0; kind < SIGHTS; kind++)
        if (wanted[kind] > 0)
            sum += sqrtf(VX_MIN(shares[kind] / wanted[kind], 1));
    return shares[BODY] > 0 ? 8 + sum - 6 * shares[OBSTACLE] : 0;
}

bool vx_first_look_choose(vx_head *head, const vx_world *world, float range) {
    sight seen[COLUMNS * ROWS];
    for (int column = 0; column < COLUMNS; column++)
        for (int row = 0; row < ROWS; row++)
            seen[column * ROWS + row] =
                look_along(head, world, way_of(head, (float)column, (float)row), range);
    float best = 0;
    vx_vec3 way = vx_v3(0, 0, 0);
    for (int column = 0; column < COLUMNS; column++)
        for (int row = 0; row + HEIGHT <= ROWS; row++) {
            const float its = merit(seen, column, row);
            if (its > best)
                way = way_of(head, (float)column, (float)row + (HEIGHT - 1) / 2.0f);
            best = VX_MAX(best, its);
        }
    if (best > 0)
        vx_head_look(head, way);
    return best > 0;
}

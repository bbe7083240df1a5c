#include "view/first_look.h"

#include "world/blocks/ray.h"
#include "world/field/field.h"

#define STEP ((float)M_PI / 36)
#define LOWEST (-8 * STEP)

enum {
    COLUMNS = 72, /* rays all round, and from LOWEST upward, a STEP apart */
    ROWS = 21,
    HALF_WIDTH = 10, /* the rays in a picture of the default size */
    HEIGHT = 15,
    IN_THE_WAY = 6, /* these three are metres */
    NEARBY = 30,
    DISTANT = 80,
};

typedef enum sight { SKY, GROUND, PLANT, OBSTACLE, BODY, BODY_OVERHEAD, SIGHTS } sight;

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
    if (hit.distance < NEARBY) /* leaves let some light through */
        return vx_block_type_of(world->types, hit.block)->light_blocked < VX_MAX_LIGHT ? PLANT
                                                                                       : GROUND;
    return rise > 0.2f && hit.distance > DISTANT ? BODY_OVERHEAD : BODY;
}

/* Each kind of sight counts up to its share of the picture, so the best view has some of each. */
static float merit(const sight *seen, int column, int row) {
    static const float wanted[SIGHTS] = {
        [SKY] = 0.35f, [GROUND] = 0.2f, [PLANT] = 0.08f, [BODY] = 0.2f, [BODY_OVERHEAD] = 0.1f};
    float shares[SIGHTS] = {0}, sum = 0;
    for (int x = -HALF_WIDTH; x <= HALF_WIDTH; x++)
        for (int y = row; y < row + HEIGHT; y++)
            shares[seen[(column + x + COLUMNS) % COLUMNS * ROWS + y]] +=
                (1.5f - (float)abs(x) / HALF_WIDTH) / (2 * HALF_WIDTH * HEIGHT);
    for (sight kind = 0; kind < SIGHTS; kind++)
        if (wanted[kind] > 0)
            sum += sqrtf(VX_MIN(shares[kind] / wanted[kind], 1));
    return sum - 6 * shares[OBSTACLE];
}

/* There, the field points another way a few metres on. */
static bool is_on_planetoid(const vx_head *head, vx_world *world) {
    vx_vec3 here, there;
    return vx_field_at(world, head->eye, &here) &&
           vx_field_at(world, vx_pos_move(head->eye, vx_v3_scale(head->heading, 3)), &there) &&
           vx_v3_dot(here, there) > 0 &&
           vx_v3_length(vx_v3_sub(vx_v3_unit(here), vx_v3_unit(there))) > 0.01f;
}

bool vx_first_look_choose(vx_head *head, vx_world *world, float range) {
    if (!is_on_planetoid(head, world))
        return false;
    sight seen[COLUMNS * ROWS];
    for (int column = 0; column < COLUMNS; column++)
        for (int row = 0; row < ROWS; row++)
            seen[column * ROWS + row] =
                look_along(head, world, way_of(head, (float)column, (float)row), range);
    float best = -INFINITY;
    vx_vec3 way = vx_v3(0, 0, 0);
    for (int column = 0; column < COLUMNS; column++)
        for (int row = 0; row + HEIGHT <= ROWS; row++) {
            const float its = merit(seen, column, row);
            if (its > best)
                way = way_of(head, (float)column, (float)row + (HEIGHT - 1) / 2.0f);
            best = VX_MAX(best, its);
        }
    vx_head_look(head, way);
    return true;
}

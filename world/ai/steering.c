#include "world/ai/steering.h"

#define BRAKING_SECONDS 0.06f
#define MARGIN 0.25f /* m */
#define DIAGONAL 0.70710678f

enum {
    EIGHTHS = 8,
    SCAN_METRES = 6,      /* how far to each side it looks for the end of an obstacle */
    DETOUR_THOUGHTS = 64, /* then it scans again */
};

vx_vec3 vx_steer_bearing(const vx_traveller *traveller, vx_vec3 offset) {
    if (traveller->physique->floats)
        return vx_v3_unit(offset);
    vx_vec3 field;
    if (vx_physics_field_at(traveller->world, traveller->near, traveller->motion->position,
                            &field)) {
        vx_vec3 down = vx_v3_unit(field);
        offset = vx_v3_sub(offset, vx_v3_scale(down, vx_v3_dot(offset, down)));
    }
    offset.v[traveller->motion->up / 2] = 0;
    return vx_v3_unit(offset);
}

static bool open_from(const vx_traveller *traveller, vx_motion from, vx_vec3 bearing) {
    float seconds = VX_THINK_STEPS * VX_STEP_SECONDS + BRAKING_SECONDS;
    return vx_physics_probe(traveller->world, traveller->near, traveller->physique,
                            vx_v3_scale(bearing, traveller->speed * seconds + MARGIN), &from);
}

bool vx_steer_open(const vx_traveller *traveller, vx_vec3 bearing) {
    return open_from(traveller, *traveller->motion, bearing);
}

static vx_vec3 normal(unsigned side) {
    return vx_i3_to_v3(vx_side_normal((vx_side)side));
}

static vx_vec3 heading(const vx_detour *detour, int eighths) {
    static const float cosines[EIGHTHS] = {1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL, 0, DIAGONAL};
    return vx_v3_add(vx_v3_scale(normal(detour->ahead), cosines[eighths]),
                     vx_v3_scale(normal(detour->aside), cosines[(eighths + 6) % EIGHTHS]));
}

/* Metres to go that way until `wish` is open. A way with no end in sight counts as long, and a dead
 * end as longer. */
static int way_round(const vx_traveller *traveller, vx_vec3 wish, unsigned side) {
    vx_motion ghost = *traveller->motion;
    for (int metres = 1; metres <= SCAN_METRES; metres++) {
        if (!vx_physics_probe(traveller->world, traveller->near, traveller->physique, normal(side),
                              &ghost))
            return 3 * SCAN_METRES - metres;
        if (open_from(traveller, ghost, wish))
            return metres;
    }
    return SCAN_METRES + 1;
}

static vx_detour scan(const vx_traveller *traveller, vx_vec3 wish) {
    vx_detour detour = {.thoughts_left = DETOUR_THOUGHTS};
    for (unsigned side = 1; side < VX_SIDE_COUNT; side++)
        if (vx_v3_dot(wish, normal(side)) > vx_v3_dot(wish, normal(detour.ahead)))
            detour.ahead = (uint8_t)side;
    float least = INFINITY;
    for (unsigned side = 0; side < VX_SIDE_COUNT; side++) {
        bool upright = !traveller->physique->floats && side / 2 == traveller->motion->up / 2u;
        if (upright || side / 2 == detour.ahead / 2u)
            continue;
        float cost = (float)way_round(traveller, wish, side) - vx_v3_dot(wish, normal(side));
        if (cost < least) {
            least = cost;
            detour.aside = (uint8_t)side;
        }
    }
    return detour;
}

/* Leans back toward the obstacle, then turns away from it until a way is open. */
static vx_vec3 follow(const vx_traveller *traveller, vx_detour *detour) {
    detour->thoughts_left--;
    for (int eighths = VX_MAX(detour->eighths - 1, 0); eighths < EIGHTHS; eighths++)
        if (vx_steer_open(traveller, heading(detour, eighths))) {
            detour->eighths = (uint8_t)eighths;
            return heading(detour, eighths);
        }
    detour->eighths = 0;
    return vx_v3(0, 0, 0);
}

/* Whether the goal has moved, or the body has turned onto another face, since the scan. */
static bool outdated(const vx_traveller *traveller, vx_vec3 wish, const vx_detour *detour) {
    int upright = traveller->physique->floats ? -1 : traveller->motion->up / 2;
    return detour->thoughts_left == 0 || vx_v3_dot(wish, normal(detour->ahead)) <= 0 ||
           detour->ahead / 2 == upright || detour->aside / 2 == upright;
}

vx_vec3 vx_steer(const vx_traveller *traveller, vx_vec3 wish, vx_detour *detour) {
    bool fresh = outdated(traveller, wish, detour);
    if ((fresh || detour->eighths <= 1) && vx_steer_open(traveller, wish)) {
        detour->thoughts_left = 0;
        return wish;
    }
    if (fresh)
        *detour = scan(traveller, wish);
    return follow(traveller, detour);
}

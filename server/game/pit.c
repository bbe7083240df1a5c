#include "server/game/pit.h"

enum {
    MAX_RADIUS = 32,   /* blocks; a wider hole is a valley */
    MAX_DEPTH = 64,    /* blocks of wall that are looked at */
    MIN_THICKNESS = 4, /* of a wall that is the ground itself */
    NEAR_CHUNKS = 2,   /* every player has these loaded */
};

typedef struct pit_scan {
    const vx_world *world;
    vx_ivec3 feet, up;
    bool incomplete;
} pit_scan;

static bool is_solid(pit_scan *self, vx_ivec3 along, int32_t distance, int32_t height) {
    const vx_ivec3 at = vx_i3_add(
        self->feet, vx_i3_add(vx_i3_scale(along, distance), vx_i3_scale(self->up, height)));
    vx_block block;
    if (vx_world_block(self->world, at, &block))
        return vx_block_flags(self->world->types, block) & VX_BLOCK_SOLID;
    const vx_ivec3 apart = vx_i3_sub(vx_chunk_of_block(at), vx_chunk_of_block(self->feet));
    self->incomplete |= vx_i3_length_squared(apart) < NEAR_CHUNKS * NEAR_CHUNKS;
    return false;
}

typedef struct wall {
    int32_t distance, top;
    bool thick;
} wall;

/* Walks straight on, up steps of one block. False if nothing stops that. */
static bool find_wall(pit_scan *self, vx_ivec3 along, wall *found) {
    int32_t height = 0;
    for (int32_t distance = 1; distance <= MAX_RADIUS; distance++) {
        if (!is_solid(self, along, distance, height + 1)) {
            height += is_solid(self, along, distance, height);
            continue;
        }
        *found = (wall){.distance = distance, .top = height + 2, .thick = true};
        while (found->top < MAX_DEPTH && is_solid(self, along, distance, found->top))
            found->top++;
        for (int32_t inward = 1; inward < MIN_THICKNESS; inward++)
            found->thick &= is_solid(self, along, distance + inward, height + 1);
        return true;
    }
    return false;
}

vx_err vx_pit_find_rim(const vx_world *world, const vx_motion *footing, int32_t max_depth,
                       vx_pos *rim) {
    pit_scan self = {
        .world = world, .feet = vx_pit_feet(footing), .up = vx_side_normal(footing->up)};
    bool open = false;
    int32_t nearest = INT32_MAX;
    for (vx_side side = 0; side < VX_SIDE_COUNT && !open; side++) {
        if (side / 2 == footing->up / 2u)
            continue;
        const vx_ivec3 along = vx_side_normal(side);
        wall found;
        open = !find_wall(&self, along, &found);
        if (open || !found.thick || found.top > max_depth || found.distance >= nearest)
            continue;
        nearest = found.distance;
        /* One block in from the edge. */
        *rim = vx_pos_of_block_centre(
            vx_i3_add(self.feet,
                      vx_i3_add(vx_i3_scale(along, nearest + 1), vx_i3_scale(self.up, found.top))));
    }
    if (self.incomplete)
        return vx_fail(VX_ERR_NOT_LOADED, "the ground around the spawn is not loaded");
    return open || nearest == INT32_MAX ? vx_fail(VX_ERR_NOT_FOUND, "there is no pit") : VX_OK;
}

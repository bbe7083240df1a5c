#include "world/terrain/outside.h"

#include <float.h>

#include "world/terrain/chunk.h"

/* In blocks. The first two are room for what is built. */
enum { ABOVE_PLANE = 192, ABOVE_BODIES = 32, BELOW_PLANE = 96, CHUNK_DIAGONAL = 28 };

static float height_over(const vx_planetoid *body, vx_ivec3 block) {
    return vx_v3_length(vx_i3_to_v3(vx_i3_sub(block, body->centre))) - (float)body->radius;
}

/* There must be one. */
static const vx_planetoid *nearest(const vx_planetoids *bodies, vx_ivec3 block) {
    const vx_planetoid *found = bodies->items;
    float least = FLT_MAX;
    for (const vx_planetoid *body = bodies->items; body < bodies->items + bodies->count; body++) {
        const float height = height_over(body, block);
        if (height < least) {
            least = height;
            found = body;
        }
    }
    return found;
}

bool vx_outside_find(const vx_generator *generator, vx_ivec3 point, vx_side from,
                     vx_outside *outside) {
    const vx_recipe *recipe = &generator->recipe;
    const int32_t relief = (int32_t)recipe->relief, sign = from % 2 ? -1 : 1;
    *outside = (vx_outside){.from = from};
    if (recipe->layout == VX_LAYOUT_PLANE) {
        outside->near = VX_MAX(point.y, relief) + ABOVE_PLANE;
        outside->far = VX_MIN(point.y, -relief) - BELOW_PLANE;
        outside->ground = point.y;
    } else {
        vx_planetoids bodies;
        vx_cell_planetoids(recipe, vx_cell_of_chunk(recipe, vx_chunk_of_block(point)), &bodies);
        const int32_t centre = nearest(&bodies, point)->centre.v[from / 2],
                      largest = recipe->sizes.items[recipe->sizes.count - 1].radius,
                      spacing = (int32_t)recipe->spacing;
        outside->limit = centre + sign * spacing / 4;
        outside->near = outside->limit + sign * (largest + relief + ABOVE_BODIES);
        outside->far = centre - sign * spacing / 2;
        outside->ground = centre + sign * largest / 2;
    }
    outside->far = outside->near -
                   sign * VX_MIN(sign * (outside->near - outside->far), VX_MAX_OUTSIDE_DEPTH - 1);
    return recipe->layout == VX_LAYOUT_BODIES || from == VX_SIDE_POS_Y;
}

static bool is_left_out(const vx_outside *outside, const vx_planetoid *body) {
    const int32_t centre = body->centre.v[outside->from / 2];
    return outside->from % 2 ? centre < outside->limit : centre > outside->limit;
}

void vx_outside_focus(const vx_outside *outside, const vx_generator *generator, vx_ivec3 chunk,
                      vx_outside_chunk *focus) {
    const vx_recipe *recipe = &generator->recipe;
    focus->bodies.count = focus->left_out = 0;
    if (recipe->layout == VX_LAYOUT_PLANE)
        return;
    vx_planetoids all;
    vx_cell_planetoids(recipe, vx_cell_of_chunk(recipe, chunk), &all);
    const vx_ivec3 middle = vx_i3_add(vx_i3_scale(chunk, VX_CHUNK_SIDE), vx_i3(8, 8, 8));
    const float reach = height_over(nearest(&all, middle), middle) + CHUNK_DIAGONAL;
    vx_planetoid *kept = focus->bodies.items;
    for (const vx_planetoid *body = all.items; body < all.items + all.count; body++) {
        if (height_over(body, middle) > reach)
            continue;
        kept[focus->bodies.count] = *body;
        if (is_left_out(outside, body)) {
            kept[focus->bodies.count] = kept[focus->left_out];
            kept[focus->left_out++] = *body;
        }
        focus->bodies.count++;
    }
}

bool vx_outside_leaves_out(const vx_outside_chunk *focus, vx_ivec3 block) {
    if (focus->left_out == 0 || focus->left_out == focus->bodies.count)
        return focus->left_out;
    return nearest(&focus->bodies, block) < focus->bodies.items + focus->left_out;
}

#include "view/render/dropped.h"

#include "client/digging.h"
#include "view/render/shading.h"

#define BLOCK_SIZE 0.26f /* m */
#define PICTURE_SIZE 0.4f
#define BOB 0.04f
#define LEAST_LIGHT 0.35f /* so that what has fallen into the dark can be found */

enum { TURN_MS = 4000, MAX_COPIES = 3 };

/* The axes are the block's own, and as long as it is. */
static void draw_block(const vx_drawing *drawing, const vx_block_type *type, vx_plate plate,
                       const vx_vec3 axes[3]) {
    const vx_vec3 middle = plate.centre;
    const float light = plate.light;
    const vx_shape *shape = &type->shapes[0];
    for (const vx_shape_box *box = shape->boxes; box < shape->boxes + shape->count; box++) {
        vx_vec3 corners[8];
        for (int i = 0; i < 8; i++) {
            corners[i] = middle;
            for (int axis = 0; axis < 3; axis++) {
                const float cell = (i >> axis & 1 ? box->max : box->min)[axis];
                corners[i] =
                    vx_v3_add(corners[i], vx_v3_scale(axes[axis], cell / VX_SHAPE_GRID - 0.5f));
            }
        }
        for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
            const vx_vec3 first = corners[vx_side_corner(side, 0)];
            plate.right = vx_v3_scale(vx_v3_sub(corners[vx_side_corner(side, 1)], first), 0.5f);
            plate.up = vx_v3_scale(vx_v3_sub(first, corners[vx_side_corner(side, 3)]), 0.5f);
            plate.centre = vx_v3_sub(vx_v3_add(first, plate.right), plate.up);
            plate.texture = vx_artwork_side(drawing->artwork, type, side);
            plate.light =
                light *
                vx_relief(vx_v3_unit(vx_v3_cross(vx_v3_unit(plate.right), vx_v3_unit(plate.up))),
                          drawing->vantage.up);
            vx_drawing_plate(drawing, &plate);
        }
    }
}

static void draw_stack(const vx_drawing *drawing, const vx_client_actor *actor,
                       const vx_client_dropped *stack, vx_pos feet) {
    const vx_item_look look = vx_artwork_item(drawing->artwork, stack->item);
    const vx_vec3 up = vx_i3_to_v3(vx_i3(actor->up[0], actor->up[1], actor->up[2]));
    const vx_vec3 level = vx_v3(up.y, up.z, up.x);
    const float angle =
        2 * (float)M_PI * (float)((drawing->now_ms + actor->id * 1237) % TURN_MS) / TURN_MS;
    const vx_vec3 right = vx_v3_add(vx_v3_scale(level, cosf(angle)),
                                    vx_v3_scale(vx_v3_cross(up, level), sinf(angle)));
    const vx_vec3 ahead = vx_v3_cross(right, up);
    const float size = look.block ? BLOCK_SIZE : PICTURE_SIZE;
    const vx_pos middle =
        vx_pos_move(feet, vx_v3_scale(up, size / 2 + BOB * (1 + sinf(2 * angle))));
    vx_plate plate = {.centre = vx_pos_delta(drawing->vantage.eye, middle),
                      .right = vx_v3_scale(right, size / 2),
                      .up = vx_v3_scale(up, size / 2),
                      .texture = look.picture,
                      .light = fmaxf(vx_drawing_light(drawing, vx_pos_block(middle)), LEAST_LIGHT),
                      .tint = 0xffffff};
    const vx_vec3 axes[] = {vx_v3_scale(right, size), vx_v3_scale(up, size),
                            vx_v3_scale(ahead, size)};
    /* More items make a larger heap. */
    for (uint32_t copy = 0, left = stack->count; left && copy < MAX_COPIES; copy++, left /= 4) {
        for (int face = 0; !look.block && face < 2; face++) {
            vx_drawing_plate(drawing, &plate);
            plate.right = vx_v3_scale(plate.right, -1);
        }
        if (look.block)
            draw_block(drawing, look.block, plate, axes);
        plate.centre =
            vx_v3_add(plate.centre, vx_v3_scale(vx_v3_add(vx_v3_add(right, ahead), up), 0.04f));
    }
}

void vx_dropped_draw(const vx_drawing *drawing) {
    const vx_vec3 reach = vx_v3(0.7f, 0.7f, 0.7f);
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(drawing->client, &cursor, &actor);) {
        vx_client_dropped stack;
        vx_pos feet;
        if (*actor.model || !vx_pos_of_metres(actor.feet, &feet))
            continue;
        const vx_vec3 offset = vx_pos_delta(drawing->vantage.eye, feet);
        if (vx_raster_may_show(drawing->raster, vx_v3_sub(offset, reach),
                               vx_v3_add(offset, reach)) &&
            vx_client_get_dropped(drawing->client, actor.id, &stack))
            draw_stack(drawing, &actor, &stack, feet);
    }
}

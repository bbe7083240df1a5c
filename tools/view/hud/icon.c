#include "view/hud/icon.h"

/* The three faces in sight. `across` and `down` are the axes along which their picture lies. */
static const struct face {
    vx_side side;
    int across, down;
    uint32_t brightness; /* of 256 */
} faces[] = {{VX_SIDE_NEG_Z, 0, 1, 150}, {VX_SIDE_POS_X, 2, 1, 200}, {VX_SIDE_POS_Y, 0, 2, 256}};

static uint32_t sample(const vx_canvas *picture, const struct face *face, vx_vec3 point) {
    int column = (int)(point.v[face->across] * (float)picture->width);
    int row = (int)((1 - point.v[face->down]) * (float)picture->height);
    uint32_t texel = picture->pixels[VX_MIN(row, picture->height - 1) * picture->width +
                                     VX_MIN(column, picture->width - 1)];
    return (texel & 0xff000000) | ((texel & 0xff00ff) * face->brightness >> 8 & 0xff00ff) |
           ((texel & 0xff00) * face->brightness >> 8 & 0xff00);
}

static void draw_face(vx_painter *paint, const vx_canvas *picture, const struct face *face,
                      const vx_shape_box *box, vx_ivec3 place) {
    const int axis = (int)face->side / 2, size = place.z;
    vx_vec3 point;
    point.v[axis] = (float)(face->side % 2 ? box->min : box->max)[axis] / VX_SHAPE_GRID;
    /* A block is about half as wide as the icon, so this many points along it leave no gaps. */
    const int points = size * 3 / 4 + 1;
    for (int u = box->min[face->across] * points / VX_SHAPE_GRID;
         u < box->max[face->across] * points / VX_SHAPE_GRID; u++)
        for (int v = box->min[face->down] * points / VX_SHAPE_GRID;
             v < box->max[face->down] * points / VX_SHAPE_GRID; v++) {
            point.v[face->across] = ((float)u + 0.5f) / (float)points;
            point.v[face->down] = ((float)v + 0.5f) / (float)points;
            float x = 0.05f + (point.x + point.z) * 0.45f;
            float y = 0.77f + (point.x - point.z) * 0.23f - point.y * 0.54f;
            vx_paint_pixel(paint, place.x + (int)(x * (float)size),
                           place.y + (int)(y * (float)size), sample(picture, face, point));
        }
}

void vx_icon_draw(vx_artwork *artwork, vx_painter *paint, vx_rect square,
                  const vx_block_type *type) {
    const vx_shape *shape = &type->shapes[0];
    if (paint->dry || vx_rect_overlap(square, paint->clip).height <= 0)
        return;
    for (unsigned box = 0; box < shape->count; box++)
        for (size_t i = 0; i < VX_COUNT(faces); i++)
            draw_face(paint, &vx_artwork_side(artwork, type, faces[i].side)->picture, &faces[i],
                      &shape->boxes[box], vx_i3(square.x, square.y, square.width));
}

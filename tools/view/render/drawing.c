#include "view/render/drawing.h"

#include "view/render/shading.h"
#include "world/light/light.h"
#include "world/physics/hull.h"

#define LIFT_METRES 0.004f

void vx_drawing_plate(const vx_drawing *drawing, const vx_plate *plate) {
    const vx_vec3 middle = vx_raster_to_eye(drawing->raster, plate->centre);
    const vx_vec3 right = vx_raster_to_eye(drawing->raster, plate->right);
    const vx_vec3 up = vx_raster_to_eye(drawing->raster, plate->up);
    vx_quad quad = {.u = {0, 1},
                    .v = {0, 1},
                    .span = 2 * vx_v3_length(plate->right),
                    .texture = plate->texture,
                    .cut_out = true,
                    .glows = plate->glows};
    for (int i = 0; i < 4; i++) {
        quad.corners[i] = vx_v3_add(vx_v3_add(middle, vx_v3_scale(up, i < 2 ? 1 : -1)),
                                    vx_v3_scale(right, i % 3 ? 1 : -1));
        quad.light[i] = plate->light;
    }
    for (int channel = 0; channel < 3; channel++)
        quad.tint[channel] = (float)(plate->tint >> (16 - 8 * channel) & 255) / 255;
    vx_raster_quad(drawing->raster, &quad);
}

vx_plate vx_drawing_face(const vx_drawing *drawing, vx_ivec3 at, const vx_shape_box *box,
                         vx_side side) {
    const int axis = (int)side / 2;
    const vx_vec3 normal = vx_i3_to_v3(vx_side_normal(side));
    vx_vec3 down = vx_v3_scale(drawing->vantage.up, -1);
    down.v[axis] = 0;
    vx_side top = vx_side_against(down);
    if ((int)top / 2 == axis)
        top = (side + 2) % VX_SIDE_COUNT;
    vx_plate plate = {.centre = vx_pos_delta(drawing->vantage.eye, vx_pos_of_block(at)),
                      .up = vx_i3_to_v3(vx_side_normal(top)),
                      .light = 1,
                      .tint = 0xffffff};
    plate.right = vx_v3_cross(plate.up, normal);
    for (int i = 0; i < 3; i++) {
        const float half = (float)(box->max[i] - box->min[i]) / (2 * VX_SHAPE_GRID);
        plate.centre.v[i] +=
            (float)box->min[i] / VX_SHAPE_GRID + half + normal.v[i] * (half + LIFT_METRES);
        plate.right.v[i] *= half;
        plate.up.v[i] *= half;
    }
    return plate;
}

float vx_drawing_light(const vx_drawing *drawing, vx_ivec3 at) {
    return vx_brightness((float)vx_light_at(vx_client_world(drawing->client), at));
}

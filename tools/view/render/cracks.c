#include "view/render/cracks.h"

#include "client/digging.h"
#include "core/random.h"
#include "world/blocks/world.h"

#define CRACK 0xff181614u

enum { SIDE = 32, BRANCHES = 7, TEXELS_A_STAGE = 3 };

/* Lines wander outward from the middle, a little further at each stage, and half of them fork. */
vx_cracks vx_cracks_create(void) {
    vx_cracks cracks;
    uint32_t texels[SIDE * SIDE] = {0};
    vx_random random = {1};
    struct tip {
        float x, y, angle;
    } tips[2 * BRANCHES];
    for (int i = 0; i < BRANCHES; i++)
        tips[i] = (struct tip){SIDE / 2.0f, SIDE / 2.0f, 2 * (float)M_PI * (float)i / BRANCHES};
    for (int stage = 0, count = BRANCHES; stage < VX_CRACK_STAGES; stage++) {
        for (; stage == 2 && count < 2 * BRANCHES; count++) {
            tips[count] = tips[count - BRANCHES];
            tips[count].angle += 1.2f;
        }
        for (struct tip *tip = tips; tip < tips + count; tip++) {
            const float angle = tip->angle + vx_random_between(&random, -0.8f, 0.8f);
            for (int step = 0; step < TEXELS_A_STAGE; step++) {
                if (tip->x >= 0 && tip->x < SIDE && tip->y >= 0 && tip->y < SIDE)
                    texels[(int)tip->y * SIDE + (int)tip->x] = CRACK;
                tip->x += 0.8f * cosf(angle);
                tip->y += 0.8f * sinf(angle);
            }
        }
        cracks.stages[stage] = vx_texture_create(&(vx_canvas){SIDE, SIDE, texels});
    }
    return cracks;
}

void vx_cracks_free(vx_cracks *cracks) {
    for (int stage = 0; stage < VX_CRACK_STAGES; stage++)
        vx_texture_destroy(cracks->stages[stage]);
}

void vx_cracks_draw(const vx_cracks *cracks, const vx_drawing *drawing) {
    const vx_world *world = vx_client_world(drawing->client);
    vx_client_dig dig;
    for (size_t cursor = 0; vx_client_next_dig(drawing->client, &cursor, &dig);) {
        const vx_ivec3 at = vx_i3(dig.at[0], dig.at[1], dig.at[2]);
        vx_block block;
        if (!vx_world_block(world, at, &block))
            continue;
        const vx_shape *shape = vx_block_shape(world->types, block);
        const int stage = VX_CLAMP((int)(dig.progress * VX_CRACK_STAGES), 0, VX_CRACK_STAGES - 1);
        for (unsigned box = 0; block != VX_AIR && box < shape->count; box++)
            for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
                vx_plate plate = vx_drawing_face(drawing, at, &shape->boxes[box], side);
                plate.texture = cracks->stages[stage];
                plate.light = vx_drawing_light(drawing, vx_i3_add(at, vx_side_normal(side)));
                vx_drawing_plate(drawing, &plate);
            }
    }
}

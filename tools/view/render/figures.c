#include "view/render/figures.h"

#include "view/render/shading.h"
#include "world/animation/pose.h"
#include "world/blocks/ray.h"
#include "world/light/light.h"

#define ROOF_METRES 10.0f
#define EASING_MS 90.0f
#define MODEL_SLACK_METRES 2.0f /* past the body, within which a model is never culled */

typedef struct figure {
    vx_vec3 up, ahead; /* of length 1, and square to each other */
    float light;
} figure;

/* Falls back on the given axes, then on any, where the vectors leave a direction open. */
static void set_frame(figure *shown, vx_vec3 up, vx_vec3 ahead) {
    if (vx_v3_length(up) > 0.01f)
        shown->up = vx_v3_unit(up);
    const vx_vec3 choices[] = {ahead, shown->ahead, {{0, 0, 1}}, {{1, 0, 0}}};
    for (size_t i = 0; i < VX_COUNT(choices); i++) {
        const vx_vec3 level =
            vx_v3_sub(choices[i], vx_v3_scale(shown->up, vx_v3_dot(choices[i], shown->up)));
        if (vx_v3_length(level) > 0.01f) {
            shown->ahead = vx_v3_unit(level);
            return;
        }
    }
}

/* A straight blend never gets from a direction to its opposite, so that goes round by `aside`. */
static vx_vec3 turn_toward(vx_vec3 from, vx_vec3 to, vx_vec3 aside, float share) {
    if (share < 0.5f && vx_v3_dot(from, to) < -0.95f)
        to = aside;
    return vx_v3_add(from, vx_v3_scale(vx_v3_sub(to, from), share));
}

/* Starlight falls on those who have no roof. */
static float light_on(const vx_client *client, vx_pos middle, vx_vec3 up) {
    vx_world *world = vx_client_world(client);
    const float light = vx_brightness((float)vx_light_at(world, vx_pos_block(middle)));
    const float starlight = VX_STARLIGHT * vx_client_get_sky(client).stars;
    return starlight > light && vx_world_ray(world, middle, vx_v3_scale(up, ROOF_METRES),
                                             VX_BLOCK_OPAQUE, NULL) != VX_RAY_HIT
               ? starlight
               : light;
}

static void ease(figure *shown, const vx_client_actor *actor, const vx_client *client,
                 float share) {
    figure goal = *shown;
    set_frame(&goal, vx_i3_to_v3(vx_i3(actor->up[0], actor->up[1], actor->up[2])),
              vx_v3(actor->look[0], actor->look[1], actor->look[2]));
    const vx_vec3 left = vx_v3_cross(shown->up, shown->ahead);
    set_frame(shown, turn_toward(shown->up, goal.up, left, share),
              turn_toward(shown->ahead, goal.ahead, left, share));
    vx_pos feet;
    if (!vx_pos_of_metres(actor->feet, &feet))
        return;
    const vx_pos middle = vx_pos_move(feet, vx_v3_scale(goal.up, actor->height / 2));
    shown->light += (light_on(client, middle, goal.up) - shown->light) * share;
}

void vx_figures_update(vx_figures *figures, const vx_client *client, uint64_t now_ms) {
    const float share = 1 - expf(-(float)(now_ms - figures->now_ms) / EASING_MS);
    figures->now_ms = now_ms;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, &actor);) {
        figure *shown = vx_map_get(&figures->by_actor, vx_key_number(actor.id));
        const bool is_new = !shown;
        if (is_new) {
            shown = VX_NEW(figure);
            shown->up.y = shown->ahead.z = 1;
            vx_map_put(&figures->by_actor, vx_key_number(actor.id), shown);
        }
        ease(shown, &actor, client, is_new ? 1 : share);
    }
}

void vx_figures_forget(vx_figures *figures, uint64_t actor) {
    free(vx_map_remove(&figures->by_actor, vx_key_number(actor)));
}

void vx_figures_free(vx_figures *figures) {
    VX_MAP_EACH (entry, &figures->by_actor)
        free(entry->value);
    vx_map_free(&figures->by_actor);
}

/* One actor as it is being drawn. */
typedef struct sitting {
    vx_artwork *artwork;
    vx_raster *raster;
    vx_transform placed; /* from the model's frame to metres off the eye */
    vx_vec3 viewer_up;
    float light;
} sitting;

static void draw_box(const sitting *actor, const vx_model_box *box, const vx_transform *part) {
    vx_vec3 corners[8], in_eye[8];
    for (int i = 0; i < 8; i++) {
        const vx_vec3 rest = vx_v3((i & 1 ? box->max : box->min).x, (i & 2 ? box->max : box->min).y,
                                   (i & 4 ? box->max : box->min).z);
        corners[i] = vx_transform_point(&actor->placed, vx_transform_point(part, rest));
        in_eye[i] = vx_raster_to_eye(actor->raster, corners[i]);
    }
    vx_quad quad = {.u = {0, 1},
                    .v = {0, 1},
                    .cut_out = true,
                    .glows = box->glows,
                    .span = vx_v3_length(vx_v3_sub(box->max, box->min)) / 2,
                    .texture = vx_artwork_texture(actor->artwork, box->texture.text)};
    for (int channel = 0; channel < 3; channel++)
        quad.tint[channel] = (float)box->colour[channel] / 255;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const unsigned first = vx_side_corner(side, 0);
        const vx_vec3 normal =
            vx_v3_unit(vx_v3_sub(corners[first], corners[first ^ 1u << side / 2]));
        const float light = box->glows ? 1 : actor->light * vx_relief(normal, actor->viewer_up);
        for (int i = 0; i < 4; i++) {
            quad.corners[i] = in_eye[vx_side_corner(side, i)];
            quad.light[i] = light;
        }
        vx_raster_quad(actor->raster, &quad);
    }
}

static void draw_actor(const sitting *seat, const vx_client_actor *actor) {
    const float radius = VX_MAX(actor->width, actor->height) + MODEL_SLACK_METRES;
    const vx_vec3 reach = vx_v3(radius, radius, radius), feet = seat->placed.origin;
    if (!vx_raster_may_show(seat->raster, vx_v3_sub(feet, reach), vx_v3_add(feet, reach)))
        return;
    const vx_model *model = vx_artwork_model(seat->artwork, actor->model);
    if (!model) { /* its body stands in */
        const float half = actor->width / 2;
        const vx_model_box body = {.min = {{-half, 0, -half}},
                                   .max = {{half, actor->height, half}},
                                   .colour = {200, 200, 200}};
        draw_box(seat, &body, &(vx_transform){.axes = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}});
        return;
    }
    vx_transform parts[VX_MAX_PARTS];
    vx_model_pose(model, actor->playback, actor->tick, parts);
    VX_EACH (box, &model->boxes)
        draw_box(seat, box, &parts[box->part]);
}

void vx_figures_draw(const vx_figures *figures, const vx_drawing *drawing) {
    const vx_vantage *vantage = &drawing->vantage;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(drawing->client, &cursor, &actor);) {
        const figure *shown = vx_map_get(&figures->by_actor, vx_key_number(actor.id));
        vx_pos feet;
        if (!shown || !actor.model[0] || !vx_pos_of_metres(actor.feet, &feet))
            continue;
        const vx_vec3 offset = vx_pos_delta(vantage->eye, feet);
        /* From inside somebody, only scraps of them would show. */
        if (vx_v3_length(vx_v3_add(offset, vx_v3_scale(shown->up, 0.85f * actor.height))) <
            actor.width * 0.75f)
            continue;
        const sitting seat = {
            .artwork = drawing->artwork,
            .raster = drawing->raster,
            .placed = {{vx_v3_cross(shown->up, shown->ahead), shown->up, shown->ahead}, offset},
            .viewer_up = vantage->up,
            .light = shown->light};
        draw_actor(&seat, &actor);
    }
}

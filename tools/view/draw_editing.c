#include "view/draw_editing.h"

#include <inttypes.h>
#include <stdio.h>

#define SELECTION 0xff40e0ffu
#define PASTE 0xff78f078u
#define PICKED 0xffff70e0u

enum { MARGIN = 4, FIRST_ROW = 3, LINE_SIZE = 96 };

/* Rows go down the right edge, under the overlay. */
static void draw_row(vx_play *game, int *row, uint32_t colour, const char *text) {
    vx_painter *paint = &game->ui.paint;
    vx_paint_text(paint, game->canvas.width - MARGIN * paint->scale, (*row)++ * paint->line,
                  (vx_label){text, colour, VX_SHADE, .align = VX_ALIGN_RIGHT});
}

static vx_ivec3 size_of(vx_ivec3 low, vx_ivec3 high) {
    return vx_i3_add(vx_i3_sub(high, low), vx_i3(1, 1, 1));
}

static bool find_picked(const vx_play *game, vx_client_actor *actor) {
    for (size_t cursor = 0; vx_client_next_actor(game->client, &cursor, actor);)
        if (actor->id == game->edit.picked)
            return true;
    return false;
}

static void outline_box(vx_play *game, vx_ivec3 low, vx_ivec3 high, uint32_t colour) {
    vx_scene_cage(game->scene, vx_pos_of_block(low), vx_v3(0, 0, 0),
                  vx_i3_to_v3(size_of(low, high)), colour);
}

void vx_editing_draw_outlines(vx_play *game) {
    if (game->edit.selected)
        outline_box(game, game->edit.low, game->edit.high, SELECTION);
    vx_ivec3 low, high;
    if (vx_edit_mode_paste_box(game, &low, &high))
        outline_box(game, low, high, PASTE);
    vx_client_actor actor;
    vx_pos feet;
    if (!find_picked(game, &actor) || !vx_pos_of_metres(actor.feet, &feet))
        return;
    const vx_vec3 size = vx_hand_actor_size(&actor);
    vx_vec3 min;
    for (int axis = 0; axis < 3; axis++)
        min.v[axis] = size.v[axis] * (float)(actor.up[axis] - 1) / 2;
    vx_scene_cage(game->scene, feet, min, vx_v3_add(min, size), PICKED);
}

static void describe_box(vx_play *game, int *row, const char *name, vx_ivec3 low, vx_ivec3 high,
                         uint32_t colour) {
    const vx_ivec3 size = size_of(low, high);
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s %dx%dx%d at %d %d %d", name, size.x, size.y, size.z, low.x,
             low.y, low.z);
    draw_row(game, row, colour, line);
}

void vx_editing_draw_legend(vx_play *game) {
    const vx_edit_mode *mode = &game->edit;
    int row = FIRST_ROW;
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "EDITING%s%s", *mode->undo ? ", can undo " : "", mode->undo);
    draw_row(game, &row, VX_WHITE, line);
    if (mode->selected)
        describe_box(game, &row, "selected", mode->low, mode->high, SELECTION);
    vx_ivec3 low, high;
    if (vx_edit_mode_paste_box(game, &low, &high))
        describe_box(game, &row, "paste", low, high, PASTE);
    if (!mode->picked)
        return;
    vx_client_actor actor;
    snprintf(line, sizeof line, "@ %" PRIu64 " %s", mode->picked,
             find_picked(game, &actor) ? actor.class_id : "(not in view)");
    draw_row(game, &row, PICKED, line);
}

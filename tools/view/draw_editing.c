#include "view/draw_editing.h"

#include <inttypes.h>
#include <stdio.h>

#include "view/hud/paint.h"

#define SELECTION 0xff40e0ffu
#define PASTE 0xff78f078u
#define PICKED 0xffff70e0u
#define PLAIN 0xffffffffu
#define SHADE 0x90101218u

enum { MARGIN = 4, FIRST_ROW = 3, LINE_SIZE = 96 };

/* Rows go down the right edge, under the overlay. */
static void draw_row(vx_canvas *canvas, int *row, int scale, uint32_t colour, const char *text) {
    const int width = vx_paint_length(text) * VX_LETTER_WIDTH * scale;
    const int x = canvas->width - width - MARGIN * scale, y = (*row)++ * VX_LINE_HEIGHT * scale;
    vx_paint_box(canvas, x - 2 * scale, y - scale, width + 3 * scale, VX_LINE_HEIGHT * scale,
                 SHADE);
    vx_paint_text(canvas, x, y, scale, colour, text);
}

static void draw_box(vx_play *game, int *row, int scale, const char *name, vx_ivec3 low,
                     vx_ivec3 high, uint32_t colour) {
    const vx_ivec3 size = vx_i3_add(vx_i3_sub(high, low), vx_i3(1, 1, 1));
    vx_scene_cage(game->scene, vx_pos_of_block(low), vx_v3(0, 0, 0), vx_i3_to_v3(size), colour);
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s %dx%dx%d at %d %d %d", name, size.x, size.y, size.z, low.x,
             low.y, low.z);
    draw_row(&game->canvas, row, scale, colour, line);
}

static void draw_picked(vx_play *game, int *row, int scale) {
    const char *class_id = "(not in view)";
    vx_client_actor actor;
    vx_pos feet;
    for (size_t cursor = 0; vx_client_next_actor(game->client, &cursor, &actor);) {
        if (actor.id != game->edit.picked || !vx_pos_of_metres(actor.feet, &feet))
            continue;
        const vx_vec3 size = vx_hand_actor_size(&actor);
        vx_vec3 min;
        for (int axis = 0; axis < 3; axis++)
            min.v[axis] = size.v[axis] * (float)(actor.up[axis] - 1) / 2;
        vx_scene_cage(game->scene, feet, min, vx_v3_add(min, size), PICKED);
        class_id = actor.class_id;
    }
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "@ %" PRIu64 " %s", game->edit.picked, class_id);
    draw_row(&game->canvas, row, scale, PICKED, line);
}

void vx_hud_draw_editing(vx_play *game, int scale) {
    const vx_edit_mode *mode = &game->edit;
    int row = FIRST_ROW;
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "EDITING%s%s", *mode->undo ? ", can undo " : "", mode->undo);
    draw_row(&game->canvas, &row, scale, PLAIN, line);
    if (mode->selected)
        draw_box(game, &row, scale, "selected", mode->low, mode->high, SELECTION);
    vx_ivec3 low, high;
    if (vx_edit_mode_paste_box(game, &low, &high))
        draw_box(game, &row, scale, "paste", low, high, PASTE);
    if (mode->picked)
        draw_picked(game, &row, scale);
}

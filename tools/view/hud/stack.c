#include "view/hud/stack.h"

#include <stdio.h>

#include "client/items.h"
#include "view/hud/icon.h"

enum { PICTURE_UNITS = 16, BLOCK_UNITS = 18 };

static vx_rect middle_of(vx_rect square, int side) {
    return (vx_rect){square.x + (square.width - side) / 2, square.y + (square.height - side) / 2,
                     side, side};
}

static void draw_wear(vx_painter *paint, vx_rect square, float left) {
    const int scale = paint->scale;
    vx_rect bar = {square.x + 2 * scale, square.y + square.height - 4 * scale,
                   square.width - 4 * scale, 2 * scale};
    vx_paint_box(paint, bar, VX_NIGHT);
    bar.width = (int)ceilf((float)bar.width * fmaxf(left, 0));
    vx_paint_box(paint, bar, left > 0.5f ? VX_GREEN : left > 0.2f ? VX_GOLD : VX_RED);
}

void vx_stack_draw(vx_artwork *artwork, vx_painter *paint, vx_rect square, vx_shown_stack stack) {
    if (paint->dry)
        return;
    const vx_item_look look = vx_artwork_item(artwork, stack.item);
    if (look.block)
        vx_icon_draw(artwork, paint, middle_of(square, BLOCK_UNITS * paint->scale), look.block);
    else
        vx_paint_picture(paint, middle_of(square, PICTURE_UNITS * paint->scale),
                         &look.picture->picture);
    vx_client_item item;
    if (stack.wear && vx_client_find_item(artwork->client, stack.item, &item) == 0 && item.uses)
        draw_wear(paint, square, 1 - (float)stack.wear / (float)item.uses);
    if (stack.count <= 1)
        return;
    char count[16];
    snprintf(count, sizeof count, "%u", stack.count);
    const vx_label label = {count, .size = stack.count > 999 ? paint->size * 3 / 4 : 0,
                            .align = VX_ALIGN_RIGHT, .outlined = true};
    vx_paint_text(paint, square.x + square.width - paint->scale,
                  square.y + square.height - vx_paint_measure(paint, 0, 0, label).height, label);
}

const char *vx_stack_name(const vx_client *client, const char *item) {
    vx_client_item type;
    return vx_client_find_item(client, item, &type) ? item : type.name;
}

char *vx_stack_describe(const vx_client *client, vx_shown_stack stack) {
    vx_client_item type;
    if (vx_client_find_item(client, stack.item, &type) || type.missing)
        return vx_format("%s\nIts mod is not loaded", stack.item);
    char uses[64] = "";
    if (type.uses)
        snprintf(uses, sizeof uses, "\n%u of %u uses left",
                 type.uses - VX_MIN(stack.wear, type.uses), type.uses);
    return vx_format("%s%s%s%s", type.name, *type.description ? "\n" : "", type.description, uses);
}

#include "view/draw_hud.h"

#include <SDL_keyboard.h>
#include <inttypes.h>
#include <stdio.h>

#include "view/draw_editing.h"
#include "view/hud/icon.h"
#include "view/hud/paint.h"
#include "view/hud/texts.h"

#define WHITE 0xffffffffu
#define GREY 0xffb4b8c0u
#define GOLD 0xffffd068u
#define RED 0xffe0443cu
#define SHADE 0x90101218u
#define NIGHT 0xff0c0e14u
#define NAME_RANGE 48.0f /* m */

/* Lengths are in pixels at scale 1. */
enum { SLOT = 22, MARGIN = 4, BAR_WIDTH = 160, HURT_MS = 400 };

static int scale_of(const vx_canvas *canvas) {
    return VX_MAX(VX_MIN(canvas->width / 400, canvas->height / 250), 1);
}

static void centred(vx_canvas *canvas, int x, int y, int scale, uint32_t colour, const char *text) {
    vx_paint_text(canvas, x - vx_paint_length(text) * VX_LETTER_WIDTH * scale / 2, y, scale, colour,
                  text);
}

static void draw_bar(vx_canvas *canvas, int x, int y, int width, float share, uint32_t colour) {
    int scale = scale_of(canvas);
    vx_paint_box(canvas, x, y, width, 5 * scale, 0xc0303440);
    vx_paint_box(canvas, x + scale, y + scale,
                 (int)((float)(width - 2 * scale) * fminf(fmaxf(share, 0), 1)), 3 * scale, colour);
}

static void draw_outline(vx_play *game) {
    if (!game->hand.on_block)
        return;
    const vx_ray_hit *hit = &game->hand.hit;
    const vx_shape *shape = vx_block_shape(vx_client_world(game->client)->types, hit->block);
    for (unsigned i = 0; i < shape->count; i++) {
        vx_vec3 min, max;
        for (int axis = 0; axis < 3; axis++) {
            min.v[axis] = (float)shape->boxes[i].min[axis] / VX_SHAPE_GRID;
            max.v[axis] = (float)shape->boxes[i].max[axis] / VX_SHAPE_GRID;
        }
        vx_scene_outline(game->scene, vx_pos_of_block(hit->at), min, max, 0xffe8e8e8);
    }
}

static void draw_names(vx_play *game, int scale) {
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(game->client, &cursor, &actor);) {
        double above[3];
        for (int axis = 0; axis < 3; axis++)
            above[axis] = actor.feet[axis] + actor.up[axis] * (actor.height + 0.2);
        vx_pos point;
        int x, y;
        if (*actor.name && vx_pos_of_metres(above, &point) &&
            vx_v3_length(vx_pos_delta(game->head.eye, point)) < NAME_RANGE &&
            vx_scene_project(game->scene, point, &x, &y))
            centred(&game->canvas, x, y - VX_LINE_HEIGHT * scale, scale, WHITE, actor.name);
    }
}

static void draw_crosshair(vx_canvas *canvas, int scale, uint32_t colour) {
    int x = (canvas->width - scale) / 2, y = (canvas->height - scale) / 2, arm = 4 * scale;
    for (int rim = 1; rim >= 0; rim--) {
        int along = 2 * (arm + rim) + scale, across = 2 * rim + scale;
        vx_paint_box(canvas, x - arm - rim, y - rim, along, across, rim ? SHADE : colour);
        vx_paint_box(canvas, x - rim, y - arm - rim, across, along, rim ? SHADE : colour);
    }
}

static void draw_picker(vx_play *game, int left, int top, int scale) {
    const vx_hand *hand = &game->hand;
    const vx_block_types *types = vx_client_world(game->client)->types;
    vx_canvas *canvas = &game->canvas;
    const int side = SLOT * scale;
    const size_t page = hand->chosen / VX_HAND_PAGE;
    for (int slot = 0; slot < VX_HAND_PAGE; slot++) {
        size_t choice = page * VX_HAND_PAGE + (size_t)slot;
        int x = left + slot * side;
        vx_paint_box(canvas, x, top, side - scale, side - scale, SHADE);
        if (choice >= hand->choices.count)
            continue;
        const vx_block_type *type = vx_block_type_of(types, hand->choices.items[choice]);
        if (choice == hand->chosen) {
            vx_paint_box(canvas, x - scale, top - scale, side + scale, side + scale, GOLD);
            vx_paint_box(canvas, x, top, side - scale, side - scale, 0xff3a3c48);
            const char *name = vx_id_path(&type->id);
            int width = vx_paint_length(name) * VX_LETTER_WIDTH * scale;
            vx_paint_text(canvas, left + VX_HAND_PAGE * side - width,
                          top - (VX_LINE_HEIGHT + 1) * scale, scale, WHITE, name);
        }
        vx_icon_draw(canvas, game->scene, type, x + 2 * scale, top + 2 * scale, side - 5 * scale);
        vx_paint_text(canvas, x + scale, top + scale, (scale + 1) / 2, GREY,
                      (char[]){(char)('1' + slot), '\0'});
    }
    char text[64];
    snprintf(text, sizeof text, "%zu/%zu", page + 1,
             (hand->choices.count + VX_HAND_PAGE - 1) / VX_HAND_PAGE);
    vx_paint_text(canvas, left + VX_HAND_PAGE * side + MARGIN * scale, top + side / 3, scale, GREY,
                  text);
}

static void draw_health(vx_play *game, int left, int top, int scale) {
    vx_canvas *canvas = &game->canvas;
    if (game->max_health > 0)
        draw_bar(canvas, left, top - 8 * scale, (4 * SLOT - 1) * scale,
                 game->health / game->max_health, RED);
    uint64_t since = game->now_ms - game->hurt_ms;
    if (since < HURT_MS)
        vx_paint_box(canvas, 0, 0, canvas->width, canvas->height,
                     (uint32_t)(HURT_MS - since) / 5 << 24 | (RED & 0xffffff));
}

static void draw_overlay(vx_play *game, int scale) {
    vx_client_stats stats = vx_client_get_stats(game->client);
    vx_ivec3 at = vx_pos_block(game->head.eye);
    char lines[2][160];
    snprintf(lines[0], sizeof lines[0], "%.0f fps  round trip %u ms  corrections %" PRIu64,
             game->frame_seconds > 0 ? 1 / game->frame_seconds : 0, stats.round_trip_ms,
             stats.corrections);
    snprintf(lines[1], sizeof lines[1], "%d %d %d  chunks %u  actors %u%s", at.x, at.y, at.z,
             stats.chunks_held, stats.actors_in_view, game->head.adrift ? "  adrift" : "");
    for (int i = 0; i < 2; i++)
        vx_paint_text(&game->canvas, MARGIN * scale, (MARGIN + i * VX_LINE_HEIGHT) * scale, scale,
                      GREY, lines[i]);
}

void vx_hud_draw(vx_play *game) {
    vx_canvas *canvas = &game->canvas;
    const int scale = scale_of(canvas);
    const int left = (canvas->width - VX_HAND_PAGE * SLOT * scale) / 2;
    const int top = canvas->height - (SLOT + MARGIN) * scale;
    draw_outline(game);
    if (game->edit.on)
        vx_hud_draw_editing(game, scale);
    draw_names(game, scale);
    draw_crosshair(canvas, scale, game->hand.actor ? RED : WHITE);
    draw_picker(game, left, top, scale);
    draw_health(game, left, top, scale);
    int bottom = top - (VX_LINE_HEIGHT + 2) * scale;
    int overlay_height = game->show_overlay ? 2 * VX_LINE_HEIGHT : 0;
    bottom = vx_texts_draw(game->client, canvas, (MARGIN + overlay_height) * scale, bottom, scale);
    vx_chat_log_draw(&game->chat, canvas, bottom, scale, game->now_ms);
    if (game->show_overlay)
        draw_overlay(game, scale);
}

void vx_hud_draw_help(vx_play *game) {
#define HELP_TEXT(code, key, initial, help) help,
    static const char *const actions[] = {VX_ACTIONS(HELP_TEXT)};
    static const char *const fixed[][3] = {
        {"Left click", "Remove a block, or hit", "Begin a selection, or pick an actor"},
        {"Right click", "Place a block, or use", "Stretch the selection to here"},
        {"Wheel, 1-9", "Choose a block", "Choose a block"}};
    const bool editing = game->edit.on;
    const int first = editing ? VX_ACTION_EDIT : 0;
    const int keys = (editing ? VX_ACTION_COUNT : VX_FIRST_EDITING_ACTION) - first;
    vx_canvas *canvas = &game->canvas;
    const int scale = scale_of(canvas), line = VX_LINE_HEIGHT * scale;
    const int rows = keys + (int)VX_COUNT(fixed);
    const int x = canvas->width / 2 - 160 * scale;
    int y = (canvas->height - (rows + 2) * line) / 2;
    vx_paint_box(canvas, 0, 0, canvas->width, canvas->height, 0xc0000000 | (NIGHT & 0xffffff));
    centred(canvas, canvas->width / 2, y, scale, WHITE, "Click to play, or press Q to quit");
    y += 2 * line;
    for (int row = 0; row < rows; row++, y += line) {
        bool bound = row < keys;
        const char *key =
            bound ? SDL_GetKeyName(SDL_GetKeyFromScancode(game->options->prefs.keys[first + row]))
                  : fixed[row - keys][0];
        vx_paint_text(canvas, x, y, scale, GOLD, key);
        vx_paint_text(canvas, x + 13 * VX_LETTER_WIDTH * scale, y, scale, GREY,
                      bound ? actions[first + row] : fixed[row - keys][1 + editing]);
    }
}

void vx_hud_draw_loading(vx_play *game) {
    vx_canvas *canvas = &game->canvas;
    const int scale = scale_of(canvas), x = canvas->width / 2, y = canvas->height / 2;
    vx_loading loading = vx_play_loading(game);
    vx_paint_box(canvas, 0, 0, canvas->width, canvas->height, NIGHT);
    centred(canvas, x, y - 40 * scale, 3 * scale, GOLD, "voxeld");
    draw_bar(canvas, x - BAR_WIDTH * scale / 2, y, BAR_WIDTH * scale, loading.share, GOLD);
    centred(canvas, x, y + 12 * scale, scale, GREY, loading.task);
}

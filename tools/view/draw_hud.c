#include "view/draw_hud.h"

#include "client/transfers.h"
#include "client/worlds.h"
#include <inttypes.h>
#include <stdio.h>

#include "client/digging.h"
#include "view/draw_editing.h"
#include "view/hud/anchored.h"
#include "view/hud/icon.h"
#include "view/hud/stack.h"

/* Lengths are in the painter's units. */
enum { MARGIN = 4, BAR_WIDTH = 160, DIG_BAR_WIDTH = 26, TAG_WIDTH = 160, HURT_MS = 400 };
#define HINT_BACKING 0xb0101218u
enum { HINT_MS = 25000, HINT_WIDTH = 380 };

void vx_hud_draw_outlines(vx_play *game) {
    if (game->edit.on)
        vx_editing_draw_outlines(game);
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

static void draw_name_tags(vx_play *game) {
    vx_painter *paint = &game->ui.paint;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(game->client, &cursor, &actor);) {
        double above[3];
        for (int axis = 0; axis < 3; axis++)
            above[axis] = actor.feet[axis] + actor.up[axis] * (actor.height + 0.2);
        vx_client_name_tag tag;
        vx_pos point;
        int x, y;
        if (vx_client_get_name_tag(game->client, &actor, &tag) && vx_pos_of_metres(above, &point) &&
            vx_v3_length(vx_pos_delta(game->head.eye, point)) < tag.range &&
            vx_scene_project(game->scene, point, &x, &y))
            vx_paint_text(paint, x * game->shrink, y * game->shrink - paint->line,
                          (vx_label){tag.text, 0xff000000 | tag.colour, 0x60000000,
                                     .width = TAG_WIDTH * paint->scale, .lines = 1,
                                     .align = VX_ALIGN_CENTRE});
    }
}

static void draw_crosshair(vx_play *game) {
    vx_painter *paint = &game->ui.paint;
    const int scale = paint->scale, arm = 4 * scale;
    const int x = (game->canvas.width - scale) / 2, y = (game->canvas.height - scale) / 2;
    for (int rim = 1; rim >= 0; rim--) {
        const int along = 2 * (arm + rim) + scale, across = 2 * rim + scale;
        const uint32_t colour = rim ? VX_SHADE : game->hand.actor ? VX_RED : VX_WHITE;
        vx_paint_box(paint, (vx_rect){x - arm - rim, y - rim, along, across}, colour);
        vx_paint_box(paint, (vx_rect){x - rim, y - arm - rim, across, along}, colour);
    }
    /* Cracks do not show in the dark. */
    vx_client_player player;
    vx_client_dig dig;
    for (size_t cursor = 0; vx_client_next_dig(game->client, &cursor, &dig);)
        if (vx_client_get_player(game->client, &player) && dig.actor == player.actor)
            vx_paint_bar(paint,
                         (vx_rect){(game->canvas.width - DIG_BAR_WIDTH * scale) / 2, y + 2 * arm,
                                   DIG_BAR_WIDTH * scale, 4 * scale},
                         dig.progress, VX_WHITE);
}

/* Draws one of the hotbar's squares, and returns it. `name` is given for the one that is held. */
static vx_rect draw_square(vx_painter *paint, vx_rect bar, int slot, const char *name) {
    const int scale = paint->scale;
    const vx_rect square = {bar.x + slot * bar.height, bar.y, bar.height - scale,
                            bar.height - scale};
    vx_paint_box(paint, square, name ? 0xff3a3c48 : VX_SHADE);
    if (name) {
        vx_paint_frame(paint, vx_rect_inset(square, -scale), scale, VX_GOLD);
        vx_paint_text(paint, bar.x + bar.width, bar.y - paint->line - 2 * scale,
                      (vx_label){name, .outlined = true, .width = 5 * bar.height - scale,
                                 .lines = 1, .align = VX_ALIGN_RIGHT});
    }
    return square;
}

static void draw_key(vx_painter *paint, vx_rect square, int slot) {
    vx_paint_text(paint, square.x + paint->scale, square.y,
                  (vx_label){(char[]){(char)('1' + slot), '\0'}, VX_GREY,
                             .size = VX_MAX(paint->size * 2 / 3, 8)});
}

static void draw_picker(vx_play *game, vx_rect bar) {
    const vx_hand *hand = &game->hand;
    const vx_block_types *types = vx_client_world(game->client)->types;
    vx_painter *paint = &game->ui.paint;
    const size_t page = hand->chosen / VX_HAND_PAGE;
    for (int slot = 0; slot < VX_HAND_PAGE; slot++) {
        const size_t choice = page * VX_HAND_PAGE + (size_t)slot;
        const vx_block_type *type = choice < hand->choices.count
                                        ? vx_block_type_of(types, hand->choices.items[choice])
                                        : NULL;
        const vx_rect square = draw_square(
            paint, bar, slot, type && choice == hand->chosen ? vx_id_path(&type->id) : NULL);
        if (!type)
            continue;
        vx_icon_draw(vx_scene_artwork(game->scene), paint, vx_rect_inset(square, 2 * paint->scale),
                     type);
        draw_key(paint, square, slot);
    }
    char text[64];
    snprintf(text, sizeof text, "%zu/%zu", page + 1,
             (hand->choices.count + VX_HAND_PAGE - 1) / VX_HAND_PAGE);
    vx_paint_text(paint, bar.x + bar.width + MARGIN * paint->scale,
                  bar.y + (bar.height - paint->line) / 2, (vx_label){text, .colour = VX_GREY});
}

static void draw_hotbar(vx_play *game, vx_rect bar) {
    vx_painter *paint = &game->ui.paint;
    for (uint32_t slot = 0; slot < VX_CLIENT_HOTBAR; slot++) {
        vx_client_stack stack;
        const bool filled = vx_client_slot(game->client, VX_CLIENT_MAIN, slot, &stack);
        const bool held = slot == vx_client_held_slot(game->client);
        const vx_rect square = draw_square(paint, bar, (int)slot,
                                           !held    ? NULL
                                           : filled ? stack.item.name
                                                    : "");
        if (filled)
            vx_stack_draw(vx_scene_artwork(game->scene), paint, square,
                          (vx_shown_stack){stack.item.id, stack.count, stack.wear});
        draw_key(paint, square, (int)slot);
    }
}

static void draw_health(vx_play *game, vx_rect bar) {
    vx_painter *paint = &game->ui.paint;
    const int scale = paint->scale;
    if (game->max_health > 0)
        vx_paint_bar(paint, (vx_rect){bar.x, bar.y - 9 * scale, 4 * bar.height - scale, 6 * scale},
                     game->health / game->max_health, VX_RED);
    uint64_t since = game->now_ms - game->hurt_ms;
    if (since < HURT_MS)
        vx_paint_box(paint, paint->clip,
                     (uint32_t)(HURT_MS - since) / 5 << 24 | (VX_RED & 0xffffff));
}

static void draw_overlay(vx_play *game) {
    vx_painter *paint = &game->ui.paint;
    vx_client_stats stats = vx_client_get_stats(game->client);
    vx_ivec3 at = vx_pos_block(game->head.eye);
    char lines[2][160];
    snprintf(lines[0], sizeof lines[0], "%.0f fps  round trip %u ms  corrections %" PRIu64,
             game->frame_seconds > 0 ? 1 / game->frame_seconds : 0, stats.round_trip_ms,
             stats.corrections);
    snprintf(lines[1], sizeof lines[1], "%d %d %d  chunks %u  actors %u%s", at.x, at.y, at.z,
             stats.chunks_held, stats.actors_in_view,
             game->head.flying   ? "  flying"
             : game->head.adrift ? "  adrift"
                                 : "");
    for (int i = 0; i < 2; i++)
        vx_paint_text(paint, MARGIN * paint->scale, MARGIN * paint->scale + i * paint->line,
                      (vx_label){lines[i], .colour = VX_GREY});
}

static const char *key_name(const vx_play *game, vx_action action) {
    return SDL_GetScancodeName(game->options->prefs.keys[action]);
}

/* It ends at the row `bottom`. Returns the row where it begins. */
static int draw_hint(vx_play *game, int bottom) {
    vx_painter *paint = &game->ui.paint;
    char keys[256];
    snprintf(keys, sizeof keys,
             "%s %s %s %s walk  ·  %s jumps  ·  Clicks dig and build  ·  Esc shows all keys",
             key_name(game, VX_ACTION_FORWARD), key_name(game, VX_ACTION_LEFT),
             key_name(game, VX_ACTION_BACK), key_name(game, VX_ACTION_RIGHT),
             key_name(game, VX_ACTION_JUMP));
    vx_label lines[] = {
        {keys, .colour = VX_WHITE},
        {"Walk until a planetoid hangs overhead, then jump across", .colour = VX_GOLD}};
    for (size_t i = 0; i < VX_COUNT(lines); i++) {
        lines[i].width = VX_MIN(HINT_WIDTH * paint->scale, game->canvas.width);
        lines[i].align = VX_ALIGN_CENTRE;
        lines[i].backing = HINT_BACKING;
        bottom -= vx_paint_measure(paint, 0, 0, lines[i]).height;
        vx_paint_text(paint, game->canvas.width / 2, bottom, lines[i]);
    }
    return bottom;
}

enum { WORLD_NAME_MS = 3000 };

void vx_hud_draw_world_name(vx_play *game) {
    if (vx_client_world_is_temporary(game->client))
        return; /* its name is a serial number */
    vx_painter *paint = &game->ui.paint;
    vx_paint_text(paint, game->canvas.width / 2, game->canvas.height / 4,
                  (vx_label){vx_client_world_name(game->client), VX_GOLD, .size = 20 * paint->scale,
                             .align = VX_ALIGN_CENTRE});
}

void vx_hud_draw(vx_play *game) {
    vx_painter *paint = &game->ui.paint;
    const int scale = paint->scale, side = VX_SLOT_UNITS * scale;
    const vx_rect bar = {(game->canvas.width - VX_HAND_PAGE * side) / 2,
                         game->canvas.height - side - MARGIN * scale, VX_HAND_PAGE * side, side};
    if (game->edit.on)
        vx_editing_draw_legend(game);
    draw_name_tags(game);
    if (game->moved_ms && game->now_ms - game->moved_ms < WORLD_NAME_MS)
        vx_hud_draw_world_name(game);
    if (!game->edit.on && vx_client_mode_of(game->client) == VX_CLIENT_SPECTATOR) {
        vx_paint_text_in(paint, bar, (vx_label){"Spectating", VX_GREY, .align = VX_ALIGN_CENTRE});
    } else {
        draw_crosshair(game);
        (vx_hand_has_all_blocks(&game->hand, game->client) ? draw_picker : draw_hotbar)(game, bar);
        draw_health(game, bar);
    }
    const int top = MARGIN * scale + (game->show_overlay ? 2 * paint->line : 0);
    int bottom = vx_anchored_draw(vx_scene_artwork(game->scene), paint, top,
                                  bar.y - paint->line - 3 * scale);
    if (game->show_hint && !game->screen && game->now_ms - game->loaded_ms < HINT_MS)
        bottom = draw_hint(game, bottom);
    game->ui.caret = vx_chat_log_draw(&game->chat, paint, bottom, game->ui.composing, game->now_ms);
    if (game->show_overlay)
        draw_overlay(game);
}

void vx_hud_draw_loading(vx_play *game) {
    vx_painter *paint = &game->ui.paint;
    const int scale = paint->scale, x = game->canvas.width / 2, y = game->canvas.height / 2;
    const vx_loading loading = vx_play_loading(game);
    const char *target = vx_client_transfer_target(game->client);
    const char *server = target ? target : vx_client_server_name(game->client);
    vx_paint_box(paint, paint->clip, VX_NIGHT);
    vx_paint_text(paint, x, y - 45 * scale,
                  (vx_label){*server ? server : "voxeld", VX_GOLD, .size = 28 * scale,
                             .align = VX_ALIGN_CENTRE});
    const vx_rect bar = {x - BAR_WIDTH * scale / 2, y, BAR_WIDTH * scale, 5 * scale};
    vx_paint_bar(paint, bar, loading.share, VX_GOLD);
    vx_paint_frame(paint, bar, (scale + 1) / 2, VX_DIM);
    vx_paint_text(paint, x, y + 12 * scale,
                  (vx_label){loading.task ? loading.task : "", VX_GREY, .align = VX_ALIGN_CENTRE});
}

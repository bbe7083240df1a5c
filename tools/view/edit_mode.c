#include "view/edit_mode.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "view/game.h"
#include "world/physics/hull.h"

#define EDITING_REACH 96.0f /* m */
#define ARMS_LENGTH 6.0f    /* m to the place that is meant when no block is aimed at */

enum { TURNS = 4, MAX_WORDS = 16, PLACE_SIZE = 64 };

/* Returns the command's number, or 0 after telling the player why it was not sent. */
VX_PRINTF(2) static uint32_t send_request(vx_play *game, const char *format, ...) {
    char line[VX_MAX_COMMAND + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    uint32_t number = 0;
    if (vx_client_command(game->client, line, &number))
        vx_play_notice(game, vx_client_error());
    return number;
}

static bool read_triple(json_t *json, vx_ivec3 *triple) {
    return json_unpack(json, "[iii]", &triple->x, &triple->y, &triple->z) == 0 &&
           vx_block_in_world(*triple);
}

static void read_state(vx_edit_mode *mode, const char *text) {
    json_t *state = json_loads(text, 0, NULL), *selection = json_object_get(state, "selection");
    mode->selected = read_triple(json_object_get(selection, "low"), &mode->low) &&
                     read_triple(json_object_get(selection, "high"), &mode->high);
    if (!read_triple(json_object_get(state, "clipboard"), &mode->copied) ||
        !vx_coordinates_within(mode->copied, 1, 1 << 22))
        mode->copied = vx_i3(0, 0, 0);
    mode->picked = (uint64_t)json_integer_value(json_object_get(state, "picked"));
    const char *undo = json_string_value(json_array_get(json_object_get(state, "undo"), 0));
    vx_text_copy(mode->undo, sizeof mode->undo, undo ? undo : "");
    json_decref(state);
}

static void switch_to(vx_play *game, bool on) {
    game->edit.on = game->edit.outdated = on;
    game->edit.anchored = false;
    game->hand.reach = on ? EDITING_REACH : 0;
    game->show_hud |= on;
    vx_play_notice(game, on ? "Editing; Esc shows the keys" : "No longer editing");
}

static void show_answer(vx_play *game, const vx_client_event *event) {
    for (const char *line = event->text; *line;) {
        const size_t length = strcspn(line, "\n");
        char *notice = vx_format("%s%.*s", *event->name ? "Failed: " : "", (int)length, line);
        vx_play_notice(game, notice);
        free(notice);
        line += length + (line[length] == '\n');
    }
}

void vx_edit_mode_hear(vx_play *game, const vx_client_event *event) {
    vx_edit_mode *mode = &game->edit;
    const bool failed = *event->name;
    if (event->request == mode->asking) {
        mode->asking = 0;
        if (!failed)
            read_state(mode, event->json);
        else if (mode->on && strcmp(event->name, vx_error_name(VX_ERR_REFUSED)) == 0)
            switch_to(game, false);
    } else if (event->request == mode->entering && !failed) {
        switch_to(game, true);
    } else {
        show_answer(game, event);
        mode->outdated = true;
    }
    if (event->request == mode->entering)
        mode->entering = 0;
}

void vx_edit_mode_update(vx_play *game) {
    vx_edit_mode *mode = &game->edit;
    if (mode->on && mode->outdated && !mode->asking &&
        vx_client_command(game->client, "editor", &mode->asking) == 0)
        mode->outdated = false;
}

void vx_edit_mode_toggle(vx_play *game) {
    if (game->edit.on) {
        switch_to(game, false);
        send_request(game, "fly off");
    } else {
        game->edit.entering = send_request(game, "fly on");
    }
}

static vx_side up_side(const vx_play *game) {
    return vx_side_against(vx_v3_scale(game->head.up, -1));
}

/* The block that is aimed at or, if `in_front`, the one before its face. */
static vx_ivec3 aimed_block(const vx_play *game, bool in_front) {
    const vx_hand *hand = &game->hand;
    if (!hand->on_block)
        return vx_pos_block(
            vx_pos_move(game->head.eye, vx_v3_scale(vx_head_forward(&game->head), ARMS_LENGTH)));
    return in_front ? vx_i3_add(hand->hit.at, vx_side_normal(hand->hit.side)) : hand->hit.at;
}

/* Where an actor would stand in the block before the aimed face. Returns `text`. */
static const char *aimed_place(const vx_play *game, char text[PLACE_SIZE]) {
    const vx_ivec3 at = aimed_block(game, true), up = vx_side_normal(up_side(game));
    snprintf(text, PLACE_SIZE, "%.1f %.1f %.1f", at.x + (1 - up.x) / 2.0, at.y + (1 - up.y) / 2.0,
             at.z + (1 - up.z) / 2.0);
    return text;
}

void vx_edit_mode_click(vx_play *game, bool left) {
    vx_edit_mode *mode = &game->edit;
    if (left && game->hand.actor) {
        send_request(game, "pick %" PRIu64, game->hand.actor);
        return;
    }
    const vx_ivec3 at = aimed_block(game, false);
    if (left || !mode->anchored)
        mode->anchor = !left && mode->selected ? mode->low : at;
    mode->anchored = true;
    send_request(game, "select %d %d %d %d %d %d", mode->anchor.x, mode->anchor.y, mode->anchor.z,
                 at.x, at.y, at.z);
}

bool vx_edit_mode_paste_box(const vx_play *game, vx_ivec3 *low, vx_ivec3 *high) {
    const vx_ivec3 copied = game->edit.copied;
    if (!copied.x)
        return false;
    vx_ivec3 size = copied;
    if (game->hand.turns % 2) {
        const int first = ((int)up_side(game) / 2 + 1) % 3, second = (first + 1) % 3;
        size.v[first] = copied.v[second];
        size.v[second] = copied.v[first];
    }
    /* It rests against the face, whichever way that points. */
    *low = aimed_block(game, true);
    const int axis = (int)game->hand.hit.side / 2;
    if (game->hand.on_block && vx_side_normal(game->hand.hit.side).v[axis] < 0)
        low->v[axis] -= size.v[axis] - 1;
    *high = vx_i3_add(*low, vx_i3_sub(size, vx_i3(1, 1, 1)));
    return true;
}

static void paste(vx_play *game) {
    vx_ivec3 low = aimed_block(game, true), high;
    vx_edit_mode_paste_box(game, &low, &high); /* if nothing is copied, the server says so */
    send_request(game, "paste %d %d %d %u %c", low.x, low.y, low.z, game->hand.turns % TURNS,
                 "xyz"[up_side(game) / 2]);
}

static void fill(vx_play *game) {
    const vx_hand *hand = &game->hand;
    if (!hand->choices.count)
        return;
    const vx_block_types *types = vx_client_world(game->client)->types;
    send_request(game, "fill %s %u",
                 vx_block_type_of(types, hand->choices.items[hand->chosen])->id.text,
                 vx_hand_orientation(hand, game->head.up, game->head.heading));
}

const char *vx_edit_mode_act(vx_play *game, vx_action action) {
    static const char *const commands[VX_ACTION_COUNT] = {
        [VX_ACTION_FLY] = "fly",           [VX_ACTION_CLEAR] = "fill air",
        [VX_ACTION_COPY] = "copy",         [VX_ACTION_UNDO] = "undo",
        [VX_ACTION_REDO] = "redo",         [VX_ACTION_DESELECT] = "deselect",
        [VX_ACTION_INSPECT] = "inspect @", [VX_ACTION_DESTROY] = "destroy @"};
    static const char *const prompts[VX_ACTION_COUNT] = {[VX_ACTION_SPAWN] = "/spawn ",
                                                         [VX_ACTION_SET] = "/set @ ",
                                                         [VX_ACTION_ATTACH] = "/attach @ ",
                                                         [VX_ACTION_SAVE_LEVEL] = "/level save ",
                                                         [VX_ACTION_LOAD_LEVEL] = "/level load "};
    char place[PLACE_SIZE];
    vx_hand_update(&game->hand, game->client, &game->head);
    game->edit.anchored &= action != VX_ACTION_DESELECT;
    if (commands[action])
        send_request(game, "%s", commands[action]);
    else if (action == VX_ACTION_FILL)
        fill(game);
    else if (action == VX_ACTION_PASTE)
        paste(game);
    else if (action == VX_ACTION_MOVE)
        send_request(game, "teleport @ %s", aimed_place(game, place));
    else if (action == VX_ACTION_SPAWN)
        send_request(game, "class list");
    else if (action == VX_ACTION_LOAD_LEVEL)
        send_request(game, "level list");
    return prompts[action];
}

void vx_edit_mode_send_typed(vx_play *game, const char *line) {
    char copy[VX_MAX_CHAT + 1], *words[MAX_WORDS], place[PLACE_SIZE];
    size_t count = 0;
    vx_text_copy(copy, sizeof copy, line);
    if (!game->edit.on || vx_text_split(copy, words, MAX_WORDS, &count))
        count = 0;
    const bool spawns_nowhere =
        count >= 2 && strcasecmp(words[0], "spawn") == 0 && (count == 2 || strchr(words[2], '='));
    if (spawns_nowhere) {
        const char *rest = line + strspn(line, " ");
        for (int word = 0; word < 2; word++) {
            rest += strcspn(rest, " ");
            rest += strspn(rest, " ");
        }
        send_request(game, "spawn %s %s %s", words[1], aimed_place(game, place), rest);
        return;
    }
    const bool saves_no_box =
        count == 3 && strcasecmp(words[0], "level") == 0 && strcasecmp(words[1], "save") == 0;
    send_request(game, "%s%s", line, saves_no_box && game->edit.selected ? " selection" : "");
}

#include "bot/steps.h"

#include <strings.h>

#include "bot/actor_steps.h"
#include "bot/block_steps.h"
#include "bot/bot.h"
#include "bot/command_step.h"
#include "bot/item_steps.h"
#include "bot/mod_steps.h"
#include "bot/report.h"
#include "bot/sky_steps.h"
#include "bot/ui_steps.h"
#include "client/digging.h"
#include "client/transfers.h"
#include "client/worlds.h"
#include "core/number.h"
#include "core/text.h"

enum { PATIENCE_STEPS = 625 /* 10 s without a new record */, NEAR_BLOCKS = 16 };

/* m. Nobody knows the height of rough ground in advance, so that is judged loosely. */
static const float ARRIVED = 0.1f, CLOSE_ENOUGH = 0.8f, HEIGHT_SLACK = 3, PROGRESS = 0.25f;

static bool overdue(const vx_scripted_bot *bot) {
    return bot->now_ms - bot->started_ms >= bot->timeout_ms;
}

vx_err vx_step_await(const vx_scripted_bot *bot, bool met, const char *what, bool *done) {
    *done = met;
    if (!met && overdue(bot))
        return vx_fail(VX_ERR_TIMEOUT, "%s within %s s", what, VX_NUMBER(bot->timeout_ms / 1000.0));
    return VX_OK;
}

vx_err vx_step_await_verdict(const vx_scripted_bot *bot, bool *done) {
    vx_request_fate fate = vx_client_request_fate(bot->client, bot->task.request);
    if (fate == VX_REQUEST_REFUSED)
        return vx_fail(VX_ERR_REFUSED, "refused: %s", vx_client_refusal(bot->client));
    return vx_step_await(bot, fate != VX_REQUEST_PENDING, "no verdict came", done);
}

/* ---- Moving ---- */

/* Steps since `score` last beat its record. */
static int64_t steps_without_progress(vx_scripted_bot *bot, float score) {
    if (bot->task.steps == 0 || score > bot->task.record + PROGRESS) {
        bot->task.record = score;
        bot->task.record_step = bot->task.steps;
    }
    int64_t idle = bot->task.steps - bot->task.record_step;
    bot->task.given_up = idle > PATIENCE_STEPS;
    return idle;
}

static bool falling(const vx_client_player *player) {
    return !player->grounded && !vx_adrift(player);
}

static bool steer_to(vx_scripted_bot *bot, const vx_step *step, const vx_client_player *player,
                     vx_controls *controls) {
    vx_vec3 way = vx_way_between(player->feet, step->point);
    int64_t idle = steps_without_progress(bot, -vx_v3_length(way));
    /* A point beside a wall or on a ledge may be out of the body's reach by a little. */
    float wanted = idle > PATIENCE_STEPS / 10 ? CLOSE_ENOUGH : ARRIVED;
    bool there = vx_adrift(player)
                     ? vx_v3_length(way) < CLOSE_ENOUGH
                     : player->grounded && vx_v3_length(vx_along_ground(player, way)) < wanted &&
                           fabsf(vx_v3_dot(way, vx_upward(player))) < HEIGHT_SLACK;
    *controls = vx_walker_toward(&bot->task.walker, player, step->point);
    return !there;
}

static bool steer_ahead(vx_scripted_bot *bot, const vx_step *step, const vx_client_player *player,
                        vx_controls *controls) {
    vx_walker *walker = &bot->task.walker;
    if (bot->task.steps == 0)
        walker->heading = vx_way_between((double[3]){0}, step->point);
    else
        bot->task.covered +=
            vx_v3_dot(vx_way_between(bot->task.previous, player->feet), walker->heading);
    memcpy(bot->task.previous, player->feet, sizeof player->feet);
    steps_without_progress(bot, bot->task.covered);
    *controls = vx_walker_ahead(walker, player);
    return bot->task.covered < (float)step->number || falling(player);
}

static bool steer_about(vx_scripted_bot *bot, const vx_step *step, const vx_client_player *player,
                        vx_controls *controls) {
    *controls = vx_walker_wander(&bot->task.walker, player);
    return bot->task.steps < step->number;
}

static bool steer_up(vx_scripted_bot *bot, const vx_step *step, const vx_client_player *player,
                     vx_controls *controls) {
    (void)step;
    steps_without_progress(bot, 0);
    controls->jump = bot->task.steps == 0;
    return controls->jump || falling(player);
}

void vx_performer_steer(vx_scripted_bot *bot, const vx_step *step) {
    vx_controls controls = {0};
    vx_client_player player;
    enum { BRAKING_STEPS = 8 };
    const bool moving = step && step->rule->steer && !bot->task.given_up && !bot->task.moved &&
                        vx_client_get_player(bot->client, &player);
    if (moving && bot->task.last_step) {
        if (falling(&player)) /* it slid off an edge while braking */
            bot->task.last_step = player.step + BRAKING_STEPS;
    } else if (moving) {
        if (bot->task.steps == 0)
            bot->task.walker.random.state = bot->seed + step->line;
        if (!step->rule->steer(bot, step, &player, &controls)) {
            controls = (vx_controls){0};
            bot->task.last_step = player.step + BRAKING_STEPS;
            bot->task.given_up = false;
        }
        bot->task.steps++;
        bot->started_ms = bot->now_ms;
    }
    vx_client_steer(bot->client, &controls);
}

/* The next step may be an edit, which is judged from where the server has the player. */
static vx_err poll_move(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    (void)step;
    vx_client_player player;
    *done = bot->task.moved;
    if (*done || !vx_client_get_player(bot->client, &player))
        return VX_OK;
    if (bot->task.given_up)
        return vx_fail(VX_ERR_TIMEOUT, "it gets nowhere; the bot is at %.2f %.2f %.2f",
                       player.feet[0], player.feet[1], player.feet[2]);
    return vx_step_await(bot, bot->task.last_step && player.confirmed_step >= bot->task.last_step,
                         "the server did not confirm the movement", done);
}

/* ---- Editing ---- */

/* A block at hand may be in a chunk that is still on its way. */
static bool chunk_is_coming(const vx_scripted_bot *bot, const vx_step *step) {
    vx_client_player player;
    double corner[3] = {step->at[0], step->at[1], step->at[2]};
    return !vx_client_block(bot->client, step->at, NULL) &&
           vx_client_get_player(bot->client, &player) &&
           vx_v3_length(vx_way_between(player.feet, corner)) < NEAR_BLOCKS;
}

static bool is_digging(const vx_scripted_bot *bot) {
    vx_client_player player;
    vx_client_dig dig;
    for (size_t cursor = 0; vx_client_next_dig(bot->client, &cursor, &dig);)
        if (vx_client_get_player(bot->client, &player) && dig.actor == player.actor)
            return true;
    return false;
}

static vx_err poll_edit(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    uint32_t *request = &bot->task.request;
    if (!*request && chunk_is_coming(bot, step))
        return vx_step_await(bot, false, "the block's chunk did not arrive", done);
    if (!*request)
        VX_TRY(*step->id.text ? vx_client_place(bot->client, step->at, step->id.text,
                                                (unsigned)step->number, request)
                              : vx_client_remove(bot->client, step->at, request));
    if (is_digging(bot))
        bot->started_ms = bot->now_ms;
    return vx_step_await_verdict(bot, done);
}

static vx_err poll_saved(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    (void)step;
    return vx_step_await(bot, vx_client_all_saved(bot->client), "the edits were not reported saved",
                         done);
}

/* ---- Talking and watching ---- */

static vx_err poll_say(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    /* A server may keep a line to itself without refusing it, so silence is no failure. */
    enum { ECHO_MS = 2000 };
    if (!bot->task.said)
        VX_TRY(vx_client_say(bot->client, step->text));
    bot->task.said = true;
    if (*bot->task.objection)
        return vx_fail(VX_ERR_REFUSED, "refused: %s", bot->task.objection);
    *done = bot->task.echoed || *step->text == '/' || bot->now_ms - bot->started_ms >= ECHO_MS;
    return VX_OK;
}

static vx_err poll_wait(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    *done = bot->now_ms - bot->started_ms >= (uint64_t)step->number;
    return VX_OK;
}

static vx_err poll_block(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    const char *found = vx_client_block(bot->client, step->at, NULL);
    if (!found)
        return vx_step_await(bot, false, "the block's chunk did not come into view", done);
    return vx_context(
        vx_step_await(bot, strcmp(found, step->id.text) == 0, "it did not change", done),
        "block %d %d %d is %s, not %s", step->at[0], step->at[1], step->at[2], found,
        step->id.text);
}

static vx_err poll_light(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    int found = vx_client_light(bot->client, step->at);
    if (found < 0)
        return vx_step_await(bot, false, "the chunks around the block did not come into view",
                             done);
    return vx_context(vx_step_await(bot, found == step->number, "it did not change", done),
                      "block %d %d %d has light %d, not %d", step->at[0], step->at[1], step->at[2],
                      found, (int)step->number);
}

static void forget_chat(vx_scripted_bot *bot, size_t count) {
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        free(bot->chat.items[i]);
    bot->chat.count -= count;
    memmove(bot->chat.items, bot->chat.items + count, bot->chat.count * sizeof(char *));
}

void vx_performer_hear(vx_scripted_bot *bot, const char *sender, const char *chat) {
    static const char NOT_SENT[] = "Not sent: ";
    bot->task.echoed |= strcasecmp(sender, bot->name) == 0;
    if (!*sender && strncmp(chat, NOT_SENT, strlen(NOT_SENT)) == 0)
        vx_text_copy(bot->task.objection, sizeof bot->task.objection, chat + strlen(NOT_SENT));
    forget_chat(bot, bot->chat.count == VX_REMEMBERED_CHAT);
    vx_array_push(&bot->chat, vx_copy_string(chat));
}

void vx_performer_free(vx_scripted_bot *bot) {
    forget_chat(bot, bot->chat.count);
    vx_array_free(&bot->chat);
    vx_array_free(&bot->sounds);
    VX_EACH (message, &bot->messages)
        free(message->text);
    vx_array_free(&bot->messages);
}

static vx_err poll_chat(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    size_t at = 0;
    while (at < bot->chat.count && !strstr(bot->chat.items[at], step->text))
        at++;
    bool heard = at < bot->chat.count;
    forget_chat(bot, heard ? at + 1 : 0);
    return vx_step_await(bot, heard, "nobody said it", done);
}

/* Returns whether it was remembered. */
static bool forget_sound(vx_scripted_bot *bot, const char *id) {
    for (size_t i = 0; i < bot->sounds.count; i++)
        if (strcmp(bot->sounds.items[i].text, id) == 0) {
            vx_id *gap = &bot->sounds.items[i];
            memmove(gap, gap + 1, (--bot->sounds.count - i) * sizeof *gap);
            return true;
        }
    return false;
}

void vx_performer_hear_sound(vx_scripted_bot *bot, const char *id) {
    if (!forget_sound(bot, id) && bot->sounds.count == VX_REMEMBERED_SOUNDS)
        forget_sound(bot, bot->sounds.items[0].text);
    vx_id heard;
    vx_text_copy(heard.text, sizeof heard.text, id);
    vx_array_push(&bot->sounds, heard);
}

static vx_err poll_sound(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    return vx_step_await(bot, forget_sound(bot, step->id.text), "the sound was not heard", done);
}

static vx_err poll_player(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    bool seen = false;
    vx_client_actor actor;
    for (size_t cursor = 0; !seen && vx_client_next_actor(bot->client, &cursor, &actor);)
        seen = strcasecmp(actor.name, step->text) == 0;
    return vx_step_await(bot, seen, "the player did not come into view", done);
}

static bool is_named(const char *name, const char *pattern) {
    const size_t length = strlen(pattern);
    return pattern[length - 1] == '*' ? strncasecmp(name, pattern, length - 1) == 0
                                      : strcasecmp(name, pattern) == 0;
}

static vx_err poll_world(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    const char *name = vx_client_world_name(bot->client);
    return vx_context(vx_step_await(bot, is_named(name, step->text), "it was not moved", done),
                      "the bot is in the world %s", name);
}

static vx_err poll_server(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    const char *name = vx_client_server_name(bot->client);
    return vx_context(vx_step_await(bot, is_named(name, step->text), "it was not moved", done),
                      "the bot is on %s", *name ? name : "a lone server");
}

static vx_err poll_stay(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    const bool stayed = *bot->stay && strstr(bot->stay, step->text ? step->text : "");
    if (stayed)
        *bot->stay = '\0';
    return vx_step_await(bot, stayed, "no transfer failed in that way", done);
}

static vx_err poll_content(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    (void)step;
    vx_content_progress progress = vx_client_content_progress(bot->client);
    if (progress.complete && progress.files_failed)
        return vx_fail(VX_ERR_REFUSED, "%u of the server's files could not be had",
                       progress.files_failed);
    if (progress.complete && !progress.files_had)
        return vx_fail(VX_ERR_REFUSED, "there is no content to wait for; it needs --content");
    return vx_step_await(bot, progress.complete, "the content did not all arrive", done);
}

static vx_err poll_status(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    (void)step;
    vx_bot_print(vx_report_status(bot->client));
    *done = true;
    return VX_OK;
}

const vx_step_rule vx_step_rules[] = {
    {"walk-to", "p", "walk-to X Y Z", poll_move, steer_to,
     "Walks until the feet are within 0.1 m of the point along the ground and 3 m in height. It "
     "takes decimals. If obstacles keep it off for a second, 0.8 m is enough. It fails if it gets "
     "no nearer for 10 s."},
    {"walk", "pn", "walk DX DY DZ METRES", poll_move, steer_ahead,
     "Sets out in that direction and goes straight on, round a planetoid if need be. It fails if "
     "it gets no further for 10 s."},
    {"wander", "n", "wander STEPS", poll_move, steer_about,
     "Walks and jumps at random for that many 16 ms steps."},
    {"jump", "", "jump", poll_move, steer_up, "Jumps and lands."},
    {"place", "biO", "place X Y Z ID [ORIENTATION]", poll_edit, NULL,
     "Places a block and waits for the verdict. Orientations are 0 to 23."},
    {"remove", "b", "remove X Y Z", poll_edit, NULL, "Removes a block and waits for the verdict."},
    {"dig", "b", "dig X Y Z", poll_edit, NULL,
     "The same. In survival both take the block's time, which does not count toward the timeout."},
    {"command", "t", "command LINE", vx_poll_command, NULL,
     "Runs a server command and waits for its answer, which `expect-chat` can then match. It fails "
     "if the command does."},
    {"say", "t", "say TEXT", poll_say, NULL,
     "Says the rest of the line, up to 400 bytes, and waits up to 2 s to hear it back."},
    {"wait", "n", "wait MS", poll_wait, NULL, "Stands still."},
    {"wait-saved", "", "wait-saved", poll_saved, NULL,
     "Waits until all its accepted edits are on the server's disk."},
    {"wait-content", "", "wait-content", poll_content, NULL,
     "Waits until all of the server's content is here. It needs `--content`, and fails if a file "
     "cannot be had."},
    {"expect-block", "bi", "expect-block X Y Z ID", poll_block, NULL,
     "Waits until it sees that type of block there."},
    {"expect-light", "bl", "expect-light X Y Z LEVEL", poll_light, NULL,
     "Waits until the block has that light, from 0 to 15."},
    {"expect-chat", "t", "expect-chat TEXT", poll_chat, NULL,
     "Waits for a line that contains the text. The last 64 since the previous match count too."},
    {"send", "iT", "send CHANNEL [TEXT]", vx_poll_send, NULL,
     "Sends a custom message on a channel such as `mymod:shop`, and waits for the verdict."},
    {"expect-message", "iT", "expect-message CHANNEL [TEXT]", vx_poll_message, NULL,
     "Waits for a custom message that contains the text. The last 256 that no step has matched "
     "count too."},
    {"expect-hud", "iT", "expect-hud ID [TEXT]", vx_poll_hud, NULL,
     "Waits until the HUD text, such as `mymod:score`, contains the text."},
    {"expect-no-hud", "i", "expect-no-hud ID", vx_poll_no_hud, NULL,
     "Waits until the HUD text is gone."},
    VX_BLOCK_STEPS,
    VX_SKY_STEPS,
    VX_UI_STEPS,
    {"expect-refusal", "T", "expect-refusal [TEXT]", vx_poll_refusal, NULL,
     "Follows a step with `try`, which the server must have refused with a reason that contains "
     "the text."},
    {"expect-goodbye", "T", "expect-goodbye [TEXT]", vx_poll_goodbye, NULL,
     "Ends a script: waits to be kicked or refused. The reason must contain the text."},
    {"expect-player", "t", "expect-player NAME", poll_player, NULL,
     "Waits until that player is in view."},
    {"expect-world", "t", "expect-world NAME", poll_world, NULL,
     "Waits until it has arrived in that world. A `*` at the end stands for any rest of the name."},
    {"expect-server", "t", "expect-server NAME", poll_server, NULL,
     "Waits until it has arrived on that server of a cluster. `*` is as for `expect-world`."},
    {"expect-stay", "T", "expect-stay [TEXT]", poll_stay, NULL,
     "Waits until a transfer has failed, for a reason that contains the text."},
    {"expect-sound", "i", "expect-sound ID", poll_sound, NULL,
     "Waits until that sound has been heard since the last such step for it."},
    {"expect-actor", "t", "expect-actor ACTOR", vx_poll_actor, NULL,
     "Waits until it is in view. `ACTOR` is an id, a player's name, or a class such as "
     "`base:walker` for the nearest of that class."},
    {"expect-property", "t", "expect-property ACTOR COMPONENT.PROPERTY VALUE", vx_poll_property,
     NULL, "Waits until a replicated property has that value. `ACTOR` may be `self`."},
    {"hit", "t", "hit ACTOR", vx_poll_hit, NULL,
     "Waits until the actor is in view, hits it, and waits for the verdict."},
    {"use", "t", "use ACTOR", vx_poll_use, NULL,
     "Waits until the actor is in view, uses it, and waits for the verdict."},
    VX_ITEM_STEP_RULES,
    {"status", "", "status", poll_status, NULL,
     "Prints a `status` event, with or without `--events`."},
    {0},
};

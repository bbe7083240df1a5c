#include "bot/actor_steps.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "proto/packets.h"

/* 0 if there is none in view. */
static uint64_t find_actor(const vx_scripted_bot *bot, const char *text) {
    vx_client_player player;
    if (!vx_client_get_player(bot->client, &player))
        return 0;
    if (strcasecmp(text, "self") == 0)
        return player.actor;
    uint64_t found = 0;
    float nearest = INFINITY;
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(bot->client, &cursor, &actor);) {
        char id[24];
        snprintf(id, sizeof id, "%" PRIu64, actor.id);
        float distance = vx_v3_length(vx_way_between(player.feet, actor.feet));
        if (distance < nearest && (strcmp(text, id) == 0 || strcasecmp(text, actor.name) == 0 ||
                                   strcasecmp(text, actor.class_id) == 0)) {
            found = actor.id;
            nearest = distance;
        }
    }
    return found;
}

vx_err vx_poll_actor(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    return vx_step_await(bot, find_actor(bot, step->text), "the actor did not come into view",
                         done);
}

static vx_err poll_touch(vx_scripted_bot *bot, const vx_step *step, bool *done,
                         int (*touch)(vx_client *, uint64_t, uint32_t *)) {
    if (bot->task.request)
        return vx_step_await_verdict(bot, done);
    uint64_t actor = find_actor(bot, step->text);
    if (!actor)
        return vx_poll_actor(bot, step, done);
    if (bot->now_ms < bot->next_touch_ms)
        return VX_OK;
    bot->next_touch_ms = bot->now_ms + 1000 / VX_TOUCHES_PER_SECOND;
    return touch(bot->client, actor, &bot->task.request);
}

vx_err vx_poll_hit(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    return poll_touch(bot, step, done, vx_client_hit);
}

vx_err vx_poll_use(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    return poll_touch(bot, step, done, vx_client_use);
}

/* `wanted` is JSON, or a text without its quotes. */
static bool matches(const char *json, const char *wanted) {
    const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
    json_t *value = json_loads(json, flags, NULL), *other = json_loads(wanted, flags, NULL);
    bool same = json_is_string(value) ? strcmp(json_string_value(value), wanted) == 0
                                      : json_equal(value, other);
    json_decref(value);
    json_decref(other);
    return same;
}

vx_err vx_poll_property(vx_scripted_bot *bot, const vx_step *step, bool *done) {
    char line[VX_MAX_CHAT + 1], *words[3];
    size_t count = 0;
    vx_text_copy(line, sizeof line, step->text);
    if (vx_text_split(line, words, VX_COUNT(words), &count) || count != VX_COUNT(words))
        return vx_fail(VX_ERR_USAGE, "write %s", step->rule->usage);
    char name[VX_MAX_CHAT + sizeof "base:"];
    snprintf(name, sizeof name, "%s%s", strchr(words[1], ':') ? "" : "base:", words[1]);
    const char *json = vx_client_property(bot->client, find_actor(bot, words[0]), name);
    return vx_context(
        vx_step_await(bot, json && matches(json, words[2]), "it did not change", done),
        "%s is %s, not %s", name, json ? json : "not known", words[2]);
}

#include "server/game/events.h"

#include "core/text.h"
#include "server/game/game.h"

#include "core/log.h"
#include <inttypes.h>

#define FORM(NAME, word, ...) [VX_ON_##NAME] = {.name = word, .members = __VA_ARGS__},
const vx_event_form vx_event_forms[VX_EVENT_KINDS] = {VX_EVENTS(FORM)};

const char *vx_event_number_name(vx_event_kind kind) {
    const vx_event_member *member = vx_event_forms[kind].members;
    while (member->name && member->offset != offsetof(vx_event, number))
        member++;
    return member->name;
}

void vx_events_subscribe(vx_common *common, vx_subscriber *subscriber) {
    vx_array_push(&common->subscribers, subscriber);
    VX_EACH (game, &common->games)
        if (subscriber->on_game_open && (*game)->has_started)
            subscriber->on_game_open(subscriber, *game);
}

vx_err vx_events_unlock(vx_game *game, vx_err err) {
    char reason[VX_ERROR_MESSAGE_SIZE];
    vx_text_copy(reason, sizeof reason, err ? vx_error_message() : "");
    vx_level_unlock(vx_game_level(game));
    return err ? vx_fail(err, "%s", reason) : VX_OK;
}

vx_err vx_events_ask(vx_game *game, vx_event *event) {
    vx_err err = VX_OK;
    event->game = game;
    vx_level_lock(vx_game_level(game));
    for (size_t i = 0; !err && i < game->common->subscribers.count; i++)
        err =
            game->common->subscribers.items[i]->on_event(game->common->subscribers.items[i], event);
    return vx_events_unlock(game, err);
}

void vx_events_tell(vx_game *game, vx_event event) {
    (void)vx_events_ask(game, &event); /* these have neither a veto nor a guard */
}

static vx_err pass_message(vx_game *game, const vx_avatar *sender, const vx_id *channel,
                           vx_bytes data) {
    bool heard = false;
    VX_EACH (each, &game->common->subscribers) {
        if (!(*each)->on_message)
            continue;
        const vx_err err = (*each)->on_message(*each, sender, channel, data);
        if (err && err != VX_ERR_NOT_FOUND)
            return err;
        heard |= !err;
    }
    return heard ? VX_OK : vx_fail(VX_ERR_REFUSED, "no mod listens on %s", channel->text);
}

vx_err vx_events_count_message(const vx_game *game, vx_avatar *sender) {
    return vx_allowance_take(&sender->message_rate, vx_game_ms(game),
                             1000000 / VX_CUSTOM_MESSAGES_PER_SECOND, VX_CUSTOM_MESSAGE_BURST)
               ? VX_OK
               : vx_fail(VX_ERR_REFUSED, "you are sending messages too fast");
}

vx_err vx_events_send_message(vx_game *game, vx_avatar *sender, const char *channel,
                              vx_bytes data) {
    VX_TRY(vx_events_count_message(game, sender));
    vx_id id;
    VX_TRY(vx_id_parse(channel, NULL, &id));
    vx_level_lock(vx_game_level(game));
    return vx_events_unlock(game, pass_message(game, sender, &id, data));
}

/* ---- The level's events ---- */

static void on_crossing(void *game, vx_actor *trigger, vx_actor_id id, bool entered) {
    vx_log_debug("actor %" PRIu64 " %s trigger %" PRIu64, id, entered ? "entered" : "left",
                 trigger->id);
    vx_actor *actor = vx_level_find(vx_game_level(game), id);
    if (actor)
        vx_events_tell(game, (vx_event){VX_ON_OVERLAP, trigger, actor, .flag = entered});
}

static void on_animation(vx_level *level, vx_actor *actor, const char *name) {
    vx_events_tell(level->host, (vx_event){VX_ON_ANIMATION, actor, .text = name});
}

static bool may_die(vx_level *level, vx_actor *actor, vx_actor *attacker) {
    return !vx_events_ask(level->host,
                          &(vx_event){.kind = VX_ON_DEATH, .actor = actor, .other = attacker});
}

void vx_events_watch_level(vx_game *game) {
    vx_level *level = vx_game_level(game);
    level->trigger_listener = (vx_trigger_listener){game, on_crossing};
    level->on_animation_event = on_animation;
    level->may_die = may_die;
}

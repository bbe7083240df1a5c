/* What happens in a game, told to its subscribers in the order in which they subscribed. They can
 * change anything but the list of avatars, so check again afterwards what was checked before. */
#pragma once

#include "server/game/common.h"

extern const vx_event_form vx_event_forms[VX_EVENT_KINDS];

/* What mods call the event's `number`. */
const char *vx_event_number_name(vx_event_kind kind);

/* To the events of all worlds. The subscriber must outlive them. */
void vx_events_subscribe(vx_common *common, vx_subscriber *subscriber);
/* Calls one of the optional functions of each subscriber. */
#define VX_NOTIFY(common, function, ...)          \
    VX_EACH (vx_notified, &(common)->subscribers) \
        if ((*vx_notified)->function)             \
    (*vx_notified)->function(*vx_notified, __VA_ARGS__)

/* Before an action: fails if a subscriber refuses it. They may change `number` if the
 * kind has a `max_number`. Lock the level to go on using the actors afterwards. */
vx_err vx_events_ask(vx_game *game, vx_event *event);
/* Raises an event that cannot be refused. */
void vx_events_tell(vx_game *game, vx_event event);
/* Fails if the player has sent too many custom messages, answers to forms and actions. */
vx_err vx_events_count_message(const vx_game *game, vx_avatar *sender);
/* A custom message from a player. It fails unless somebody has handled it. */
vx_err vx_events_send_message(vx_game *game, vx_avatar *sender, const char *channel, vx_bytes data);

/* Unlocks the level, and returns `err` with its message, which mods that then run may replace. */
vx_err vx_events_unlock(vx_game *game, vx_err err);

/* Passes on the level's overlaps, deaths and animation events from now on. */
void vx_events_watch_level(vx_game *game);

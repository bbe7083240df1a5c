/* What happens in the game, told to each mod in load order. Handlers can change anything but the
 * list of connections, so look again afterwards at whatever was checked before. */
#pragma once

#include "server/scripts/runtime.h"
#include "world/level/actor.h"

typedef enum vx_event_kind {
    VX_ON_START,
    VX_ON_STOP,
    VX_ON_STEP,
    VX_ON_LOGIN,
    VX_ON_JOIN,
    VX_ON_LEAVE,
    VX_ON_CHAT,
    VX_ON_PLACE,
    VX_ON_REMOVE,
    VX_ON_PLACED,
    VX_ON_REMOVED,
    VX_ON_HIT,
    VX_ON_USE,
    VX_ON_OVERLAP,
    VX_ON_DEATH,
    VX_ON_RESPAWN,
    VX_ON_ANIMATION,
    VX_EVENT_KINDS
} vx_event_kind;

/* The table in events.c says which members a kind has, and what scripts call them. */
typedef struct vx_event {
    vx_event_kind kind;
    vx_actor *actor, *other;
    const char *text, *key;
    vx_ivec3 at;
    double number;
    bool flag;
    uint32_t player_number; /* of a login; 0 for a new key */
} vx_event;

/* Before an action. Fails, with a reason for the player, if a mod vetoes it or if one that guards
 * it cannot answer. A hit's `number` is the damage, which mods may change. Lock the level to go on
 * using the actors afterwards. */
vx_err vx_events_ask(vx_server *server, vx_event *event);
/* A mod that cannot hear of it now does so later. */
void vx_events_tell(vx_server *server, vx_event event);
/* Before anything else in a step: delivers the events that have waited. */
void vx_events_catch_up(vx_server *server);

/* Passes on the level's overlaps, deaths and animation events. */
void vx_events_watch_level(vx_server *server);

/* The kinds of event, and what a subscriber to them provides. */
#pragma once

#include "server/assets/mods.h"
#include "server/game/avatar.h"

/* X(NAME, name, the rest of its vx_event_form). A mod's host raises the first two for that mod. */
/* clang-format off */
#define VX_BLOCK_EVENT .actor = "player", .at = "at", .text = "id"
#define VX_GUARDED(NAME) .vetoable = true, .guard = 1U << VX_GUARD_##NAME
#define VX_EVENTS(X) \
    X(START, "start", .flag = "reloaded") \
    X(STOP, "stop", .flag = "reloading") \
    X(STEP, "step", .number = "seconds") \
    X(LOGIN, "login", .text = "name", .key = "key", VX_GUARDED(LOGIN)) \
    X(JOIN, "join", .actor = "player", .report = true) \
    X(LEAVE, "leave", .actor = "player", .report = true) \
    X(CHAT, "chat", .actor = "player", .text = "text", VX_GUARDED(CHAT)) \
    X(PLACE, "place", VX_BLOCK_EVENT, .number = "orientation", VX_GUARDED(PLACE)) \
    X(REMOVE, "remove", VX_BLOCK_EVENT, VX_GUARDED(REMOVE)) \
    X(PLACED, "placed", VX_BLOCK_EVENT, .number = "orientation", .report = true) \
    X(REMOVED, "removed", VX_BLOCK_EVENT, .report = true) \
    X(HIT, "hit", .actor = "player", .other = "target", .number = "damage", VX_GUARDED(HIT)) \
    X(USE, "use", .actor = "player", .other = "target", VX_GUARDED(USE)) \
    X(OVERLAP, "overlap", .actor = "trigger", .other = "actor", .flag = "entered", .report = true) \
    X(DEATH, "death", .actor = "actor", .other = "attacker", .vetoable = true, .report = true) \
    X(RESPAWN, "respawn", .actor = "player", .report = true) \
    X(ANIMATION, "animation", .actor = "actor", .text = "name")
/* clang-format on */

typedef enum vx_event_kind {
#define VX_EVENT_NUMBER(NAME, ...) VX_ON_##NAME,
    VX_EVENTS(VX_EVENT_NUMBER)
#undef VX_EVENT_NUMBER
        VX_EVENT_KINDS
} vx_event_kind;

enum { VX_MAX_DAMAGE = 1000000 }; /* that a subscriber may give a hit */

typedef struct vx_event {
    vx_event_kind kind;
    vx_actor *actor, *other;
    const char *text, *key;
    vx_ivec3 at;
    double number;
    bool flag;
    uint32_t player_number; /* of a login; 0 for a new key */
} vx_event;

typedef struct vx_event_form {
    const char *name;
    /* What mods call each member of vx_event; NULL if this kind lacks it. */
    const char *actor, *other, *text, *key, *at, *number, *flag;
    bool vetoable;
    bool report;    /* it reports what has happened, so it is delivered even if late */
    unsigned guard; /* its bit of vx_mod.guards, if it has one */
} vx_event_form;

/* Embed it in the subscribing object. A failure refuses the action, and its message is for the
 * player. */
typedef struct vx_subscriber {
    vx_err (*on_event)(struct vx_subscriber *self, vx_event *event);
    /* Optional. VX_ERR_NOT_FOUND if nothing of this subscriber's listens on the channel. */
    vx_err (*on_message)(struct vx_subscriber *self, const vx_avatar *sender, const vx_id *channel,
                         vx_bytes data);
} vx_subscriber;

typedef VX_ARRAY(vx_subscriber *) vx_subscribers;

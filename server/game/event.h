/* The kinds of event, and what a subscriber to them provides. */
#pragma once

#include "server/assets/mods.h"
#include "server/game/avatar.h"
#include "world/components/damage.h"

/* X(NAME, name, {members}, the rest of its vx_event_form). A mod's host raises START, STOP and
 * SETTING for that mod, and WORLD_LOAD and WORLD_UNLOAD. */
/* clang-format off */
#define VX_MEMBER(TYPE, field, ...) \
    {.type = VX_MEMBER_##TYPE, .offset = offsetof(vx_event, field), .name = __VA_ARGS__}
#define VX_BY_PLAYER VX_MEMBER(ACTOR, actor, "player")
#define VX_OF_BLOCK VX_MEMBER(BLOCK, at, "at"), VX_MEMBER(TEXT, text, "id")
#define VX_OF_STACK VX_MEMBER(STACK, stack, "stack")
#define VX_OF_TRANSFER VX_MEMBER(INVENTORY, from, "from"), VX_MEMBER(INTEGER, slot, "fromSlot"), VX_MEMBER(INVENTORY, to, "to"), VX_MEMBER(INTEGER, other_slot, "toSlot")
#define VX_GUARDED(NAME) .vetoable = true, .guard = 1U << VX_GUARD_##NAME
#define VX_EVENTS(X) \
    X(START, "start", {VX_MEMBER(FLAG, flag, "reloaded")}, .worldless = true) \
    X(STOP, "stop", {VX_MEMBER(FLAG, flag, "reloading")}, .worldless = true) \
    X(STEP, "step", {VX_MEMBER(NUMBER, number, "seconds")}, .worldless = true) \
    X(SETTING, "setting", {VX_MEMBER(TEXT, text, "key")}, .report = true, .worldless = true) \
    X(LOGIN, "login", {VX_MEMBER(TEXT, text, "name"), VX_MEMBER(TEXT, key, "key")}, VX_GUARDED(LOGIN), \
      .worldless = true) \
    X(JOIN, "join", {VX_BY_PLAYER}, .report = true) \
    X(LEAVE, "leave", {VX_BY_PLAYER}, .report = true) \
    X(CHAT, "chat", {VX_BY_PLAYER, VX_MEMBER(TEXT, text, "text")}, VX_GUARDED(CHAT)) \
    X(WHISPER, "whisper", {VX_BY_PLAYER, VX_MEMBER(TEXT, key, "to"), VX_MEMBER(TEXT, text, "text")}, \
      VX_GUARDED(CHAT)) \
    X(PLACE, "place", {VX_BY_PLAYER, VX_OF_BLOCK, VX_MEMBER(NUMBER, number, "orientation")}, \
      VX_GUARDED(PLACE), .then = VX_ON_PLACED) \
    X(REMOVE, "remove", {VX_BY_PLAYER, VX_OF_BLOCK}, VX_GUARDED(REMOVE), .then = VX_ON_REMOVED) \
    X(PLACED, "placed", {VX_BY_PLAYER, VX_OF_BLOCK, VX_MEMBER(NUMBER, number, "orientation")}, \
      .report = true) \
    X(REMOVED, "removed", {VX_BY_PLAYER, VX_OF_BLOCK, VX_MEMBER(HELD, held, "data")}, .report = true) \
    X(HIT, "hit", {VX_BY_PLAYER, VX_MEMBER(ACTOR, other, "target"), VX_MEMBER(NUMBER, number, "damage")}, \
      VX_GUARDED(HIT), .max_number = VX_MAX_DAMAGE) \
    X(USE, "use", {VX_BY_PLAYER, VX_MEMBER(ACTOR, other, "target")}, VX_GUARDED(USE)) \
    X(USE_BLOCK, "useBlock", {VX_BY_PLAYER, VX_OF_BLOCK, VX_MEMBER(BLOCK, normal, "normal"), \
      VX_MEMBER(INTEGER, side, "side")}, VX_GUARDED(USE_BLOCK)) \
    X(OVERLAP, "overlap", {VX_MEMBER(ACTOR, actor, "trigger"), VX_MEMBER(ACTOR, other, "actor"), \
      VX_MEMBER(FLAG, flag, "entered")}, .report = true, .unbounded = true) \
    X(DAMAGE, "damage", {VX_MEMBER(ACTOR, actor, "actor"), VX_MEMBER(ACTOR, other, "attacker"), \
      VX_MEMBER(TEXT, text, "cause"), VX_MEMBER(NUMBER, number, "damage")}, \
      .vetoable = true, .max_number = VX_MAX_DAMAGE) \
    X(IMPACT, "impact", {VX_MEMBER(ACTOR, actor, "projectile"), VX_MEMBER(ACTOR, other, "target"), \
      VX_MEMBER(POINT, point, "at"), VX_MEMBER(BLOCK, at, "block", .optional = true), \
      VX_MEMBER(BLOCK, normal, "normal", .optional = true)}, .report = true) \
    X(DEATH, "death", {VX_MEMBER(ACTOR, actor, "actor"), VX_MEMBER(ACTOR, other, "attacker")}, \
      .vetoable = true, .report = true) \
    X(RESPAWN, "respawn", {VX_BY_PLAYER}, .report = true) \
    X(TRANSFER, "transfer", {VX_BY_PLAYER, VX_OF_TRANSFER, VX_OF_STACK}, VX_GUARDED(TRANSFER), \
      .then = VX_ON_TRANSFERRED) \
    X(TRANSFERRED, "transferred", {VX_BY_PLAYER, VX_OF_TRANSFER, VX_OF_STACK}, .report = true) \
    X(CRAFT, "craft", {VX_BY_PLAYER, VX_MEMBER(TEXT, text, "recipe"), VX_OF_STACK}, \
      VX_GUARDED(CRAFT), .then = VX_ON_CRAFTED) \
    X(CRAFTED, "crafted", {VX_BY_PLAYER, VX_MEMBER(TEXT, text, "recipe"), VX_OF_STACK}, .report = true) \
    X(DIG, "dig", {VX_BY_PLAYER, VX_OF_BLOCK, VX_MEMBER(NUMBER, number, "seconds")}, \
      VX_GUARDED(REMOVE), .max_number = VX_MAX_DIG_SECONDS) \
    X(DROP, "drop", {VX_BY_PLAYER, VX_OF_STACK}, VX_GUARDED(TRANSFER)) \
    X(PICKUP, "pickup", {VX_BY_PLAYER, VX_OF_STACK, VX_MEMBER(ACTOR, other, "actor")}, VX_GUARDED(TRANSFER)) \
    X(USE_ITEM, "useItem", {VX_BY_PLAYER, VX_OF_STACK, VX_MEMBER(INTEGER, slot, "slot"), \
      VX_MEMBER(BLOCK, at, "at", .optional = true), VX_MEMBER(BLOCK, normal, "normal", .optional = true)}, \
      VX_GUARDED(USE)) \
    X(WORLD_LOAD, "worldLoad", {{0}}, .report = true) \
    X(WORLD_UNLOAD, "worldUnload", {{0}}, .report = true) \
    X(TRAVEL, "travel", {VX_BY_PLAYER, VX_MEMBER(WORLD, text, "from"), VX_MEMBER(WORLD, key, "to")}, \
      .vetoable = true) \
    X(TRAVELLED, "travelled", {VX_BY_PLAYER, VX_MEMBER(WORLD, text, "from"), VX_MEMBER(WORLD, key, "to")}, \
      .report = true) \
    X(CHANGE_SERVER, "changeServer", {VX_BY_PLAYER, VX_MEMBER(TEXT, text, "to")}, .vetoable = true) \
    X(MODE, "mode", {VX_BY_PLAYER, VX_MEMBER(TEXT, text, "mode")}, .report = true) \
    X(ANIMATION, "animation", {VX_MEMBER(ACTOR, actor, "actor"), VX_MEMBER(TEXT, text, "name")}, \
      .unbounded = true)
/* clang-format on */

typedef enum vx_event_kind {
#define VX_EVENT_NUMBER(NAME, ...) VX_ON_##NAME,
    VX_EVENTS(VX_EVENT_NUMBER)
#undef VX_EVENT_NUMBER
        VX_EVENT_KINDS
} vx_event_kind;

enum { VX_MAX_EVENT_MEMBERS = 8 };

/* The kind's row says which fields it has, and what mods call them. */
typedef struct vx_event {
    vx_event_kind kind;
    vx_actor *actor, *other;
    const char *text, *key;
    vx_ivec3 at, normal;
    vx_pos point;
    double number;
    int side, slot, other_slot;
    bool flag;
    bool has_optional;      /* the members that are marked `optional` */
    uint32_t player_number; /* of a login; 0 for a new key */
    const char *language;   /* of a login */
    vx_game *game;          /* where it happens; raising it sets that */
    const vx_stack *stack;
    uint64_t from, to;    /* ids of inventories */
    const vx_bytes *held; /* a copy of what a removed block held */
} vx_event;

/* With the type of its field. Mods see a NULL pointer as undefined. */
typedef enum vx_member_type {
    VX_MEMBER_ACTOR,     /* vx_actor * */
    VX_MEMBER_TEXT,      /* const char * */
    VX_MEMBER_WORLD,     /* const char *, its name */
    VX_MEMBER_BLOCK,     /* vx_ivec3 */
    VX_MEMBER_POINT,     /* vx_pos */
    VX_MEMBER_NUMBER,    /* double */
    VX_MEMBER_INTEGER,   /* int */
    VX_MEMBER_FLAG,      /* bool */
    VX_MEMBER_STACK,     /* const vx_stack * */
    VX_MEMBER_INVENTORY, /* uint64_t, its id */
    VX_MEMBER_HELD,      /* const vx_bytes *; each mod sees its own data */
    VX_MEMBER_TYPES
} vx_member_type;

typedef struct vx_event_member {
    const char *name;
    vx_member_type type;
    size_t offset; /* in vx_event */
    bool optional;
} vx_event_member;

typedef struct vx_event_form {
    const char *name;
    vx_event_member members[VX_MAX_EVENT_MEMBERS + 1]; /* ended by one without a name */
    bool vetoable;
    bool worldless; /* it belongs to the server, and mods hear it in the main world */
    bool report;    /* it reports what has happened, so it is delivered even if late */
    bool unbounded; /* a player can cause it without limit, and it cannot be refused */
    unsigned guard; /* its bit of vx_mod.guards, if it has one */
    /* The report of a guarded action, or 0. The action goes ahead only if that can be heard. */
    vx_event_kind then;
    double max_number; /* unless it is 0, subscribers may set `number` to anything from 0 to this */
} vx_event_form;

/* Embed it in the subscribing object. A failure refuses the action, and its message is for the
 * player. */
typedef struct vx_subscriber {
    vx_err (*on_event)(struct vx_subscriber *self, vx_event *event);
    /* Optional. VX_ERR_NOT_FOUND if nothing of this subscriber's listens on the channel. */
    vx_err (*on_message)(struct vx_subscriber *self, const vx_avatar *sender, const vx_id *channel,
                         vx_bytes data);

    /* The rest is optional too, and is for the subscriber's own state in each world. */
    /* Play has begun there, or had when it subscribed. */
    void (*on_game_open)(struct vx_subscriber *self, vx_game *game);
    /* Once a step, with the level locked. VX_ON_STEP follows it in the main world alone. */
    void (*on_game_step)(struct vx_subscriber *self, vx_game *game);
    /* `game->closing` has been set. */
    void (*on_game_closing)(struct vx_subscriber *self, vx_game *game);
    /* It is about to be unloaded, and has no player, actor or chunk. Not called at a stop. */
    void (*on_game_close)(struct vx_subscriber *self, vx_game *game);
    /* A move between worlds is these two, one right after the other. The first comes while the old
     * actor is still there. The second has the new one, with the same id, before VX_ON_TRAVELLED.
     * A move may end in the world where it began. */
    void (*on_departure)(struct vx_subscriber *self, vx_avatar *avatar);
    void (*on_arrival)(struct vx_subscriber *self, vx_avatar *avatar, vx_game *from);
    /* The step has been timed, and its lists of changes are about to be cleared. */
    void (*on_step_end)(struct vx_subscriber *self, uint64_t tick);
} vx_subscriber;

typedef VX_ARRAY(vx_subscriber *) vx_subscribers;

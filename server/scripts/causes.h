/* Tracks which player caused the running script code, and how much script time each player has
 * caused. Such time is charged to that player's share, and a failure affects only that player. */
#pragma once

#include "core/array.h"
#include "server/scripts/runtime.h"
#include "world/level/actor.h"

typedef struct vx_game vx_game;

/* Stands for all who are logging in for the first time, and have no number yet. */
#define VX_NEWCOMER UINT32_MAX

/* Each kind has its own time share, so that neither delays the other. */
typedef enum vx_cause_kind {
    VX_CAUSE_DIRECT,   /* a command, a message or an event */
    VX_CAUSE_FOLLOW_UP /* a timer, a promise or an actor that came of one */
} vx_cause_kind;

typedef struct vx_time_debt {
    uint32_t player;
    vx_cause_kind kind;
    uint64_t ns;
} vx_time_debt;

/* All zeroes at the start. */
typedef struct vx_causes {
    uint32_t player; /* 0 while the mods act on their own */
    VX_ARRAY(vx_time_debt) debts;
    uint64_t owed_ns;                         /* their sum */
    uint64_t step_ns;                         /* what was added in this step */
    uint64_t short_follow_ups_ns, reports_ns; /* in this step, and in nobody's debt */
    uint64_t budget_ns;                       /* scripts.budget_ms, as of the latest call */
} vx_causes;

typedef struct vx_cause_scope {
    vx_script *script; /* NULL if there is nothing to end */
    uint32_t player;
    vx_cause_kind kind;
    uint64_t began_ns, share_ns;
    bool wanted_restart, has_own_budget;
    vx_script_budget saved;
} vx_cause_scope;

/* The number of the player whose actor it is. 0 for any other, and for NULL. */
uint32_t vx_cause_of_actor(const vx_game *game, const vx_actor *actor);

/* These go around vx_script_enter() and vx_script_leave(). They do nothing for player 0, or inside
 * another such pair. The calls have a budget of their own, so that a busy mod still answers players
 * and no player uses up the mod's. */
vx_cause_scope vx_cause_begin(vx_script *script, uint32_t player, vx_cause_kind kind);
/* The same budget for the report of an event that no player caused, so that it is not cut short.
 * False if it must wait for a later step. An `urgent` one does not wait for a throttled mod. */
bool vx_cause_begin_report(vx_script *script, bool urgent, vx_cause_scope *scope);
void vx_cause_end(const vx_cause_scope *scope);

/* Fails, with a reason for the player, while scripts may not run for them. 0 always passes. */
vx_err vx_cause_check(vx_scripts *scripts, uint32_t player, vx_cause_kind kind);

/* Whether this step has no time left even for events that cannot be refused. */
bool vx_causes_reserve_is_spent(vx_scripts *scripts);

/* Once a step: refills the players' time shares. */
void vx_causes_step(vx_causes *causes);
void vx_causes_free(vx_causes *causes);

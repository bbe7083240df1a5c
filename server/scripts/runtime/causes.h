/* Tracks which player caused the running script code, and how much script time each player has
 * caused. Such time is charged to that player's share, and a failure affects only that player. */
#pragma once

#include "core/array.h"
#include "server/scripts/runtime/roster.h"
#include "server/scripts/runtime/runtime.h"
#include "world/level/actor.h"

/* Stands for all who are logging in for the first time, and have no number yet. */
#define VX_NEWCOMER UINT32_MAX

typedef struct vx_cause_scope {
    vx_script *script; /* NULL if there is nothing to end */
    uint32_t player;
    vx_cause_kind kind;
    uint64_t began_ns, share_ns;
    unsigned restarting; /* mods */
    bool has_own_budget;
    vx_script_budget saved;
} vx_cause_scope;

/* The number of the player whose actor it is. 0 for any other, and for NULL. */
uint32_t vx_cause_of_actor(const vx_actor *actor);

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

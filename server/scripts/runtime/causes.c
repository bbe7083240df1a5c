#include "server/scripts/runtime/causes.h"

#include "server/game/presence.h"
#include "world/components/controller.h"

enum {
    MS = 1000000,
    PLAYER_SHARE_PERCENT = 5,
    PLAYERS_SHARE_PERCENT = 35, /* of all together */
    /* These are in quarters of scripts.budget_ms, or of MIN_BUDGET_MS if that is more. */
    PLAYERS_STEP = 8, /* of all together, in any one step */
    RESERVE_STEP = 14,
    SHORT_FOLLOW_UPS_STEP = 4,
    REPORTS_STEP = 4,
    PLAYER_BURST = 16,
    /* While the debts are over CROWDED in all, the burst is less than one overrun. */
    CROWDED = 32,
    CROWDED_BURST = 2,
    MIN_BUDGET_MS = 25,
    /* Shorter calls count toward the mod's share. A follow-up then counts toward no player's, since
     * it may be part of a game that one player has started for all. */
    LONG_CALL_MS = 4,
    RESTART_PENALTY_MS = 500,
};

uint32_t vx_cause_of_actor(const vx_actor *actor) {
    const vx_avatar *avatar = actor ? vx_avatar_of_actor(vx_game_of(actor), actor) : NULL;
    return avatar ? avatar->identity.number : 0;
}

static vx_time_debt *find_debt(const vx_causes *causes, uint32_t player, vx_cause_kind kind) {
    VX_EACH (debt, &causes->debts)
        if (debt->player == player && debt->kind == kind)
            return debt;
    return NULL;
}

static void charge(vx_causes *causes, vx_cause_kind kind, uint64_t ns) {
    vx_time_debt *debt = find_debt(causes, causes->player, kind);
    if (debt)
        debt->ns += ns;
    else
        vx_array_push(&causes->debts, (vx_time_debt){causes->player, kind, ns});
    causes->owed_ns += ns;
}

typedef struct tally {
    uint64_t total_ns;
    unsigned restarting;
} tally;

/* One mod's call can reach the actors and the functions of another, so it adds up all of them. */
static tally mark_scripts(const vx_scripts *scripts, bool by_player) {
    tally all = {0};
    VX_EACH (mod, &scripts->mods) {
        if (!mod->script)
            continue;
        mod->script->by_player = by_player;
        all.total_ns += mod->script->total_ns;
        all.restarting += mod->script->wants_restart;
    }
    return all;
}

static bool is_over(const vx_causes *causes, uint64_t ns, uint64_t quarters) {
    return ns > causes->budget_ns / 4 * quarters;
}

static bool observe(vx_tape *tape, bool over) {
    return vx_tape_observe(tape, VX_VALUE_PLAYER_OVER_SHARE, over);
}

static bool is_in_debt(const vx_scripts *scripts, uint32_t player, vx_cause_kind kind) {
    const vx_causes *causes = &scripts->causes;
    /* One newcomer must not keep the rest out. The rate of logins has a limit of its own. */
    const vx_time_debt *debt = player == VX_NEWCOMER ? NULL : find_debt(causes, player, kind);
    const uint64_t burst = is_over(causes, causes->owed_ns, CROWDED) ? CROWDED_BURST : PLAYER_BURST;
    return observe(scripts->worlds->common.tape, debt && is_over(causes, debt->ns, burst));
}

static bool is_step_full(const vx_scripts *scripts, vx_cause_kind kind) {
    const vx_causes *causes = &scripts->causes;
    return observe(scripts->worlds->common.tape,
                   is_over(causes, causes->step_ns, PLAYERS_STEP) ||
                       (kind == VX_CAUSE_FOLLOW_UP &&
                        is_over(causes, causes->short_follow_ups_ns, SHORT_FOLLOW_UPS_STEP)));
}

bool vx_causes_reserve_is_spent(vx_scripts *scripts) {
    const vx_causes *causes = &scripts->causes;
    return observe(scripts->worlds->common.tape, is_over(causes, causes->step_ns, RESERVE_STEP));
}

vx_err vx_cause_check(vx_scripts *scripts, uint32_t player, vx_cause_kind kind) {
    if (player && is_in_debt(scripts, player, kind))
        return vx_fail(VX_ERR_BUSY, "the mods have spent too long on your requests; wait a moment");
    if (player && is_step_full(scripts, kind))
        return vx_fail(VX_ERR_BUSY, "the mods are busy; try again");
    return VX_OK;
}

static vx_cause_scope begin(vx_script *script, uint32_t player, vx_cause_kind kind,
                            bool own_budget) {
    vx_scripts *scripts = script->scripts;
    scripts->causes.player = player;
    scripts->worlds->common.causing_player = player == VX_NEWCOMER ? 0 : player;
    scripts->causes.budget_ns = (uint64_t)VX_MAX(*script->limits.budget_ms, MIN_BUDGET_MS) * MS;
    const tally before = mark_scripts(scripts, player != 0);
    vx_cause_scope scope = {script,
                            player,
                            kind,
                            .began_ns = before.total_ns,
                            .share_ns = script->share.step_ns,
                            .restarting = before.restarting,
                            .has_own_budget = own_budget && !script->outer.count};
    if (scope.has_own_budget)
        scope.saved = vx_script_set_budget_aside(script);
    return scope;
}

vx_cause_scope vx_cause_begin(vx_script *script, uint32_t player, vx_cause_kind kind) {
    if (!player || script->scripts->causes.player)
        return (vx_cause_scope){0};
    /* Some follow-ups, such as endPlay, cannot wait. */
    return begin(script, player, kind,
                 kind == VX_CAUSE_DIRECT || !(is_in_debt(script->scripts, player, kind) ||
                                              is_step_full(script->scripts, kind)));
}

bool vx_cause_begin_report(vx_script *script, bool urgent, vx_cause_scope *scope) {
    const vx_causes *causes = &script->scripts->causes;
    *scope = (vx_cause_scope){0};
    if ((!urgent && script->share.rest == VX_THROTTLE_ALL) ||
        observe(script->scripts->worlds->common.tape,
                is_over(causes, causes->reports_ns, REPORTS_STEP << urgent)))
        return false;
    if (!causes->player)
        *scope = begin(script, 0, VX_CAUSE_DIRECT, true);
    return true;
}

void vx_cause_end(const vx_cause_scope *scope) {
    vx_script *script = scope->script;
    if (!script)
        return;
    if (scope->has_own_budget)
        vx_script_restore_budget(script, &scope->saved);
    vx_causes *causes = &script->scripts->causes;
    const tally after = mark_scripts(script->scripts, false);
    const uint64_t ns = after.total_ns - scope->began_ns;
    const bool is_long = ns >= (uint64_t)LONG_CALL_MS * MS;
    if (!scope->player) {
        causes->reports_ns += ns;
        return;
    }
    if (is_long)
        script->share.step_ns = scope->share_ns;
    if (is_long || scope->kind == VX_CAUSE_DIRECT) {
        charge(causes, scope->kind, ns);
        causes->step_ns += ns;
    } else {
        causes->short_follow_ups_ns += ns;
    }
    if (after.restarting > scope->restarting)
        charge(causes, scope->kind, (uint64_t)RESTART_PENALTY_MS * MS);
    causes->player = script->scripts->worlds->common.causing_player = 0;
}

void vx_causes_step(vx_causes *causes) {
    causes->step_ns = causes->short_follow_ups_ns = causes->reports_ns = 0;
    if (!causes->debts.count)
        return;
    const uint64_t percent = VX_STEP_NS / 100;
    const uint64_t each_ns = VX_MIN(percent * PLAYER_SHARE_PERCENT,
                                    percent * PLAYERS_SHARE_PERCENT / causes->debts.count);
    for (size_t i = causes->debts.count; i-- > 0;) {
        const uint64_t paid_ns = VX_MIN(each_ns, causes->debts.items[i].ns);
        causes->owed_ns -= paid_ns;
        causes->debts.items[i].ns -= paid_ns;
        if (!causes->debts.items[i].ns)
            vx_array_swap_remove(&causes->debts, i);
    }
}

void vx_causes_free(vx_causes *causes) {
    vx_array_free(&causes->debts);
}

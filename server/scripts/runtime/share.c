#include "server/scripts/runtime/share.h"

#include "core/log.h"
#include "server/scripts/runtime/roster.h"

enum {
    MS = 1000000,
    SHARE_MS = 10,     /* of each step, for all mods together */
    BURST_BUDGETS = 4, /* what a mod may owe, in units of scripts.budget_ms */
    /* Without a skipped step, until it no longer counts as throttled. */
    CALM_STEPS = 5000 / VX_STEP_MS,
};

static uint64_t burst_ns(const vx_script *script) {
    return (uint64_t)*script->limits.budget_ms * BURST_BUDGETS * MS;
}

/* Time that one mod does not need goes to the others. */
static void pay_debts(const vx_scripts *scripts) {
    for (uint64_t left_ns = (uint64_t)SHARE_MS * MS;;) {
        size_t debtors = 0;
        VX_EACH (mod, &scripts->mods)
            debtors += mod->script && mod->script->share.debt_ns > 0;
        if (!debtors || left_ns < debtors)
            return;
        const uint64_t each_ns = left_ns / debtors;
        VX_EACH (mod, &scripts->mods) {
            if (!mod->script)
                continue;
            const uint64_t paid_ns = VX_MIN(each_ns, mod->script->share.debt_ns);
            mod->script->share.debt_ns -= paid_ns;
            left_ns -= paid_ns;
        }
    }
}

/* Throttled mods run in rotation, the longest waiting first, so that not all run in one step. */
static void choose_throttled(const vx_scripts *scripts) {
    for (uint64_t planned_ns = 0;;) {
        vx_share *next = NULL;
        VX_EACH (mod, &scripts->mods) {
            if (!mod->script)
                continue;
            vx_share *share = &mod->script->share;
            if (share->throttled && !share->chosen && share->debt_ns <= burst_ns(mod->script) &&
                (!next || share->rested > next->rested))
                next = share;
        }
        if (!next || (planned_ns && planned_ns + next->last_ns > (uint64_t)SHARE_MS * MS))
            return;
        next->chosen = true;
        planned_ns += next->last_ns;
    }
}

static vx_throttle_level wanted_rest(const vx_script *script) {
    const vx_share *share = &script->share;
    if (share->debt_ns > 3 * burst_ns(script))
        return VX_THROTTLE_ALL;
    const bool runs = share->throttled ? share->chosen : share->debt_ns <= burst_ns(script);
    return runs ? VX_THROTTLE_NONE : VX_THROTTLE_PERIODIC;
}

static void set_rest(vx_script *script, vx_throttle_level rest) {
    vx_share *share = &script->share;
    share->rest = rest;
    share->skipped += rest != VX_THROTTLE_NONE;
    share->steps_since_rest = rest ? 0 : share->steps_since_rest + 1;
    if (rest && !share->throttled) {
        share->throttled = true;
        vx_log_warning("mod %s runs less often: it keeps taking more than its share of the %d ms "
                       "that all mods have in a step",
                       script->mod, SHARE_MS);
    } else if (share->throttled && share->steps_since_rest >= CALM_STEPS) {
        share->throttled = false;
        vx_log_info("mod %s runs in every step again", script->mod);
    }
}

void vx_shares_step(vx_scripts *scripts) {
    VX_EACH (mod, &scripts->mods) {
        if (!mod->script)
            continue;
        vx_share *share = &mod->script->share;
        share->debt_ns += share->step_ns;
        if (!share->rest)
            share->last_ns = share->step_ns;
        share->rested = share->rest ? share->rested + 1 : 0;
        share->step_ns = 0;
        share->chosen = false;
    }
    pay_debts(scripts);
    choose_throttled(scripts);
    VX_EACH (mod, &scripts->mods)
        if (mod->script)
            set_rest(mod->script, (vx_throttle_level)vx_tape_observe(scripts->worlds->common.tape,
                                                                     VX_VALUE_SCRIPT_THROTTLED,
                                                                     wanted_rest(mod->script)));
}

double vx_share_seconds(const vx_share *share) {
    return (share->rested + 1) * (VX_STEP_MS / 1000.0);
}

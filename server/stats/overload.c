#include "server/stats/overload.h"

#include "core/log.h"
#include "world/level/pacer.h"

enum {
    STEPS_PER_SECOND = 1000 / VX_STEP_MS,
    /* Of a second's steps. Catching up after one stall makes fewer late than the first. */
    OVERLOADED_PERCENT = 50,
    CALM_PERCENT = 10,
    CALM_SECONDS = 4,
    RELAPSE_SECONDS = 10,
    MAX_RELAPSES = 4,
};

static void set_level(vx_overload *overload, vx_degradation level) {
    static const char *const effects[] = {
        "no work is skipped any more",
        "distant actors are updated less often",
        "distant terrain comes more slowly, and distant actors are updated less often",
        "distant creatures rest, and distant terrain and actors are sent more slowly",
    };
    if (level > overload->level)
        vx_log_warning("the server cannot keep up; degradation %d: %s", level, effects[level]);
    else
        vx_log_info("the server has recovered to degradation %d: %s", level, effects[level]);
    overload->level = level;
    overload->calm_seconds = 0;
}

static void judge_second(vx_overload *overload, unsigned late_percent) {
    overload->calm_seconds = late_percent <= CALM_PERCENT ? overload->calm_seconds + 1 : 0;
    overload->seconds_since_easing += overload->seconds_since_easing > 0;
    if (overload->seconds_since_easing > RELAPSE_SECONDS)
        overload->seconds_since_easing = overload->relapses = 0;
    if (late_percent >= OVERLOADED_PERCENT && overload->level < VX_DEGRADED_AI) {
        overload->relapses += overload->seconds_since_easing && overload->relapses < MAX_RELAPSES;
        overload->seconds_since_easing = 0;
        set_level(overload, overload->level + 1);
    } else if (overload->level && overload->calm_seconds >= (unsigned)CALM_SECONDS
                                                                << overload->relapses) {
        overload->seconds_since_easing = 1;
        set_level(overload, overload->level - 1);
    }
}

void vx_overload_note(vx_overload *overload, bool may_degrade, unsigned steps, bool late) {
    overload->steps_degraded += overload->level ? steps : 0;
    if (!may_degrade) {
        if (overload->level)
            set_level(overload, VX_DEGRADED_NOTHING);
        return;
    }
    overload->steps += steps;
    overload->late_steps += late ? steps : 0;
    if (overload->steps < STEPS_PER_SECOND)
        return;
    judge_second(overload, overload->late_steps * 100 / overload->steps);
    overload->steps = overload->late_steps = 0;
}

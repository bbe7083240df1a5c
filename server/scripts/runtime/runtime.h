/* One mod's JavaScript: a runtime of its own, with a time budget and a memory cap. Whatever goes
 * wrong inside is logged and counted here, and goes no further. Main thread only, except
 * while it loads. */
#pragma once

#include "server/scripts/runtime/script.h"

/* Renews the budget. Not from inside one of its own calls. */
void vx_script_begin_step(vx_script *script);
/* The same with other limits than the settings', or for a script that has no server yet. */
void vx_script_renew(vx_script *script, int64_t budget_ms, int64_t memory_mib);
/* What is left of a step's budget, while calls run on one of their own. */
typedef struct vx_script_budget {
    vx_meter meter;
    uint64_t collections_ns, counted_ns;
    bool out_of_time;
} vx_script_budget;

/* The calls between these two have a whole budget, and take nothing from the step's. Not from
 * inside one of its own calls. */
vx_script_budget vx_script_set_budget_aside(vx_script *script);
void vx_script_restore_budget(vx_script *script, const vx_script_budget *saved);
/* Adds to this step's budget. */
void vx_script_allow(vx_script *script, uint64_t more_ns);
/* What is left of the budget of the call under way, in nanoseconds. Timing decides it. */
uint64_t vx_script_time_left(const vx_script *script);
/* Gives the event "start" a whole budget, whatever the mod's actors have taken before it. */
void vx_script_allow_start(vx_script *script);
/* Once a step, in the simulation: eventually collects a heap that is over its cap, to learn whether
 * the excess is garbage. */
void vx_script_check_heap(vx_script *script);

typedef struct vx_script_loan {
    vx_script *script, *lender; /* the first is NULL if there is nothing to repay */
    vx_script_budget saved;
    vx_halt stop;
    bool was_serving;
    uint64_t total_ns, share_ns;
} vx_script_loan;

/* These go around calls into `script` that the running `lender` makes, even from inside one of the
 * script's own. They have a whole budget, so that a lender with little left cuts nothing short, and
 * their time is then taken from the lender's. Without a lender it is taken from nobody's.
 *
 * If the script `serves`, no failure counts against it. Otherwise it is hearing an event, and its
 * failures and its long calls are its own. */
vx_script_loan vx_script_borrow(vx_script *script, vx_script *lender, bool serves);
void vx_script_repay(const vx_script_loan *loan);
/* False once such long calls have taken a budget in this step. */
bool vx_script_may_hear(const vx_script *script);

/* Everything that may run the mod's code or allocate in its runtime goes between these two, which
 * nest. If `enter` is false, the mod is off or has used up this step's budget, and nothing may be
 * done. `leave` takes the outcome; it returns false, after logging and counting it under `what`,
 * if that is an exception. The outermost also runs the promise jobs.
 *
 * Any call of the engine can fail once the heap is dropped: see sandbox/sandbox.h. */
bool vx_script_enter(vx_script *script);
bool vx_script_leave(vx_script *script, JSValue outcome, const char *what);
/* After a call that threw nothing: whether `leave` has only time to count, so that another call may
 * follow before it. Reading the clock costs as much as a short call. */
bool vx_script_may_go_on(vx_script *script);

/* For the loops of costly native functions, which nothing else can interrupt: true, with an
 * exception thrown that no script can catch, once the budget is used up. */
bool vx_script_overdue(vx_script *script);

/* The engine's interrupt handler, with the script as `user`. */
int vx_script_poll(JSRuntime *runtime, void *user);

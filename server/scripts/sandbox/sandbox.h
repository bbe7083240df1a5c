/* A QuickJS runtime that can be abandoned at any instruction.
 *
 * The build renames QuickJS's functions, and crossing.c defines them again under their own names.
 * Each notes where the watchdog may land, so a jump skips the engine's frames and never the host's.
 * The sandbox is then halted: from there on every function fails as it would for an exception, and
 * touches nothing. Its memory stays readable until it is closed. */
#pragma once

#include <quickjs.h>

#include "server/scripts/sandbox/heap.h"
#include "server/scripts/sandbox/watchdog.h"
#include "server/tape/tape.h"

enum { VX_STACK_TEXT_SIZE = 600 };

typedef struct vx_sandbox {
    JSRuntime *runtime;
    JSContext *js;
    vx_tape *tape; /* may be NULL */
    vx_halt halted;
    char halted_at[VX_STACK_TEXT_SIZE]; /* the stack, if it ran out of memory */
    vx_heap heap;
    size_t cap;    /* on what is live. With garbage, the heap may hold twice as much */
    bool over_cap; /* as the last collection found */

    vx_meter collections; /* time that is not charged to the call that set them off */

    /* Private. */
    size_t excused_blocks; /* how many more collections may visit on that meter */
    size_t threshold;      /* of the next collection */
    size_t live;           /* after the last */
    JSValue error_class;
    bool collecting, halting;
    vx_meter *interrupted; /* by the collection */
} vx_sandbox;

static inline vx_sandbox *vx_sandbox_of(JSContext *js) {
    return JS_GetContextOpaque(js);
}

/* `sandbox` starts as zeroes, and must not move. */
void vx_sandbox_open(vx_sandbox *sandbox);
/* Runs no finalizer. */
void vx_sandbox_close(vx_sandbox *sandbox);
/* Until the next call, a garbage collection is not charged to the script if those before it visited
 * fewer blocks than this. */
void vx_sandbox_renew(vx_sandbox *sandbox, size_t cap, size_t excused_blocks);

void vx_sandbox_collect(vx_sandbox *sandbox);
/* The engine itself looks at this only when it makes an object. */
static inline bool vx_sandbox_wants_collection(const vx_sandbox *sandbox) {
    return sandbox->heap.used > sandbox->threshold;
}
/* Not from the engine's own code. The first cause is kept. */
void vx_sandbox_halt(vx_sandbox *sandbox, vx_halt cause);

/* A function that the engine calls can be abandoned like the engine itself. One that changes
 * anything outside the heap does so between these two. `resume` takes what `pause` returned, and
 * does not come back if the sandbox has been halted. */
sigjmp_buf *vx_sandbox_pause(vx_sandbox *sandbox);
void vx_sandbox_resume(vx_sandbox *sandbox, sigjmp_buf *paused);

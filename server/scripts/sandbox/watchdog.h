/* Counts the CPU time of scripts, and jumps out of the engine when that is up or the engine faults.
 * A timer on the thread's CPU clock raises SIGVTALRM while a meter runs. Each thread has its own.
 */
#pragma once

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

/* Why the engine was halted. The numbers are stored in recordings. */
typedef enum vx_halt {
    VX_HALT_NONE,
    VX_HALT_TIME,
    VX_HALT_MEMORY,
    VX_HALT_FAULT,  /* the engine crashed, or one of its assertions failed */
    VX_HALT_CLOSED, /* it is being destroyed */
} vx_halt;

typedef struct vx_meter {
    uint64_t used_ns; /* up to when it was last stopped */
    uint64_t soft_ns, hard_ns;
    /* Set within a few milliseconds of passing each limit. */
    volatile sig_atomic_t late, expired;
} vx_meter;

typedef struct vx_watchdog {
    sigjmp_buf *volatile landing; /* NULL unless the engine's own code is running */
    vx_meter *volatile meter;
    volatile sig_atomic_t holds;
    volatile sig_atomic_t cause; /* of the last jump */
} vx_watchdog;

extern _Thread_local vx_watchdog vx_thread_watchdog;

/* Stops the meter that is running and returns it, and starts `next`. Either may be NULL. */
vx_meter *vx_watchdog_switch(vx_meter *next);
/* What the meter shows now. */
uint64_t vx_watchdog_read(const vx_meter *meter);

/* Only while there is a landing. */
_Noreturn void vx_watchdog_jump(vx_halt cause);

/* The watchdog does not jump between these two. Put them around code that takes a lock on the
 * engine's behalf. */
void vx_watchdog_hold(void);
void vx_watchdog_release(void);

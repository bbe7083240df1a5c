/* LMDB meets a page that was damaged after the start with a signal or a failed assertion. That
 * cannot be survived, but it can be explained: the process logs what to do and exits with 1. */
#pragma once

/* From here until a call with NULL, a fault on this thread is blamed on the file. Any other goes to
 * whichever handler was there before. */
void vx_trap_blame(const char *file);
_Noreturn void vx_trap_spring(const char *file, const char *cause);

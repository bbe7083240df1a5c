/* Commands typed into the daemon's terminal. A thread of its own reads them, and is a caller on the
 * control socket like any other, so a slow terminal or a long command holds up no step. */
#pragma once

#include <stdbool.h>

/* Does nothing unless standard input is a terminal. The thread ends with the process. */
void vx_console_start(const char *user_dir, bool as_json);
/* Waits for the current command to finish printing. Call it once the control socket has sent all
 * its replies. */
void vx_console_finish(void);

/* The second half of a repair: makes the records that were salvaged agree with each other. */
#pragma once

#include "inspect.h"

/* Changes the world in `directory`, of which `found` is an inspection. `older` is from the salvage.
 * All that is dropped or rebuilt is added to `notes`. */
vx_err vx_reconcile(const vx_tool *tool, const char *directory, const vx_inspection *found,
                    const vx_findings *older, vx_findings *notes);

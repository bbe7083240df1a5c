/* The part of a repair that mends the list of worlds. */
#pragma once

#include "inspect.h"

/* Gives a record to each world that `found` says has none that can be used, and makes those that
 * were taken from `older` copies safe. `worlds` then gets the list. */
vx_err vx_reconcile_worlds(vx_save *root, const vx_inspection *found, const vx_findings *older,
                           vx_findings *notes, vx_world_records *worlds);

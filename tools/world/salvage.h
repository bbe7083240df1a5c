/* The first half of a repair: copies every record that can still be read into a new database. */
#pragma once

#include "findings.h"

/* `notes` gets what was lost. `older` gets the records that were found outside the latest commit,
 * and so may be out of date. */
vx_err vx_salvage(const char *from_directory, const char *to_directory, vx_findings *notes,
                  vx_findings *older);

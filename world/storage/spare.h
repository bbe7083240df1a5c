/* A second copy of the settings and the block table, beside the database. They share one page
 * there, and without them no other record that a repair finds would mean anything. */
#pragma once

#include "world/storage/pages.h"

#define VX_SPARE_FILE "spare"

enum { VX_SPARE_MAX_SIZE = 16 << 20 };

/* Does nothing for a world that has neither yet. */
vx_err vx_spare_write(const char *directory, const vx_pages *pages);
/* Visits them as records of the meta table. Their checksums are not checked. */
vx_err vx_spare_read(const char *directory,
                     vx_err (*record)(void *user, vx_bytes key, vx_bytes sealed), void *user);

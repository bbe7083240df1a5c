/* Opens and closes what the worlds have in common. */
#pragma once

#include "server/game/common.h"

typedef struct vx_storage_def {
    const char *directory;
    vx_disk disk;
    bool threadless; /* commits are written within the step, which makes a run repeatable */
} vx_storage_def;

/* Opens or creates the database, and changes nothing in one that exists. */
vx_err vx_common_open(vx_common *common, const vx_storage_def *storage);
/* After its games. Commits first if `save` is set, and fails if that does. */
vx_err vx_common_close(vx_common *common, bool save);

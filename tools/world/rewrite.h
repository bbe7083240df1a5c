/* Replaces a world's database. The new one is made in a scratch user directory inside the locked
 * folder, and takes the old one's place with one rename. */
#pragma once

#include <sys/types.h>

#include "tool.h"

typedef struct vx_rewrite {
    const vx_tool *tool;
    int lock;
    char *scratch_user_dir, *scratch_world_dir;
    char *kept; /* the folder of what was set aside, once there is one */
    bool made_folder;
    uid_t owner; /* of the user directory, who gets every file */
    gid_t group;
} vx_rewrite;

/* End it after a failure too. */
vx_err vx_rewrite_begin(const vx_tool *tool, vx_rewrite *rewrite);
void vx_rewrite_end(vx_rewrite *rewrite);

/* Both put a file in world/set-aside/TIME. A database that is missing is no failure. */
vx_err vx_rewrite_keep_database(vx_rewrite *rewrite);
vx_err vx_rewrite_keep(vx_rewrite *rewrite, const char *name, vx_bytes content);

/* Writes a private file of the user directory. */
vx_err vx_rewrite_put(const vx_rewrite *rewrite, const char *path, vx_bytes content);
vx_err vx_rewrite_install(const vx_rewrite *rewrite);

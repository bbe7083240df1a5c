/* Replaces a world's database. The new one is made in a scratch user directory inside the locked
 * folder, and takes the old one's place with one rename. */
#pragma once

#include <sys/types.h>

#include "findings.h"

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
/* Likewise for a small file of the host, if it is a regular one. It stays where it is too. */
vx_err vx_rewrite_keep_copy(vx_rewrite *rewrite, const char *path, const char *name);
vx_err vx_rewrite_make_kept_folder(vx_rewrite *rewrite);
/* Says where that folder is, if there is one, and makes it the answer's `set_aside`. */
void vx_rewrite_report_kept(const vx_rewrite *rewrite, vx_tool *tool);

/* Adds the notes about bans, roles and areas to review.txt. If there are any, `*review` gets its
 * path, which the caller frees. */
vx_err vx_rewrite_ask_for_review(const vx_rewrite *rewrite, const vx_findings *notes,
                                 char **review);

/* Gives a file to the owner of the user directory, if root runs this. `name` may be empty. */
vx_err vx_rewrite_hand_over(const vx_rewrite *rewrite, const char *folder, const char *name);
/* Writes a private file of the user directory. */
vx_err vx_rewrite_put(const vx_rewrite *rewrite, const char *path, vx_bytes content);
vx_err vx_rewrite_install(const vx_rewrite *rewrite);

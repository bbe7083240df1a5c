/* What the command line and prefs.conf ask of voxel-view. */
#pragma once

#include "core/args.h"
#include "core/vec.h"
#include "view/prefs.h"

extern const vx_program vx_view_program;

/* Points into the arguments. A string that was not given is NULL. */
typedef struct vx_view_options {
    const vx_args *args;
    char *user_dir;
    vx_prefs prefs;
    const char *server; /* NULL for standalone play */
    const char *screenshot, *script, *record_audio;
    double seconds; /* 0 for no limit */
    double timeout; /* seconds */
    int64_t frames;
    vx_vec3 look; /* zero if not given */
    bool hud;
} vx_view_options;

/* Free them whether or not this fails. */
vx_err vx_view_options_read(const vx_args *args, vx_view_options *options);
void vx_view_options_free(vx_view_options *options);

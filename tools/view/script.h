/* --script: keys, clicks and pictures from a file. They take the same way as a window's events. */
#pragma once

#include "view/input.h"

enum { VX_MAX_VIEW_SCRIPT = 1 << 20 }; /* bytes */

typedef struct vx_view_step {
    const struct vx_view_rule *rule;
    unsigned line;
    const char *text; /* all after its name */
    double numbers[3];
} vx_view_step;

/* All zeroes has no steps. */
typedef struct vx_view_script {
    const char *path;
    char *source;
    VX_ARRAY(vx_view_step) steps;
    size_t next;
    uint64_t since_ms, tried_ms; /* of the next step; 0 before its first try */
    double timeout;              /* seconds */
    uint16_t modifiers;
} vx_view_script;

/* A fault is VX_ERR_USAGE, with the line. Free the script whether or not this fails. */
vx_err vx_view_script_read(const char *path, vx_view_script *script);
void vx_view_script_free(vx_view_script *script);
/* Tries the next step. Fails once that has waited for longer than the timeout. */
vx_err vx_view_script_advance(vx_view_script *script, vx_window_input *input);

/* A module's shared library. It runs from a private copy, so its file can be overwritten while it
 * is loaded, and two builds of it can be open together. */
#pragma once

#include "core/error.h"
#include "server/modules/module.h"

typedef struct vx_library {
    int copy; /* a file in memory */
    char *copy_path;
    void *handle;
    const vx_module_info *info;
} vx_library;

/* Reads the file, and runs none of it. Any thread. All zeroes is left after a failure. */
vx_err vx_library_read(const char *path, vx_library *library);
/* Links what was read, and checks its API version. */
vx_err vx_library_link(vx_library *library);
/* Leaves all zeroes, and accepts that. */
void vx_library_close(vx_library *library);

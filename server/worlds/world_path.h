/* Where an exported world is. */
#pragma once

#include <stdbool.h>

typedef struct vx_world_path {
    /* Of a file in the folder `exports` of the user directory, with or without ".world"; unless
     * the file is open, when this is only for messages. */
    const char *name;
    bool is_open;
    int descriptor; /* it is duplicated */
} vx_world_path;

/* The setting map.public_worlds: names, with commas or spaces between them. */
#pragma once

#include "core/array.h"
#include "world/storage/world_list.h"

enum { VX_MAX_PUBLIC_WORLDS = 16 };

typedef struct vx_public_worlds {
    char names[VX_MAX_PUBLIC_WORLDS][VX_WORLD_NAME_SIZE];
    size_t count;
} vx_public_worlds;

vx_err vx_public_worlds_parse(const char *text, vx_public_worlds *worlds);
vx_err vx_public_worlds_check(const char *text);

/* The format and the limits of an exported world. */
#pragma once

enum {
    VX_WORLD_FILE_FORMAT = 1,
    VX_WORLD_FILE_MAX_RECORD = 16 << 20,
    VX_WORLD_FILE_MAX_ACTORS = 4000000,
    VX_WORLD_FILE_MAX_REGIONS = 1000000, /* with stored chunks */
    VX_WORLD_FILE_MAX_RECIPES = 4096,
    VX_WORLD_FILE_MAX_NEW_TYPES = 4096, /* block types that the importing server lacks */
};

/* The mods on disk, the files that have been loaded from them, and those that clients download. */
#pragma once

#include "core/dirs.h"
#include "core/pool.h"
#include "core/resource.h"
#include "server/assets/catalogue.h"
#include "server/assets/locales.h"
#include "server/assets/mods.h"

typedef struct vx_assets {
    /* Set by the owner. They must outlive the assets. */
    const vx_dirs *dirs;
    vx_vfs *vfs;
    vx_pool *pool;

    vx_resources *resources;
    vx_mods mods;
    vx_catalogue catalogue;
    vx_locales locales;
} vx_assets;

/* Finds and mounts the mods. Free them after a failure too. */
vx_err vx_assets_load(vx_assets *assets);
/* Begins to hash every mod's files for clients. */
vx_err vx_assets_scan(vx_assets *assets);
void vx_assets_free(vx_assets *assets);

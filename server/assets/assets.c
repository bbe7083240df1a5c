#include "server/assets/assets.h"

vx_err vx_assets_load(vx_assets *assets) {
    assets->catalogue = (vx_catalogue){.vfs = assets->vfs, .pool = assets->pool};
    assets->resources = vx_resources_create(assets->vfs);
    VX_TRY(vx_mods_mount(assets->vfs, assets->dirs->mods, &assets->mods));
    return vx_locales_load(&assets->locales, &assets->mods, NULL);
}

vx_err vx_assets_scan(vx_assets *assets) {
    VX_EACH (mod, &assets->mods.all)
        VX_TRY(vx_content_rescan(&assets->catalogue, mod->name));
    return VX_OK;
}

void vx_assets_free(vx_assets *assets) {
    vx_catalogue_free(&assets->catalogue);
    vx_locales_free(&assets->locales);
    vx_mods_free(&assets->mods);
    if (assets->resources)
        vx_resources_destroy(assets->resources);
}

#include "world/blocks/terrain_list.h"

#include "core/json.h"
#include "core/map.h"

static bool is_misnamed(const vx_vfs *vfs, const char *mod, const vx_id *terrain) {
    char owner[VX_NAMESPACE_SIZE];
    vx_id_namespace(terrain, owner);
    char *conf = vx_format("game/%s/mod.conf", owner);
    char *file = vx_format("game/%s/terrains/%s.json", owner, vx_id_path(terrain));
    const bool misnamed =
        (strcmp(owner, mod) == 0 || vx_vfs_exists(vfs, conf)) && !vx_vfs_exists(vfs, file);
    free(conf);
    free(file);
    return misnamed;
}

vx_err vx_terrain_list_add(vx_terrain_list *list, const vx_vfs *vfs, const char *mod,
                           const vx_id *terrain) {
    if (list->count == VX_MAX_LISTED_TERRAINS)
        return vx_fail(VX_ERR_LIMIT, "an entry names at most %d terrains", VX_MAX_LISTED_TERRAINS);
    if (is_misnamed(vfs, mod, terrain))
        return vx_fail(VX_ERR_NOT_FOUND, "there is no terrain %s", terrain->text);
    list->hashes[list->count++] = vx_key_string(terrain->text).low;
    return VX_OK;
}

vx_err vx_terrain_list_read(vx_terrain_list *list, const vx_vfs *vfs, const char *mod,
                            const vx_json *entry) {
    if (!vx_json_get(entry, "terrains"))
        return VX_OK;
    const vx_json *names = NULL;
    VX_TRY(vx_json_array(entry, "terrains", 1, VX_MAX_LISTED_TERRAINS, &names));
    VX_EACH (name, names) {
        vx_id terrain = {""};
        VX_TRY(vx_json_id(name, NULL, mod, &terrain));
        if (!terrain.text[0])
            return vx_json_fail(name, "a terrain must be an identifier, not null");
        VX_TRY(vx_json_context(name, vx_terrain_list_add(list, vfs, mod, &terrain)));
    }
    return VX_OK;
}

bool vx_terrain_list_has(const vx_terrain_list *list, const vx_id *terrain) {
    const uint64_t hash = vx_key_string(terrain->text).low;
    for (int i = 0; i < list->count; i++)
        if (list->hashes[i] == hash)
            return true;
    return false;
}

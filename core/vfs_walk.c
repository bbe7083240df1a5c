#include <strings.h>

#include "core/vfs.h"

typedef struct walk {
    const vx_vfs *vfs;
    size_t name_start;
    const char *extension;
    vx_vfs_visitor *visit;
    void *user;
} walk;

static vx_err visit_file(const walk *plan, const char *path) {
    const char *name = path + plan->name_start, *extension = strrchr(name, '.');
    if (!extension || strcasecmp(extension, plan->extension) != 0)
        return VX_OK;
    char *real;
    if (vx_vfs_resolve(plan->vfs, path, &real) == VX_ERR_REFUSED) /* not for a visitor to excuse */
        return VX_ERR_REFUSED;
    free(real);
    char *bare = vx_format("%.*s", (int)(extension - name), name);
    vx_err err = plan->visit(plan->user, path, bare);
    free(bare);
    return err;
}

static vx_err visit_folder(const walk *plan, const char *folder, int depth) {
    if (depth > VX_VFS_MAX_WALK_DEPTH)
        return vx_fail(VX_ERR_LIMIT, "%s: folders go more than %d deep", folder,
                       VX_VFS_MAX_WALK_DEPTH);
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list(plan->vfs, folder, &listing);
    for (size_t i = 0; !err && i < listing.count; i++) {
        const vx_vfs_entry *entry = &listing.items[i];
        if (entry->name[0] == '.')
            continue;
        char *path = vx_format("%s/%s", folder, entry->name);
        err = entry->is_dir ? visit_folder(plan, path, depth + 1) : visit_file(plan, path);
        free(path);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

vx_err vx_vfs_walk(const vx_vfs *vfs, const char *folder, const char *extension,
                   vx_vfs_visitor *visit, void *user) {
    return visit_folder(&(walk){vfs, strlen(folder) + 1, extension, visit, user}, folder, 0);
}

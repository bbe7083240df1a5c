#include "server/assets/mods.h"

#include "core/log.h"
#include "core/text.h"
#include "server/assets/manifest.h"
#include "server/assets/mod_settings.h"
#include "server/assets/order.h"
#include "world/items/items_file.h"
#include "world/items/renames_file.h"

/* Takes over `mod`. */
static vx_err admit(vx_mods *mods, vx_mod *mod) {
    const vx_mod *other = vx_mods_find(mods, mod->name);
    vx_err err = VX_OK;
    if (other)
        err = vx_fail(VX_ERR_USAGE, "%s and %s are both named %s; remove or rename one",
                      other->path ? other->path : "the base game", mod->path, mod->name);
    else if (mods->all.count == VX_MAX_MODS)
        err = vx_fail(VX_ERR_LIMIT, "%s: a server has at most %d mods", mod->path, VX_MAX_MODS);
    if (err)
        vx_mod_free(mod);
    else
        vx_array_push(&mods->all, *mod);
    return err;
}

typedef struct search {
    vx_mods *mods;
    const char *only; /* NULL for all */
    /* Why a mod could not be read. It may have been the one that is looked for. */
    char unreadable[VX_ERROR_MESSAGE_SIZE];
} search;

static bool holds_mods(const char *folder) {
    vx_vfs_listing listing = {0};
    bool found = false;
    if (vx_vfs_list_host(folder, &listing))
        return false;
    VX_EACH (entry, &listing) {
        char *manifest = vx_format("%s/%s/" VX_MANIFEST, folder, entry->name);
        found |= vx_file_exists(manifest);
        free(manifest);
    }
    vx_vfs_listing_free(&listing);
    return found;
}

static vx_err consider(search *look, const char *path, bool is_zip) {
    vx_mod mod;
    vx_err err = vx_manifest_read(path, is_zip, &mod);
    if (!err && (!look->only || strcmp(look->only, mod.name) == 0))
        return admit(look->mods, &mod);
    if (!err) {
        vx_mod_free(&mod);
    } else if (err == VX_ERR_NOT_FOUND && !is_zip && holds_mods(path)) {
        vx_log_warning("%s is not loaded as a mod, because it has no " VX_MANIFEST
                       "; to run the mods in it, move them up or make it the mods directory",
                       path);
    } else if (err == VX_ERR_NOT_FOUND) {
        vx_log_warning("%s is not loaded as a mod, because it has no " VX_MANIFEST, path);
    } else if (!look->only) {
        return err;
    } else if (!look->unreadable[0] || strcasestr(strrchr(path, '/'), look->only)) {
        vx_text_copy(look->unreadable, sizeof look->unreadable, vx_error_message());
    }
    return VX_OK;
}

static vx_err search_directory(search *look, const char *mods_dir) {
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list_host(mods_dir, &listing);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    VX_EACH (entry, &listing) {
        const bool is_zip = vx_vfs_entry_is_zip(entry);
        if (err || entry->name[0] == '.')
            continue;
        char *path = vx_format("%s/%s", mods_dir, entry->name);
        if (!look->only && !vx_file_exists(path))
            err = vx_fail(VX_ERR_USAGE, "%s is a symbolic link that leads nowhere", path);
        else if (entry->is_dir || is_zip)
            err = consider(look, path, is_zip);
        free(path);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

static vx_err mount(vx_vfs *vfs, vx_mod *mod) {
    char *point = vx_format("game/%s", mod->name);
    vx_err err = mod->is_zip ? vx_vfs_mount_zip(vfs, mod->path, point, VX_MANIFEST)
                             : vx_vfs_mount(vfs, mod->path, point);
    free(point);
    VX_TRY(vx_context(err, "mod %s", mod->name));
    return vx_mod_settings_load(vfs, mod);
}

static void unmount(vx_vfs *vfs, const vx_mod *mod) {
    char *point = vx_format("game/%s", mod->name);
    vx_vfs_unmount(vfs, point);
    free(point);
}

static vx_err put_in_order(vx_mods *mods) {
    VX_TRY(vx_mod_list_sort(&mods->all));
    for (size_t i = 0; i < mods->all.count; i++)
        mods->names[i] = mods->all.items[i].name;
    return VX_OK;
}

static vx_err find_and_mount(vx_mods *mods, const char *mods_dir) {
    vx_mod base;
    VX_TRY(vx_manifest_read_base(mods->vfs, &base));
    vx_array_push(&mods->all, base);
    VX_TRY(vx_mod_settings_load(mods->vfs, &mods->all.items[0]));
    VX_TRY(search_directory(&(search){.mods = mods}, mods_dir));
    VX_TRY(put_in_order(mods));
    for (size_t i = 1; i < mods->all.count; i++) {
        vx_mod *mod = &mods->all.items[i];
        VX_TRY(mount(mods->vfs, mod));
        vx_log_info("mod %s %s from %s", mod->name, mod->version, mod->path);
    }
    return VX_OK;
}

vx_err vx_mods_mount(vx_vfs *vfs, const char *mods_dir, vx_mods *mods) {
    *mods = (vx_mods){.vfs = vx_vfs_retain(vfs)};
    vx_err err = find_and_mount(mods, mods_dir);
    if (err)
        vx_mods_free(mods);
    return err;
}

void vx_mods_free(vx_mods *mods) {
    for (size_t i = mods->all.count; i-- > 0;) {
        unmount(mods->vfs, &mods->all.items[i]);
        vx_mod_free(&mods->all.items[i]);
    }
    vx_array_free(&mods->all);
    vx_vfs_release(mods->vfs);
    *mods = (vx_mods){0};
}

static void copy_list(const vx_mods *from, vx_mods *to) {
    VX_EACH (mod, &to->all)
        vx_mod_free(mod);
    to->all.count = 0;
    for (size_t i = 0; i < from->all.count; i++) {
        vx_array_push(&to->all, vx_mod_copy(&from->all.items[i]));
        to->names[i] = to->all.items[i].name;
    }
}

void vx_mods_fork(const vx_mods *mods, vx_mods *fork) {
    *fork = (vx_mods){.vfs = vx_vfs_fork(mods->vfs), .revision = mods->revision};
    copy_list(mods, fork);
}

void vx_mods_follow(vx_mods *mods, const vx_mods *fork) {
    copy_list(fork, mods);
    vx_vfs_follow(mods->vfs, fork->vfs);
    mods->revision++;
}

static void drop(vx_mods *mods, const char *name) {
    for (size_t i = 1; i < mods->all.count; i++) {
        vx_mod *mod = &mods->all.items[i];
        if (strcmp(mod->name, name) != 0)
            continue;
        unmount(mods->vfs, mod);
        vx_mod_free(mod);
        vx_array_swap_remove(&mods->all, i);
    }
}

static vx_err renew_base(vx_mods *mods) {
    vx_mod base;
    VX_TRY(vx_manifest_read_base(mods->vfs, &base));
    vx_mod_free(&mods->all.items[0]);
    mods->all.items[0] = base;
    VX_TRY(vx_mod_settings_load(mods->vfs, &mods->all.items[0]));
    return put_in_order(mods);
}

vx_err vx_mods_renew(vx_mods *mods, const char *mods_dir, const char *name) {
    if (strcmp(name, VX_BASE_MOD) == 0)
        return renew_base(mods);
    drop(mods, name);
    search look = {.mods = mods, .only = name};
    VX_TRY(search_directory(&look, mods_dir));
    const vx_mod *mod = vx_mods_find(mods, name);
    if (!mod && look.unreadable[0])
        return vx_fail(VX_ERR_INVALID, "found no readable mod %s: %s", name, look.unreadable);
    if (!mod)
        return vx_fail(VX_ERR_NOT_FOUND,
                       "there is no mod %s in %s; a mod is a folder or zip with a mod.conf", name,
                       mods_dir);
    VX_TRY(mount(mods->vfs, &mods->all.items[mod - mods->all.items]));
    return put_in_order(mods);
}

vx_err vx_mods_remove(vx_mods *mods, const char *name) {
    if (strcmp(name, VX_BASE_MOD) == 0)
        return vx_fail(VX_ERR_REFUSED, "every world needs the base game");
    if (!vx_mods_find(mods, name))
        return vx_fail(VX_ERR_NOT_FOUND, "no mod %s is loaded", name);
    VX_EACH (mod, &mods->all)
        if (vx_mod_names_have(&mod->depends, name))
            return vx_fail(VX_ERR_REFUSED, "mod %s depends on %s; unload that first", mod->name,
                           name);
    drop(mods, name);
    return put_in_order(mods);
}

vx_err vx_mods_load_blocks(const vx_mods *mods, vx_block_types *types, vx_resources *resources) {
    return vx_block_types_load_mods(types, resources, mods->names, mods->all.count, NULL);
}

vx_err vx_mods_load_items(const vx_mods *mods, const vx_block_types *types, vx_items *items) {
    return vx_items_load(items, &(vx_item_sources){mods->vfs, types, mods->names, mods->all.count});
}

bool vx_mod_has_script(const vx_vfs *vfs, const char *mod) {
    char *path = vx_format("game/%s/main.js", mod);
    bool found = vx_vfs_exists(vfs, path);
    free(path);
    return found;
}

static vx_err warn_of_file(void *mod, const char *path, const char *name) {
    (void)name;
    vx_log_warning("mod %s runs no code: it has %s, but no main.js", (const char *)mod,
                   strrchr(path, '/') + 1);
    return VX_ERR_EXISTS; /* one is enough */
}

void vx_mod_warn_of_idle_scripts(const vx_vfs *vfs, const char *mod) {
    char *folder = vx_format("game/%s", mod);
    if (!vx_mod_has_script(vfs, mod))
        (void)vx_vfs_walk(vfs, folder, ".js", warn_of_file, strchr(folder, '/') + 1);
    free(folder);
}

#include "server/mods.h"

#include <ctype.h>
#include <strings.h>

#include "core/config.h"
#include "core/log.h"
#include "core/text.h"
#include "world/blocks/voxels_file.h"

#define BASE "base"

static void copy_lower_case(char *out, size_t capacity, const char *text) {
    vx_text_copy(out, capacity, text);
    for (; *out; out++)
        *out = (char)tolower((unsigned char)*out);
}

/* Yields the namespace that `text` stands for. The buffer has room to show that it is too long. */
static vx_err fold_name(const char *text, char name[VX_ID_SIZE]) {
    copy_lower_case(name, VX_ID_SIZE, text);
    return vx_id_check_namespace(name);
}

static vx_err check_name(const char *text) {
    char name[VX_ID_SIZE];
    return text[0] ? fold_name(text, name) : VX_OK;
}

static vx_err parse_guards(const char *text, unsigned *guards) {
#define GUARD_WORD(NAME, word) word,
    static const char *const words[] = {VX_GUARDS(GUARD_WORD)};
    *guards = 0;
    for (text += strspn(text, ", \t"); *text; text += strspn(text, ", \t")) {
        size_t length = strcspn(text, ", \t"), i = 0;
        while (i < VX_GUARD_COUNT &&
               (strlen(words[i]) != length || strncasecmp(words[i], text, length) != 0))
            i++;
        if (i == VX_GUARD_COUNT)
            return vx_fail(VX_ERR_USAGE,
                           "%.*s is no action; use place, remove, hit, use, chat or login",
                           (int)length, text);
        *guards |= 1U << i;
        text += length;
    }
    return VX_OK;
}

static vx_err check_guards(const char *text) {
    unsigned guards;
    return parse_guards(text, &guards);
}

static const vx_setting mod_settings[] = {
    {"name", VX_SETTING_STRING, "", .check = check_name,
     .help = "Namespace of all that the mod defines; its folder's name if empty"},
    {"version", VX_SETTING_STRING, "0", .max = 64, .help = "The mod's own version"},
    {"description", VX_SETTING_STRING, "", .help = "What the mod adds, in one line"},
    {"guards", VX_SETTING_STRING, "", .check = check_guards,
     .help = "Actions that are refused while the mod cannot judge them"},
};

static void add_mod(vx_mods *mods, const char *name, const vx_config *config, const char *folder) {
    unsigned guards;
    (void)parse_guards(vx_config_string(config, "guards"), &guards); /* checked on reading */
    vx_array_push(&mods->all,
                  (vx_mod){
                      .name = vx_copy_string(name),
                      .version = vx_copy_string(vx_config_string(config, "version")),
                      .description = vx_copy_string(vx_config_string(config, "description")),
                      .folder = folder ? vx_copy_string(folder) : NULL,
                      .guards = guards,
                  });
}

static vx_err find_base(vx_mods *mods) {
    vx_config *config = vx_config_create(mod_settings, VX_COUNT(mod_settings));
    vx_err err = vx_config_load(config, mods->vfs, "game/" BASE "/mod.conf");
    if (!err)
        add_mod(mods, BASE, config, NULL);
    vx_config_destroy(config);
    return vx_context(err, "the base game");
}

static vx_err admit(vx_mods *mods, const vx_config *config, const char *folder,
                    const char *folder_name) {
    const char *stated = vx_config_string(config, "name");
    char name[VX_ID_SIZE];
    if (fold_name(stated[0] ? stated : folder_name, name))
        return vx_fail(VX_ERR_USAGE, "%s/mod.conf gives no name, and the folder's will not do: %s",
                       folder, vx_error_message());
    VX_EACH (other, &mods->all)
        if (strcmp(other->name, name) == 0)
            return vx_fail(VX_ERR_USAGE, "%s and %s are both named %s; remove or rename one",
                           other->folder ? other->folder : "the base game", folder, name);
    if (mods->all.count == VX_MAX_MODS)
        return vx_fail(VX_ERR_LIMIT, "%s: a server has at most %d mods", folder, VX_MAX_MODS);
    add_mod(mods, name, config, folder);
    return VX_OK;
}

static vx_err find_in_folder(vx_mods *mods, const char *mods_dir, const char *folder_name) {
    char *folder = vx_format("%s/%s", mods_dir, folder_name);
    char *path = vx_format("%s/mod.conf", folder);
    vx_config *config = vx_config_create(mod_settings, VX_COUNT(mod_settings));
    vx_err err = vx_config_load_host(config, path);
    if (err == VX_ERR_NOT_FOUND) {
        vx_log_warning("%s is not loaded as a mod, because it has no mod.conf", folder);
        err = VX_OK;
    } else if (!err) {
        err = admit(mods, config, folder, folder_name);
    }
    vx_config_destroy(config);
    free(path);
    free(folder);
    return err;
}

static vx_err find_in_directory(vx_mods *mods, const char *mods_dir) {
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list_host(mods_dir, &listing);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    VX_EACH (entry, &listing)
        if (!err && entry->is_dir && entry->name[0] != '.')
            err = find_in_folder(mods, mods_dir, entry->name);
    vx_vfs_listing_free(&listing);
    return err;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const vx_mod *)a)->name, ((const vx_mod *)b)->name);
}

static char *mount_point(const vx_mod *mod) {
    return vx_format("game/%s", mod->name);
}

static vx_err find_and_mount(vx_mods *mods, const char *mods_dir) {
    VX_TRY(find_base(mods));
    VX_TRY(find_in_directory(mods, mods_dir));
    qsort(mods->all.items + 1, mods->all.count - 1, sizeof(vx_mod), by_name);
    mods->names[0] = mods->all.items[0].name;
    for (size_t i = 1; i < mods->all.count; i++) {
        const vx_mod *mod = &mods->all.items[i];
        char *point = mount_point(mod);
        vx_err err = vx_vfs_mount(mods->vfs, mod->folder, point);
        free(point);
        VX_TRY(vx_context(err, "mod %s", mod->name));
        mods->names[i] = mod->name;
        vx_log_info("mod %s %s from %s", mod->name, mod->version, mod->folder);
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
        vx_mod *mod = &mods->all.items[i];
        if (mod->folder && mods->names[i]) {
            char *point = mount_point(mod);
            vx_vfs_unmount(mods->vfs, point);
            free(point);
        }
        free(mod->name);
        free(mod->version);
        free(mod->description);
        free(mod->folder);
    }
    vx_array_free(&mods->all);
    if (mods->vfs)
        vx_vfs_release(mods->vfs);
    *mods = (vx_mods){0};
}

vx_err vx_mods_load_blocks(const vx_mods *mods, vx_block_types *types, vx_resources *resources) {
    VX_EACH (mod, &mods->all)
        VX_TRY(vx_context(vx_block_types_load(types, resources, mod->name), "mod %s", mod->name));
    return VX_OK;
}

const vx_mod *vx_mods_find(const vx_mods *mods, const char *name) {
    VX_EACH (mod, &mods->all)
        if (strcmp(mod->name, name) == 0)
            return mod;
    return NULL;
}

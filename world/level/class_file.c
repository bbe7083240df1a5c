#include "world/level/class_file.h"

#include <strings.h>

#include "world/level/prototype.h"

enum { FORMAT = 1, MAX_FOLDER_DEPTH = 8 };

typedef struct loading {
    vx_level *level;
    const char *mod;
    const vx_id *only; /* NULL for all */
    VX_ARRAY(vx_class) classes;
} loading;

static vx_err read_class(const loading *load, const vx_json *root, vx_class *type) {
    const vx_json *components;
    bool persistent = true;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "persistent", "components")));
    VX_TRY(vx_json_bool(root, "persistent", &persistent));
    VX_TRY(vx_json_object(root, "components", &components));
    type->transient = !persistent;
    if (vx_map_get(&load->level->factory->classes, vx_key_string(type->id.text)))
        return vx_json_fail(root, "the class %s exists already", type->id.text);
    return vx_prototypes_read_json(&type->components, load->level, NULL, components, load->mod);
}

static vx_err load_file(loading *load, const char *path) {
    const char *name = path + strlen("game//classes/") + strlen(load->mod);
    char *bare = vx_format("%.*s", (int)(strlen(name) - strlen(".json")), name);
    vx_class type = {0};
    vx_err err = vx_context(vx_id_parse(bare, load->mod, &type.id), "%s", path);
    free(bare);
    VX_TRY(err);
    if (load->only && strcmp(load->only->text, type.id.text) != 0)
        return VX_OK;
    VX_EACH (other, &load->classes)
        if (strcmp(other->id.text, type.id.text) == 0)
            return vx_fail(VX_ERR_EXISTS, "%s: another file defines %s", path, type.id.text);
    vx_json *root;
    VX_TRY(vx_json_load(vx_resources_vfs(load->level->resources), path, &root));
    err = read_class(load, root, &type);
    vx_array_push(&load->classes, type);
    vx_json_free(root);
    return err;
}

static vx_err load_folder(loading *load, const char *folder, int depth) {
    if (depth > MAX_FOLDER_DEPTH)
        return vx_fail(VX_ERR_LIMIT, "%s: folders go more than %d deep", folder, MAX_FOLDER_DEPTH);
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list(vx_resources_vfs(load->level->resources), folder, &listing);
    for (size_t i = 0; !err && i < listing.count; i++) {
        const vx_vfs_entry *entry = &listing.items[i];
        const char *extension = strrchr(entry->name, '.');
        char *path = vx_format("%s/%s", folder, entry->name);
        if (entry->name[0] != '.' && entry->is_dir)
            err = load_folder(load, path, depth + 1);
        else if (entry->name[0] != '.' && extension && strcasecmp(extension, ".json") == 0)
            err = load_file(load, path);
        free(path);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

static vx_err load_classes(vx_level *level, const char *mod, const vx_id *only) {
    loading load = {.level = level, .mod = mod, .only = only};
    char *folder = vx_format("game/%s/classes", mod);
    vx_err err = load_folder(&load, folder, 0);
    if (!err && only && load.classes.count == 0)
        err = vx_fail(VX_ERR_NOT_FOUND, "no file in %s defines %s", folder, only->text);
    if (!err && level->factory->classes.count + load.classes.count > VX_MAX_CLASSES)
        err = vx_fail(VX_ERR_LIMIT, "%s: there would be more than %d classes", folder,
                      VX_MAX_CLASSES);
    VX_EACH (type, &load.classes) {
        if (!err)
            err = vx_factory_add_class(level->factory, type);
        if (err)
            vx_prototypes_free(&type->components);
    }
    vx_array_free(&load.classes);
    free(folder);
    return err;
}

vx_err vx_classes_load(vx_level *level, const char *mod) {
    return load_classes(level, mod, NULL);
}

vx_err vx_class_load(vx_level *level, const vx_id *id) {
    char *mod = vx_format("%.*s", (int)strcspn(id->text, ":"), id->text);
    vx_err err = load_classes(level, mod, id);
    free(mod);
    return err;
}

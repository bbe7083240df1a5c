#include "world/level/class_file.h"

#include "world/level/prototype.h"

enum { FORMAT = 1 };

typedef struct loading {
    vx_level *level;
    const char *mod;
    const vx_id *only; /* NULL for all */
    bool replacing;
    vx_classes classes;
} loading;

/* Class files are read before any script runs. A native module cannot have a mod's name, so a
 * component in the namespace of a mod with a script can only be that script's. */
static vx_err check_not_scripted(const loading *load, const vx_json *component) {
    vx_id id;
    VX_TRY(vx_json_context(component, vx_id_parse(component->key, "base", &id)));
    if (vx_id_belongs_to(&id, "base"))
        return VX_OK;
    char *script = vx_format("game/%.*s/main.js", (int)strcspn(id.text, ":"), id.text);
    const bool scripted = vx_vfs_exists(vx_resources_vfs(load->level->resources), script);
    free(script);
    return scripted ? vx_json_fail(component, "a class file cannot name a script's component; use "
                                              "registerClass with `static components`")
                    : VX_OK;
}

static vx_err read_class(const loading *load, const vx_json *root, vx_class *type) {
    const vx_json *components;
    bool persistent = true;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "persistent", "components")));
    VX_TRY(vx_json_bool(root, "persistent", &persistent));
    VX_TRY(vx_json_object(root, "components", &components));
    type->transient = !persistent;
    const vx_class *present =
        vx_map_get(&load->level->factory->classes, vx_key_string(type->id.text));
    if (present && !(load->replacing && present->from_file))
        return vx_json_fail(root, "the class %s exists already", type->id.text);
    VX_EACH (member, components)
        VX_TRY(check_not_scripted(load, member));
    return vx_prototypes_read_json(&type->components, load->level, NULL, components, load->mod);
}

static vx_err load_file(void *user, const char *path, const char *name) {
    loading *load = user;
    vx_class type = {.from_file = true};
    VX_TRY(vx_context(vx_id_parse(name, load->mod, &type.id), "%s", path));
    if (load->only && strcmp(load->only->text, type.id.text) != 0)
        return VX_OK;
    VX_EACH (other, &load->classes)
        if (strcmp(other->id.text, type.id.text) == 0)
            return vx_fail(VX_ERR_EXISTS, "%s: another file defines %s", path, type.id.text);
    vx_json *root;
    VX_TRY(vx_json_load(vx_resources_vfs(load->level->resources), path, &root));
    vx_err err = read_class(load, root, &type);
    vx_array_push(&load->classes, type);
    vx_json_free(root);
    return err;
}

static vx_err load_classes(vx_level *level, const char *mod, const vx_id *only) {
    loading load = {.level = level, .mod = mod, .only = only};
    char *folder = vx_format("game/%s/classes", mod);
    vx_err err = vx_vfs_walk(vx_resources_vfs(level->resources), folder, ".json", load_file, &load);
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

vx_err vx_classes_read(vx_level *level, const char *mod, vx_classes *classes) {
    loading load = {.level = level, .mod = mod, .replacing = true};
    char *folder = vx_format("game/%s/classes", mod);
    vx_err err = vx_vfs_walk(vx_resources_vfs(level->resources), folder, ".json", load_file, &load);
    free(folder);
    *classes = load.classes;
    return err;
}

void vx_classes_free(vx_classes *classes) {
    VX_EACH (type, classes)
        vx_prototypes_free(&type->components);
    vx_array_free(classes);
}

vx_err vx_class_load(vx_level *level, const vx_id *id) {
    char *mod = vx_format("%.*s", (int)strcspn(id->text, ":"), id->text);
    vx_err err = load_classes(level, mod, id);
    free(mod);
    return err;
}

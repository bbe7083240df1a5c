#include "server/assets/textures.h"

#include "core/log.h"
#include "server/assets/catalogue.h"
#include "world/animation/model.h"

typedef struct texture_file {
    char *path;
    bool checked;
} texture_file;

typedef struct scan {
    vx_resources *resources;
    const char *only;
    const char *mod; /* being walked */
    vx_map textures; /* by identifier */
} scan;

/* Names are matched as the catalogue does it, so that Stone.PNG is the texture "stone". */
static vx_err note_texture(void *user, const char *path, const char *name) {
    scan *all = user;
    vx_id id;
    if (vx_content_id(all->mod, name, &id) || vx_map_get(&all->textures, vx_key_string(id.text)))
        return VX_OK;
    texture_file *texture = VX_NEW(texture_file);
    texture->path = vx_copy_string(path);
    vx_map_put(&all->textures, vx_key_string(id.text), texture);
    return VX_OK;
}

static vx_err check_texture(const scan *all, const vx_id *id) {
    texture_file *texture = vx_map_get(&all->textures, vx_key_string(id->text));
    if (!id->text[0] || (texture && texture->checked))
        return VX_OK;
    if (!texture) {
        char mod[VX_NAMESPACE_SIZE];
        vx_id_namespace(id, mod);
        return vx_fail(VX_ERR_NOT_FOUND, "texture %s: the mod %s has no file textures/%s.png",
                       id->text, mod, vx_id_path(id));
    }
    texture->checked = true;
    vx_file file;
    vx_err err = vx_vfs_read(vx_resources_vfs(all->resources), texture->path,
                             vx_file_rules[VX_FILE_TEXTURE].max_size, &file);
    if (!err)
        err = vx_content_check_format(VX_FILE_TEXTURE, &file);
    vx_file_free(&file);
    return vx_context(err, "texture %s", id->text);
}

/* A model that cannot be read stops the start only if a class uses it. */
static vx_err check_model(void *user, const char *path, const char *name) {
    const scan *all = user;
    vx_id id;
    vx_resource *resource = NULL;
    if (vx_content_id(all->mod, name, &id) ||
        vx_resource_load(all->resources, &vx_model_resource, &id, &resource)) {
        vx_log_warning("%s cannot be used: %s", path, vx_error_message());
        return VX_OK;
    }
    const vx_model *model = vx_resource_instance(resource);
    vx_err err = VX_OK;
    for (size_t i = 0; !err && i < model->boxes.count; i++)
        err = check_texture(all, &model->boxes.items[i].texture);
    vx_resource_release(resource);
    return vx_context(err, "model %s", id.text);
}

static bool concerns(const scan *all, const vx_id *id) {
    return !all->only || vx_id_belongs_to(id, all->only);
}

static vx_err walk_mods(scan *all, const vx_mods *mods, vx_file_kind kind, vx_vfs_visitor *visit) {
    for (size_t i = 0; i < mods->all.count; i++) {
        all->mod = mods->names[i];
        if (kind == VX_FILE_TEXTURE || !all->only || strcmp(all->only, all->mod) == 0)
            VX_TRY(vx_content_walk(mods->vfs, all->mod, kind, visit, all));
    }
    return VX_OK;
}

static vx_err check_all(scan *all, const vx_mods *mods, const vx_level *level) {
    VX_TRY(walk_mods(all, mods, VX_FILE_TEXTURE, note_texture));
    VX_EACH (type, &level->world->types->all)
        for (int side = 0; side < VX_SIDE_COUNT; side++)
            if (concerns(all, &(*type)->id) || concerns(all, &(*type)->textures[side]))
                VX_TRY(vx_context(check_texture(all, &(*type)->textures[side]), "block %s",
                                  (*type)->id.text));
    VX_EACH (type, &level->items->types.all)
        VX_TRY(vx_context(check_texture(all, &(*type)->icon), "item %s", (*type)->id.text));
    return walk_mods(all, mods, VX_FILE_MODEL, check_model);
}

vx_err vx_textures_check(const vx_mods *mods, const char *only, const vx_level *level) {
    scan all = {.resources = level->resources, .only = only};
    vx_err err = check_all(&all, mods, level);
    VX_MAP_EACH (entry, &all.textures) {
        free(((texture_file *)entry->value)->path);
        free(entry->value);
    }
    vx_map_free(&all.textures);
    return err;
}

#include "core/resource.h"

#include "core/log.h"
#include "core/map.h"

struct vx_resource {
    vx_resources *owner;
    const vx_resource_type *type;
    vx_id id;
    void *instance;
    size_t references;
    bool pinned, awaits_purge;
};

struct vx_resources {
    vx_vfs *vfs;
    vx_map by_name;
    VX_ARRAY(vx_resource *) released; /* all that a soft purge has to look at */
};

static vx_key key_of(const vx_resource_type *type, const vx_id *id) {
    vx_key key = vx_key_string(id->text);
    key.high ^= vx_key_string(type->name).low;
    return key;
}

static vx_err read_and_load(const vx_vfs *vfs, const vx_resource_type *type, const vx_id *id,
                            void **instance) {
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(id, mod);
    char *path = vx_format("game/%s/%s%s%s%s", mod, type->folder, *type->folder ? "/" : "",
                           vx_id_path(id), type->extension);
    vx_file file;
    vx_err err = vx_vfs_read(vfs, path,
                             type->max_size ? type->max_size : VX_RESOURCE_DEFAULT_MAX_SIZE, &file);
    free(path);
    if (!err)
        err = type->load(&file, id, instance);
    vx_file_free(&file);
    return vx_context(err, "%s %s", type->name, id->text);
}

static void unload(vx_resource *resource) {
    if (resource->instance)
        resource->type->free(resource->instance);
    resource->instance = NULL;
}

vx_resources *vx_resources_create(vx_vfs *vfs) {
    vx_resources *resources = VX_NEW(vx_resources);
    resources->vfs = vx_vfs_retain(vfs);
    return resources;
}

void vx_resources_destroy(vx_resources *resources) {
    if (!resources)
        return;
    vx_resources_hard_purge(resources);
    VX_MAP_EACH (entry, &resources->by_name)
        free(entry->value);
    vx_map_free(&resources->by_name);
    vx_array_free(&resources->released);
    vx_vfs_release(resources->vfs);
    free(resources);
}

vx_vfs *vx_resources_vfs(const vx_resources *resources) {
    return resources->vfs;
}

void vx_resources_set_vfs(vx_resources *resources, vx_vfs *vfs) {
    vx_vfs *before = resources->vfs;
    resources->vfs = vx_vfs_retain(vfs);
    vx_vfs_release(before);
}

vx_err vx_resource_load(vx_resources *resources, const vx_resource_type *type, const vx_id *id,
                        vx_resource **resource) {
    *resource = NULL;
    vx_resource *known = vx_map_get(&resources->by_name, key_of(type, id));
    void *instance = known ? known->instance : NULL;
    if (!instance)
        VX_TRY(read_and_load(resources->vfs, type, id, &instance));
    if (!known) {
        known = vx_copy(&(vx_resource){.owner = resources, .type = type, .id = *id}, sizeof *known);
        vx_map_put(&resources->by_name, key_of(type, id), known);
    }
    known->instance = instance;
    known->references++;
    *resource = known;
    return VX_OK;
}

vx_err vx_resource_load_pinned(vx_resources *resources, const vx_resource_type *type,
                               const vx_id *id, const void **instance) {
    vx_resource *resource;
    VX_TRY(vx_resource_load(resources, type, id, &resource));
    vx_resource_pin(resource);
    *instance = vx_resource_instance(resource);
    vx_resource_release(resource);
    return VX_OK;
}

static void offer_for_purge(vx_resource *resource) {
    if (resource->references > 0 || resource->pinned || resource->awaits_purge)
        return;
    resource->awaits_purge = true;
    vx_array_push(&resource->owner->released, resource);
}

void vx_resource_release(vx_resource *resource) {
    if (!resource)
        return;
    VX_ASSERT(resource->references > 0);
    resource->references--;
    offer_for_purge(resource);
}

void vx_resource_pin(vx_resource *resource) {
    resource->pinned = true;
}

void *vx_resource_instance(const vx_resource *resource) {
    return resource->instance;
}

size_t vx_resources_soft_purge(vx_resources *resources) {
    size_t dropped = 0;
    while (resources->released.count > 0) {
        vx_resource *resource = resources->released.items[--resources->released.count];
        resource->awaits_purge = false;
        if (resource->references > 0 || resource->pinned)
            continue;
        vx_map_remove(&resources->by_name, key_of(resource->type, &resource->id));
        unload(resource);
        free(resource);
        dropped++;
    }
    return dropped;
}

/* Leaves only those that are referenced, and returns the rest. */
static vx_map take_pinned(vx_resources *resources) {
    vx_resources_soft_purge(resources);
    vx_map taken = {0};
    VX_MAP_EACH (entry, &resources->by_name)
        if (((vx_resource *)entry->value)->references == 0)
            vx_map_put(&taken, entry->key, entry->value);
    VX_MAP_EACH (entry, &taken)
        vx_map_remove(&resources->by_name, entry->key);
    return taken;
}

static void hand_over(vx_map taken, vx_resources *to) {
    VX_MAP_EACH (entry, &taken) {
        vx_resource *resource = entry->value;
        if (!vx_map_get(&to->by_name, entry->key))
            resource->owner = to;
        vx_map_put(&resource->owner->by_name, entry->key, resource);
    }
    vx_map_free(&taken);
}

void vx_resources_exchange(vx_resources *a, vx_resources *b) {
    vx_map from_a = take_pinned(a), from_b = take_pinned(b);
    hand_over(from_a, b);
    hand_over(from_b, a);
    vx_vfs *vfs = a->vfs;
    a->vfs = b->vfs;
    b->vfs = vfs;
}

size_t vx_resources_hard_purge(vx_resources *resources) {
    VX_MAP_EACH (entry, &resources->by_name) {
        vx_resource *resource = entry->value;
        resource->pinned = false;
        offer_for_purge(resource);
    }
    vx_resources_soft_purge(resources);
    VX_MAP_EACH (entry, &resources->by_name) {
        vx_resource *resource = entry->value;
        vx_log_warning("%s %s is dropped while still in use", resource->type->name,
                       resource->id.text);
        unload(resource);
    }
    return resources->by_name.count;
}

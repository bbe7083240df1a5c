#include "core/resource.h"

#include "core/log.h"
#include "core/map.h"

typedef struct outcome {
    vx_err status;
    void *instance; /* if the status is VX_OK */
    char *message;  /* if it is a failure */
} outcome;

typedef struct load_job {
    vx_task task;
    vx_vfs *vfs;
    const vx_resource_type *type;
    vx_id id;
    outcome result;
    vx_resource *resource; /* for the main thread only */
} load_job;

struct vx_resource {
    vx_resources *owner;
    const vx_resource_type *type;
    vx_id id;
    outcome result;
    load_job *job;
    size_t references;
    bool pinned, awaits_purge;
};

struct vx_resources {
    vx_vfs *vfs;
    vx_pool *pool;
    vx_map by_name;
    VX_ARRAY(vx_resource *) released; /* all that a soft purge has to look at */
};

static vx_key key_of(const vx_resource_type *type, const vx_id *id) {
    vx_key key = vx_key_string(id->text);
    key.high ^= vx_key_string(type->name).low;
    return key;
}

static outcome failure(vx_err err) {
    return (outcome){.status = err, .message = vx_copy_string(vx_error_message())};
}

/* Any thread. */
static outcome read_and_load(const vx_vfs *vfs, const vx_resource_type *type, const vx_id *id) {
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(id, mod);
    char *path = vx_format("game/%s/%s%s%s%s", mod, type->folder, *type->folder ? "/" : "",
                           vx_id_path(id), type->extension);
    vx_file file;
    vx_err err = vx_vfs_read(vfs, path,
                             type->max_size ? type->max_size : VX_RESOURCE_DEFAULT_MAX_SIZE, &file);
    free(path);
    void *instance = NULL;
    if (!err)
        err = type->load(&file, id, &instance);
    vx_file_free(&file);
    if (vx_context(err, "%s %s", type->name, id->text))
        return failure(err);
    return (outcome){.instance = instance};
}

static void clear_outcome(outcome *result, const vx_resource_type *type) {
    if (result->instance)
        type->free(result->instance);
    free(result->message);
    *result = (outcome){.status = VX_ERR_NOT_LOADED};
}

static void unload(vx_resource *resource) {
    if (resource->job)
        vx_pool_cancel(resource->owner->pool, &resource->job->task);
    resource->job = NULL;
    clear_outcome(&resource->result, resource->type);
}

static void run_job(vx_task *task) {
    load_job *job = VX_CONTAINER_OF(task, load_job, task);
    job->result = read_and_load(job->vfs, job->type, &job->id);
}

static void finish_job(vx_task *task) {
    load_job *job = VX_CONTAINER_OF(task, load_job, task);
    job->resource->job = NULL;
    job->resource->result = job->result;
    job->result = (outcome){0};
}

static void release_job(vx_task *task) {
    load_job *job = VX_CONTAINER_OF(task, load_job, task);
    clear_outcome(&job->result, job->type);
    vx_vfs_release(job->vfs);
    free(job);
}

static void start_job(vx_resource *resource) {
    load_job *job = VX_NEW(load_job);
    *job = (load_job){.task = {.run = run_job, .finish = finish_job, .release = release_job},
                      .vfs = vx_vfs_retain(resource->owner->vfs),
                      .type = resource->type,
                      .id = resource->id,
                      .resource = resource};
    vx_err err = vx_pool_submit(resource->owner->pool, &job->task);
    if (err) {
        resource->result = failure(err);
        release_job(&job->task);
    } else {
        resource->job = job;
    }
}

vx_resources *vx_resources_create(vx_vfs *vfs, vx_pool *pool) {
    vx_resources *resources = VX_NEW(vx_resources);
    resources->vfs = vx_vfs_retain(vfs);
    resources->pool = pool;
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

/* A failed resource is tried again, since its file may have been mended. */
static vx_resource *acquire(vx_resources *resources, const vx_resource_type *type, const vx_id *id,
                            bool now) {
    vx_key key = key_of(type, id);
    vx_resource *resource = vx_map_get(&resources->by_name, key);
    if (!resource) {
        resource = VX_NEW(vx_resource);
        *resource = (vx_resource){
            .owner = resources, .type = type, .id = *id, .result.status = VX_ERR_NOT_LOADED};
        vx_map_put(&resources->by_name, key, resource);
    }
    resource->references++;
    if (resource->result.status == VX_OK || (resource->job && !now))
        return resource;
    unload(resource);
    if (now)
        resource->result = read_and_load(resources->vfs, type, id);
    else
        start_job(resource);
    return resource;
}

vx_err vx_resource_load(vx_resources *resources, const vx_resource_type *type, const vx_id *id,
                        vx_resource **resource) {
    vx_resource *acquired = acquire(resources, type, id, true);
    vx_err err = vx_resource_status(acquired);
    if (err)
        vx_resource_release(acquired);
    *resource = err ? NULL : acquired;
    return err;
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

vx_resource *vx_resource_request(vx_resources *resources, const vx_resource_type *type,
                                 const vx_id *id) {
    return acquire(resources, type, id, !resources->pool);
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

vx_err vx_resource_status(const vx_resource *resource) {
    const outcome *result = &resource->result;
    if (result->message)
        vx_error_set("%s", result->message);
    else if (result->status)
        vx_error_set("%s %s is still loading", resource->type->name, resource->id.text);
    return result->status;
}

void *vx_resource_instance(const vx_resource *resource) {
    return resource->result.instance;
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
        resource->result = failure(
            vx_fail(VX_ERR_CANCELLED, "%s %s was purged", resource->type->name, resource->id.text));
    }
    return resources->by_name.count;
}

/* Files loaded once and shared. For a type with the folder "shapes" and the extension ".json",
 * mymod:some/thing is game/mymod/shapes/some/thing.json. One thread at a time: a reload
 * loads into a set of its own, on a worker. */
#pragma once

#include "core/id.h"
#include "core/vfs.h"

enum { VX_RESOURCE_DEFAULT_MAX_SIZE = 16 << 20 };

/* A type's one loader: a constant that requests refer to. Names are unique. */
typedef struct vx_resource_type {
    const char *name;      /* such as "shape" */
    const char *folder;    /* empty for the mod's own */
    const char *extension; /* with its dot */
    size_t max_size;       /* of the file; 0 for the default */
    /* The instance is not NULL and keeps no pointer into `file`. */
    vx_err (*load)(const vx_file *file, const vx_id *id, void **instance);
    void (*free)(void *instance);
} vx_resource_type;

typedef struct vx_resources vx_resources;
typedef struct vx_resource vx_resource;

/* Holds a reference to `vfs`. */
vx_resources *vx_resources_create(vx_vfs *vfs) VX_ALLOCATES;
/* A hard purge that also ends every reference. */
void vx_resources_destroy(vx_resources *resources);
vx_vfs *vx_resources_vfs(const vx_resources *resources);
/* For later loads. What is loaded stays. */
void vx_resources_set_vfs(vx_resources *resources, vx_vfs *vfs);

/* Loads it now unless it is loaded, and gives a counted reference. None after a failure. */
vx_err vx_resource_load(vx_resources *resources, const vx_resource_type *type, const vx_id *id,
                        vx_resource **resource);
/* Loads it now and pins it, so there is no reference to release. */
vx_err vx_resource_load_pinned(vx_resources *resources, const vx_resource_type *type,
                               const vx_id *id, const void **instance);
void vx_resource_release(vx_resource *resource);
/* Keeps it, referenced or not, until a hard purge. */
void vx_resource_pin(vx_resource *resource);

/* NULL after a hard purge. */
void *vx_resource_instance(const vx_resource *resource);

/* Swaps the filesystems of the two, and all that is loaded. Whatever is referenced stays where it
 * is. Instances keep their addresses, so a second call undoes the first. */
void vx_resources_exchange(vx_resources *a, vx_resources *b);

/* Drops what is neither referenced nor pinned, and returns how many. Its cost follows the number of
 * releases since the last call. */
size_t vx_resources_soft_purge(vx_resources *resources);
/* Drops everything, and warns of each that is still referenced; returns how many those are. Such a
 * reference stays safe to query and release. */
size_t vx_resources_hard_purge(vx_resources *resources);

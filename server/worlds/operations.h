/* Work on a whole world that takes many steps. It goes on by itself, a few at a time and in the
 * order asked for. A world that is being made has its name, but cannot be entered. After a failure,
 * a cancellation or a crash it is purged. Mods' code may call all but the last two functions. */
#pragma once

#include "server/worlds/changes.h"
#include "server/worlds/world_path.h"

enum { VX_RUNNING_WORLD_OPERATIONS = 4 };

typedef struct vx_world_operation vx_world_operation;

/* It is copied. All zeroes but for the name is an empty world of the server's world.terrain. */
typedef struct vx_world_def {
    const char *name; /* in any letter case */
    bool temporary;   /* it ends with the run, and by default has a group of its own */
    /* At most one of these three. */
    const vx_world_entry *from; /* a world to copy, with its terrain, seed and options */
    vx_id level;                /* MOD:NAME, which by default has base:void and a spawn on top */
    vx_world_path file;         /* to import, with its terrain, seed and options */

    vx_id terrain;
    const char *seed; /* see vx_world_seed() */
    vx_world_options options;
} vx_world_def;

/* Release what these two give. */
vx_err vx_world_make(vx_worlds *worlds, const vx_world_def *def, vx_world_operation **operation);
/* One consistent cut, also of a world in play. */
vx_err vx_world_export_begin(vx_worlds *worlds, const vx_world_entry *from, vx_world_path file,
                             vx_world_operation **operation);

/* VX_ERR_NOT_LOADED while it is under way, and then how it ended. A world that is made is ready
 * then, and durable with the next commit. It may not be loaded. */
vx_err vx_world_operation_outcome(const vx_world_operation *operation);
/* The number of the world that it makes or exports. */
uint32_t vx_world_operation_world(const vx_world_operation *operation);
/* Written so far. A replay may count differently. */
uint64_t vx_world_operation_records(const vx_world_operation *operation);
/* It fails in the next step, unless it has ended. */
void vx_world_operation_cancel(vx_world_operation *operation);
/* The work goes on. Accepts NULL, and may come after the worlds are gone. */
void vx_world_operation_release(vx_world_operation *operation);

/* Before each step. It also purges. */
void vx_world_operations_step(vx_worlds *worlds);
/* Ends them all. */
void vx_world_operations_stop(vx_worlds *worlds);

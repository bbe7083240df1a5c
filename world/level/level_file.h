/* Level files: actors and a box of blocks, as JSON that people can read. See
 * docs/modding/levels.md.
 *
 * Saving is a quick capture and then describing on the main thread, then formatting on any. Loading
 * is parsing on any thread, then resolving names on the main one. Nothing is placed until all of
 * that has passed. */
#pragma once

#include "world/blocks/layers.h"
#include "world/level/level.h"

enum {
    VX_LEVEL_FORMAT = 1,
    VX_LEVEL_MAX_ACTORS = 10000,
    VX_LEVEL_MAX_BLOCKS = 128 * 128 * 128,
    VX_LEVEL_MAX_CHUNKS = 2048,
    VX_LEVEL_MAX_PALETTE = 65536,
};

typedef struct vx_level_box {
    vx_ivec3 low, size; /* a size of zero is no box */
} vx_level_box;

/* Opposite corners within the world, in any order; both belong to the box. */
vx_level_box vx_level_box_between(vx_ivec3 from, vx_ivec3 to);
/* Refuses one that leaves the world or is over a limit. */
vx_err vx_level_box_check(vx_level_box box);
size_t vx_level_box_volume(vx_level_box box);
/* Blocks are numbered with x running fastest, then z, then y. */
vx_ivec3 vx_level_box_block(vx_level_box box, size_t number);
/* The box of the chunks that it touches. */
vx_level_box vx_level_box_chunks(vx_level_box box);
bool vx_level_box_holds(vx_level_box box, vx_ivec3 at);

typedef struct vx_level_actor {
    vx_actor_id id; /* within the file, for references */
    vx_id class_id;
    char name[VX_ACTOR_NAME_SIZE];
    vx_motion motion;
    vx_vec3 look;
    bool transient;
} vx_level_actor;

typedef struct vx_captured_actor {
    vx_level_actor actor;
    size_t first_part, part_count;
    json_t *differences; /* from its class: "components", "without" and "disabled" */
} vx_captured_actor;

/* One instant of a level. It shares nothing with it. */
typedef struct vx_level_capture {
    vx_level_box box;
    VX_ARRAY(vx_voxels) chunks; /* in the order of vx_level_box_chunks() */
    VX_ARRAY(vx_id) type_ids;   /* by number */
    vx_writer contents;         /* for the caller to fill: see block_data/level_contents.h */
    VX_ARRAY(vx_captured_actor) actors;
    VX_ARRAY(struct vx_captured_part) parts; /* the components that differ from their class's */
    VX_ARRAY(max_align_t) copies;            /* of their data */
    uint32_t redefinitions;                  /* the factory's */
    size_t described;                        /* actors so far */
} vx_level_capture;

/* Takes the actors in the box, or with no box all of them, but never players. The box's chunks must
 * be loaded. Free the capture after a failure too. */
vx_err vx_level_capture_take(const vx_level *level, vx_level_box box, vx_level_capture *capture);
/* Works out the differences of up to `count` more actors, from what was taken. */
vx_err vx_level_capture_describe(vx_level_capture *capture, const vx_factory *factory,
                                 size_t count);
/* Any thread, once all are described. It refuses a text too large to be loaded again. */
vx_err vx_level_capture_format(const vx_level_capture *capture, vx_writer *text);
void vx_level_capture_free(vx_level_capture *capture);

typedef struct vx_planned_actor {
    vx_level_actor actor;
    const vx_json *node;
    vx_prototypes components;
    VX_ARRAY(vx_component_kind) without, disabled;
} vx_planned_actor;

/* A file on its way into a level. */
typedef struct vx_level_plan {
    vx_json *root;
    vx_level_box box;
    uint16_t *cells; /* each block's place in the palette */
    vx_palette palette;
    VX_ARRAY(vx_planned_actor) actors;
    vx_map by_id;
    uint32_t redefinitions;   /* the factory's, when the first actor was resolved */
    size_t resolved, spawned; /* actors so far */
    vx_actor_id first_id;     /* the rest count up from it, in the file's order */
} vx_level_plan;

/* Any thread. `origin`, unless it is NULL, replaces the file's, and everything moves with it.
 * Free the plan after a failure too. */
vx_err vx_level_plan_parse(const char *name, vx_bytes text, const vx_ivec3 *origin,
                           vx_level_plan *plan);
/* Fills the palette. */
vx_err vx_level_plan_resolve_blocks(vx_level_plan *plan, const vx_block_types *types);
/* Checks the classes, components and properties of up to `count` more actors. */
vx_err vx_level_plan_resolve_actors(vx_level_plan *plan, vx_level *level, size_t count);
/* Whether the level has room for the actors that are not spawned yet. */
vx_err vx_level_plan_check_room(const vx_level_plan *plan, const vx_level *level);
/* Spawns `count` more of the resolved actors, and as many further ones as those refer to; or none.
 * References among the file's actors follow their new ids, and any other becomes none. */
vx_err vx_level_plan_spawn(vx_level_plan *plan, vx_level *level, size_t count);
void vx_level_plan_free(vx_level_plan *plan);

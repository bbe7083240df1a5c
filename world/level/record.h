/* Actors as they are stored: by name, and only what differs from the class. */
#pragma once

#include "world/level/level.h"

void vx_write_motion(vx_writer *writer, const vx_motion *motion);
/* Rejects a position outside the world. */
vx_motion vx_read_motion(vx_reader *reader);

/* What a stored actor has that cannot be used now. It is written back as it came. */
typedef struct vx_unknown_fields {
    vx_writer components; /* of unknown types */
    vx_writer properties; /* of known types: unknown names, and refused values */
} vx_unknown_fields;

void vx_unknown_fields_free(vx_unknown_fields *unknown_fields);

/* Writes nothing for an actor that is just as its class makes it. */
void vx_write_components(vx_writer *writer, const vx_level *level, const vx_actor *actor,
                         const vx_unknown_fields *unknown_fields);
/* Spawns an actor with what vx_write_components() wrote, and replaces `unknown_fields`. */
vx_err vx_actor_restore(vx_level *level, const char *class_name, vx_spawn_def def,
                        vx_bytes components, vx_unknown_fields *unknown_fields,
                        vx_actor_ref *spawned);

/* With the level locked: attaches the leftover components whose types have since come. */
void vx_actor_apply_unknown_fields(vx_level *level, vx_actor *actor,
                                   vx_unknown_fields *unknown_fields);

typedef struct vx_saved_actor {
    vx_id class_id;
    vx_motion motion;
    vx_vec3 look;
    char name[VX_ACTOR_NAME_SIZE];
    vx_bytes components; /* points into the record */
    vx_blame blame;
    size_t size_without_blame; /* of the record, where that comes last */
} vx_saved_actor;

void vx_write_actor(vx_writer *writer, const vx_level *level, const vx_actor *actor,
                    const vx_unknown_fields *unknown_fields);
/* VX_ERR_VERSION for a record from a newer release. */
vx_err vx_read_actor(vx_bytes record, vx_saved_actor *saved);

/* Fills `data` with one component as vx_actor_restore() would make it, but spawns nothing. */
void vx_peek_component(vx_level *level, const vx_class *base, vx_bytes components,
                       vx_component_kind kind, void *data);

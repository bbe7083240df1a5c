/* One undoable change to an actor. It holds the state that is not current, so undo and redo are the
 * same swap. It refers to classes and components by name, as they may be replaced meanwhile. */
#pragma once

#include "world/level/actor_store.h"

/* What changed, and what `other` then holds. */
typedef enum vx_actor_aspect {
    VX_ASPECT_EXISTENCE, /* the actor's record, or nothing if it did not exist */
    VX_ASPECT_PLACE,     /* a motion */
    VX_ASPECT_PROPERTY,  /* a value */
    VX_ASPECT_COMPONENT, /* the actor's components, or nothing if it lacked this one */
    VX_ASPECT_ENABLED,   /* a byte */
} vx_actor_aspect;

typedef struct vx_actor_change {
    vx_actor_id actor;
    vx_actor_aspect aspect;
    vx_id component;
    char property[VX_PROPERTY_NAME_SIZE];
    bool undone;
    vx_writer other; /* owned */
} vx_actor_change;

/* The state now, for a change that is about to be made. `type` and `property` may be NULL where the
 * aspect has no use for them. */
vx_actor_change vx_actor_change_begin(const vx_level *level, const vx_actor *actor,
                                      vx_actor_aspect aspect, const vx_component_type *type,
                                      const vx_property *property);
/* The same for VX_ASPECT_EXISTENCE, with what the actor store holds for mods that are missing. */
vx_actor_change vx_actor_change_begin_removal(const vx_level *level,
                                              const vx_actor_store *actor_store,
                                              const vx_actor *actor);
/* False unless the swap puts the actor somewhere, whose chunk should then be loaded. */
bool vx_actor_change_destination(const vx_actor_change *change, vx_pos *position);
/* Changes nothing if it fails, as it does when the actor or its component has since gone. */
vx_err vx_actor_change_swap(vx_level *level, const vx_actor_store *actor_store,
                            vx_actor_change *change);

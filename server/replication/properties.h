/* Tells players of the replicated properties of the actors that they see. */
#pragma once

#include "core/buffer.h"
#include "world/level/factory.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

typedef struct vx_encoded_property {
    const vx_property *property;
    uint32_t changed_in;  /* a revision of the actor */
    uint32_t start, size; /* of its packet */
} vx_encoded_property;

/* One actor's `property` packets, written once for all who see it. */
typedef struct vx_encoded_actor {
    uint32_t life, revision;
    uint32_t reshaped_in; /* the revision at which components last came or went */
    VX_ARRAY(vx_encoded_property) properties;
    vx_writer packets;
} vx_encoded_actor;

typedef struct vx_property_cache {
    VX_ARRAY(vx_encoded_actor) by_slot;
    vx_encoded_actor draft;
} vx_property_cache;

void vx_property_cache_free(vx_property_cache *cache);

/* `*known` is the actor's revision that this client has, and 0 at first. */
void vx_properties_send(vx_replication *replication, vx_viewer *viewer, const vx_actor *actor,
                        uint32_t *known);

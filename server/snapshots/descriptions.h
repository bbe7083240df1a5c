/* What an actor is, as packets that are written once for all who see it. */
#pragma once

#include "proto/link.h"
#include "server/snapshots/frame.h"

typedef struct vx_described_property {
    vx_framed_property packet;
    uint32_t changed_in; /* a revision */
} vx_described_property;

/* All zeroes at the start. It is used again by each actor of its slot. */
typedef struct vx_description {
    uint32_t revision; /* grows whenever a client would notice */
    /* The revisions at which properties last came or went. Others must not notice the owner's. */
    uint32_t reshaped_in, reshaped_for_owner_in;
    VX_ARRAY(vx_described_property) properties;
    vx_writer packets;
    vx_actor_enter_packet enter;
    bool hidden;
} vx_description;

/* `properties` and `packets` are at this actor's part of the frame. Returns how many bytes that
 * has. */
size_t vx_description_update(vx_description *description, const vx_framed_actor *actor,
                             const vx_framed_property *properties, const uint8_t *packets);
void vx_description_free(vx_description *description);

/* The properties that have changed. `*known` is the revision that the client has, 0 at first. */
void vx_description_send(const vx_description *description, bool to_owner, vx_link *link,
                         uint32_t *known);

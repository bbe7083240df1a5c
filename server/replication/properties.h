/* Tells players of the replicated properties of the actors that they see. */
#pragma once

#include "server/replication/shared.h"

void vx_property_cache_free(vx_property_cache *cache);

/* `*known` is the actor's revision that this client has, and 0 at first. */
void vx_properties_send(vx_replication *replication, vx_viewer *viewer, const vx_actor *actor,
                        uint32_t *known);

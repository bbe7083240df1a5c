/* New ids for the actors of a copied or imported world, since ids are the server's. */
#pragma once

#include "core/map.h"
#include "world/transfer/slice.h"

/* All zeroes at the start. */
typedef struct vx_actor_ids {
    vx_map places; /* by old id, counted from 1 */
    uint64_t first;
    /* From another server: references to actors that do not come along, and players' numbers, mean
     * nothing here. */
    bool foreign;
} vx_actor_ids;

/* For each actor's key, before `first` is set. */
vx_err vx_actor_ids_note(vx_actor_ids *ids, vx_bytes key);
/* Adds an actor's record to the slice, with new ids for it and for those that it refers to. */
vx_err vx_actor_ids_apply(const vx_actor_ids *ids, const vx_record *record, vx_slice *slice);

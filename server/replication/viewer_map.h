/* Which viewers have chunks in each region, so that a change looks only at those. */
#pragma once

#include "core/map.h"
#include "server/game/load_area.h"

typedef VX_ARRAY(struct vx_viewer *) vx_viewer_list;

/* All zeroes is empty. */
typedef struct vx_viewer_map {
    vx_map by_region;
} vx_viewer_map;

/* An area of distance 0 is none. */
void vx_viewer_map_move(vx_viewer_map *viewer_map, struct vx_viewer *viewer, vx_load_area from,
                        vx_load_area to);

/* All who may have the chunk, or see an actor in it. NULL if there is nobody. */
static inline const vx_viewer_list *vx_viewer_map_at(const vx_viewer_map *viewer_map,
                                                     vx_ivec3 chunk) {
    return vx_map_get(&viewer_map->by_region, vx_key_ivec3(vx_region_of_chunk(chunk)));
}

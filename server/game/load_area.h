/* The ball of chunks that is kept in memory around one player. */
#pragma once

#include "proto/packets.h"
#include "world/storage/loader.h"

typedef struct vx_sphere_offset {
    int8_t x, y, z;
    uint8_t distance_squared;
} vx_sphere_offset;

/* Offsets in chunks, nearest first. All zeroes until a load area first needs it. */
typedef struct vx_sphere {
    VX_ARRAY(vx_sphere_offset) offsets;
    size_t within[VX_MAX_VIEW_DISTANCE + 2]; /* how many are no further than each distance */
} vx_sphere;

void vx_sphere_free(vx_sphere *sphere);

static inline vx_ivec3 vx_sphere_at(vx_ivec3 centre, vx_sphere_offset offset) {
    return vx_i3_add(centre, vx_i3(offset.x, offset.y, offset.z));
}

/* All zeroes holds nothing. */
typedef struct vx_load_area {
    vx_ivec3 centre;
    int distance; /* in chunks */
} vx_load_area;

/* How many chunks it reaches to either side of its centre in that row along x, or -1. */
static inline int32_t vx_load_area_reach(const vx_load_area *area, int32_t y, int32_t z) {
    const int64_t dy = y - area->centre.y, dz = z - area->centre.z;
    const int64_t rest = (int64_t)area->distance * area->distance - dy * dy - dz * dz;
    return area->distance && rest >= 0 ? (int32_t)sqrtf((float)rest) : -1;
}

/* Visits the chunks of `area` that are not in `other`, and spends no time on the rest. */
static inline void vx_load_area_each_outside(const vx_load_area *area, const vx_load_area *other,
                                             void (*visit)(void *user, vx_ivec3 chunk),
                                             void *user) {
    const vx_ivec3 centre = area->centre;
    for (int32_t z = centre.z - area->distance; z <= centre.z + area->distance; z++) {
        const int32_t rows = vx_load_area_reach(area, centre.y, z);
        for (int32_t y = centre.y - rows; y <= centre.y + rows; y++) {
            const int32_t own = vx_load_area_reach(area, y, z),
                          shared = vx_load_area_reach(other, y, z);
            for (int32_t x = centre.x - own; x <= centre.x + own; x++) {
                if (abs(x - other->centre.x) <= shared)
                    x = other->centre.x + shared;
                else
                    visit(user, vx_i3(x, y, z));
            }
        }
    }
}

static inline bool vx_load_area_equal(vx_load_area a, vx_load_area b) {
    return a.distance == b.distance && vx_i3_equal(a.centre, b.centre);
}

/* All of a game's areas. Together they have one hold on each chunk. Set the pointers, and zero
 * the rest. */
typedef struct vx_load_areas {
    vx_loader *loader;
    const vx_world *world;
    vx_sphere *sphere;
    vx_map counts; /* by region */
} vx_load_areas;

/* Releases no chunk. */
void vx_load_areas_free(vx_load_areas *areas);

/* Holds the chunks that come into range, and releases the rest. */
void vx_load_area_move(vx_load_areas *areas, vx_load_area *area, vx_load_area to);
/* Whether all of its chunks are in the world. */
bool vx_load_area_is_loaded(vx_load_area area, const vx_sphere *sphere, const vx_world *world);

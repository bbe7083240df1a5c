#include "server/replication/viewer_map.h"

/* Chunks beyond the distance: one is kept, and an area's centre may lag behind its player. */
enum { MARGIN = 2 };

typedef struct region_box {
    vx_ivec3 low, high;
} region_box;

static region_box box_of(vx_load_area area) {
    if (!area.distance)
        return (region_box){vx_i3(0, 0, 0), vx_i3(-1, -1, -1)};
    const vx_ivec3 reach = vx_i3_scale(vx_i3(1, 1, 1), area.distance + MARGIN);
    return (region_box){vx_region_of_chunk(vx_i3_sub(area.centre, reach)),
                        vx_region_of_chunk(vx_i3_add(area.centre, reach))};
}

static bool holds(region_box box, vx_ivec3 region) {
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= region.v[axis] >= box.low.v[axis] && region.v[axis] <= box.high.v[axis];
    return inside;
}

static void subscribe(vx_map *by_region, vx_key region, struct vx_viewer *viewer) {
    vx_viewer_list *list = vx_map_get(by_region, region);
    if (!list)
        vx_map_put(by_region, region, list = VX_NEW(vx_viewer_list));
    vx_array_push(list, viewer);
}

static void unsubscribe(vx_map *by_region, vx_key region, struct vx_viewer *viewer) {
    vx_viewer_list *list = vx_map_get(by_region, region);
    VX_ASSERT(list);
    vx_array_remove_value(list, viewer);
    if (list->count)
        return;
    vx_array_free(list);
    free(vx_map_remove(by_region, region));
}

static void for_difference(vx_map *by_region, struct vx_viewer *viewer, region_box box,
                           region_box except,
                           void (*change)(vx_map *, vx_key, struct vx_viewer *)) {
    for (int32_t z = box.low.z; z <= box.high.z; z++)
        for (int32_t y = box.low.y; y <= box.high.y; y++)
            for (int32_t x = box.low.x; x <= box.high.x; x++)
                if (!holds(except, vx_i3(x, y, z)))
                    change(by_region, vx_key_ivec3(vx_i3(x, y, z)), viewer);
}

void vx_viewer_map_move(vx_viewer_map *viewer_map, struct vx_viewer *viewer, vx_load_area from,
                        vx_load_area to) {
    for_difference(&viewer_map->by_region, viewer, box_of(from), box_of(to), unsubscribe);
    for_difference(&viewer_map->by_region, viewer, box_of(to), box_of(from), subscribe);
}

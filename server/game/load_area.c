#include "server/game/load_area.h"

enum { URGENT_DISTANCE = 2 };

static int by_distance(const void *left, const void *right) {
    const vx_sphere_offset *a = left, *b = right;
    int order = a->distance_squared - b->distance_squared;
    return order ? order : memcmp(a, b, sizeof *a);
}

static void build_sphere(vx_sphere *sphere) {
    const int radius = VX_MAX_VIEW_DISTANCE + 1;
    for (int z = -radius; z <= radius; z++)
        for (int y = -radius; y <= radius; y++)
            for (int x = -radius; x <= radius; x++) {
                int squared = x * x + y * y + z * z;
                for (int r = radius; r >= 0 && squared <= r * r; r--)
                    sphere->within[r]++;
                if (squared <= radius * radius)
                    vx_array_push(
                        &sphere->offsets,
                        (vx_sphere_offset){(int8_t)x, (int8_t)y, (int8_t)z, (uint8_t)squared});
            }
    qsort(sphere->offsets.items, sphere->offsets.count, sizeof(vx_sphere_offset), by_distance);
}

void vx_sphere_free(vx_sphere *sphere) {
    vx_array_free(&sphere->offsets);
}

static size_t chunks_in(const vx_sphere *sphere, vx_load_area area) {
    return area.distance ? sphere->within[area.distance] : 0;
}

void vx_load_area_move(vx_load_area *area, vx_load_area to, vx_sphere *sphere, vx_loader *loader) {
    if (vx_load_area_equal(*area, to))
        return;
    if (sphere->offsets.count == 0)
        build_sphere(sphere);
    for (size_t i = 0; i < chunks_in(sphere, to); i++) {
        const vx_sphere_offset offset = sphere->offsets.items[i];
        const vx_ivec3 chunk = vx_sphere_at(to.centre, offset);
        if (!vx_load_area_holds(*area, chunk))
            vx_loader_hold(loader, chunk, offset.distance_squared);
        else if (i < sphere->within[URGENT_DISTANCE])
            vx_loader_promote(loader, chunk, offset.distance_squared);
    }
    for (size_t i = 0; i < chunks_in(sphere, *area); i++) {
        const vx_ivec3 chunk = vx_sphere_at(area->centre, sphere->offsets.items[i]);
        if (!vx_load_area_holds(to, chunk))
            vx_loader_release(loader, chunk);
    }
    *area = to;
}

bool vx_load_area_is_loaded(vx_load_area area, const vx_sphere *sphere, const vx_world *world) {
    for (size_t i = 0; i < chunks_in(sphere, area); i++) {
        const vx_ivec3 chunk = vx_sphere_at(area.centre, sphere->offsets.items[i]);
        if (vx_chunk_in_world(chunk) && !vx_world_chunk(world, chunk))
            return false;
    }
    return true;
}

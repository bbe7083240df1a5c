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

/* How many areas hold each chunk of a region. In a crowd, most chunks that one area gains or loses
 * are held by another too, and these counts take far fewer cache lines than the loader's. */
typedef struct region_counts {
    uint16_t at[VX_REGION_CHUNKS];
    unsigned held; /* chunks */
} region_counts;

typedef struct arrival {
    vx_load_areas *areas;
    vx_ivec3 centre;
} arrival;

static inline void add_count(void *user, vx_ivec3 chunk) {
    vx_load_areas *areas = ((const arrival *)user)->areas;
    const vx_ivec3 centre = ((const arrival *)user)->centre;
    const vx_key key = vx_key_ivec3(vx_region_of_chunk(chunk));
    region_counts *counts = vx_map_get(&areas->counts, key);
    if (!counts) {
        counts = VX_NEW(region_counts);
        vx_map_put(&areas->counts, key, counts);
    }
    uint16_t *count = &counts->at[vx_chunk_index(chunk)];
    VX_ASSERT(*count < UINT16_MAX);
    if ((*count)++)
        return;
    counts->held++;
    vx_loader_hold_in_view(areas->loader, chunk,
                           (uint32_t)vx_i3_length_squared(vx_i3_sub(chunk, centre)));
}

static inline void drop_count(void *user, vx_ivec3 chunk) {
    vx_load_areas *areas = user;
    const vx_key key = vx_key_ivec3(vx_region_of_chunk(chunk));
    region_counts *counts = vx_map_get(&areas->counts, key);
    if (--counts->at[vx_chunk_index(chunk)])
        return;
    vx_loader_release(areas->loader, chunk);
    if (--counts->held == 0)
        free(vx_map_remove(&areas->counts, key));
}

/* Chunks that another area asked for first may be waiting with that one's priority. A small move
 * gains only chunks at the rim, which are in no hurry. */
static void promote(const vx_load_areas *areas, vx_load_area from, vx_load_area to) {
    const bool small = from.distance == to.distance &&
                       vx_coordinates_within(vx_i3_sub(to.centre, from.centre), -1, 2);
    if (small)
        to.distance = VX_MIN(to.distance, URGENT_DISTANCE);
    const bool any_wait = vx_loader_stats_of(areas->loader).waiting > 0;
    for (size_t i = 0; any_wait && i < chunks_in(areas->sphere, to); i++) {
        const vx_sphere_offset offset = areas->sphere->offsets.items[i];
        const vx_ivec3 chunk = vx_sphere_at(to.centre, offset);
        if (!vx_world_chunk(areas->world, chunk))
            vx_loader_promote(areas->loader, chunk, offset.distance_squared);
    }
}

void vx_load_area_move(vx_load_areas *areas, vx_load_area *area, vx_load_area to) {
    if (vx_load_area_equal(*area, to))
        return;
    if (areas->sphere->offsets.count == 0)
        build_sphere(areas->sphere);
    vx_load_area_each_outside(&to, area, add_count, &(arrival){areas, to.centre});
    promote(areas, *area, to);
    vx_load_area_each_outside(area, &to, drop_count, areas);
    *area = to;
}

void vx_load_areas_free(vx_load_areas *areas) {
    VX_MAP_EACH (entry, &areas->counts)
        free(entry->value);
    vx_map_free(&areas->counts);
}

bool vx_load_area_is_loaded(vx_load_area area, const vx_sphere *sphere, const vx_world *world) {
    for (size_t i = 0; i < chunks_in(sphere, area); i++) {
        const vx_ivec3 chunk = vx_sphere_at(area.centre, sphere->offsets.items[i]);
        if (vx_chunk_in_world(chunk) && !vx_world_chunk(world, chunk))
            return false;
    }
    return true;
}

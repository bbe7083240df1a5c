#include "server/replication/view.h"

#include "server/state.h"

_Static_assert(2 * (VX_MAX_VIEW_DISTANCE + 1) < VX_VIEW_WRAP, "kept chunks must not share a bit");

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

static uint32_t *row_of(vx_view *view, vx_ivec3 chunk) {
    return &view->sent[chunk.z & (VX_VIEW_WRAP - 1)][chunk.y & (VX_VIEW_WRAP - 1)];
}

void vx_view_mark_sent(vx_view *view, vx_ivec3 chunk) {
    *row_of(view, chunk) |= 1u << (chunk.x & (VX_VIEW_WRAP - 1));
    if (view->offers)
        *vx_view_offer(view, chunk) = VX_OFFER_OVER;
    vx_sent_field *field = vx_view_field(view, chunk);
    if (vx_i3_equal(field->chunk, chunk)) {
        field->revision = 0;
        view->fields_had.holds = false;
    }
}

void vx_view_mark_unsent(vx_view *view, vx_ivec3 chunk) {
    *row_of(view, chunk) &= ~(1u << (chunk.x & (VX_VIEW_WRAP - 1)));
    view->first_unsent = 0;
}

/* Lets go of what the view has and a ball of `distance` at `centre` would not. 0 keeps nothing. */
static void shed(vx_server *server, vx_view *view, vx_ivec3 centre, int distance) {
    const vx_sphere *sphere = &server->replication.sphere;
    for (size_t i = 0; view->distance && i < sphere->within[view->distance + 1]; i++) {
        vx_ivec3 chunk = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        int64_t squared = distance ? vx_i3_length_squared(vx_i3_sub(chunk, centre)) : INT64_MAX;
        if (squared > (int64_t)distance * distance && i < sphere->within[view->distance])
            vx_loader_release(server->loader, chunk);
        if (squared > (int64_t)(distance + 1) * (distance + 1)) {
            vx_view_mark_unsent(view, chunk);
            if (view->offers)
                *vx_view_offer(view, chunk) = VX_OFFER_DUE;
        }
    }
}

bool vx_view_move(vx_server *server, vx_view *view, vx_ivec3 centre, int distance) {
    if (view->distance == distance && vx_i3_equal(view->centre, centre))
        return false;
    vx_sphere *sphere = &server->replication.sphere;
    if (sphere->offsets.count == 0)
        build_sphere(sphere);
    for (size_t i = 0; i < sphere->within[distance]; i++) {
        vx_sphere_offset offset = sphere->offsets.items[i];
        vx_ivec3 chunk = vx_sphere_at(centre, offset);
        if (!view->distance || !vx_view_within(view, chunk, view->distance))
            vx_loader_hold(server->loader, chunk, offset.distance_squared);
        else if (i < sphere->within[URGENT_DISTANCE])
            vx_loader_promote(server->loader, chunk, offset.distance_squared);
    }
    shed(server, view, centre, distance);
    view->centre = centre;
    view->distance = distance;
    view->offered_radius = 0;
    view->first_unsent = 0;
    return true;
}

void vx_view_close(vx_server *server, vx_view *view) {
    shed(server, view, view->centre, 0);
    view->distance = 0;
}

bool vx_view_has_loaded(const vx_server *server, const vx_view *view, int distance) {
    const vx_sphere *sphere = &server->replication.sphere;
    for (size_t i = 0; i < sphere->within[distance]; i++) {
        vx_ivec3 chunk = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        if (vx_chunk_in_world(chunk) && !vx_world_chunk(server->world, chunk))
            return false;
    }
    return true;
}

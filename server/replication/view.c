#include "server/replication/view.h"

_Static_assert(2 * (VX_MAX_VIEW_DISTANCE + 1) < VX_VIEW_WRAP, "kept chunks must not share a bit");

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

bool vx_view_move(vx_view *view, const vx_sphere *sphere, vx_load_area to) {
    if (vx_load_area_equal((vx_load_area){view->centre, view->distance}, to))
        return false;
    const vx_load_area kept = {to.centre, to.distance + 1};
    for (size_t i = 0; view->distance && i < sphere->within[view->distance + 1]; i++) {
        const vx_ivec3 chunk = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        if (vx_load_area_holds(kept, chunk))
            continue;
        vx_view_mark_unsent(view, chunk);
        if (view->offers)
            *vx_view_offer(view, chunk) = VX_OFFER_DUE;
    }
    view->centre = to.centre;
    view->distance = to.distance;
    view->offered_radius = 0;
    view->first_unsent = 0;
    return true;
}

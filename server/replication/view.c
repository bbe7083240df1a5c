#include "server/replication/view.h"

_Static_assert(2 * (VX_MAX_VIEW_DISTANCE + 1) < VX_VIEW_WRAP, "kept chunks must not share a bit");

static uint32_t *row_of(vx_view *view, vx_ivec3 chunk) {
    return &view->sent[chunk.z & (VX_VIEW_WRAP - 1)][chunk.y & (VX_VIEW_WRAP - 1)];
}

bool vx_view_texts_are_due(const vx_view *view, vx_ivec3 chunk) {
    VX_EACH (due, &view->texts_due)
        if (vx_i3_equal(*due, chunk))
            return true;
    return false;
}

void vx_view_mark_sent(vx_view *view, vx_ivec3 chunk) {
    const vx_chunk_data *data = view->texts ? vx_chunk_data_of(view->texts, chunk) : NULL;
    if (data && data->texts && !vx_view_texts_are_due(view, chunk))
        vx_array_push(&view->texts_due, chunk);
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

static void forget(void *user, vx_ivec3 chunk) {
    vx_view *view = user;
    vx_view_mark_unsent(view, chunk);
    if (view->offers)
        *vx_view_offer(view, chunk) = VX_OFFER_DUE;
}

void vx_view_close(vx_view *view) {
    vx_array_free(&view->texts_due);
    if (view->offers)
        memset(view->offers->states, VX_OFFER_DUE, sizeof view->offers->states);
    *view = (vx_view){.offers = view->offers,
                      .byte_credit = view->byte_credit,
                      .field_rate = view->field_rate,
                      .field_share = view->field_share};
}

/* How many of the chunks nearest to the new centre lie in the ball that has been sent whole. */
static size_t known_to_be_sent(const vx_view *view, const vx_sphere *sphere, vx_load_area to) {
    int whole = view->distance;
    while (whole >= 0 && sphere->within[whole] > view->first_unsent)
        whole--;
    const int64_t moved_squared = vx_i3_length_squared(vx_i3_sub(to.centre, view->centre));
    for (int64_t moved = 0; moved <= whole; moved++)
        if (moved * moved >= moved_squared)
            return sphere->within[VX_MIN(whole - moved, to.distance)];
    return 0;
}

bool vx_view_move(vx_view *view, const vx_sphere *sphere, vx_load_area to) {
    if (vx_load_area_equal((vx_load_area){view->centre, view->distance}, to))
        return false;
    const size_t sent = known_to_be_sent(view, sphere, to);
    const vx_load_area had = {view->centre, view->distance ? view->distance + 1 : 0};
    vx_load_area_each_outside(&had, &(vx_load_area){to.centre, to.distance + 1}, forget, view);
    view->centre = to.centre;
    view->distance = to.distance;
    view->offered_radius = 0;
    view->first_unsent = sent;
    return true;
}

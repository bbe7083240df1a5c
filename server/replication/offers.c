#include "server/replication/offers.h"

#include "server/replication/shared.h"

enum {
    OFFERS_PER_SEND = 2, /* keeps the answers well under a client's request limit */
    RECHECKS_PER_SECOND = 4000,
    RECHECK_BURST = 24000, /* the largest view, twice */
};

/* A `cache_miss` is small, and can ask for the same chunks to be hashed again and again. */
static bool may_recheck(const vx_game *game, vx_view *view, size_t chunks) {
    return vx_allowance_take_many(&view->offers->recheck_rate, vx_game_ms(game),
                                  1000000 / RECHECKS_PER_SECOND, RECHECK_BURST, chunks);
}

bool vx_offers_will_cover(vx_view *view, vx_ivec3 chunk) {
    /* Ground that could not be offered in this send slot does not wait for the rest of its ring. */
    return view->offers && *vx_view_offer(view, chunk) == VX_OFFER_DUE &&
           !vx_view_within(view, chunk, VX_RING_GROUND);
}

/* False if it is not loaded, or cannot be compressed in this step. */
static bool can_hash(vx_replication *replication, const vx_game *game, vx_ivec3 at, bool urgent) {
    vx_chunk *chunk = vx_world_chunk(game->world, at);
    vx_concealment *concealment = game->concealment;
    if (!chunk || vx_shown_is_ready(concealment, chunk))
        return chunk;
    if (replication->encodings_left-- <= 0 && !urgent)
        return false;
    return vx_shown_encoded(concealment, chunk).size > 0;
}

/* 0 if there is no such chunk. */
static uint64_t hash_chunk(vx_replication *replication, const vx_viewer *viewer, vx_ivec3 at) {
    vx_chunk *chunk = vx_world_chunk(viewer->scene->game->world, at);
    if (!chunk)
        return 0;
    vx_voxels shown = {0};
    if (!vx_shown_is_uniform(viewer->scene->game->concealment, chunk, &shown.uniform))
        return vx_ring_hash(&viewer->key,
                            vx_shown_encoded(viewer->scene->game->concealment, chunk));
    /* Most chunks are uniform, and keeping their encodings would cost an allocation each. */
    vx_writer *encoded = vx_replication_scratch(replication);
    vx_voxels_encode(&shown, encoded);
    return vx_ring_hash(&viewer->key, vx_writer_bytes(encoded));
}

static bool needs_offer(vx_view *view, vx_ivec3 at) {
    const uint8_t state = *vx_view_offer(view, at);
    return vx_chunk_in_world(at) &&
           (state == VX_OFFER_DUE || (state == VX_OFFER_DOUBTED && vx_view_bit(view, at)));
}

static void mark_offered(vx_view *view, vx_ivec3 at) {
    vx_view_mark_sent(view, at);
    *vx_view_offer(view, at) = VX_OFFER_MADE;
}

/* The next ring can expose concealed blocks in this one, which a client's copies will have. The
 * ground does not wait for that. */
static bool awaits_next_ring(const vx_game *game, const vx_view *view, int radius) {
    if (radius == VX_RING_GROUND || radius >= view->distance ||
        !vx_concealment_rules(game->concealment))
        return false;
    for (size_t i = game->sphere.within[radius + 1]; i-- > game->sphere.within[radius];) {
        const vx_ivec3 at = vx_sphere_at(view->centre, game->sphere.offsets.items[i]);
        if (vx_chunk_in_world(at) && !vx_world_chunk(game->world, at))
            return true;
    }
    return false;
}

/* Into how many parts to cut the ring's offer: 0 if it needs none, -1 if it is not ready. */
static int plan_offer(vx_replication *replication, const vx_game *game, vx_view *view, int radius) {
    const vx_sphere *sphere = &game->sphere;
    const size_t first = radius == VX_RING_GROUND ? 0 : sphere->within[radius - 1];
    int parts = 0;
    for (size_t i = first; i < sphere->within[radius]; i++) {
        vx_ivec3 at = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        if (needs_offer(view, at))
            parts = VX_MAX(parts, vx_view_bit(view, at) ? VX_RING_PARTS : 1);
    }
    if (parts && awaits_next_ring(game, view, radius))
        return -1;
    for (size_t i = first; parts && i < sphere->within[radius]; i++) {
        vx_ivec3 at = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        if (vx_chunk_in_world(at) && !can_hash(replication, game, at, radius == VX_RING_GROUND))
            return -1;
    }
    return parts > 1 && !may_recheck(game, view, sphere->within[radius] - first) ? -1 : parts;
}

static void offer(vx_replication *replication, vx_viewer *viewer, int radius, size_t parts) {
    vx_view *view = &viewer->view;
    vx_offer_scratch *scratch = &replication->offers;
    if (vx_ring_list(&scratch->ring, view->centre, radius))
        return;
    scratch->answer.size = 0;
    for (size_t part = 0, i = 0; part < parts; part++) {
        scratch->hashes.size = 0;
        for (; i < vx_ring_part_start(&scratch->ring, part + 1, parts); i++) {
            const vx_ivec3 at = scratch->ring.items[i];
            vx_write_u64(&scratch->hashes, hash_chunk(replication, viewer, at));
            if (needs_offer(view, at))
                mark_offered(view, at);
        }
        vx_write_u64(&scratch->answer,
                     vx_ring_hash(&viewer->key, vx_writer_bytes(&scratch->hashes)));
    }
    vx_write_cache_offer(
        vx_viewer_outbox(viewer),
        &(vx_cache_offer_packet){(uint8_t)radius, vx_writer_bytes(&scratch->answer)});
}

void vx_offers_send(vx_replication *replication, vx_viewer *viewer) {
    vx_view *view = &viewer->view;
    if (!view->offers || vx_viewer_queued(viewer) > VX_SEND_WINDOW)
        return;
    for (int made = 0; made < OFFERS_PER_SEND && view->offered_radius < view->distance;) {
        const int radius = VX_MAX(view->offered_radius + 1, VX_RING_GROUND);
        const int parts = plan_offer(replication, viewer->scene->game, view, radius);
        if (parts < 0)
            return;
        if (parts > 0) {
            offer(replication, viewer, radius, (size_t)parts);
            made++;
        }
        view->offered_radius = radius;
    }
}

/* Only what was offered can be asked about, so a client learns nothing of other chunks. */
static bool is_open_offer(vx_view *view, vx_ivec3 at) {
    if (!vx_chunk_in_world(at) || !vx_view_was_sent(view, at))
        return false;
    const uint8_t state = *vx_view_offer(view, at);
    return state == VX_OFFER_MADE || state == VX_OFFER_DOUBTED;
}

vx_err vx_offers_take_miss(vx_replication *replication, vx_viewer *viewer,
                           const vx_cache_miss_packet *miss) {
    vx_view *view = &viewer->view;
    vx_offer_scratch *scratch = &replication->offers;
    if (!view->offers)
        return vx_fail(VX_ERR_INVALID, "the login did not ask for the cache");
    VX_TRY(vx_ring_list(&scratch->ring, miss->centre, miss->radius));
    if (viewer->moves.under_way)
        return VX_OK; /* it speaks of the world before */
    vx_reader hashes = vx_reader_of(miss->hashes);
    scratch->answer.size = 0;
    for (size_t i = 0; i < scratch->ring.count; i++) {
        const vx_ivec3 at = scratch->ring.items[i];
        const vx_ring_mark mark = vx_ring_get_mark(miss->marks, i);
        const bool hashed = mark == VX_MARK_CACHED && miss->hashes.size > 0;
        const uint64_t theirs = hashed ? vx_read_u64(&hashes) : 0;
        if (mark == VX_MARK_NONE || !is_open_offer(view, at))
            continue;
        if (mark == VX_MARK_CACHED && !hashed) {
            *vx_view_offer(view, at) = VX_OFFER_DOUBTED;
            view->offered_radius = 0;
        } else if (hashed && theirs && may_recheck(viewer->scene->game, view, 1) &&
                   theirs == hash_chunk(replication, viewer, at)) {
            mark_offered(view, at);
            vx_ring_set_mark(&scratch->answer, i, VX_MARK_CACHED);
        } else {
            vx_view_mark_unsent(view, at);
        }
    }
    if (scratch->answer.size)
        vx_write_cache_keep(
            vx_viewer_outbox(viewer),
            &(vx_cache_keep_packet){miss->centre, miss->radius, vx_writer_bytes(&scratch->answer)});
    return vx_reader_check(&hashes);
}

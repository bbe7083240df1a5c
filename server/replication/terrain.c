#include "server/replication/terrain.h"

#include "server/game/edits.h"
#include "server/replication/offers.h"
#include "server/replication/shared.h"
#include "world/field/field.h"

enum {
    /* Below a full window, so that chat and block changes never wait behind terrain. */
    MAX_QUEUED_FOR_TERRAIN = VX_SEND_WINDOW * 3 / 4,
    /* How many chunks that are still loading one send slot skips. It keeps the order close to
     * nearest first. */
    MAX_SKIPPED = 48,
    FIELD_BURST_US = 250 * 1000, /* how far changed fields may run ahead of their budget */
    /* In a crowd, a changed field waits no longer than this for the viewer's share. */
    MAX_FIELD_WAIT_SECONDS = 10,
    AUDIENCE_KEPT_STEPS = 16,
    UNRATIONED_DISTANCE = 3,
    SCENE_STRIDE = 97, /* keeps the first cells of worlds apart among the encoded ones */
};

_Static_assert(VX_GROUP_SIDE == 4, "a `uniform_chunks` packet covers one group of the world's");

void vx_terrain_send_chunk(vx_viewer *viewer, vx_chunk *chunk, uint64_t after_step) {
    const vx_bytes encoded = vx_shown_encoded(viewer->scene->game->concealment, chunk);
    vx_write_chunk(vx_viewer_outbox(viewer), &(vx_chunk_packet){chunk->pos, after_step, encoded});
    vx_view_mark_sent(&viewer->view, chunk->pos);
}

/* False if it cannot be compressed in this step. */
static bool may_show(vx_replication *replication, const vx_viewer *viewer, const vx_chunk *chunk) {
    return vx_shown_is_ready(viewer->scene->game->concealment, chunk) ||
           replication->encodings_left-- > 0;
}

/* Most of a view is empty, so a uniform chunk is sent together with its identical neighbours. One
 * that still has to be concealed is among them, or its absence would show that it has ore. */
static void send_uniform_group(vx_replication *replication, vx_viewer *viewer, vx_ivec3 member,
                               vx_block block) {
    const vx_game *game = viewer->scene->game;
    vx_view *view = &viewer->view;
    vx_chunk_group *group = vx_chunk_table_group(&game->world->chunks, member);
    vx_uniform_chunks_packet packet = {
        .first = vx_i3_scale(vx_i3_shift_down(member, VX_GROUP_BITS), VX_GROUP_SIDE),
        .block = block};
    for (uint64_t rest = group->present; rest; rest &= rest - 1) {
        const int bit = __builtin_ctzll(rest);
        const vx_ivec3 at = vx_i3_add(packet.first, vx_i3(bit & 3, bit >> 2 & 3, bit >> 4));
        vx_chunk *chunk = &group->chunks[bit];
        if (vx_view_bit(view, at) || !vx_view_within(view, at, view->distance) ||
            !vx_shown_may_be_uniform(game->concealment, chunk, block) ||
            !may_show(replication, viewer, chunk))
            continue;
        vx_block shown;
        if (vx_shown_is_uniform(game->concealment, chunk, &shown) && shown == block) {
            packet.which |= (uint64_t)1 << bit;
            vx_view_mark_sent(view, at);
        }
    }
    vx_write_uniform_chunks(vx_viewer_outbox(viewer), &packet);
}

/* False if it is not loaded, waits for an offer, or cannot be compressed in this step. */
static bool try_send(vx_replication *replication, vx_viewer *viewer, vx_ivec3 at) {
    vx_chunk *chunk = vx_world_chunk(viewer->scene->game->world, at);
    if (!chunk || vx_offers_will_cover(&viewer->view, at) || !may_show(replication, viewer, chunk))
        return false;
    vx_block block;
    if (vx_shown_is_uniform(viewer->scene->game->concealment, chunk, &block))
        send_uniform_group(replication, viewer, at, block);
    else
        vx_terrain_send_chunk(viewer, chunk, 0);
    return true;
}

void vx_terrain_send_chunks(vx_replication *replication, vx_viewer *viewer) {
    vx_view *view = &viewer->view;
    const vx_sphere *sphere = &viewer->scene->game->sphere;
    size_t end = sphere->within[view->distance];
    int64_t per_send = *viewer->scene->game->settings->terrain_bytes_per_s * VX_STEP_MS *
                       VX_STEPS_PER_SNAPSHOT / 1000;
    view->byte_credit = VX_MIN(view->byte_credit + per_send, per_send);
    vx_offers_send(replication, viewer);
    if (viewer->scene->game->stats->overload.level >= VX_DEGRADED_TERRAIN &&
        viewer->connection->snapshot % VX_DEGRADED_INTERVAL)
        end = VX_MIN(end, sphere->within[UNRATIONED_DISTANCE]);
    if (view->first_unsent >= end)
        return;

    const vx_writer *outbox = vx_viewer_outbox(viewer);
    size_t queued = vx_viewer_queued(viewer), skipped = 0;
    for (size_t i = view->first_unsent; i < end && skipped < MAX_SKIPPED; i++) {
        vx_ivec3 at = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        if (!vx_view_bit(view, at) && vx_chunk_in_world(at)) {
            if (view->byte_credit <= 0 || queued >= MAX_QUEUED_FOR_TERRAIN)
                return;
            /* By the outbox, since a network thread may shorten the queue meanwhile. */
            const size_t before = outbox->size;
            skipped += !try_send(replication, viewer, at);
            view->byte_credit -= (int64_t)(outbox->size - before);
            queued += outbox->size - before;
        }
        if (skipped == 0)
            view->first_unsent = i + 1;
    }
}

static vx_bytes encode_field(vx_replication *replication, const vx_scene *scene,
                             const vx_field_cell *cell) {
    const uint64_t place = cell->revision + scene->serial * SCENE_STRIDE;
    vx_encoded_field *known = &replication->fields[place % VX_ENCODED_FIELDS];
    if (known->revision != cell->revision || known->scene != scene->serial) {
        known->scene = scene->serial;
        known->revision = cell->revision;
        known->bytes.size = 0;
        vx_field_cell_encode(cell, &known->bytes);
    }
    return vx_writer_bytes(&known->bytes);
}

static size_t audience_of(vx_scene *scene, vx_ivec3 chunk) {
    const uint64_t tick = vx_game_tick(scene->game);
    if (tick >= scene->audience_until_tick) {
        vx_audience_count(&scene->audience, &scene->game->players);
        scene->audience_until_tick = tick + AUDIENCE_KEPT_STEPS;
    }
    return VX_MAX(vx_audience_of(&scene->audience, chunk), 1);
}

/* All who are near a cell share what one player may cause. So that player's edits are sent at once,
 * while those of several, or of a mod, are merged. */
static void charge_for_change(vx_scene *scene, vx_view *view, vx_ivec3 at, uint64_t bytes) {
    const vx_game *game = scene->game;
    const uint64_t now_ms = vx_game_ms(game);
    vx_allowance_charge(&view->field_rate, now_ms,
                        bytes * 1000000 / (uint64_t)*game->settings->terrain_bytes_per_s);
    vx_allowance_charge(&view->field_share, now_ms,
                        bytes * audience_of(scene, at) * 1000000 / VX_FIELD_BYTES_PER_SECOND);
    view->field_share.whole_at_us -= vx_allowance_wait_us(
        view->field_share, now_ms, (VX_FIELD_BURST_SECONDS + MAX_FIELD_WAIT_SECONDS) * 1000000ull);
}

static bool may_send_changes(const vx_view *view, uint64_t now_ms) {
    return !vx_allowance_wait_us(view->field_rate, now_ms, FIELD_BURST_US) &&
           !vx_allowance_wait_us(view->field_share, now_ms, VX_FIELD_BURST_SECONDS * 1000000ull);
}

/* Others can change a field at will, so changes have a budget. A first copy needs none. Returns
 * whether the client now has it. */
static bool send_field(vx_replication *replication, vx_viewer *viewer, vx_ivec3 at,
                       uint64_t after_step, bool in_budget) {
    if (!vx_view_was_sent(&viewer->view, at))
        return false;
    const vx_field_cell *cell = vx_field_cell_of(viewer->scene->game->world, at);
    vx_sent_field *sent = vx_view_field(&viewer->view, at);
    bool has_copy = sent->revision && vx_i3_equal(sent->chunk, at);
    if (cell && has_copy && sent->revision == cell->revision)
        return true;
    if (!cell || (has_copy && !in_budget) || vx_viewer_queued(viewer) > VX_SEND_WINDOW)
        return false;
    vx_bytes encoded = encode_field(replication, viewer->scene, cell);
    *sent = (vx_sent_field){at, (uint32_t)encoded.size, cell->revision};
    if (has_copy)
        charge_for_change(viewer->scene, &viewer->view, at, encoded.size);
    vx_write_field(vx_viewer_outbox(viewer), &(vx_field_packet){at, after_step, encoded});
    return true;
}

void vx_terrain_send_fields(vx_replication *replication, vx_viewer *viewer,
                            const vx_avatar *avatar) {
    const vx_motion *motion = &avatar->actor.actor->motion;
    const uint64_t after_step = viewer->scene->changes.affect_fields_late
                                    ? avatar->inputs.step
                                    : avatar->inputs.step_before;
    const float margin = VX_FIELD_MARGIN, seconds_ahead = 0.6f;
    const float max_ahead = (VX_FIELD_WRAP - 1) * VX_CHUNK_SIDE - 2 * margin - 1;
    vx_vec3 behind, ahead;
    for (int axis = 0; axis < 3; axis++) {
        float travel = VX_CLAMP(motion->velocity.v[axis] * seconds_ahead, -max_ahead, max_ahead);
        behind.v[axis] = VX_MIN(travel, 0) - margin;
        ahead.v[axis] = VX_MAX(travel, 0) + margin;
    }
    vx_ivec3 low = vx_pos_move(motion->position, behind).chunk;
    vx_ivec3 high = vx_pos_move(motion->position, ahead).chunk;
    __auto_type had = &viewer->view.fields_had;
    if (had->holds && had->epoch == viewer->scene->game->world->field_epoch &&
        vx_coordinates_within(vx_i3_sub(low, had->low), 0, VX_FIELD_WRAP) &&
        vx_coordinates_within(vx_i3_sub(had->high, high), 0, VX_FIELD_WRAP))
        return;
    *had = (__typeof__(*had)){true, low, high, viewer->scene->game->world->field_epoch};
    /* Decided once, so that the cells of one change arrive together. */
    const bool in_budget = may_send_changes(&viewer->view, vx_game_ms(viewer->scene->game));
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++)
                had->holds &=
                    send_field(replication, viewer, vx_i3(x, y, z), after_step, in_budget);
}

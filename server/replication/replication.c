#include "server/replication/replication.h"

#include "server/replication/changes.h"
#include "server/replication/download.h"
#include "server/replication/hearing.h"
#include "server/replication/properties.h"
#include "server/replication/replicas.h"
#include "server/replication/self.h"
#include "server/replication/terrain.h"

enum { ENCODINGS_PER_STEP = 192 };

static void forget_lost(vx_replication *replication) {
    VX_EACH (lost, &replication->lost)
        free(lost->link_error);
    replication->lost.count = 0;
}

void vx_replication_free(vx_replication *replication) {
    forget_lost(replication);
    vx_array_free(&replication->lost);
    vx_array_free(&replication->viewers);
    vx_array_free(&replication->offers.ring);
    vx_writer_free(&replication->offers.hashes);
    vx_writer_free(&replication->offers.answer);
    vx_change_groups_free(&replication->changes);
    vx_property_cache_free(&replication->properties);
    vx_poses_free(&replication->poses);
    vx_array_free(&replication->newcomers);
    vx_soundscape_free(&replication->soundscape);
    for (size_t i = 0; i < VX_ENCODED_FIELDS; i++)
        vx_writer_free(&replication->fields[i].bytes);
    vx_audience_free(&replication->audience);
    vx_array_free(&replication->nearby);
    vx_writer_free(&replication->scratch);
}

static void follow(const vx_game *game, vx_viewer *viewer, vx_load_area area) {
    if (vx_view_move(&viewer->view, &game->sphere, area))
        vx_write_view(vx_viewer_outbox(viewer),
                      &(vx_view_packet){area.centre, (uint8_t)area.distance});
}

void vx_viewer_create(vx_replication *replication, vx_avatar *avatar, const vx_viewer_def *def) {
    vx_viewer *viewer = VX_NEW(vx_viewer);
    viewer->avatar = avatar->id;
    viewer->link = def->link;
    viewer->phase = def->phase;
    viewer->features = def->features;
    viewer->key = avatar->identity.key;
    if (def->features & VX_FEATURE_CACHE)
        viewer->view.offers = VX_NEW(vx_view_offers);
    while (replication->viewers.count <= avatar->id.slot)
        vx_array_push(&replication->viewers, NULL);
    replication->viewers.items[avatar->id.slot] = viewer;

    const vx_body *body = vx_body_of(vx_game_level(replication->game), avatar->actor.actor);
    vx_download_send_types(replication, viewer, &def->held_types);
    vx_self_send_gait(viewer, &avatar->inputs, &body->physique);
    follow(replication->game, viewer, avatar->area);
}

void vx_viewer_destroy(vx_replication *replication, vx_viewer *viewer) {
    if (!viewer)
        return;
    replication->viewers.items[viewer->avatar.slot] = NULL;
    vx_download_stop(replication, &viewer->download);
    vx_writer_free(&viewer->replies);
    vx_replicas_free(&viewer->replicas);
    vx_array_free(&viewer->hud.texts);
    free(viewer->view.offers);
    free(viewer);
}

void vx_viewer_send_replies(vx_viewer *viewer) {
    vx_reader replies = vx_reader_of(vx_writer_bytes(&viewer->replies));
    while (vx_reader_left(&replies)) {
        size_t start = replies.at;
        vx_read_varint(&replies, UINT32_MAX);
        vx_read_blob(&replies, SIZE_MAX);
        vx_write_raw(vx_viewer_outbox(viewer), replies.data + start, replies.at - start);
    }
    viewer->replies.size = 0;
}

void vx_replication_send_block_type(vx_replication *replication, uint32_t number,
                                    vx_bytes description) {
    VX_EACH (viewer, &replication->viewers)
        if (*viewer)
            vx_write_block_type(vx_viewer_outbox(*viewer),
                                &(vx_block_type_packet){number, description});
}

void vx_replication_resend_models(vx_replication *replication) {
    VX_EACH (viewer, &replication->viewers)
        if (*viewer)
            (*viewer)->replicas.models_sent = 0;
}

/* ---- The step ---- */

/* The number of datagrams sets the cost, so each client is sent to on every other step. */
static bool is_send_slot(const vx_game *game, const vx_viewer *viewer) {
    return (vx_game_tick(game) + viewer->phase) % VX_STEPS_PER_SNAPSHOT == 0;
}

/* Each stage follows the pointers that the one before has fetched. */
static void prefetch_ahead(const vx_replication *replication, size_t slot) {
    const vx_game *game = replication->game;
    vx_viewer *const *viewers = replication->viewers.items;
    vx_avatar *const *avatars = game->avatars.by_slot.items;
    if (slot + 6 >= replication->viewers.count)
        return;
    const vx_viewer *far = viewers[slot + 6], *middle = viewers[slot + 4];
    const vx_viewer *near = viewers[slot + 2];
    if (far) {
        vx_viewer_prefetch(far);
        vx_prefetch(&far->hearing);
        vx_avatar_prefetch(avatars[slot + 6]);
    }
    if (middle)
        vx_actor_prefetch(avatars[slot + 4]->actor.actor);
    if (middle && is_send_slot(game, middle))
        vx_link_prefetch(middle->link);
    if (near && avatars[slot + 2]->actor.actor)
        vx_prefetch_range(vx_body_of(vx_game_level(game), avatars[slot + 2]->actor.actor),
                          sizeof(vx_body));
    if (near && is_send_slot(game, near)) {
        vx_link_prefetch_outboxes(near->link);
        vx_prefetch_range(near->replicas.by_handle.items,
                          VX_MIN(near->replicas.by_handle.count, 96) * sizeof(vx_replica));
    }
}

/* Fails if the link does. */
static vx_err serve(vx_replication *replication, vx_viewer *viewer, vx_avatar *avatar) {
    const vx_game *game = replication->game;
    const vx_actor *actor = avatar->actor.actor;
    const vx_body *body = vx_body_of(vx_game_level(game), actor);
    const bool in_send_slot = is_send_slot(game, viewer);
    follow(game, viewer, avatar->area);
    vx_changes_send(replication, viewer, &avatar->inputs);
    vx_viewer_send_replies(viewer);
    if (body)
        vx_self_send_gait(viewer, &avatar->inputs, &body->physique);
    vx_self_send_look(viewer, avatar);
    if (in_send_slot)
        vx_terrain_send_chunks(replication, viewer);
    if (viewer->features & VX_FEATURE_PREDICTION &&
        (in_send_slot || replication->changes.affect_fields))
        vx_terrain_send_fields(replication, viewer, avatar);
    if (in_send_slot) {
        vx_properties_send(replication, viewer, actor, &viewer->sent_revision);
        vx_hud_send(&viewer->hud, viewer->link);
        vx_replicas_send(replication, viewer, actor);
        vx_self_send_state(viewer, avatar, body, game->engine->state == VX_GAME_PLAYING);
        vx_download_send(replication, viewer);
    }
    vx_hearing_send(replication, viewer, actor->motion.position, in_send_slot);
    return in_send_slot ? vx_link_flush(viewer->link) : VX_OK;
}

void vx_replication_send(vx_replication *replication) {
    const vx_game *game = replication->game;
    const size_t count = replication->viewers.count;
    forget_lost(replication);
    if (!game->avatars.present || count == 0)
        return;
    vx_poses_take(&replication->poses, vx_game_level(game));
    vx_change_groups_build(&replication->changes, game->engine);
    vx_soundscape_build(&replication->soundscape, vx_game_level(game));
    replication->encodings_left = ENCODINGS_PER_STEP;
    const size_t first = replication->first_served % count;
    for (size_t i = 0; i < count; i++) {
        const size_t slot = (first + i) % count;
        prefetch_ahead(replication, slot);
        vx_viewer *viewer = replication->viewers.items[slot];
        vx_avatar *avatar = viewer ? vx_avatar_get(&game->avatars, viewer->avatar) : NULL;
        if (!avatar || avatar->state != VX_AVATAR_PLAYING)
            continue;
        if (replication->encodings_left > 0)
            replication->first_served = slot;
        if (!vx_actor_deref(avatar->actor))
            vx_array_push(&replication->lost, (vx_lost_viewer){avatar->id, NULL});
        else if (serve(replication, viewer, avatar))
            vx_array_push(&replication->lost,
                          (vx_lost_viewer){avatar->id, vx_copy_string(vx_error_message())});
    }
}

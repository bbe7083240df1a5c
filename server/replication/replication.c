#include "server/replication/replication.h"

#include "core/prefetch.h"
#include "server/replication/changes.h"
#include "server/replication/download.h"
#include "server/replication/hearing.h"
#include "server/replication/inventories.h"
#include "server/replication/models.h"
#include "server/replication/moves.h"
#include "server/replication/self.h"
#include "server/replication/sky.h"
#include "server/replication/terrain.h"
#include "server/replication/texts.h"
#include "server/replication/ui.h"

enum { ENCODINGS_PER_STEP = 192 };

void vx_replication_free(vx_replication *replication) {
    vx_array_free(&replication->lost);
    vx_array_free(&replication->viewers);
    vx_array_free(&replication->due);
    vx_array_free(&replication->offers.ring);
    vx_writer_free(&replication->offers.hashes);
    vx_writer_free(&replication->offers.answer);
    vx_array_free(&replication->scenes);
    for (size_t i = 0; i < VX_ENCODED_FIELDS; i++)
        vx_writer_free(&replication->fields[i].bytes);
    vx_array_free(&replication->tag_scratch);
    vx_writer_free(&replication->state_packets);
    vx_writer_free(&replication->scratch);
}

static void follow(vx_viewer *viewer, vx_load_area area) {
    const vx_load_area before = {viewer->view.centre, viewer->view.distance};
    if (!vx_view_move(&viewer->view, &viewer->scene->game->sphere, area))
        return;
    vx_viewer_map_move(&viewer->scene->viewer_map, viewer, before, area);
    vx_write_view(vx_viewer_outbox(viewer), &(vx_view_packet){area.centre, (uint8_t)area.distance});
}

void vx_viewer_create(vx_replication *replication, vx_avatar *avatar, const vx_viewer_def *def) {
    vx_viewer *viewer = VX_NEW(vx_viewer);
    viewer->avatar = avatar->id;
    viewer->connection = def->connection;
    viewer->features = def->features;
    viewer->hud.sends_graphics = def->features & VX_FEATURE_UI;
    viewer->key = avatar->identity.key;
    if (def->features & VX_FEATURE_CACHE)
        viewer->view.offers = VX_NEW(vx_view_offers);
    while (replication->viewers.count <= avatar->id.slot)
        vx_array_push(&replication->viewers, (vx_viewer_entry){0});
    replication->viewers.items[avatar->id.slot] =
        (vx_viewer_entry){viewer, avatar, avatar->actor.actor->revision, avatar->inputs.flying};

    const vx_body *body = vx_body_of(vx_game_level(avatar->game), avatar->actor.actor);
    vx_viewer_enter_world(replication, viewer, avatar);
    vx_download_send_types(replication, viewer, &def->held_types);
    vx_self_send_gait(viewer, &avatar->inputs, &body->physique);
    follow(viewer, avatar->area);
}

void vx_viewer_destroy(vx_replication *replication, vx_viewer *viewer) {
    if (!viewer)
        return;
    replication->viewers.items[viewer->avatar.slot] = (vx_viewer_entry){0};
    vx_download_stop(replication, &viewer->download);
    vx_writer_free(&viewer->replies);
    vx_viewer_leave_world(replication, viewer);
    vx_hud_free(&viewer->hud);
    vx_writer_free(&viewer->ui.particles);
    vx_array_free(&viewer->ui.tags);
    free(viewer->view.offers);
    free(viewer);
}

void vx_replication_send_block_type(vx_replication *replication, uint32_t number,
                                    vx_bytes description) {
    VX_EACH (entry, &replication->viewers)
        if (entry->viewer)
            vx_write_block_type(vx_viewer_outbox(entry->viewer),
                                &(vx_block_type_packet){number, description});
}

void vx_replication_resend_models(vx_replication *replication) {
    VX_EACH (entry, &replication->viewers)
        if (entry->viewer)
            entry->viewer->models_sent = 0;
}

/* ---- The step ---- */

/* What a predicting client must hear of with the very step in which it happened. */
static void note_step(vx_replication *replication, vx_viewer_entry *entry) {
    vx_avatar *avatar = entry->avatar;
    const vx_actor *actor = avatar->actor.actor;
    if (actor->revision != entry->revision || avatar->inputs.flying != entry->flying ||
        avatar->inputs.plan_count) {
        const vx_body *body = vx_body_of(vx_game_level(avatar->game), actor);
        if (body)
            vx_self_send_gait(entry->viewer, &avatar->inputs, &body->physique);
        entry->revision = actor->revision;
        entry->flying = avatar->inputs.flying;
    }
    if (entry->viewer->scene->changes.affect_fields &&
        entry->viewer->features & VX_FEATURE_PREDICTION)
        vx_terrain_send_fields(replication, entry->viewer, avatar);
}

/* The number of datagrams sets the cost, so each client is sent to on every other step. */
static void list_due(vx_replication *replication) {
    const size_t count = replication->viewers.count;
    const uint64_t tick = replication->worlds->common.tick;
    vx_array_reserve(&replication->due, count);
    replication->due.count = 0;
    for (size_t i = 0, slot = replication->first_served; i < count; i++, slot++) {
        slot = slot < count ? slot : 0;
        vx_viewer_entry *entry = &replication->viewers.items[slot];
        if (!entry->viewer || entry->avatar->state != VX_AVATAR_PLAYING)
            continue;
        if (!vx_actor_deref(entry->avatar->actor)) {
            vx_array_push(&replication->lost, entry->avatar->id);
            continue;
        }
        note_step(replication, entry);
        if ((tick + slot) % VX_STEPS_PER_SNAPSHOT == 0)
            replication->due.items[replication->due.count++] = entry;
    }
}

static void send_world(vx_replication *replication, vx_viewer *viewer, vx_avatar *avatar,
                       const vx_body *body) {
    follow(viewer, avatar->area);
    vx_sky_send(viewer, viewer->scene->game);
    vx_inventories_send(replication, viewer, avatar);
    if (vx_ui_is_used(replication->ui) && viewer->features & VX_FEATURE_UI)
        vx_ui_send(replication, viewer, avatar);
    vx_viewer_send_replies(viewer);
    if (body)
        vx_self_send_gait(viewer, &avatar->inputs, &body->physique);
    vx_self_send_look(viewer, avatar);
    vx_terrain_send_chunks(replication, viewer);
    if (viewer->view.texts_due.count)
        vx_texts_send_due(viewer);
    if (viewer->features & VX_FEATURE_PREDICTION)
        vx_terrain_send_fields(replication, viewer, avatar);
    vx_hud_send(&viewer->hud, viewer->connection);
    if (viewer->features & VX_FEATURE_ANIMATION)
        vx_models_send(replication, viewer);
    vx_download_send(replication, viewer);
    vx_hearing_send(replication, viewer, avatar->actor.actor->motion.position);
    if (viewer->ui.particles.size)
        vx_write_raw(&replication->state_packets, viewer->ui.particles.data,
                     viewer->ui.particles.size);
}

static void serve(vx_replication *replication, vx_viewer *viewer, vx_avatar *avatar) {
    const vx_game *game = viewer->scene->game;
    const vx_actor *actor = avatar->actor.actor;
    const vx_body *body = vx_body_of(vx_game_level(game), actor);
    const bool is_there = !viewer->moves.under_way || vx_viewer_follow_move(viewer);
    replication->state_packets.size = 0;
    vx_self_write_state(&replication->state_packets, viewer, avatar, body);
    if (is_there)
        send_world(replication, viewer, avatar, body);
    /* These could overtake the `world` packet. */
    if (viewer->moves.under_way && is_there)
        replication->state_packets.size = 0;
    viewer->ui.particles.size = 0;
    viewer->scene->due = true;
    vx_connection_serve(viewer->connection,
                        (vx_outlook){.position = actor->motion.position,
                                     .own_slot = actor->slot,
                                     .phase = avatar->id.slot,
                                     .features = viewer->features,
                                     .distance = (uint32_t)viewer->view.distance,
                                     .world = game->slot,
                                     .moves = viewer->moves.count},
                        vx_writer_bytes(&replication->state_packets));
}

static void serve_due(vx_replication *replication) {
    vx_viewer_entry *const *due = replication->due.items;
    const size_t count = replication->due.count;
    replication->encodings_left = ENCODINGS_PER_STEP;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 < count) {
            vx_prefetch_range(due[i + 2]->viewer, offsetof(vx_viewer, view.sent));
            vx_prefetch_range(due[i + 1]->viewer->connection, sizeof(vx_connection));
        }
        if (replication->encodings_left > 0)
            replication->first_served = due[i]->avatar->id.slot;
        serve(replication, due[i]->viewer, due[i]->avatar);
    }
}

static void write_frame(vx_replication *replication, vx_scene *scene) {
    const vx_game *game = scene->game;
    vx_world_frame *frame = vx_network_add_frame(replication->network, game->slot);
    frame->slowdown = game->stats->overload.level >= VX_DEGRADED_UPDATES ? VX_DEGRADED_INTERVAL : 1;
    frame->snapshot_bytes = (size_t)*game->settings->snapshot_bytes;
    vx_capture_take(&scene->capture, vx_game_level(game), &scene->viewer_map, scene->viewers,
                    frame);
    scene->due = false;
}

void vx_replication_send(vx_replication *replication) {
    replication->lost.count = 0;
    VX_EACH (game, &replication->worlds->common.games) {
        vx_scene *scene = vx_scene_in(replication, (*game)->slot);
        if (scene) {
            vx_change_groups_build(&scene->changes, *game);
            vx_changes_send(replication, scene);
            vx_soundscape_build(&scene->soundscape, vx_game_level(*game));
        }
        vx_texts_send_changes(replication, *game);
    }
    list_due(replication);
    serve_due(replication);
    VX_EACH (scene, &replication->scenes)
        if (*scene && (*scene)->due)
            write_frame(replication, *scene);
}

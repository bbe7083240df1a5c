#include "server/replication/moves.h"

#include "core/text.h"
#include "server/replication/hearing.h"
#include "server/replication/scenes.h"
#include "server/replication/self.h"
#include "server/replication/ui.h"

enum {
    /* A client without the feature does not say when it has left. Its earlier requests are given
     * the time to be sent twice more. */
    SETTLING_ROUND_TRIPS = 2,
    SETTLING_MS = 150,
    FAR_CHUNKS = 4 * VX_MAX_VIEW_DISTANCE,
};

_Static_assert((int)VX_WORLD_NAME_SIZE <= VX_MAX_WORLD_TEXT + 1, "a name must fit the packet");

static void send_world(vx_viewer *viewer, const vx_avatar *avatar) {
    const vx_world_record *record = avatar->game->record;
    const vx_motion *motion = &avatar->actor.actor->motion;
    vx_world_packet packet = {.move = viewer->moves.count,
                              .temporary = record->temporary,
                              .snapshot = viewer->connection->snapshot,
                              .chunk = motion->position.chunk,
                              .offset = motion->position.offset,
                              .up = motion->up};
    vx_text_copy(packet.name, sizeof packet.name, record->name);
    vx_write_world(vx_viewer_outbox(viewer), &packet);
}

/* The only packet of the first release that drops chunks is a `view` of somewhere else. */
static void send_distant_view(vx_viewer *viewer) {
    vx_ivec3 centre = viewer->view.centre;
    centre.x += centre.x < 0 ? FAR_CHUNKS : -FAR_CHUNKS;
    vx_write_view(vx_viewer_outbox(viewer),
                  &(vx_view_packet){centre, (uint8_t)viewer->view.distance});
}

static void open_view(vx_viewer *viewer, vx_scene *scene) {
    viewer->scene = scene;
    viewer->sky_sent = 0;
    if (viewer->features & VX_FEATURE_BLOCKS)
        viewer->view.texts = &scene->game->active_blocks.data;
}

void vx_viewer_enter_world(vx_replication *replication, vx_viewer *viewer,
                           const vx_avatar *avatar) {
    open_view(viewer, vx_scene_enter(replication, avatar->game));
    if (viewer->features & VX_FEATURE_WORLDS)
        send_world(viewer, avatar);
}

void vx_viewer_leave_world(vx_replication *replication, vx_viewer *viewer) {
    const vx_load_area had = {viewer->view.centre, viewer->view.distance};
    vx_viewer_map_move(&viewer->scene->viewer_map, viewer, had, (vx_load_area){0});
    vx_view_close(&viewer->view);
    vx_scene_leave(replication, viewer->scene);
}

void vx_viewer_depart(vx_viewer *viewer, const vx_avatar *avatar) {
    if (!viewer->moves.under_way && vx_actor_deref(avatar->actor))
        viewer->moves.self = vx_self_state(viewer, avatar, NULL, false);
}

void vx_viewer_change_world(vx_replication *replication, vx_viewer *viewer,
                            const vx_avatar *avatar) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!actor)
        return; /* the player is disconnected in this step */
    vx_moves *moves = &viewer->moves;
    moves->count++;
    moves->under_way = true;
    moves->warp_offset = (uint8_t)(moves->self.warps + 1 - actor->warps);
    replication->viewers.items[viewer->avatar.slot].revision = actor->revision - 1;

    vx_viewer_send_replies(viewer);
    vx_hearing_stop(viewer);
    vx_ui_leave_world(viewer);
    if (viewer->features & VX_FEATURE_WORLDS) {
        send_world(viewer, avatar);
    } else if (viewer->view.distance) {
        send_distant_view(viewer);
        vx_connection_fence(viewer->connection);
    }
    /* First, so that a scene outlasts a move within it. */
    vx_scene *scene = vx_scene_enter(replication, avatar->game);
    vx_viewer_leave_world(replication, viewer);
    open_view(viewer, scene);
}

bool vx_viewer_follow_move(vx_viewer *viewer) {
    if (viewer->features & VX_FEATURE_WORLDS)
        return true;
    if (!vx_connection_pass_fence(viewer->connection))
        return false;
    const uint64_t round_trip_ms = viewer->connection->gauge->round_trip_ms;
    viewer->moves.under_way = false;
    viewer->moves.settled_ms =
        vx_game_ms(viewer->scene->game) + SETTLING_ROUND_TRIPS * round_trip_ms + SETTLING_MS;
    return true;
}

vx_err vx_viewer_confirm_move(vx_viewer *viewer, uint32_t move) {
    if (!(viewer->features & VX_FEATURE_WORLDS))
        return vx_fail(VX_ERR_INVALID, "the client did not ask for the worlds feature");
    if (move > viewer->moves.count)
        return vx_fail(VX_ERR_INVALID, "move %u has not been made", move);
    viewer->moves.under_way &= move != viewer->moves.count;
    return VX_OK;
}

#include "server/replication/digs.h"

void vx_digs_send(vx_replication *replication, uint32_t world, const vx_digging_packet *packet) {
    const vx_scene *scene = vx_scene_in(replication, world);
    if (!scene)
        return;
    /* It follows this step's block changes, and must not follow the one that ends the dig. */
    if (packet->duration_ms && packet->duration_ms <= VX_STEPS_PER_SNAPSHOT * VX_STEP_MS)
        return;
    const vx_pos centre = vx_pos_of_block_centre(packet->at);
    const vx_viewer_list *viewers = vx_viewer_map_at(&scene->viewer_map, centre.chunk);
    for (size_t i = 0; viewers && i < viewers->count; i++) {
        vx_viewer *viewer = viewers->items[i];
        const vx_avatar *avatar = replication->viewers.items[viewer->avatar.slot].avatar;
        const vx_actor *actor = vx_actor_deref(avatar->actor);
        if (!actor || !(viewer->features & VX_FEATURE_ITEMS))
            continue;
        const vx_vec3 way = vx_pos_delta(actor->motion.position, centre);
        if (actor->id == packet->actor ||
            (vx_v3_dot(way, way) <= VX_DIG_SEEN_METRES * VX_DIG_SEEN_METRES &&
             vx_viewer_queued(viewer) < VX_BACKLOG))
            vx_write_digging(&viewer->replies, packet);
    }
}

void vx_digs_hide(vx_viewer *viewer, vx_actor_id digger, vx_ivec3 at) {
    if (viewer->features & VX_FEATURE_ITEMS &&
        vx_view_was_sent(&viewer->view, vx_chunk_of_block(at)))
        vx_write_digging(&viewer->replies, &(vx_digging_packet){digger, at, 0});
}

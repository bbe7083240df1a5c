#include "server/replication/interest.h"

#include "core/text.h"
#include "server/replication/properties.h"
#include "server/replication/shared.h"
#include "world/components/body.h"

enum {
    LEAVE_MARGIN_METRES = 8,
    MAX_ENTRIES_PER_SCAN = 96,
    /* Snapshots for which a freed handle stays unused, so that a snapshot in flight is not applied
     * to its next actor. */
    HANDLE_REUSE_DELAY = 2 * VX_MAX_BASELINE_AGE,
};

typedef struct interest_scan {
    vx_replication *replication;
    vx_viewer *viewer;
    const vx_actor *own;
    vx_pos centre;
    int64_t pose_centre[3];
    float nearest_squared[VX_NEAREST_ACTORS];
    uint32_t furthest; /* a handle */
    float furthest_squared;
} interest_scan;

static float distance_squared(const interest_scan *scan, const vx_actor *actor) {
    vx_vec3 delta = vx_pos_delta(scan->centre, actor->motion.position);
    return vx_v3_dot(delta, delta);
}

static float pose_distance_squared(const interest_scan *scan, const vx_pose *pose) {
    vx_vec3 delta;
    for (int axis = 0; axis < 3; axis++)
        delta.v[axis] = (float)(pose->position[axis] - scan->pose_centre[axis]);
    return vx_v3_dot(delta, delta) / (VX_POSE_UNITS_PER_METRE * VX_POSE_UNITS_PER_METRE);
}

static void rank(interest_scan *scan, uint32_t handle, float squared) {
    vx_replicas *replicas = &scan->viewer->replicas;
    replicas->known++;
    size_t place = replicas->nearest_count;
    if (place < VX_NEAREST_ACTORS)
        replicas->nearest_count++;
    else if (squared >= scan->nearest_squared[--place])
        return;
    for (; place > 0 && scan->nearest_squared[place - 1] > squared; place--) {
        scan->nearest_squared[place] = scan->nearest_squared[place - 1];
        replicas->nearest[place] = replicas->nearest[place - 1];
    }
    scan->nearest_squared[place] = squared;
    replicas->nearest[place] = (uint16_t)handle;
}

static void leave(vx_viewer *viewer, uint32_t handle) {
    viewer->replicas.by_handle.items[handle] = (vx_replica){.sent_in = viewer->replicas.number};
    vx_write_actor_leave(vx_viewer_outbox(viewer), &(vx_actor_leave_packet){handle});
}

static void review_known(interest_scan *scan, float radius) {
    vx_poses *poses = &scan->replication->poses;
    const vx_replicas *replicas = &scan->viewer->replicas;
    VX_EACH (replica, &replicas->by_handle) {
        vx_prefetch(&poses->now[replica->slot]);
        vx_prefetch(&poses->watches[replica->slot]);
    }
    for (uint32_t handle = 0; handle < replicas->by_handle.count; handle++) {
        vx_replica *replica = &replicas->by_handle.items[handle];
        if (!replica->life)
            continue;
        const vx_watched_actor *actor = &poses->now[replica->slot];
        const float squared = pose_distance_squared(scan, &actor->pose);
        if (actor->life != replica->life || squared > radius * radius) {
            leave(scan->viewer, handle);
            continue;
        }
        vx_watch *watch = &poses->watches[replica->slot];
        watch->mark = poses->mark;
        watch->looked_at = (uint32_t)vx_game_tick(scan->replication->game);
        if (replica->revision != actor->revision && vx_actor_deref(watch->actor))
            vx_properties_send(scan->replication, scan->viewer, watch->actor.actor,
                               &replica->revision);
        rank(scan, handle, squared);
        if (squared >= scan->furthest_squared) {
            scan->furthest = handle;
            scan->furthest_squared = squared;
        }
    }
}

/* Searches from `*handle` on. False if all are in use or resting. */
static bool find_handle(vx_replicas *replicas, uint32_t *handle) {
    for (; *handle < replicas->by_handle.count; ++*handle) {
        const vx_replica *replica = &replicas->by_handle.items[*handle];
        if (!replica->life && replicas->number - replica->sent_in > HANDLE_REUSE_DELAY)
            return true;
    }
    if (*handle == VX_MAX_HANDLES)
        return false;
    vx_array_push(&replicas->by_handle, (vx_replica){0});
    return true;
}

static void enter(vx_replication *replication, vx_viewer *viewer, uint32_t handle,
                  vx_actor *actor) {
    vx_replica *replica = &viewer->replicas.by_handle.items[handle];
    vx_poses *poses = &replication->poses;
    vx_poses_watch(poses, vx_game_level(replication->game), actor);
    *replica = (vx_replica){.slot = actor->slot,
                            .life = actor->life,
                            .known_at = (uint32_t)vx_game_tick(replication->game),
                            .sent_in = viewer->replicas.number};
    const vx_pose *pose = &poses->now[actor->slot].pose;
    const bool animated = viewer->features & VX_FEATURE_ANIMATION && pose->animation.model;
    vx_writer *state = vx_replication_scratch(replication);
    vx_write_snapshot_entry(state, handle, pose, NULL, animated, 0, &(uint8_t){0});

    const vx_body *body = vx_body_of(vx_game_level(replication->game), actor);
    vx_actor_enter_packet packet = {.handle = handle,
                                    .id = actor->id,
                                    .width = body ? body->physique.width : 0,
                                    .height = body ? body->physique.height : 0,
                                    .tick = vx_game_tick(replication->game),
                                    .state = vx_writer_bytes(state)};
    vx_text_copy(packet.class_id, sizeof packet.class_id, actor->type->id.text);
    vx_text_copy(packet.name, sizeof packet.name, actor->name);
    vx_write_actor_enter(vx_viewer_outbox(viewer), &packet);
    vx_properties_send(replication, viewer, actor, &replica->revision);
}

static int by_distance(const void *left, const void *right) {
    const vx_ranked_actor *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return a->actor->id < b->actor->id ? -1 : 1;
}

static void admit_newcomers(interest_scan *scan, float radius) {
    vx_replication *replication = scan->replication;
    const vx_poses *poses = &replication->poses;
    bool crowded = scan->viewer->replicas.known >= VX_MAX_REPLICAS;
    vx_level_search(vx_game_level(replication->game), scan->centre,
                    crowded ? sqrtf(scan->furthest_squared) / 2 : radius, &replication->nearby);
    replication->newcomers.count = 0;
    VX_EACH (actor, &replication->nearby)
        if (*actor != scan->own &&
            ((*actor)->slot >= poses->slots || poses->watches[(*actor)->slot].mark != poses->mark))
            vx_array_push(&replication->newcomers,
                          (vx_ranked_actor){distance_squared(scan, *actor), *actor});
    if (replication->newcomers.count == 0)
        return;
    qsort(replication->newcomers.items, replication->newcomers.count, sizeof(vx_ranked_actor),
          by_distance);
    if (crowded) {
        /* The furthest makes way for one that is much nearer. */
        leave(scan->viewer, scan->furthest);
        scan->viewer->replicas.known--;
    }
    uint32_t handle = 0;
    for (size_t i = 0; i < VX_MIN(replication->newcomers.count, MAX_ENTRIES_PER_SCAN); i++) {
        if (scan->viewer->replicas.known >= VX_MAX_REPLICAS ||
            !find_handle(&scan->viewer->replicas, &handle))
            return;
        enter(replication, scan->viewer, handle, replication->newcomers.items[i].actor);
        rank(scan, handle, replication->newcomers.items[i].distance_squared);
    }
}

static interest_scan begin_scan(vx_replication *replication, vx_viewer *viewer,
                                const vx_actor *own) {
    interest_scan scan = {
        .replication = replication, .viewer = viewer, .own = own, .centre = own->motion.position};
    vx_pose_place(scan.centre, scan.pose_centre);
    viewer->replicas.known = viewer->replicas.nearest_count = 0;
    return scan;
}

void vx_interest_find_nearest(vx_replication *replication, vx_viewer *viewer, const vx_actor *own) {
    interest_scan scan = begin_scan(replication, viewer, own);
    const vx_watched_actor *actors = replication->poses.now;
    for (uint32_t handle = 0; handle < viewer->replicas.by_handle.count; handle++) {
        const vx_replica *replica = &viewer->replicas.by_handle.items[handle];
        if (replica->life)
            rank(&scan, handle, pose_distance_squared(&scan, &actors[replica->slot].pose));
    }
}

void vx_interest_update(vx_replication *replication, vx_viewer *viewer, const vx_actor *own) {
    replication->poses.mark++;
    interest_scan scan = begin_scan(replication, viewer, own);
    float radius = (float)(viewer->view.distance * VX_CHUNK_SIDE);
    review_known(&scan, radius + LEAVE_MARGIN_METRES);
    if (vx_link_queued(viewer->link) < VX_SEND_WINDOW)
        admit_newcomers(&scan, radius);
}

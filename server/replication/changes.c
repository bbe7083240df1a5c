#include "server/replication/changes.h"

#include "server/replication/terrain.h"
#include "world/field/emitters.h"

enum {
    MAX_SINGLE_CHANGES = 48, /* beyond this the whole chunk may be smaller */
    CHANGE_BYTES = 10,       /* of a usual `block_change` */
    /* A client that is this far behind gets the chunk later instead, so its queue levels off. */
    MAX_QUEUED_FOR_CHANGES = 2 * VX_SEND_WINDOW,
};

static void note_emitters(vx_change_groups *groups, const vx_engine *engine) {
    const vx_world *world = engine->def.world;
    groups->affect_fields = groups->affect_fields_late = false;
    for (size_t i = 0; i < world->changes.count; i++) {
        const vx_block_change *change = &world->changes.items[i];
        if (vx_block_emits(world->types, change->before) ||
            vx_block_emits(world->types, change->after)) {
            groups->affect_fields = true;
            groups->affect_fields_late = i >= engine->changes_before_physics;
        }
    }
}

void vx_change_groups_build(vx_change_groups *groups, const vx_game *game) {
    const size_t count = game->concealment->changes.count;
    if (groups->groups.count)
        vx_map_clear(&groups->by_chunk);
    groups->groups.count = 0;
    /* Reserved in full, so that the map may point into it. */
    vx_array_reserve(&groups->groups, count);
    vx_array_reserve(&groups->next, count);
    for (uint32_t i = 0; i < count; i++) {
        vx_ivec3 chunk = vx_chunk_of_block(game->concealment->changes.items[i].at);
        vx_change_group *group = vx_map_get(&groups->by_chunk, vx_key_ivec3(chunk));
        if (!group) {
            group = &groups->groups.items[groups->groups.count++];
            *group = (vx_change_group){.chunk = chunk, .first = i, .last = i};
            vx_map_put(&groups->by_chunk, vx_key_ivec3(chunk), group);
        }
        groups->next.items[group->last] = i;
        group->last = i;
        group->count++;
    }
    note_emitters(groups, game->engine);
}

void vx_change_groups_free(vx_change_groups *groups) {
    vx_array_free(&groups->groups);
    vx_array_free(&groups->next);
    vx_map_free(&groups->by_chunk);
}

static uint64_t step_of(const vx_game *game, const vx_inputs *inputs, uint32_t change) {
    return game->concealment->changes.items[change].cause < game->engine->changes_before_physics
               ? inputs->step_before
               : inputs->step;
}

/* A chunk that is sent whole is followed by its field again. */
static bool is_smaller_whole(vx_concealment *concealment, vx_view *view, vx_chunk *chunk,
                             size_t changes) {
    if (changes <= MAX_SINGLE_CHANGES)
        return false;
    const vx_sent_field *field = vx_view_field(view, chunk->pos);
    const size_t field_bytes = vx_i3_equal(field->chunk, chunk->pos) ? field->size : 0;
    return vx_shown_encoded(concealment, chunk).size + field_bytes < changes * CHANGE_BYTES;
}

static void send_group(vx_viewer *viewer, const vx_inputs *inputs, const vx_change_group *group) {
    const vx_game *game = viewer->scene->game;
    vx_concealment *concealment = game->concealment;
    vx_chunk *chunk = vx_world_chunk(game->world, group->chunk);
    if (!chunk || vx_viewer_queued(viewer) > MAX_QUEUED_FOR_CHANGES) {
        vx_view_mark_unsent(&viewer->view, group->chunk);
    } else if (is_smaller_whole(concealment, &viewer->view, chunk, group->count)) {
        vx_terrain_send_chunk(viewer, chunk, step_of(game, inputs, group->first));
    } else {
        for (uint32_t i = group->first, sent = 0; sent < group->count; sent++) {
            const vx_shown_change *change = &concealment->changes.items[i];
            vx_write_block_change(
                vx_viewer_outbox(viewer),
                &(vx_block_change_packet){change->at, change->block, step_of(game, inputs, i)});
            i = viewer->scene->changes.next.items[i];
        }
    }
}

/* A client keeps chunks just beyond its view, which the server need not have loaded. */
static void forget_unloaded(const vx_game *game, vx_view *view) {
    for (size_t i = 0; i < game->sphere.within[view->distance + 1]; i++) {
        const vx_ivec3 at = vx_sphere_at(view->centre, game->sphere.offsets.items[i]);
        if (!vx_world_chunk(game->world, at))
            vx_view_mark_unsent(view, at);
    }
}

static void forget_outdated(vx_replication *replication, const vx_scene *scene) {
    const vx_concealment *concealment = scene->game->concealment;
    VX_EACH (chunk, &concealment->outdated) {
        const vx_viewer_list *viewers = vx_viewer_map_at(&scene->viewer_map, *chunk);
        for (size_t i = 0; viewers && i < viewers->count; i++)
            if (vx_view_was_sent(&viewers->items[i]->view, *chunk))
                vx_view_mark_unsent(&viewers->items[i]->view, *chunk);
    }
    for (size_t i = 0; concealment->unloaded_outdated && i < scene->game->players.count; i++) {
        vx_viewer *viewer = vx_viewer_get(replication, scene->game->players.items[i]->id);
        if (viewer)
            forget_unloaded(scene->game, &viewer->view);
    }
}

void vx_changes_send(vx_replication *replication, vx_scene *scene) {
    forget_outdated(replication, scene);
    VX_EACH (group, &scene->changes.groups) {
        const vx_viewer_list *viewers = vx_viewer_map_at(&scene->viewer_map, group->chunk);
        for (size_t i = 0; viewers && i < viewers->count; i++) {
            vx_viewer *viewer = viewers->items[i];
            if (!vx_view_was_sent(&viewer->view, group->chunk))
                continue;
            const vx_avatar *avatar = vx_avatar_get(&scene->game->common->avatars, viewer->avatar);
            if (avatar && avatar->state == VX_AVATAR_PLAYING)
                send_group(viewer, &avatar->inputs, group);
        }
    }
}

#include "server/replication/scenes.h"

#include "server/replication/changes.h"
#include "server/replication/hearing.h"

vx_scene *vx_scene_enter(vx_replication *replication, vx_game *game) {
    while (replication->scenes.count <= game->slot)
        vx_array_push(&replication->scenes, NULL);
    vx_scene **scene = &replication->scenes.items[game->slot];
    if (!*scene) {
        *scene = VX_NEW(vx_scene);
        (*scene)->game = game;
        (*scene)->serial = ++replication->scenes_made;
        game->holds++;
    }
    (*scene)->viewers++;
    return *scene;
}

void vx_scene_leave(vx_replication *replication, vx_scene *scene) {
    if (--scene->viewers)
        return;
    replication->scenes.items[scene->game->slot] = NULL;
    vx_network_forget_world(replication->network, scene->game->slot);
    scene->game->holds--;
    vx_change_groups_free(&scene->changes);
    vx_map_free(&scene->viewer_map.by_region);
    vx_capture_free(&scene->capture);
    vx_soundscape_free(&scene->soundscape);
    vx_audience_free(&scene->audience);
    free(scene);
}

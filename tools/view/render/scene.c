#include "view/render/scene.h"

#include "view/render/backdrop.h"
#include "view/render/cracks.h"
#include "view/render/dropped.h"
#include "view/render/faces.h"
#include "view/render/figures.h"
#include "view/render/meshes.h"
#include "view/render/particles.h"
#include "view/render/signs.h"

struct vx_scene {
    vx_client *client;
    vx_meshes meshes;
    vx_figures figures;
    vx_cracks cracks;
    vx_signs signs;
    vx_particles particles;
    vx_artwork artwork;
    uint64_t now_ms;
    vx_faces faces;
    vx_star stars[VX_STARS];
    /* Of the latest draw. */
    vx_raster raster;
    vx_vantage vantage;
    vx_canvas *canvas;
};

vx_scene *vx_scene_create(vx_client *client, vx_pool *pool, vx_font *font) {
    vx_scene *scene = VX_NEW(vx_scene);
    scene->client = client;
    scene->meshes = (vx_meshes){.world = vx_client_world(client), .pool = pool};
    scene->artwork = vx_artwork_of(client);
    scene->cracks = vx_cracks_create();
    scene->signs.font = font;
    vx_stars_scatter(scene->stars);
    return scene;
}

void vx_scene_destroy(vx_scene *scene) {
    if (!scene)
        return;
    vx_meshes_free(&scene->meshes);
    vx_figures_free(&scene->figures);
    vx_cracks_free(&scene->cracks);
    vx_signs_free(&scene->signs);
    vx_particles_free(&scene->particles);
    vx_artwork_free(&scene->artwork);
    vx_faces_free(&scene->faces);
    vx_raster_free(&scene->raster);
    free(scene);
}

void vx_scene_on_event(vx_scene *scene, const vx_client_event *event) {
    const vx_ivec3 at = vx_i3(event->at[0], event->at[1], event->at[2]);
    switch (event->kind) {
    case VX_EVENT_BLOCK:
        vx_meshes_block_changed(&scene->meshes, at);
        break;
    case VX_EVENT_CHUNK:
        vx_meshes_chunk_changed(&scene->meshes, at);
        break;
    case VX_EVENT_CHUNK_GONE:
        vx_meshes_chunk_gone(&scene->meshes, at);
        break;
    case VX_EVENT_ACTOR_LEAVE:
        vx_figures_forget(&scene->figures, event->actor);
        break;
    case VX_EVENT_CONTENT:
        vx_artwork_forget(&scene->artwork, event->content, event->name);
        break;
    case VX_EVENT_WORLD:
        vx_particles_free(&scene->particles);
        scene->particles = (vx_particles){0};
        break;
    case VX_EVENT_PARTICLES:
        vx_particles_add(&scene->particles, vx_client_world(scene->client), event->particles);
        break;
    default:
        break;
    }
}

void vx_scene_update(vx_scene *scene, uint64_t now_ms) {
    vx_ivec3 centre;
    const int distance = vx_client_view(scene->client, centre.v);
    if (distance > 0)
        vx_meshes_update(&scene->meshes, centre, distance, now_ms);
    vx_figures_update(&scene->figures, scene->client, now_ms);
    vx_particles_update(&scene->particles, scene->meshes.world, now_ms);
    scene->now_ms = now_ms;
}

vx_scene_progress vx_scene_progress_of(const vx_scene *scene) {
    return (vx_scene_progress){scene->meshes.current, scene->meshes.wanted};
}

vx_artwork *vx_scene_artwork(vx_scene *scene) {
    return &scene->artwork;
}

/* It closes in while near chunks are missing, so that they leave no holes in the picture. */
float vx_scene_range(const vx_scene *scene) {
    const float full = (float)VX_MAX(scene->meshes.distance, 2) - 0.5f;
    return VX_MIN(full, scene->meshes.whole + 1.5f) * VX_CHUNK_SIDE;
}

void vx_scene_draw(vx_scene *scene, vx_canvas *canvas, const vx_camera *camera) {
    scene->canvas = canvas;
    scene->vantage = (vx_vantage){camera->eye, vx_v3_unit(camera->forward), vx_v3_unit(camera->up)};
    vx_raster_begin(&scene->raster, canvas, camera->forward, camera->up, camera->fov);
    const vx_drawing drawing = {scene->client,  &scene->artwork, &scene->raster,
                                scene->vantage, scene->now_ms,   vx_client_get_sky(scene->client)};
    vx_faces_draw(&scene->faces, &scene->meshes, &drawing);
    vx_figures_draw(&scene->figures, &drawing);
    vx_dropped_draw(&drawing);
    vx_signs_draw(&scene->signs, &drawing);
    vx_cracks_draw(&scene->cracks, &drawing);
    vx_particles_draw(&scene->particles, &drawing);
    vx_backdrop_finish(
        &(vx_backdrop){drawing.sky, camera->zenith, vx_scene_range(scene), scene->stars},
        &scene->raster, canvas);
}

static void draw_edges(vx_scene *scene, vx_pos origin, vx_vec3 min, vx_vec3 max, uint32_t colour,
                       __typeof__(vx_raster_line) *draw_line) {
    const vx_vec3 offset = vx_pos_delta(scene->vantage.eye, origin);
    vx_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        const vx_vec3 corner =
            vx_v3(i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z);
        corners[i] = vx_raster_to_eye(&scene->raster, vx_v3_add(offset, corner));
        for (int bit = 1; bit < 8; bit *= 2)
            if (i & bit)
                draw_line(&scene->raster, scene->canvas, corners[i ^ bit], corners[i], colour);
    }
}

void vx_scene_outline(vx_scene *scene, vx_pos origin, vx_vec3 min, vx_vec3 max, uint32_t colour) {
    draw_edges(scene, origin, min, max, colour, vx_raster_line);
}

void vx_scene_cage(vx_scene *scene, vx_pos origin, vx_vec3 min, vx_vec3 max, uint32_t colour) {
    draw_edges(scene, origin, min, max, colour, vx_raster_bold_line);
}

bool vx_scene_project(const vx_scene *scene, vx_pos point, int *x, int *y) {
    const vx_vec3 offset = vx_pos_delta(scene->vantage.eye, point);
    return vx_raster_project(&scene->raster, vx_raster_to_eye(&scene->raster, offset), x, y);
}

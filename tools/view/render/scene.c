#include "view/render/scene.h"

#include "view/render/cracks.h"
#include "view/render/dropped.h"
#include "view/render/figures.h"
#include "view/render/meshes.h"
#include "view/render/particles.h"
#include "view/render/shading.h"
#include "view/render/signs.h"

enum { UNITS_PER_CELL = VX_UNITS_PER_BLOCK / VX_SHAPE_GRID };

struct vx_scene {
    vx_client *client;
    vx_meshes meshes;
    vx_figures figures;
    vx_cracks cracks;
    vx_signs signs;
    vx_particles particles;
    vx_artwork artwork;
    uint64_t now_ms;
    VX_ARRAY(const vx_texture *) block_textures; /* by type and side; NULL until looked up */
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
    vx_array_free(&scene->block_textures);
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

static const vx_texture *face_texture(vx_scene *scene, const vx_face *face) {
    const vx_texture **known =
        &scene->block_textures.items[face->type * VX_SIDE_COUNT + face->own_side];
    if (!*known)
        *known = vx_artwork_side(&scene->artwork,
                                 vx_block_type_of(scene->meshes.world->types, face->type),
                                 face->own_side);
    return *known;
}

/* `origin` is a chunk's, in units off the eye. Whole numbers make a corner the same from every
 * chunk that shares it. */
static inline vx_vec3 off_eye(vx_ivec3 origin, vx_ivec3 cell) {
    return vx_v3_scale(vx_i3_to_v3(vx_i3_add(origin, vx_i3_scale(cell, UNITS_PER_CELL))),
                       1.0f / VX_UNITS_PER_BLOCK);
}

static void draw_side(vx_scene *scene, const vx_mesh *mesh, vx_ivec3 origin, vx_side side) {
    const int axis = (int)side / 2;
    const float relief = vx_relief(vx_i3_to_v3(vx_side_normal(side)), scene->vantage.up);
    vx_quad quad = {.tint = {1, 1, 1}, .span = 1};
    VX_EACH (face, &mesh->sides[side]) {
        if ((origin.v[axis] + face->corners[0][axis] * UNITS_PER_CELL > 0) != (side % 2))
            continue;
        const float scale = (face->glows ? 1 : relief) / 255;
        for (int i = 0; i < 4; i++) {
            const int16_t *corner = face->corners[i];
            const vx_vec3 offset = off_eye(origin, vx_i3(corner[0], corner[1], corner[2]));
            quad.corners[i] = vx_raster_to_eye(&scene->raster, offset);
            quad.light[i] = (float)face->light[i] * scale * vx_fade(offset, scene->vantage.range);
        }
        for (int i = 0; i < 2; i++) {
            quad.u[i] = (float)face->u[i] / VX_SHAPE_GRID;
            quad.v[i] = (float)face->v[i] / VX_SHAPE_GRID;
        }
        quad.texture = face_texture(scene, face);
        quad.cut_out = face->cut_out;
        quad.glows = face->glows;
        vx_raster_quad(&scene->raster, &quad);
    }
}

static void draw_chunk(vx_scene *scene, const vx_meshed_chunk *chunk) {
    const vx_ivec3 apart = vx_i3_sub(chunk->pos, scene->vantage.eye.chunk);
    const int limit = scene->meshes.distance + 1;
    if (!vx_coordinates_within(apart, -limit, limit + 1))
        return;
    const vx_ivec3 origin =
        vx_i3_sub(vx_i3_scale(apart, VX_UNITS_PER_CHUNK), scene->vantage.eye.offset);
    const vx_mesh *mesh = &chunk->mesh;
    if (!vx_raster_may_show(&scene->raster, off_eye(origin, mesh->min), off_eye(origin, mesh->max)))
        return;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        draw_side(scene, mesh, origin, side);
}

void vx_scene_draw(vx_scene *scene, vx_canvas *canvas, const vx_camera *camera) {
    scene->canvas = canvas;
    scene->vantage = (vx_vantage){
        camera->eye, vx_v3_unit(camera->forward), vx_v3_unit(camera->up),
        (float)VX_MAX(scene->meshes.distance * VX_CHUNK_SIDE - VX_CHUNK_SIDE / 2, VX_CHUNK_SIDE)};
    const size_t slots = scene->meshes.world->types->all.count * VX_SIDE_COUNT;
    vx_array_reserve(&scene->block_textures, slots);
    for (size_t i = 0; i < slots; i++)
        scene->block_textures.items[i] = NULL;
    vx_raster_begin(&scene->raster, canvas, camera->forward, camera->up, camera->fov);
    VX_EACH (chunk, &scene->meshes.drawable)
        draw_chunk(scene, *chunk);
    const vx_drawing drawing = {scene->client, &scene->artwork, &scene->raster, scene->vantage,
                                scene->now_ms};
    vx_figures_draw(&scene->figures, &drawing);
    vx_dropped_draw(&drawing);
    vx_signs_draw(&scene->signs, &drawing);
    vx_cracks_draw(&scene->cracks, &drawing);
    vx_particles_draw(&scene->particles, &drawing);
    vx_raster_end(&scene->raster, canvas);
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

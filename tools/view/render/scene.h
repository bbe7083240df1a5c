/* Draws what a client holds: blocks, what is on and among them, and the sky.
 * Main thread only. */
#pragma once

#include "core/pool.h"
#include "view/render/artwork.h"
#include "view/render/font.h"

typedef struct vx_scene vx_scene;

typedef struct vx_camera {
    vx_pos eye;
    vx_vec3 forward, up; /* not parallel; `up` need not be square to `forward` */
    vx_vec3 zenith;      /* length 1 */
    float fov;           /* degrees from the picture's top to its bottom */
} vx_camera;

/* Chunks within the view distance, whichever way the camera points. */
typedef struct vx_scene_progress {
    size_t meshed, wanted; /* `wanted` counts those yet to arrive, and is 0 before the join */
} vx_scene_progress;

/* All three must outlive it. */
vx_scene *vx_scene_create(vx_client *client, vx_pool *pool, vx_font *font);
/* Accepts NULL. */
void vx_scene_destroy(vx_scene *scene);

/* Give it every event of the client. */
void vx_scene_on_event(vx_scene *scene, const vx_client_event *event);
/* Once a frame, after the client's update. It polls the pool and starts more meshing. */
void vx_scene_update(vx_scene *scene, uint64_t now_ms);
vx_scene_progress vx_scene_progress_of(const vx_scene *scene);
/* Metres at which things have faded into the sky. */
float vx_scene_range(const vx_scene *scene);

/* Fills the whole canvas. */
void vx_scene_draw(vx_scene *scene, vx_canvas *canvas, const vx_camera *camera);

/* These three follow a draw, and use its canvas, camera and depths. */

/* The visible edges of a box, whose corners are in metres from `origin`. */
void vx_scene_outline(vx_scene *scene, vx_pos origin, vx_vec3 min, vx_vec3 max, uint32_t colour);
/* Likewise, but bold, and with the hidden edges dotted. */
void vx_scene_cage(vx_scene *scene, vx_pos origin, vx_vec3 min, vx_vec3 max, uint32_t colour);
/* The point's pixel. False if it is out of the picture or hidden. */
bool vx_scene_project(const vx_scene *scene, vx_pos point, int *x, int *y);

vx_artwork *vx_scene_artwork(vx_scene *scene);

/* The rasteriser: textured, lit parallelograms against a depth buffer.
 *
 * Points are in eye space: z is metres ahead, and x / z and y / z are pixels right of and below
 * the picture's centre. */
#pragma once

#include "core/vec.h"
#include "view/render/texture.h"

#define VX_BOX_MARGIN_PIXELS 0.05f /* more than rounding can part a corner from its edges */

/* All zeroes is ready for vx_raster_begin(). */
typedef struct vx_raster {
    int width, height;
    size_t stride;     /* rows are padded, so that a whole vector fits at any pixel */
    uint32_t *colours; /* they mean nothing where nothing is drawn */
    float *nearness;   /* 1 / z, or 0 where nothing is drawn */
    vx_vec3 axes[3];   /* the rows of the matrix that leads to eye space */
    float focal;       /* pixels that a metre covers, a metre away */
} vx_raster;

/* Corners go clockwise from the texture's top left. From behind it is not drawn. Two that share
 * their corners bit for bit leave no crack. */
typedef struct vx_quad {
    vx_vec3 corners[4];
    float light[4];   /* 0 to 1 */
    float tint[3];    /* red, green and blue, 0 to 1 */
    float u[2], v[2]; /* the part of the texture, 0 to 1 */
    float span;       /* metres that the whole texture would cover */
    const vx_texture *texture;
    bool cut_out; /* texels under half alpha are holes */
    bool glows;   /* its light is white */
} vx_quad;

/* `fov` is in degrees from top to bottom. vx_backdrop_finish() ends the picture. */
void vx_raster_begin(vx_raster *raster, const vx_canvas *canvas, vx_vec3 forward, vx_vec3 up,
                     float fov);
void vx_raster_free(vx_raster *raster);

/* From metres off the eye, along the world's axes. */
static inline vx_vec3 vx_raster_to_eye(const vx_raster *raster, vx_vec3 offset) {
    return vx_v3(vx_v3_dot(raster->axes[0], offset), vx_v3_dot(raster->axes[1], offset),
                 vx_v3_dot(raster->axes[2], offset));
}

void vx_raster_quad(vx_raster *raster, const vx_quad *quad);
/* False if the box, in metres off the eye, is out of the picture or behind what has been drawn. */
bool vx_raster_may_show(const vx_raster *raster, vx_vec3 min, vx_vec3 max);
/* The point's pixel. False if it is out of the picture or hidden. */
bool vx_raster_project(const vx_raster *raster, vx_vec3 point, int *x, int *y);
/* Draws what is not hidden of a line onto the finished canvas. */
void vx_raster_line(const vx_raster *raster, vx_canvas *canvas, vx_vec3 from, vx_vec3 to,
                    uint32_t colour);
/* Likewise, but thicker, and what is hidden shows as dots. */
void vx_raster_bold_line(const vx_raster *raster, vx_canvas *canvas, vx_vec3 from, vx_vec3 to,
                         uint32_t colour);

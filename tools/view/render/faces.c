#include "view/render/faces.h"

#include "core/prefetch.h"
#include "view/render/shading.h"
#include "view/render/speck.h"

#define PLAIN_PIXELS 8.0f /* a block that looks no wider is drawn without its texture's detail */

typedef uint16_t shorts __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

enum { UNITS_PER_CELL = VX_UNITS_PER_BLOCK / VX_SHAPE_GRID, FETCHED_AHEAD = 24 /* faces */ };

/* What the faces that look one way multiply their corners' three values by. */
typedef struct lighting {
    float blocks, ambient, stars;
} lighting;

typedef struct pass {
    vx_faces *faces;
    const vx_drawing *drawing;
    const vx_block_types *types;
    lighting sides[VX_SIDE_COUNT];
    float slant[2]; /* pixels from the eye to the middle of the picture's side, and of its top */
} pass;

static lighting lighting_of(const vx_drawing *drawing, vx_side side) {
    const vx_client_sky *sky = &drawing->sky;
    const vx_vec3 normal = vx_i3_to_v3(vx_side_normal(side));
    const float relief = vx_relief(normal, drawing->vantage.up);
    const float to_sun = vx_v3_dot(normal, vx_v3(sky->sun[0], sky->sun[1], sky->sun[2]));
    /* Starlight favours a fixed direction, so that distant bodies look round. */
    const float to_stars = vx_v3_dot(normal, vx_v3(0.25f, 0.6f, 0.75f));
    return (lighting){relief / 255,
                      VX_DAYLIGHT * vx_brightness(sky->light) * relief * (1 + 0.2f * to_sun) / 255,
                      VX_STARLIGHT * sky->stars * (1 + 0.3f * to_stars) / 255};
}

/* Zeroes go between the numbers to widen them, which compilers do not think of. */
static inline vx_i4 widen(uint64_t four) {
    const shorts packed = (shorts)(halves){four, 0};
    return (vx_i4)__builtin_shufflevector(packed, (shorts){0}, 0, 8, 1, 9, 2, 10, 3, 11);
}

static inline vx_f4 lanes_of(const uint8_t bytes[4]) {
    uint32_t four;
    memcpy(&four, bytes, sizeof four);
    const vx_i4 in_place =
        (vx_i4)((((vx_u4){0} + four) >> 1) & (vx_u4){0x7f, 0x7f80, 0x7f8000, 0x7f800000});
    return vx_i4_to_f4(in_place) * (vx_f4){2, 0x1p-7f, 0x1p-15f, 0x1p-23f};
}

static inline vx_f4 light_of(const vx_face *face, const lighting *side) {
    const vx_f4 ambient = lanes_of(face->openness) * side->ambient;
    const vx_f4 stars = lanes_of(face->exposure) * side->stars;
    const vx_f4 sky = vx_f4_max(ambient, stars);
    if (face->glows)
        return vx_f4_max(lanes_of(face->light) * (1.0f / 255), sky);
    return sky + lanes_of(face->light) * side->blocks * (1 - sky);
}

static inline const vx_texture *texture_of(const pass *work, const vx_face *face) {
    const vx_texture **known =
        &work->faces->textures.items[face->type * VX_SIDE_COUNT + face->own_side];
    if (!*known)
        *known = vx_artwork_side(work->drawing->artwork, vx_block_type_of(work->types, face->type),
                                 face->own_side);
    return *known;
}

/* `origin` is a chunk's, in units off the eye. Whole numbers make a corner the same from every
 * chunk that shares it. */
static inline vx_f4 coordinates(const vx_face *face, vx_ivec3 origin, int axis) {
    uint64_t cells;
    memcpy(&cells, face->corners[axis], sizeof cells);
    return vx_i4_to_f4(widen(cells) * UNITS_PER_CELL + origin.v[axis]) *
           (1.0f / VX_UNITS_PER_BLOCK);
}

static inline vx_corners corners_of(const vx_raster *raster, const vx_face *face, vx_ivec3 origin) {
    const vx_f4 x = coordinates(face, origin, 0), y = coordinates(face, origin, 1),
                z = coordinates(face, origin, 2);
    const vx_vec3 *axes = raster->axes;
    return (vx_corners){x * axes[0].x + y * axes[0].y + z * axes[0].z,
                        x * axes[1].x + y * axes[1].y + z * axes[1].z,
                        x * axes[2].x + y * axes[2].y + z * axes[2].z};
}

static inline void draw_textured(const pass *work, const vx_face *face, const vx_corners *corners,
                                 vx_f4 light) {
    vx_quad quad;
    for (int i = 0; i < 4; i++)
        quad.corners[i] = vx_v3(corners->x[i], corners->y[i], corners->z[i]);
    memcpy(quad.light, &light, sizeof quad.light);
    for (int i = 0; i < 2; i++) {
        quad.u[i] = (float)face->u[i] / VX_SHAPE_GRID;
        quad.v[i] = (float)face->v[i] / VX_SHAPE_GRID;
    }
    quad.span = quad.tint[0] = quad.tint[1] = quad.tint[2] = 1;
    quad.texture = texture_of(work, face);
    quad.cut_out = face->cut_out;
    quad.glows = face->glows;
    vx_raster_quad(work->drawing->raster, &quad);
}

static inline void draw_plain(const pass *work, const vx_raster *raster, const vx_face *face,
                              const vx_speck *speck, vx_f4 light) {
    const uint32_t mean = texture_of(work, face)->texels[1];
    if (!face->cut_out || mean >> 31)
        vx_speck_fill(
            raster, speck,
            vx_lit_colour(mean, (light[0] + light[1] + light[2] + light[3]) / 4, face->glows));
}

static void draw_side(const pass *work, const vx_mesh *mesh, vx_ivec3 origin, vx_side side) {
    const vx_raster copy = *work->drawing->raster, *raster = &copy; /* which no store can alias */
    const int axis = (int)side / 2;
    const float plain_nearness = PLAIN_PIXELS / raster->focal;
    VX_EACH (face, &mesh->sides[side]) {
        vx_prefetch((const void *)((uintptr_t)face + FETCHED_AHEAD * sizeof *face));
        if ((origin.v[axis] + face->corners[axis][0] * UNITS_PER_CELL > 0) != (side % 2))
            continue;
        const vx_corners corners = corners_of(raster, face, origin);
        vx_speck speck = {0};
        if (!vx_speck_find(raster, &corners, &speck))
            continue;
        const vx_f4 light = light_of(face, &work->sides[side]);
        if (speck.nearness > 0 && speck.nearness < plain_nearness)
            draw_plain(work, raster, face, &speck, light);
        else
            draw_textured(work, face, &corners, light);
    }
}

static vx_vec3 off_eye(vx_ivec3 origin, vx_ivec3 cell) {
    return vx_v3_scale(vx_i3_to_v3(vx_i3_add(origin, vx_i3_scale(cell, UNITS_PER_CELL))),
                       1.0f / VX_UNITS_PER_BLOCK);
}

/* A quick test of the ball around a box against the picture's four sides. */
static bool is_out_of_sight(const pass *work, vx_vec3 min, vx_vec3 max) {
    const vx_raster *raster = work->drawing->raster;
    const vx_vec3 centre = vx_raster_to_eye(raster, vx_v3_scale(vx_v3_add(min, max), 0.5f));
    const float radius = vx_v3_length(vx_v3_sub(max, min)) / 2;
    return fabsf(centre.x) - centre.z * (float)raster->width / 2 > radius * work->slant[0] ||
           fabsf(centre.y) - centre.z * (float)raster->height / 2 > radius * work->slant[1];
}

static void draw_chunk(const pass *work, const vx_meshed_chunk *chunk, int limit) {
    const vx_pos eye = work->drawing->vantage.eye;
    const vx_ivec3 apart = vx_i3_sub(chunk->pos, eye.chunk);
    if (!vx_coordinates_within(apart, -limit, limit + 1))
        return;
    const vx_ivec3 origin = vx_i3_sub(vx_i3_scale(apart, VX_UNITS_PER_CHUNK), eye.offset);
    const vx_vec3 min = off_eye(origin, chunk->mesh.min), max = off_eye(origin, chunk->mesh.max);
    if (is_out_of_sight(work, min, max) || !vx_raster_may_show(work->drawing->raster, min, max))
        return;
    unsigned facing = 0;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        if (side % 2 ? max.v[side / 2] > 0 : min.v[side / 2] <= 0) {
            facing |= 1U << side;
            vx_prefetch_range(chunk->mesh.sides[side].items,
                              VX_MIN(chunk->mesh.sides[side].count, FETCHED_AHEAD) *
                                  sizeof(vx_face));
        }
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        if (facing >> side & 1)
            draw_side(work, &chunk->mesh, origin, side);
}

void vx_faces_draw(vx_faces *faces, const vx_meshes *meshes, const vx_drawing *drawing) {
    const vx_raster *raster = drawing->raster;
    pass work = {faces, drawing, .types = meshes->world->types,
                 .slant = {hypotf(raster->focal, (float)raster->width / 2),
                           hypotf(raster->focal, (float)raster->height / 2)}};
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        work.sides[side] = lighting_of(drawing, side);
    const size_t slots = work.types->all.count * VX_SIDE_COUNT;
    vx_array_reserve(&faces->textures, slots);
    for (size_t i = 0; i < slots; i++)
        faces->textures.items[i] = NULL;
    VX_EACH (chunk, &meshes->drawable)
        draw_chunk(&work, *chunk, meshes->distance + 1);
}

void vx_faces_free(vx_faces *faces) {
    vx_array_free(&faces->textures);
}

#include "view/render/mesh.h"

#include "view/render/shading.h"
#include "view/render/starlight.h"

enum { GRID = VX_SHAPE_GRID, MIDDLE = VX_LIGHT_CHUNKS / 2 };

static const int chunk_steps[VX_SIDE_COUNT] = {1, -1, 3, -3, 9, -9};
static const int block_steps[3] = {1, VX_LIGHT_SIDE, VX_LIGHT_SIDE *VX_LIGHT_SIDE};

/* The arrays hold the chunk and one block all round, by vx_light_index(). */
typedef struct mesher {
    const vx_block_looks *looks;
    const vx_voxels *const *around;
    vx_block blocks[VX_LIGHT_VOLUME];
    bool walls[VX_LIGHT_VOLUME];
    uint8_t levels[VX_LIGHT_VOLUME], exposure[VX_LIGHT_VOLUME];
    bool levels_known;
    vx_mesh mesh;
} mesher;

static const vx_block_look *look_of(const vx_block_looks *looks, vx_block block) {
    return &looks->types[vx_block_type_number(block)];
}

static bool is_all_wall(const vx_block_looks *looks, const vx_voxels *voxels) {
    if (!voxels)
        return true;
    if (voxels->bits == 0)
        return vx_block_is_wall(looks, voxels->uniform);
    for (size_t i = 0; i < voxels->palette_count; i++)
        if (!vx_block_is_wall(looks, voxels->palette[i]))
            return false;
    return true;
}

bool vx_mesh_is_surely_empty(const vx_block_looks *looks,
                             const vx_voxels *const around[VX_LIGHT_CHUNKS]) {
    const vx_voxels *middle = around[MIDDLE];
    if (middle->bits == 0 && look_of(looks, middle->uniform)->shape.count == 0)
        return true;
    for (int side = 0; side < VX_SIDE_COUNT; side++)
        if (!is_all_wall(looks, around[MIDDLE + chunk_steps[side]]))
            return false;
    return is_all_wall(looks, middle);
}

static void unpack(mesher *work) {
    for (int z = -1; z <= VX_CHUNK_SIDE; z++) {
        for (int y = -1; y <= VX_CHUNK_SIDE; y++) {
            for (int x = -1; x <= VX_CHUNK_SIDE; x++) {
                const vx_ivec3 chunk = vx_chunk_of_block(vx_i3(x, y, z));
                const vx_voxels *voxels =
                    work->around[MIDDLE + chunk.x + 3 * chunk.y + 9 * chunk.z];
                const unsigned cell = vx_light_index(x, y, z);
                if (voxels)
                    work->blocks[cell] = vx_voxels_get(voxels, vx_block_index(vx_i3(x, y, z)));
                work->walls[cell] = !voxels || vx_block_is_wall(work->looks, work->blocks[cell]);
            }
        }
    }
}

/* Put off until the first face, as buried chunks have none. */
static void need_levels(mesher *work) {
    if (work->levels_known)
        return;
    vx_light_scratch *scratch = vx_light_scratch_create();
    vx_light_compute(work->looks->light, work->around, scratch, work->levels);
    vx_light_scratch_destroy(scratch);
    vx_starlight_compute(work->looks, work->around, work->exposure);
    work->levels_known = true;
}

/* The mean of the open blocks that meet at a corner of `cell`, darker for each closed one. An
 * emitter shades nothing. The lanes are a face's light, openness and exposure, from 0 to 1. */
static vx_f4 corner_light(const mesher *work, int cell, int step_a, int step_b) {
    static const float openness[] = {0, 0.55f, 0.68f, 0.82f, 1};
    const int cells[] = {cell, cell + step_a, cell + step_b, cell + step_a + step_b};
    const bool sealed = work->walls[cells[1]] && work->walls[cells[2]];
    int open = 0, sum = 0, exposure = 0;
    for (int i = 0; i < (sealed ? 3 : 4); i++) {
        open += !work->walls[cells[i]] || work->levels[cells[i]];
        sum += work->levels[cells[i]];
        exposure = VX_MAX(exposure, work->exposure[cells[i]]);
    }
    const float light = sum ? vx_brightness((float)sum / (float)open) : 0;
    return (vx_f4){light, 1, (float)exposure / 255, 0} * openness[open];
}

/* Blends the four corners of the block `cell`, so that partial faces match their neighbours. */
static vx_i4 light_at(const mesher *work, int cell, int axis, vx_ivec3 point) {
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    vx_f4 light = {0};
    for (int i = 0; i < 4; i++) {
        const int weight =
            (i & 1 ? point.v[a] : GRID - point.v[a]) * (i & 2 ? point.v[b] : GRID - point.v[b]);
        if (weight)
            light +=
                (float)weight * corner_light(work, cell, i & 1 ? block_steps[a] : -block_steps[a],
                                             i & 2 ? block_steps[b] : -block_steps[b]);
    }
    return vx_f4_to_i4(light * (255.0f / (GRID * GRID)));
}

static vx_ivec3 box_corner(const vx_shape_box *box, vx_side side, int corner) {
    const unsigned far = vx_side_corner(side, corner);
    return vx_i3((far & 1 ? box->max : box->min)[0], (far & 2 ? box->max : box->min)[1],
                 (far & 4 ? box->max : box->min)[2]);
}

/* A box shows the part of the texture that a whole cube has there. It runs toward `corner`. */
static void map_texture(const vx_shape_box *box, vx_side side, int corner, uint8_t range[2]) {
    const unsigned start = vx_side_corner(side, 0), bit = start ^ vx_side_corner(side, corner);
    const unsigned axis = bit / 2;
    range[0] = start & bit ? GRID - box->max[axis] : box->min[axis];
    range[1] = start & bit ? GRID - box->min[axis] : box->max[axis];
}

static vx_side turn_side(vx_side side, unsigned orientation) {
    if (orientation == 0)
        return side;
    const vx_ivec3 normal = vx_orientation_apply(orientation, vx_side_normal(side));
    return (vx_side)(2 * abs(normal.y) + 4 * abs(normal.z) + (normal.x + normal.y + normal.z < 0));
}

/* Clear cubes of one type join up, like one thick pane. */
static bool hides(const mesher *work, int neighbour, vx_block block) {
    return work->walls[neighbour] ||
           (vx_block_type_number(work->blocks[neighbour]) == vx_block_type_number(block) &&
            look_of(work->looks, block)->flags & VX_BLOCK_FULL_CUBE);
}

static void add_face(mesher *work, vx_ivec3 at, const vx_shape_box *box, vx_side own_side) {
    const int cell = (int)vx_light_index(at.x, at.y, at.z);
    const vx_block block = work->blocks[cell];
    const vx_side side = turn_side(own_side, vx_block_orientation(block));
    const int axis = (int)side / 2, neighbour = cell + (side % 2 ? -1 : 1) * block_steps[axis];
    const bool outer = own_side % 2 ? box->min[own_side / 2] == 0 : box->max[own_side / 2] == GRID;
    if (outer && hides(work, neighbour, block))
        return;
    need_levels(work);
    vx_face face = {.type = vx_block_type_number(block),
                    .own_side = (uint8_t)own_side,
                    .cut_out = !(look_of(work->looks, block)->flags & VX_BLOCK_OPAQUE)};
    const int emitted = vx_light_emitted(work->looks->light[face.type]);
    face.glows = emitted >= VX_MAX(work->levels[cell], 1);
    map_texture(box, own_side, 1, face.u);
    map_texture(box, own_side, 3, face.v);
    /* An inner face is lit from within, unless its own block lets no light in. */
    const bool dark_within =
        work->levels[cell] == 0 && vx_light_loss(work->looks->light[face.type]) > 1;
    const int lit_from = outer || dark_within ? neighbour : cell;
    const vx_ivec3 centre = vx_i3(GRID / 2, GRID / 2, GRID / 2);
    vx_mesh *mesh = &work->mesh;
    for (int i = 0; i < 4; i++) {
        const vx_ivec3 unturned = vx_i3_sub(box_corner(box, own_side, i), centre);
        const vx_ivec3 point =
            vx_i3_add(vx_orientation_apply(vx_block_orientation(block), unturned), centre);
        const vx_i4 light = light_at(work, lit_from, axis, point);
        face.light[i] =
            face.glows ? (uint8_t)(255 * sqrtf((float)emitted / VX_MAX_LIGHT)) : (uint8_t)light[0];
        face.openness[i] = (uint8_t)light[1];
        face.exposure[i] = (uint8_t)light[2];
        for (int k = 0; k < 3; k++) {
            face.corners[k][i] = (int16_t)(at.v[k] * GRID + point.v[k]);
            mesh->min.v[k] = VX_MIN(mesh->min.v[k], face.corners[k][i]);
            mesh->max.v[k] = VX_MAX(mesh->max.v[k], face.corners[k][i]);
        }
    }
    vx_array_push(&mesh->sides[side], face);
    mesh->count++;
}

vx_mesh vx_mesh_build(const vx_block_looks *looks, const vx_voxels *const around[VX_LIGHT_CHUNKS]) {
    mesher work = {
        .looks = looks, .around = around, .mesh.min = {{INT16_MAX, INT16_MAX, INT16_MAX}}};
    unpack(&work);
    for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++) {
        const vx_ivec3 at = vx_block_at_index(vx_i3(0, 0, 0), index);
        const vx_shape *shape =
            &look_of(looks, work.blocks[vx_light_index(at.x, at.y, at.z)])->shape;
        for (int box = 0; box < shape->count; box++)
            for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
                add_face(&work, at, &shape->boxes[box], side);
    }
    return work.mesh;
}

void vx_mesh_free(vx_mesh *mesh) {
    for (int side = 0; side < VX_SIDE_COUNT; side++)
        vx_array_free(&mesh->sides[side]);
    *mesh = (vx_mesh){0};
}

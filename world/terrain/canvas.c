#include "world/terrain/canvas.h"

vx_paint vx_canvas_paint(vx_canvas *canvas, vx_block block) {
    if (!canvas->count) {
        canvas->blocks[canvas->count++] = VX_AIR;
        memset(canvas->choices, 0, sizeof canvas->choices);
    }
    size_t choice = 0;
    while (choice < canvas->count && canvas->blocks[choice] != block)
        choice++;
    if (choice == canvas->count && choice < VX_CANVAS_CHOICES) {
        canvas->blocks[canvas->count++] = block;
    } else if (choice == VX_CANVAS_CHOICES && !canvas->overflowed) {
        canvas->voxels = vx_voxels_pack(canvas->blocks, canvas->count, canvas->choices);
        canvas->overflowed = true;
    }
    return (vx_paint){block, (uint8_t)choice};
}

static bool is_air(const vx_canvas *canvas, unsigned index) {
    return (canvas->overflowed ? vx_voxels_get(&canvas->voxels, index)
                               : canvas->blocks[canvas->choices[index]]) == VX_AIR;
}

static vx_block turned(const vx_structure_block *entry, unsigned orientation) {
    if (!entry->turns)
        return entry->block;
    return vx_block_make(vx_block_type_number(entry->block),
                         vx_orientation_compose(vx_block_orientation(entry->block), orientation));
}

/* One of a structure's own axes: which of its cells lie in the chunk, and their indices there. */
typedef struct span {
    int first, last, stride;
} span;

/* `start` is the place of cell 0 0 0 in the chunk, and `way` is where the axis points. */
static span span_of(vx_ivec3 start, vx_ivec3 way, int size) {
    const int axis = way.x ? 0 : way.y ? 1 : 2, sign = way.v[axis];
    const int first = sign > 0 ? -start.v[axis] : start.v[axis] - (VX_CHUNK_SIDE - 1);
    return (span){VX_MAX(first, 0), VX_MIN(first + VX_CHUNK_SIDE, size) - 1,
                  sign * (1 << VX_CHUNK_BITS * axis)};
}

void vx_canvas_draw(vx_canvas *canvas, vx_ivec3 chunk, const vx_structures *structures,
                    const vx_placement *placement) {
    const vx_structure_shape *shape = &structures->shapes.items[placement->variant->shape];
    const unsigned orientation = placement->orientation;
    const vx_ivec3 size = shape->size,
                   foot = vx_i3(-(size.x / 2), -placement->variant->sink, -(size.z / 2));
    const vx_ivec3 start = vx_i3_add(vx_i3_sub(placement->root, vx_i3_scale(chunk, VX_CHUNK_SIDE)),
                                     vx_orientation_apply(orientation, foot));
    const span xs = span_of(start, vx_orientation_apply(orientation, vx_i3(1, 0, 0)), size.x),
               ys = span_of(start, vx_orientation_apply(orientation, vx_i3(0, 1, 0)), size.y),
               zs = span_of(start, vx_orientation_apply(orientation, vx_i3(0, 0, 1)), size.z);
    const int origin = start.x + VX_CHUNK_SIDE * (start.y + VX_CHUNK_SIDE * start.z);
    vx_paint paints[VX_MAX_STRUCTURE_PALETTE];
    bool ready[VX_MAX_STRUCTURE_PALETTE];
    memset(ready, 0, shape->palette.count);
    for (int y = ys.first; y <= ys.last; y++)
        for (int z = zs.first; z <= zs.last; z++) {
            const uint16_t *row = &shape->cells[(size_t)(y * size.z + z) * (size_t)size.x];
            for (int x = xs.first; x <= xs.last; x++) {
                const vx_structure_block *entry = &shape->palette.items[row[x]];
                if (entry->effect == VX_CELL_KEEPS)
                    continue;
                if (!ready[row[x]])
                    paints[row[x]] = vx_canvas_paint(canvas, turned(entry, orientation));
                ready[row[x]] = true;
                const unsigned index =
                    (unsigned)(origin + x * xs.stride + y * ys.stride + z * zs.stride);
                if (entry->effect == VX_CELL_REPLACES || is_air(canvas, index))
                    vx_canvas_set(canvas, index, paints[row[x]]);
            }
        }
}

vx_voxels vx_canvas_finish(vx_canvas *canvas) {
    if (!canvas->overflowed)
        return canvas->count ? vx_voxels_pack(canvas->blocks, canvas->count, canvas->choices)
                             : (vx_voxels){0};
    return canvas->voxels;
}

/* The actors sorted by cubes of space. Sorting them anew for each frame is cheaper than searching
 * lists that are scattered in memory. */
#pragma once

#include "core/array.h"
#include "core/vec.h"

enum { VX_CELL_BITS = 7 }; /* of metres */

typedef struct vx_filed_actor {
    vx_ivec3 metres; /* rounded down */
    uint32_t slot;
} vx_filed_actor;

/* All zeroes at the start. Cells that hash alike share a range. */
typedef struct vx_cells {
    VX_ARRAY(vx_filed_actor) sorted;
    VX_ARRAY(uint32_t) starts; /* of each range, and then the end */
} vx_cells;

/* It leaves out those whose slot is UINT32_MAX. */
void vx_cells_sort(vx_cells *cells, const vx_filed_actor *actors, size_t count);
void vx_cells_free(vx_cells *cells);

/* The cell's actors are from `range[0]` to before `range[1]`. */
static inline uint32_t *vx_cells_range(const vx_cells *cells, vx_ivec3 cell) {
    uint32_t hash = (uint32_t)cell.x * 0x9e3779b1u + (uint32_t)cell.y * 0x85ebca77u +
                    (uint32_t)cell.z * 0xc2b2ae3du;
    hash = (hash ^ hash >> 15) * 0x27d4eb2fu;
    return &cells->starts.items[(uint64_t)hash * (cells->starts.count - 1) >> 32];
}

/* Files actors' slots by cubes of space. */
#pragma once

#include "core/array.h"
#include "core/map.h"

enum { VX_CELL_BITS = 14 }; /* of a pose's units: 128 m */

typedef VX_ARRAY(uint32_t) vx_slot_list;

typedef struct vx_filing {
    vx_ivec3 cell;
    uint32_t place; /* in that cell's list, from 1; 0 while it is not filed */
} vx_filing;

/* All zeroes is empty. */
typedef struct vx_cells {
    vx_map lists;
    VX_ARRAY(vx_slot_list *) spare;
    VX_ARRAY(vx_filing) by_slot;
} vx_cells;

static inline vx_ivec3 vx_cell_of(const int64_t position[3]) {
    return vx_i3((int32_t)(position[0] >> VX_CELL_BITS), (int32_t)(position[1] >> VX_CELL_BITS),
                 (int32_t)(position[2] >> VX_CELL_BITS));
}

/* NULL if it is empty. */
static inline const vx_slot_list *vx_cells_at(const vx_cells *cells, vx_ivec3 cell) {
    return vx_map_get(&cells->lists, vx_key_ivec3(cell));
}

/* Takes it out of the cell that it was in. */
void vx_cells_file(vx_cells *cells, uint32_t slot, vx_ivec3 cell);
void vx_cells_remove(vx_cells *cells, uint32_t slot);
void vx_cells_free(vx_cells *cells);

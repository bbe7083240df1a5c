#include "server/snapshots/cells.h"

static uint32_t *range_of(const vx_cells *cells, const vx_filed_actor *actor) {
    return vx_cells_range(cells, vx_i3_shift_down(actor->metres, VX_CELL_BITS));
}

void vx_cells_sort(vx_cells *cells, const vx_filed_actor *actors, size_t count) {
    const size_t ranges = count / 2 + 1;
    vx_array_reserve(&cells->sorted, count);
    vx_array_reserve(&cells->starts, ranges + 1);
    cells->starts.count = ranges + 1;
    uint32_t *starts = cells->starts.items;
    memset(starts, 0, cells->starts.count * sizeof *starts);
    for (const vx_filed_actor *actor = actors; actor < actors + count; actor++)
        *range_of(cells, actor) += actor->slot != UINT32_MAX;
    for (size_t i = 1; i <= ranges; i++)
        starts[i] += starts[i - 1];
    /* Each range is filled from its end, which so becomes its start. */
    for (const vx_filed_actor *actor = actors; actor < actors + count; actor++)
        if (actor->slot != UINT32_MAX)
            cells->sorted.items[--*range_of(cells, actor)] = *actor;
    cells->sorted.count = starts[ranges];
}

void vx_cells_free(vx_cells *cells) {
    vx_array_free(&cells->sorted);
    vx_array_free(&cells->starts);
}

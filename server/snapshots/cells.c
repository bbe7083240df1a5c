#include "server/snapshots/cells.h"

void vx_cells_file(vx_cells *cells, uint32_t slot, vx_ivec3 cell) {
    while (cells->by_slot.count <= slot)
        vx_array_push(&cells->by_slot, (vx_filing){0});
    vx_cells_remove(cells, slot);
    vx_slot_list *list = vx_map_get(&cells->lists, vx_key_ivec3(cell));
    if (!list) {
        list = cells->spare.count ? cells->spare.items[--cells->spare.count] : VX_NEW(vx_slot_list);
        vx_map_put(&cells->lists, vx_key_ivec3(cell), list);
    }
    vx_array_push(list, slot);
    cells->by_slot.items[slot] = (vx_filing){cell, (uint32_t)list->count};
}

void vx_cells_remove(vx_cells *cells, uint32_t slot) {
    vx_filing *filing = &cells->by_slot.items[slot];
    if (!filing->place)
        return;
    vx_slot_list *list = vx_map_get(&cells->lists, vx_key_ivec3(filing->cell));
    VX_ASSERT(list);
    cells->by_slot.items[list->items[list->count - 1]].place = filing->place;
    vx_array_swap_remove(list, filing->place - 1);
    filing->place = 0;
    if (list->count == 0) {
        vx_map_remove(&cells->lists, vx_key_ivec3(filing->cell));
        vx_array_push(&cells->spare, list);
    }
}

static void free_list(vx_slot_list *list) {
    vx_array_free(list);
    free(list);
}

void vx_cells_free(vx_cells *cells) {
    VX_MAP_EACH (entry, &cells->lists)
        free_list(entry->value);
    VX_EACH (list, &cells->spare)
        free_list(*list);
    vx_map_free(&cells->lists);
    vx_array_free(&cells->spare);
    vx_array_free(&cells->by_slot);
}

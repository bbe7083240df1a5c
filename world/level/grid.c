#include "world/level/grid.h"

static vx_key cell_key(const vx_actor_grid *grid, const vx_actor *actor) {
    return vx_key_ivec3(vx_i3_shift_down(actor->chunk, grid->bits));
}

void vx_actor_grid_add(vx_actor_grid *grid, vx_actor *actor) {
    vx_key key = cell_key(grid, actor);
    vx_actor_list *cell = vx_map_get(&grid->cells, key);
    if (!cell) {
        cell = grid->spare.count ? grid->spare.items[--grid->spare.count] : VX_NEW(vx_actor_list);
        vx_map_put(&grid->cells, key, cell);
    }
    actor->grid_index[grid->which] = (uint32_t)cell->count;
    vx_array_push(cell, actor);
}

void vx_actor_grid_remove(vx_actor_grid *grid, const vx_actor *actor) {
    vx_key key = cell_key(grid, actor);
    vx_actor_list *cell = vx_map_get(&grid->cells, key);
    VX_ASSERT(cell);
    uint32_t index = actor->grid_index[grid->which];
    cell->items[cell->count - 1]->grid_index[grid->which] = index;
    vx_array_swap_remove(cell, index);
    if (cell->count == 0) {
        vx_map_remove(&grid->cells, key);
        vx_array_push(&grid->spare, cell);
    }
}

enum { CELLS_AT_ONCE = 32 };

/* In stages, so that the misses of each overlap. */
static void search_cells(const vx_actor_grid *grid, const vx_key *keys, size_t count,
                         vx_actor_list *found) {
    const vx_actor_list *cells[CELLS_AT_ONCE];
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        cells[filled] = vx_map_get(&grid->cells, keys[i]);
        vx_prefetch(cells[filled]);
        filled += cells[filled] != NULL;
    }
    for (size_t i = 0; i < filled; i++)
        vx_prefetch_range(cells[i]->items, VX_MIN(cells[i]->count, 32) * sizeof(vx_actor *));
    for (size_t i = 0; i < filled; i++) {
        vx_array_reserve(found, found->count + cells[i]->count);
        memcpy(found->items + found->count, cells[i]->items, cells[i]->count * sizeof(vx_actor *));
        found->count += cells[i]->count;
    }
}

static void keep_within(vx_actor_list *found, size_t first, vx_pos centre, float radius) {
    enum { AHEAD = 16 };
    size_t kept = first;
    for (size_t i = first; i < VX_MIN(first + AHEAD, found->count); i++)
        vx_actor_prefetch(found->items[i]);
    for (size_t i = first; i < found->count; i++) {
        if (i + AHEAD < found->count)
            vx_actor_prefetch(found->items[i + AHEAD]);
        vx_actor *actor = found->items[kept] = found->items[i];
        vx_vec3 delta = vx_pos_delta(centre, actor->motion.position);
        kept += (vx_v3_dot(delta, delta) <= radius * radius) & (actor->state == VX_ACTOR_ALIVE);
    }
    found->count = kept;
}

void vx_actor_grid_search(const vx_actor_grid *grid, vx_pos centre, float radius,
                          vx_actor_list *found) {
    /* The margin covers actors that have moved since they were filed. */
    float reach = radius + 2;
    vx_vec3 corner = vx_v3(reach, reach, reach);
    vx_ivec3 low = vx_i3_shift_down(vx_pos_move(centre, vx_v3_scale(corner, -1)).chunk, grid->bits);
    vx_ivec3 high = vx_i3_shift_down(vx_pos_move(centre, corner).chunk, grid->bits);
    const size_t first = found->count;
    vx_key keys[CELLS_AT_ONCE];
    size_t count = 0;
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++) {
                keys[count] = vx_key_ivec3(vx_i3(x, y, z));
                vx_prefetch(vx_map_place(&grid->cells, keys[count]));
                if (++count == CELLS_AT_ONCE) {
                    search_cells(grid, keys, count, found);
                    count = 0;
                }
            }
    search_cells(grid, keys, count, found);
    keep_within(found, first, centre, radius);
}

static void free_cell(vx_actor_list *cell) {
    vx_array_free(cell);
    free(cell);
}

void vx_actor_grid_free(vx_actor_grid *grid) {
    VX_MAP_EACH (entry, &grid->cells)
        free_cell(entry->value);
    VX_EACH (cell, &grid->spare)
        free_cell(*cell);
    vx_map_free(&grid->cells);
    vx_array_free(&grid->spare);
}

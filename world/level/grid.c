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

static void add_within(const vx_actor_list *cell, vx_pos centre, float radius,
                       vx_actor_list *found) {
    vx_array_reserve(found, found->count + cell->count);
    vx_actor **end = found->items + found->count;
    /* Without a branch, so that the waits for the actors' memory overlap. */
    for (size_t i = 0; i < cell->count; i++) {
        const vx_actor *actor = *end = cell->items[i];
        const vx_vec3 delta = vx_pos_delta(centre, actor->motion.position);
        end += (vx_v3_dot(delta, delta) <= radius * radius) & (actor->state == VX_ACTOR_ALIVE) &
               !actor->hidden;
    }
    found->count = (size_t)(end - found->items);
}

void vx_actor_grid_search(const vx_actor_grid *grid, vx_pos centre, float radius,
                          vx_actor_list *found) {
    /* The margin covers actors that have moved since they were filed. */
    float reach = radius + 2;
    vx_vec3 corner = vx_v3(reach, reach, reach);
    vx_ivec3 low = vx_i3_shift_down(vx_pos_move(centre, vx_v3_scale(corner, -1)).chunk, grid->bits);
    vx_ivec3 high = vx_i3_shift_down(vx_pos_move(centre, corner).chunk, grid->bits);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++) {
                const vx_actor_list *cell = vx_map_get(&grid->cells, vx_key_ivec3(vx_i3(x, y, z)));
                if (cell)
                    add_within(cell, centre, radius, found);
            }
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

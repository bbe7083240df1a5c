#include "world/light/light.h"
#include "world/light/cells.h"

static void free_cell(vx_light_cell *cell) {
    if (cell)
        free(cell->levels);
    free(cell);
}

/* Most chunks come and go far from any cell. One look-up by area finds that out. */
enum { AREA_BITS = 2 };

static vx_ivec3 area_of(vx_ivec3 chunk) {
    return vx_i3_shift_down(chunk, AREA_BITS);
}

static void count_cell(vx_light *light, vx_ivec3 chunk, int change) {
    const vx_ivec3 low = area_of(vx_i3_sub(chunk, vx_i3(1, 1, 1)));
    const vx_ivec3 high = area_of(vx_i3_add(chunk, vx_i3(1, 1, 1)));
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++) {
                const vx_key key = vx_key_ivec3(vx_i3(x, y, z));
                const intptr_t count = (intptr_t)vx_map_get(&light->near_cells, key) + change;
                if (count)
                    vx_map_put(&light->near_cells, key, (void *)count);
                else
                    vx_map_remove(&light->near_cells, key);
            }
}

static void forget(vx_light *light, vx_ivec3 chunk) {
    vx_light_cell *cell = vx_map_remove(&light->cells, vx_key_ivec3(chunk));
    if (cell)
        count_cell(light, chunk, -1);
    free_cell(cell);
}

static void forget_all(vx_light *light) {
    VX_MAP_EACH (entry, &light->cells)
        free_cell(entry->value);
    vx_map_free(&light->cells);
    vx_map_free(&light->near_cells);
}

static void follow_types(vx_light *light) {
    const vx_block_types *types = light->world->types;
    if (light->table && light->types_revision == types->revision)
        return;
    forget_all(light);
    free(light->table);
    light->table = vx_light_table_create(types);
    light->types_revision = types->revision;
}

/* Whether light can pass between the block and any part of its own or a neighbouring chunk. */
static bool within_reach(vx_ivec3 block, vx_ivec3 chunk) {
    int steps = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int from_low = block.v[axis] - chunk.v[axis] * VX_CHUNK_SIDE;
        steps += VX_MAX(-from_low, 0) + VX_MAX(from_low - (VX_CHUNK_SIDE - 1), 0);
    }
    return steps <= VX_LIGHT_REACH;
}

static void on_block(vx_world_watcher *watcher, const vx_block_change *change) {
    vx_light *light = VX_CONTAINER_OF(watcher, vx_light, watcher);
    follow_types(light);
    if (light->cells.count == 0 || light->table[vx_block_type_number(change->before)] ==
                                       light->table[vx_block_type_number(change->after)])
        return;
    const vx_ivec3 middle = vx_chunk_of_block(change->at);
    if (vx_map_get(&light->cells, vx_key_ivec3(middle)) &&
        light->repairs_this_step++ < VX_LIGHT_REPAIRS_PER_STEP &&
        vx_light_repair(light, change->at))
        return;
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_ivec3 chunk = vx_i3_add(middle, vx_light_chunk_offset(i));
        if (within_reach(change->at, chunk))
            forget(light, chunk);
    }
}

static void on_chunk(vx_world_watcher *watcher, vx_ivec3 chunk) {
    vx_light *light = VX_CONTAINER_OF(watcher, vx_light, watcher);
    if (!vx_map_get(&light->near_cells, vx_key_ivec3(area_of(chunk))))
        return;
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++)
        forget(light, vx_i3_add(chunk, vx_light_chunk_offset(i)));
}

static void destroy(vx_world_watcher *watcher) {
    vx_light *light = VX_CONTAINER_OF(watcher, vx_light, watcher);
    forget_all(light);
    free(light->table);
    vx_light_scratch_destroy(light->scratch);
    vx_array_free(&light->dimming);
    vx_array_free(&light->brightening);
    free(light);
}

/* NULL until somebody asks for a level. */
static vx_light *light_of(const vx_world *world) {
    return world->light ? VX_CONTAINER_OF(world->light, vx_light, watcher) : NULL;
}

static vx_light *start(vx_world *world) {
    vx_light *light = VX_NEW(vx_light);
    light->watcher = (vx_world_watcher){on_block, on_chunk, destroy};
    light->world = world;
    light->scratch = vx_light_scratch_create();
    world->light = &light->watcher;
    return light;
}

static uint8_t *without_border(const uint8_t levels[VX_LIGHT_VOLUME]) {
    uint8_t *inner = vx_alloc(VX_CHUNK_VOLUME, 1);
    for (int z = 0; z < VX_CHUNK_SIDE; z++)
        for (int y = 0; y < VX_CHUNK_SIDE; y++)
            memcpy(inner + vx_block_index(vx_i3(0, y, z)), levels + vx_light_index(0, y, z),
                   VX_CHUNK_SIDE);
    return inner;
}

static vx_light_cell *compute_cell(vx_light *light, const vx_chunk *chunk) {
    const vx_voxels *around[VX_LIGHT_CHUNKS];
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_chunk *near =
            vx_world_chunk(light->world, vx_i3_add(chunk->pos, vx_light_chunk_offset(i)));
        around[i] = near ? &near->voxels : NULL;
    }
    vx_light_cell *cell = VX_NEW(vx_light_cell);
    cell->chunk = chunk;
    uint8_t levels[VX_LIGHT_VOLUME];
    if (vx_light_compute(light->table, around, light->scratch, levels))
        cell->levels = without_border(levels);
    if (light->cells.count == VX_LIGHT_MAX_KEPT)
        forget_all(light);
    vx_map_put(&light->cells, vx_key_ivec3(chunk->pos), cell);
    count_cell(light, chunk->pos, 1);
    light->computed++;
    return cell;
}

int vx_light_at(vx_world *world, vx_ivec3 block) {
    vx_light *light =
        world->light ? VX_CONTAINER_OF(world->light, vx_light, watcher) : start(world);
    follow_types(light);
    vx_light_cell *cell = vx_map_get(&light->cells, vx_key_ivec3(vx_chunk_of_block(block)));
    if (!cell) {
        const vx_chunk *chunk = vx_world_chunk(world, vx_chunk_of_block(block));
        if (!chunk)
            return 0;
        cell = compute_cell(light, chunk);
    }
    cell->used = true;
    const unsigned index = vx_block_index(block);
    const int level = cell->levels ? cell->levels[index] : 0;
    if (level >= world->ambient)
        return level;
    const vx_block inside = vx_voxels_get(&cell->chunk->voxels, index);
    return VX_MAX(level, world->ambient - vx_block_type_of(world->types, inside)->light_blocked);
}

bool vx_light_is_known(const vx_world *world, vx_ivec3 block) {
    if (!vx_block_in_world(block))
        return false;
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_ivec3 chunk = vx_i3_add(vx_chunk_of_block(block), vx_light_chunk_offset(i));
        if (within_reach(block, chunk) && vx_chunk_in_world(chunk) && !vx_world_chunk(world, chunk))
            return false;
    }
    return true;
}

static void sweep(vx_light *light) {
    vx_map kept = {0};
    VX_MAP_EACH (entry, &light->cells) {
        vx_light_cell *cell = entry->value;
        if (cell->used) {
            cell->used = false;
            vx_map_put(&kept, entry->key, cell);
        } else {
            count_cell(light, vx_ivec3_of_key(entry->key), -1);
            free_cell(cell);
        }
    }
    vx_map_free(&light->cells);
    light->cells = kept;
}

void vx_light_step(vx_world *world) {
    vx_light *light = light_of(world);
    if (!light)
        return;
    light->repairs_this_step = 0;
    if (++light->steps % VX_LIGHT_KEPT_STEPS == 0)
        sweep(light);
}

vx_light_stats vx_light_stats_of(const vx_world *world) {
    const vx_light *light = light_of(world);
    return light ? (vx_light_stats){light->cells.count, light->computed} : (vx_light_stats){0};
}

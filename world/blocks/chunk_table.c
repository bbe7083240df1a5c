#include "world/blocks/chunk_table.h"

vx_chunk *vx_chunk_table_add(vx_chunk_table *table, vx_ivec3 pos) {
    vx_chunk_group *group = vx_chunk_table_group(table, pos);
    if (!group) {
        group = VX_NEW(vx_chunk_group);
        vx_map_put(&table->groups, vx_key_of_group(pos), group);
    }
    vx_chunk *chunk = &group->chunks[vx_place_in_group(pos)];
    VX_ASSERT(!chunk->present);
    *chunk = (vx_chunk){.pos = pos, .present = true};
    group->present |= UINT64_C(1) << vx_place_in_group(pos);
    table->count++;
    return chunk;
}

static void clear(vx_chunk *chunk) {
    vx_voxels_free(&chunk->voxels);
    free(chunk->field);
    *chunk = (vx_chunk){0};
}

void vx_chunk_table_remove(vx_chunk_table *table, vx_chunk *chunk) {
    const vx_ivec3 pos = chunk->pos;
    vx_chunk_group *group = vx_chunk_table_group(table, pos);
    clear(chunk);
    table->count--;
    group->present &= ~(UINT64_C(1) << vx_place_in_group(pos));
    if (!group->present)
        free(vx_map_remove(&table->groups, vx_key_of_group(pos)));
}

void vx_chunk_table_free(vx_chunk_table *table) {
    VX_EACH_CHUNK (chunk, table)
        clear(chunk);
    VX_MAP_EACH (entry, &table->groups)
        free(entry->value);
    vx_map_free(&table->groups);
    table->count = 0;
}

void vx_chunk_sweep_advance(vx_chunk_sweep *sweep, const vx_chunk_table *table) {
    const size_t places = VX_MAX(vx_chunk_table_places(table), VX_SWEEP_STEPS);
    sweep->place = sweep->end < places ? sweep->end : 0;
    sweep->end = sweep->place + places / VX_SWEEP_STEPS;
}

#include "world/components/touched_index.h"

enum { MAX_CHUNKS_PER_SPAN = 8, FILTER_WORDS_PER_SPAN = 4 };

static size_t filter_bit(const vx_touched_index *index, vx_ivec3 chunk) {
    return (uint64_t)vx_cell_key(chunk) * (index->filter.count * 64) >> 32;
}

static void file_span(vx_touched_index *index, uint32_t number) {
    const vx_block_span *span = &index->spans.items[number];
    const vx_ivec3 first =
        vx_chunk_of_block(vx_i4_to_i3(vx_i4_of(span->min) - (VX_SURROUNDINGS_SIDE - 1)));
    const vx_ivec3 last = vx_chunk_of_block(span->max);
    for (int z = first.z; z <= last.z; z++)
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++) {
                const size_t bit = filter_bit(index, vx_i3(x, y, z));
                index->filter.items[bit / 64] |= UINT64_C(1) << bit % 64;
                vx_cell_table_add(&index->cells, vx_i3(x, y, z), number);
            }
}

void vx_touched_index_take(vx_touched_index *index, vx_world *world) {
    const size_t count = world->touched.count;
    index->everywhere = count == VX_MAX_TOUCHED || index->types_revision != world->types->revision;
    index->types_revision = world->types->revision;
    index->spans.count = world->touched.count = 0;
    if (index->everywhere || count == 0)
        return;
    vx_array_reserve(&index->spans, count);
    memcpy(index->spans.items, world->touched.items, count * sizeof(vx_block_span));
    index->spans.count = count;
    index->filter.count = count * FILTER_WORDS_PER_SPAN;
    vx_array_reserve(&index->filter, index->filter.count);
    memset(index->filter.items, 0, index->filter.count * sizeof(uint64_t));
    vx_cell_table_reset(&index->cells, count * MAX_CHUNKS_PER_SPAN);
    for (uint32_t number = 0; number < count; number++)
        file_span(index, number);
}

bool vx_touched_index_search(const vx_touched_index *index, const vx_surroundings *near) {
    const vx_ivec3 chunk = vx_chunk_of_block(near->origin);
    const size_t bit = filter_bit(index, chunk);
    if (!(index->filter.items[bit / 64] >> bit % 64 & 1))
        return false;
    const vx_i4 first = vx_i4_of(near->origin), last = first + (VX_SURROUNDINGS_SIDE - 1);
    const vx_cell_link *links = index->cells.links.items;
    for (uint32_t link = vx_cell_table_find(&index->cells, chunk); link; link = links[link].next) {
        const vx_block_span *span = &index->spans.items[links[link].item];
        if (!vx_i4_any((vx_i4_of(span->min) > last) | (vx_i4_of(span->max) < first), -1))
            return true;
    }
    return false;
}

void vx_touched_index_free(vx_touched_index *index) {
    vx_array_free(&index->spans);
    vx_array_free(&index->filter);
    vx_cell_table_free(&index->cells);
}

#include "world/blocks/search.h"

/* A block and its rank, or a chunk and the best rank that a block of it can have. */
typedef struct ranked {
    uint64_t distance_squared;
    vx_ivec3 at;
    const vx_chunk *chunk;
} ranked;

typedef VX_ARRAY(ranked) ranking;

typedef struct progress {
    const vx_block_search *search;
    ranking best;
    bool full; /* `limit` blocks are known that are no worse than `last` */
    ranked last;
} progress;

static int by_rank(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    for (int axis = 2; axis >= 0; axis--)
        if (a->at.v[axis] != b->at.v[axis])
            return a->at.v[axis] < b->at.v[axis] ? -1 : 1;
    return 0;
}

static uint64_t distance_squared(const vx_block_search *search, vx_ivec3 at) {
    uint64_t sum = 0;
    for (int axis = 0; search->by_distance && axis < 3; axis++) {
        const int64_t apart = (int64_t)at.v[axis] - search->centre.v[axis];
        sum += (uint64_t)(apart * apart);
    }
    return sum;
}

static vx_ivec3 clamp(vx_ivec3 at, vx_ivec3 low, vx_ivec3 high) {
    for (int axis = 0; axis < 3; axis++)
        at.v[axis] = VX_CLAMP(at.v[axis], low.v[axis], high.v[axis]);
    return at;
}

static vx_block_span part_in(const vx_block_search *search, vx_ivec3 chunk) {
    return (vx_block_span){
        clamp(vx_block_at_index(chunk, 0), search->low, search->high),
        clamp(vx_block_at_index(chunk, VX_CHUNK_VOLUME - 1), search->low, search->high)};
}

static bool list_chunks(const vx_world *world, const vx_block_search *search, ranking *chunks) {
    const vx_ivec3 low = vx_chunk_of_block(search->low), high = vx_chunk_of_block(search->high);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++) {
                const vx_chunk *chunk = vx_world_chunk(world, vx_i3(x, y, z));
                if (!chunk)
                    return false;
                if (!vx_voxels_may_hold(&chunk->voxels, search->wanted))
                    continue;
                const vx_block_span part = part_in(search, chunk->pos);
                const vx_ivec3 nearest = clamp(search->centre, part.min, part.max);
                vx_array_push(chunks, (ranked){distance_squared(search, nearest), part.min, chunk});
            }
    return true;
}

static void keep_best(ranking *list, size_t count) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_rank);
    list->count = VX_MIN(list->count, count);
}

static bool is_too_late(const progress *state, const ranked *item) {
    return state->full && by_rank(item, &state->last) > 0;
}

static void offer(progress *state, vx_ivec3 at) {
    const size_t limit = state->search->limit;
    const ranked block = {distance_squared(state->search, at), at, NULL};
    if (is_too_late(state, &block))
        return;
    vx_array_push(&state->best, block);
    if (state->best.count < 2 * limit)
        return;
    keep_best(&state->best, limit);
    state->full = true;
    state->last = state->best.items[limit - 1];
}

static void search_chunk(progress *state, const vx_chunk *chunk) {
    const vx_block_span part = part_in(state->search, chunk->pos);
    for (int32_t z = part.min.z; z <= part.max.z; z++)
        for (int32_t y = part.min.y; y <= part.max.y; y++)
            for (int32_t x = part.min.x; x <= part.max.x; x++) {
                const vx_ivec3 at = vx_i3(x, y, z);
                const vx_block block = vx_voxels_get(&chunk->voxels, vx_block_index(at));
                if (state->search->wanted[vx_block_type_number(block)])
                    offer(state, at);
            }
}

bool vx_world_search(const vx_world *world, const vx_block_search *search, vx_found_blocks *found) {
    ranking chunks = {0};
    progress state = {.search = search};
    const bool loaded = list_chunks(world, search, &chunks);
    keep_best(&chunks, loaded ? SIZE_MAX : 0);
    for (size_t i = 0; i < chunks.count && !is_too_late(&state, &chunks.items[i]); i++)
        search_chunk(&state, chunks.items[i].chunk);
    keep_best(&state.best, search->limit);
    VX_EACH (block, &state.best)
        vx_array_push(found, block->at);
    vx_array_free(&state.best);
    vx_array_free(&chunks);
    return loaded;
}

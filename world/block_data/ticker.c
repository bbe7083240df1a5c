#include "world/block_data/ticker.h"

/* A step searches this many chunks, and this share of those that wait. */
enum { MIN_SEARCHES_PER_STEP = 32, BACKLOG_SHARE = 256, WORDS = VX_CHUNK_VOLUME / 64 };

typedef struct vx_ticked_chunk {
    vx_ivec3 pos;
    uint32_t place, count;
    uint64_t blocks[WORDS];
} ticked_chunk;

/* ---- The tree, in which entry n - 1 sums the lowest_bit(n) chunks before place n ---- */

static size_t lowest_bit(size_t number) {
    return number & -number;
}

static void set_count(vx_ticker *ticker, ticked_chunk *chunk, uint32_t count) {
    const uint64_t more = (uint64_t)count - chunk->count; /* it wraps for fewer */
    for (size_t n = chunk->place + (size_t)1; n <= ticker->sums.count; n += lowest_bit(n))
        ticker->sums.items[n - 1] += more;
    ticker->total += more;
    chunk->count = count;
}

static uint32_t take_place(vx_ticker *ticker) {
    if (ticker->gaps.count)
        return ticker->gaps.items[--ticker->gaps.count];
    const size_t added = ticker->sums.count + 1;
    uint64_t sum = 0;
    for (size_t n = added - 1; n > added - lowest_bit(added); n -= lowest_bit(n))
        sum += ticker->sums.items[n - 1];
    vx_array_push(&ticker->sums, sum);
    vx_array_push(&ticker->chunks, NULL);
    return (uint32_t)added - 1;
}

/* Leaves in `*rank` which of that chunk's blocks it is. */
static const ticked_chunk *chunk_with_rank(const vx_ticker *ticker, uint64_t *rank) {
    size_t place = 0;
    for (size_t span = (size_t)1 << (63 - __builtin_clzll(ticker->sums.count)); span; span /= 2)
        if (place + span <= ticker->sums.count && ticker->sums.items[place + span - 1] <= *rank) {
            place += span;
            *rank -= ticker->sums.items[place - 1];
        }
    return ticker->chunks.items[place];
}

/* ---- Knowing the blocks ---- */

static ticked_chunk *find_or_add(vx_ticker *ticker, vx_ivec3 pos) {
    ticked_chunk *chunk = vx_map_get(&ticker->by_chunk, vx_key_ivec3(pos));
    if (!chunk) {
        chunk = VX_NEW(ticked_chunk);
        chunk->pos = pos;
        chunk->place = take_place(ticker);
        ticker->chunks.items[chunk->place] = chunk;
        vx_map_put(&ticker->by_chunk, vx_key_ivec3(pos), chunk);
    }
    return chunk;
}

void vx_ticker_remove_chunk(vx_ticker *ticker, vx_ivec3 chunk) {
    ticked_chunk *gone = vx_map_remove(&ticker->by_chunk, vx_key_ivec3(chunk));
    if (!gone)
        return;
    set_count(ticker, gone, 0);
    ticker->chunks.items[gone->place] = NULL;
    vx_array_push(&ticker->gaps, gone->place);
    free(gone);
}

/* An edited chunk's palette depends on when it was last sent, so it decides nothing here. */
static void search(vx_ticker *ticker, const vx_chunk *loaded) {
    if (!loaded || !vx_type_set_may_occur(&ticker->types, &loaded->voxels))
        return;
    vx_block blocks[VX_CHUNK_VOLUME];
    uint64_t found[WORDS] = {0};
    uint32_t count = 0;
    vx_voxels_unpack(&loaded->voxels, blocks);
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++) {
        const bool has = vx_type_set_has(&ticker->types, blocks[i]);
        found[i / 64] |= (uint64_t)has << i % 64;
        count += has;
    }
    if (!count)
        return;
    ticked_chunk *chunk = find_or_add(ticker, loaded->pos);
    memcpy(chunk->blocks, found, sizeof found);
    set_count(ticker, chunk, count);
}

void vx_ticker_add_chunk(vx_ticker *ticker, const vx_chunk *chunk) {
    if (vx_type_set_may_occur(&ticker->types, &chunk->voxels))
        vx_array_push(&ticker->unsearched, chunk->pos);
}

static void follow_change(vx_ticker *ticker, const vx_block_change *change) {
    const bool ticks = vx_type_set_has(&ticker->types, change->after);
    if (!ticks && !vx_type_set_has(&ticker->types, change->before))
        return;
    ticked_chunk *chunk = find_or_add(ticker, vx_chunk_of_block(change->at));
    const unsigned index = vx_block_index(change->at);
    if ((chunk->blocks[index / 64] >> index % 64 & 1) == ticks)
        return;
    chunk->blocks[index / 64] ^= UINT64_C(1) << index % 64;
    set_count(ticker, chunk, ticks ? chunk->count + 1 : chunk->count - 1);
}

void vx_ticker_follow(vx_ticker *ticker, const vx_world *world) {
    VX_EACH (change, &world->changes)
        follow_change(ticker, change);
    for (size_t left = MIN_SEARCHES_PER_STEP + ticker->unsearched.count / BACKLOG_SHARE;
         left && ticker->unsearched.count; left--)
        search(ticker, vx_world_chunk(world, ticker->unsearched.items[--ticker->unsearched.count]));
}

vx_ticker *vx_ticker_create(const vx_world *world, const vx_type_set *types, double seconds,
                            uint64_t seed) {
    vx_ticker *ticker = VX_NEW(vx_ticker);
    ticker->types = *types;
    ticker->chance = (uint64_t)(0x1p32 * VX_STEP_MS / 1000 / seconds);
    ticker->random.state = seed;
    VX_EACH_CHUNK (chunk, &world->chunks)
        if (chunk->voxels.bits || vx_type_set_has(types, chunk->voxels.uniform))
            vx_array_push(&ticker->unsearched, chunk->pos);
    return ticker;
}

void vx_ticker_destroy(vx_ticker *ticker) {
    if (!ticker)
        return;
    VX_EACH (chunk, &ticker->chunks)
        free(*chunk);
    vx_map_free(&ticker->by_chunk);
    vx_array_free(&ticker->chunks);
    vx_array_free(&ticker->sums);
    vx_array_free(&ticker->gaps);
    vx_array_free(&ticker->unsearched);
    free(ticker);
}

/* ---- Drawing ---- */

uint64_t vx_ticker_roll(vx_ticker *ticker) {
    if (!ticker->total)
        return 0;
    const uint64_t total = VX_MIN(ticker->total, INT32_MAX);
    return (total * ticker->chance + (vx_random_next(&ticker->random) >> 32)) >> 32;
}

vx_ivec3 vx_ticker_pick(vx_ticker *ticker) {
    uint64_t rank = vx_random_next(&ticker->random) % ticker->total;
    const ticked_chunk *chunk = chunk_with_rank(ticker, &rank);
    unsigned word = 0;
    for (; rank >= (unsigned)__builtin_popcountll(chunk->blocks[word]); word++)
        rank -= (unsigned)__builtin_popcountll(chunk->blocks[word]);
    uint64_t bits = chunk->blocks[word];
    while (rank--)
        bits &= bits - 1;
    return vx_block_at_index(chunk->pos, word * 64 + (unsigned)__builtin_ctzll(bits));
}

/* Commands that read and change blocks. */
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "core/random.h"
#include "server/admin/commands/editing.h"
#include "server/game/edits.h"

enum {
    MAX_HASHED_CHUNKS = 1 << 18,
    CHUNKS_LOADING_AHEAD = 256,
    CHUNKS_HASHED_PER_STEP = 64,
};

static const char *id_of(const vx_call *call, vx_block block) {
    return vx_block_type_of(call->game->types, block)->id.text;
}

static json_t *block_json(const vx_call *call, vx_ivec3 at, vx_block block) {
    return json_pack("{s[iii] ss si}", "position", at.x, at.y, at.z, "id", id_of(call, block),
                     "orientation", (int)vx_block_orientation(block));
}

vx_err vx_command_getblock(vx_call *call) {
    vx_ivec3 at;
    vx_block block;
    VX_TRY(vx_arg_block_pos(call, &at));
    VX_TRY(vx_call_read_block(call, at, &block));
    vx_call_say(call, "%s", id_of(call, block));
    return vx_call_answer(call, block_json(call, at, block));
}

vx_err vx_command_setblock(vx_call *call) {
    vx_ivec3 at;
    vx_block block, before;
    VX_TRY(vx_arg_block_pos(call, &at));
    VX_TRY(vx_arg_block(call, &block));
    VX_TRY(vx_call_read_block(call, at, &before));
    VX_TRY(vx_edit_block(call->game, at, block, vx_call_author(call)));
    if (block != before)
        vx_call_note_block(call, &(vx_block_change){.at = at, .before = before, .after = block});
    vx_call_say(call, "set %d %d %d to %s", at.x, at.y, at.z, id_of(call, block));
    return vx_call_answer_when_durable(call, block_json(call, at, block));
}

typedef struct box {
    vx_ivec3 low, high; /* blocks, inclusive */
    vx_ivec3 size;      /* in the chunks that it touches */
    int32_t chunk_count;
} box;

static vx_err read_box(vx_call *call, box *area) {
    VX_TRY(vx_arg_box(call, &area->low, &area->high));
    area->size = vx_i3_add(vx_i3_sub(vx_chunk_of_block(area->high), vx_chunk_of_block(area->low)),
                           vx_i3(1, 1, 1));
    double count = (double)area->size.x * area->size.y * area->size.z;
    if (count > MAX_HASHED_CHUNKS)
        return vx_fail(VX_ERR_LIMIT, "the box touches %.0f chunks, and the limit is %d", count,
                       MAX_HASHED_CHUNKS);
    area->chunk_count = (int32_t)count;
    return VX_OK;
}

static vx_ivec3 nth_chunk(const box *area, int32_t n) {
    const vx_ivec3 size = area->size;
    return vx_i3_add(vx_chunk_of_block(area->low),
                     vx_i3(n % size.x, n / size.x % size.y, n / size.x / size.y));
}

/* A sum over blocks, of identifier, orientation and place within the box. So it depends neither on
 * a world's type numbers nor on where the box lies among the chunks. */
static uint64_t hash_chunk(const vx_call *call, const box *area, vx_ivec3 pos) {
    const vx_voxels *voxels = &vx_world_chunk(call->game->world, pos)->voxels;
    uint64_t sum = 0, block_hash = 0;
    vx_block previous = UINT32_MAX;
    for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++) {
        vx_ivec3 at = vx_block_at_index(pos, index), within = vx_i3_sub(at, area->low);
        if (within.x < 0 || within.y < 0 || within.z < 0 || at.x > area->high.x ||
            at.y > area->high.y || at.z > area->high.z)
            continue;
        vx_block block = vx_voxels_get(voxels, index);
        if (block != previous) {
            const char *id = id_of(call, block);
            block_hash = XXH64(id, strlen(id), vx_block_orientation(block));
            previous = block;
        }
        uint64_t row = vx_mix64((uint64_t)within.y << 32 | (uint32_t)within.z);
        sum += vx_mix64((row + (uint32_t)within.x) ^ block_hash);
    }
    return sum;
}

vx_err vx_command_hash(vx_call *call) {
    struct {
        int32_t held, hashed;
        uint64_t sum;
    } *job = vx_call_memory(call, sizeof *job);
    box area;
    VX_TRY(read_box(call, &area));
    for (int budget = CHUNKS_HASHED_PER_STEP; job->hashed < area.chunk_count; job->hashed++) {
        vx_call_progress(call, (uint64_t)job->hashed, (uint64_t)area.chunk_count);
        while (job->held < VX_MIN(area.chunk_count, job->hashed + CHUNKS_LOADING_AHEAD))
            vx_call_hold_chunk(call, nth_chunk(&area, job->held++));
        if (!budget--)
            return vx_call_wait(call, "the next step");
        vx_ivec3 chunk = nth_chunk(&area, job->hashed);
        VX_TRY(vx_call_need_chunk(call, chunk));
        job->sum += hash_chunk(call, &area, chunk);
        vx_call_release_chunk(call, chunk);
    }
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, job->sum);
    vx_call_say(call, "%s", hash);
    return vx_call_answer(call, json_pack("{ss}", "hash", hash));
}

#include "server/editor/fill.h"

#include "server/game/game.h"
#include "server/game/saving.h"
#include "world/field/emitters.h"
#include "world/level/level_file.h"

enum {
    FILLS_AT_ONCE = 16,
    CHUNKS_LOADING_AHEAD = 64,
    CHUNK_PRIORITY = 4, /* after the ground under players' feet */
    /* A step's share of the blocks, where looking at one costs 1. */
    EFFORT_PER_STEP = 65536,
    EFFORT_OF_A_CHUNK = 64,
    EFFORT_OF_A_CHANGE = 8,
    EFFORT_OF_AN_EMITTER = 1024,
    EFFORT_OF_A_DATUM = 64,
    BYTES_PER_EFFORT = 16, /* of what blocks hold */
};

struct vx_fill {
    vx_fill_def def;
    vx_level_box box, chunks;
    size_t held, finished; /* chunks; those in between are loading */
    size_t next_block;     /* within the box's part of the chunk in hand */
    uint64_t changed;
};

/* Its volume is zero if they share no block. */
static vx_level_box overlap(vx_level_box a, vx_level_box b) {
    vx_level_box both;
    for (int axis = 0; axis < 3; axis++) {
        int32_t end = VX_MIN(a.low.v[axis] + a.size.v[axis], b.low.v[axis] + b.size.v[axis]);
        both.low.v[axis] = VX_MAX(a.low.v[axis], b.low.v[axis]);
        both.size.v[axis] = VX_MAX(end - both.low.v[axis], 0);
    }
    return both;
}

vx_err vx_fill_check_box(vx_ivec3 from, vx_ivec3 to) {
    if (!vx_block_in_world(from) || !vx_block_in_world(to))
        return vx_fail(VX_ERR_INVALID, "the box reaches outside the world");
    vx_level_box box = vx_level_box_between(from, to);
    double blocks = (double)box.size.x * box.size.y * box.size.z;
    if (blocks > VX_FILL_MAX_BLOCKS)
        return vx_fail(VX_ERR_LIMIT, "the box holds %.0f blocks, and the limit is %d", blocks,
                       VX_FILL_MAX_BLOCKS);
    size_t chunks = vx_level_box_volume(vx_level_box_chunks(box));
    if (chunks > VX_FILL_MAX_CHUNKS)
        return vx_fail(VX_ERR_LIMIT, "the box touches %zu chunks, and the limit is %d", chunks,
                       VX_FILL_MAX_CHUNKS);
    return VX_OK;
}

vx_err vx_fill_start(vx_fills *fills, const vx_fill_def *def, vx_fill **started) {
    VX_TRY(vx_fill_check_box(def->from, def->to));
    VX_TRY(vx_saving_check_room(def->game));
    if (fills->queue.count == VX_MAX_FILLS)
        return vx_fail(VX_ERR_LIMIT, "%d fills are waiting already", VX_MAX_FILLS);
    vx_fill *fill = VX_NEW(vx_fill);
    fill->def = *def;
    fill->box = vx_level_box_between(def->from, def->to);
    fill->chunks = vx_level_box_chunks(fill->box);
    def->game->holds++;
    vx_array_push(&fills->queue, fill);
    if (started)
        *started = fill;
    return VX_OK;
}

void vx_fill_cancel(vx_fills *fills, vx_fill *fill) {
    if (!fill)
        return;
    size_t kept = 0;
    VX_EACH (other, &fills->queue)
        if (*other != fill)
            fills->queue.items[kept++] = *other;
    fills->queue.count = kept;
    for (size_t i = fill->finished; i < fill->held; i++)
        vx_loader_release(fill->def.game->loader, vx_level_box_block(fill->chunks, i));
    fill->def.game->holds--;
    free(fill);
}

void vx_fill_progress(const vx_fill *fill, uint64_t *done, uint64_t *total) {
    *done = fill->finished;
    *total = vx_level_box_volume(fill->chunks);
}

int vx_effort_of_contents(const vx_game *game, vx_ivec3 at) {
    int effort = 0;
    for (const vx_datum *datum = vx_block_data_first(&game->active_blocks.data, at); datum;
         datum = datum->next)
        effort += EFFORT_OF_A_DATUM + (int)(datum->value.size / BYTES_PER_EFFORT);
    return effort;
}

static vx_err change_block(vx_game *game, vx_fill *fill, vx_block_change change, int *effort) {
    VX_TRY(vx_fields_check_edit(game->world->fields, change.at, change.after));
    VX_TRY(vx_world_renew_block(game->world, change.at, change.after, change.author));
    bool moves_fields =
        vx_block_emits(game->types, change.before) || vx_block_emits(game->types, change.after);
    *effort -= moves_fields ? EFFORT_OF_AN_EMITTER : EFFORT_OF_A_CHANGE;
    fill->changed++;
    if (fill->def.changed)
        fill->def.changed(fill->def.user, &change);
    *effort -= vx_effort_of_contents(game, change.at);
    return VX_OK;
}

/* VX_ERR_BUSY when the effort is spent first. */
static vx_err fill_chunk(vx_game *game, vx_fill *fill, vx_ivec3 pos, int *effort) {
    const vx_fill_def *def = &fill->def;
    const vx_voxels *voxels = &vx_world_chunk(game->world, pos)->voxels;
    const vx_ivec3 side = vx_i3(VX_CHUNK_SIDE, VX_CHUNK_SIDE, VX_CHUNK_SIDE);
    const vx_level_box part = overlap(fill->box, (vx_level_box){vx_block_at_index(pos, 0), side});
    const bool may_hold = vx_chunk_data_of(&game->active_blocks.data, pos);
    for (size_t volume = vx_level_box_volume(part); fill->next_block < volume; fill->next_block++) {
        if (--*effort < 0)
            return VX_ERR_BUSY;
        vx_ivec3 at = vx_level_box_block(part, fill->next_block);
        vx_block before = vx_voxels_get(voxels, vx_block_index(at));
        vx_block after = def->choose ? def->choose(def->user, at, before) : def->block;
        if (may_hold)
            *effort -= vx_effort_of_contents(game, at);
        if (after != before)
            VX_TRY(change_block(game, fill,
                                (vx_block_change){at, before, after & ~VX_FILL_RENEW, def->author},
                                effort));
    }
    fill->next_block = 0;
    *effort -= EFFORT_OF_A_CHUNK;
    return VX_OK;
}

/* VX_ERR_BUSY or VX_ERR_NOT_LOADED if there is more to do. */
static vx_err advance(vx_game *game, vx_fill *fill, int *effort) {
    const size_t count = vx_level_box_volume(fill->chunks);
    if (game->closing)
        return vx_fail(VX_ERR_CANCELLED, "the world %s is gone", game->record->name);
    for (; fill->finished < count; fill->finished++) {
        while (fill->held < VX_MIN(count, fill->finished + CHUNKS_LOADING_AHEAD))
            vx_loader_hold(game->loader, vx_level_box_block(fill->chunks, fill->held++),
                           CHUNK_PRIORITY);
        vx_ivec3 chunk = vx_level_box_block(fill->chunks, fill->finished);
        VX_TRY(vx_loader_check(game->loader, chunk));
        VX_TRY(fill_chunk(game, fill, chunk, effort));
        vx_loader_release(game->loader, chunk);
    }
    return VX_OK;
}

static bool waits_for_an_earlier(const vx_fills *fills, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (fills->queue.items[i]->def.game == fills->queue.items[index]->def.game &&
            vx_level_box_volume(
                overlap(fills->queue.items[i]->box, fills->queue.items[index]->box)))
            return true;
    return false;
}

void vx_fills_step(vx_fills *fills) {
    if (!fills->queue.count || fills->queue.items[0]->def.game->common->saving.status.full)
        return;
    const size_t turns = VX_MIN(fills->queue.count, (size_t)FILLS_AT_ONCE);
    size_t ready = 0;
    for (size_t i = 0; i < turns; i++)
        ready += !waits_for_an_earlier(fills, i);
    int effort_left = EFFORT_PER_STEP;
    for (size_t turn = 0, i = 0; turn < turns && i < fills->queue.count; turn++) {
        vx_fill *fill = fills->queue.items[i];
        vx_err err = VX_ERR_BUSY;
        if (effort_left > 0 && !waits_for_an_earlier(fills, i)) {
            const int share = EFFORT_PER_STEP / (int)VX_MAX(ready, 1);
            int effort = share;
            err = advance(fill->def.game, fill, &effort);
            effort_left -= share - effort;
        }
        if (err == VX_ERR_BUSY || err == VX_ERR_NOT_LOADED) {
            i++;
            continue;
        }
        const vx_fill ended = *fill;
        vx_fill_cancel(fills, fill);
        if (ended.def.done)
            ended.def.done(ended.def.user, err, ended.changed);
    }
}

void vx_fills_free(vx_fills *fills) {
    while (fills->queue.count)
        vx_fill_cancel(fills, fills->queue.items[0]);
    vx_array_free(&fills->queue);
}

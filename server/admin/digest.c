#include "server/admin/digest.h"

#include <xxhash.h>

#include "server/game/environment.h"
#include "server/game/game.h"
#include "server/game/offline.h"

/* Uniform chunks cost next to nothing. */
enum { CHUNKS_PER_STEP = 96, PACKED_CHUNKS_PER_STEP = 8 };

static void add(vx_digest *digest, vx_digest_part part, const vx_writer *bytes) {
    uint64_t *hash = &digest->parts[part];
    *hash = XXH3_64bits_withSeed(bytes->data, bytes->size, *hash);
}

static void add_edits(vx_digest *digest, vx_game *game) {
    vx_writer *out = vx_game_scratch(game);
    VX_EACH (change, &game->world->changes) {
        vx_write_ivec3(out, change->at);
        vx_write_varint(out, change->before);
        vx_write_varint(out, change->after);
        vx_write_varint(out, change->author);
    }
    add(digest, VX_DIGEST_EDITS, out);
}

static void add_chunk(vx_digest *digest, vx_game *game, const vx_chunk *chunk) {
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_writer *out = vx_game_scratch(game);
    vx_write_ivec3(out, chunk->pos);
    if (chunk->voxels.bits) {
        vx_voxels_unpack(&chunk->voxels, blocks);
        vx_write_raw(out, blocks, sizeof blocks);
    } else {
        vx_write_varint(out, chunk->voxels.uniform);
    }
    add(digest, VX_DIGEST_CHUNKS, out);
}

static void add_chunks(vx_digest *digest, vx_game *game, size_t most, size_t packed) {
    const vx_chunk_table *chunks = &game->world->chunks;
    for (most = VX_MIN(most, chunks->count); most && packed;) {
        const vx_chunk *chunk =
            vx_chunk_table_next(chunks, &digest->next_chunk[game->slot], SIZE_MAX);
        if (!chunk) {
            digest->next_chunk[game->slot] = 0;
            continue;
        }
        add_chunk(digest, game, chunk);
        most--;
        packed -= chunk->voxels.bits != 0;
    }
    vx_writer *out = vx_game_scratch(game);
    vx_write_varint(out, chunks->count);
    add(digest, VX_DIGEST_CHUNKS, out);
}

static void add_actors(vx_digest *digest, vx_game *game, size_t stride) {
    const vx_level *level = vx_game_level(game);
    vx_writer *out = vx_game_scratch(game);
    vx_write_varint(out, level->actors.count);
    vx_write_varint(out, level->factory->next_id);
    vx_write_u64(out, level->random.state);
    for (size_t i = level->tick % stride; i < level->actors.count; i += stride) {
        vx_write_varint(out, level->actors.items[i]->id);
        vx_write_actor(out, level, level->actors.items[i], &(vx_unknown_fields){0});
    }
    add(digest, VX_DIGEST_ACTORS, out);
}

static void add_data(vx_digest *digest) {
    const vx_worlds *worlds = digest->worlds;
    vx_writer *out = vx_game_scratch(worlds->main);
    vx_mod_data_write_digest(&worlds->common.mod_data, out);
    vx_offline_write_digest(&worlds->common.offline, out);
    if (worlds->all.count > 1)
        vx_write_varint(out, worlds->all.count);
    VX_EACH (game, &worlds->common.games) {
        if ((*game)->record->number)
            vx_write_varint(out, (*game)->record->number);
        if ((*game)->active_blocks.data.history)
            vx_write_u64(out, (*game)->active_blocks.data.history);
        vx_game_write_sky_digest(*game, out);
    }
    vx_sessions_write_digest(digest->sessions, out);
    add(digest, VX_DIGEST_DATA, out);
}

static vx_err compare(const vx_digest *digest, vx_reader *recorded) {
    static const char *const names[VX_DIGEST_PARTS] = {"the block changes", "the loaded chunks",
                                                       "the actors", "the players or mods' data"};
    for (size_t part = 0; part < VX_DIGEST_PARTS; part++) {
        const uint32_t hash = vx_read_u32(recorded);
        VX_TRY(vx_reader_check(recorded));
        if (hash != (uint32_t)digest->parts[part])
            return vx_fail(VX_ERR_INVALID, "%s differ from those of the recorded run", names[part]);
    }
    return VX_OK;
}

static void note_or_check(vx_digest *digest) {
    vx_tape *tape = digest->worlds->common.tape;
    add_data(digest);
    vx_reader recorded;
    if (vx_tape_records(tape)) {
        vx_writer *fields = vx_tape_draft(tape);
        for (size_t part = 0; part < VX_DIGEST_PARTS; part++)
            vx_write_u32(fields, (uint32_t)digest->parts[part]);
        vx_tape_note(tape, VX_FACT_HASH);
    } else if (vx_tape_take(tape, VX_FACT_HASH, &recorded)) {
        digest->checks += vx_tape_require(tape, compare(digest, &recorded));
    } else if (!tape->exhausted) {
        vx_tape_require(tape, vx_fail(VX_ERR_CORRUPT, "a hash is missing"));
    }
}

void vx_digest_step(vx_digest *digest) {
    if (!vx_tape_runs(digest->worlds->common.tape) || digest->off)
        return;
    const vx_common *common = &digest->worlds->common;
    VX_EACH (game, &common->games) {
        add_edits(digest, *game);
        add_actors(digest, *game, VX_DIGEST_STEPS);
    }
    add_chunks(digest, common->games.items[common->tick % common->games.count], CHUNKS_PER_STEP,
               PACKED_CHUNKS_PER_STEP);
    if (common->tick % VX_DIGEST_STEPS == 0)
        note_or_check(digest);
}

void vx_digest_all(vx_digest *digest) {
    if (!vx_tape_runs(digest->worlds->common.tape) || digest->off)
        return;
    VX_EACH (game, &digest->worlds->common.games) {
        add_edits(digest, *game);
        add_chunks(digest, *game, SIZE_MAX, SIZE_MAX);
        add_actors(digest, *game, 1);
    }
    note_or_check(digest);
}

uint64_t vx_digest_value(const vx_digest *digest) {
    return XXH3_64bits(digest->parts, sizeof digest->parts);
}

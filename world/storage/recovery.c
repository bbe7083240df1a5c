#include "world/storage/recovery.h"

#include "core/log.h"

typedef struct recovery {
    vx_source *source;
    const vx_block_types *types;
    vx_map by_chunk; /* of vx_dated_changes, never empty */
    size_t count, chunks_written;
    VX_ARRAY(vx_block_change) unapplied;
} recovery;

static vx_err collect(void *user, vx_moment moment, vx_block_change change) {
    recovery *replay = user;
    if (!vx_block_valid(replay->types, change.after))
        return vx_fail(VX_ERR_CORRUPT, "it places a block that the world's table lacks");
    vx_key key = vx_key_ivec3(vx_chunk_of_block(change.at));
    vx_dated_changes *changes = vx_map_get(&replay->by_chunk, key);
    if (!changes) {
        changes = VX_NEW(vx_dated_changes);
        vx_map_put(&replay->by_chunk, key, changes);
    }
    vx_array_push(changes, (vx_dated_change){change, moment.tick});
    replay->count++;
    return VX_OK;
}

void vx_replay_onto(vx_source *source, vx_region_plan *plan, vx_ivec3 chunk, vx_voxels *voxels,
                    uint64_t tick, const vx_dated_changes *changes) {
    uint64_t latest = tick;
    VX_EACH (dated, changes) {
        if (dated->tick == 0 || dated->tick >= tick)
            vx_voxels_set(voxels, vx_block_index(dated->change.at), dated->change.after);
        latest = VX_MAX(latest, dated->tick);
    }
    vx_writer encoded = {0};
    vx_voxels_encode(voxels, &encoded);
    vx_source_write(source, plan, chunk, voxels, vx_writer_bytes(&encoded), latest);
    vx_writer_free(&encoded);
    vx_voxels_free(voxels);
}

static vx_err replay_chunk(recovery *replay, const vx_dated_changes *changes) {
    vx_ivec3 chunk = vx_chunk_of_block(changes->items[0].change.at);
    vx_region_plan plan;
    VX_TRY(vx_source_plan(replay->source, vx_region_of_chunk(chunk), &plan));
    vx_voxels voxels = {0};
    uint64_t tick = 0;
    vx_err err = vx_chunk_set_has(&plan.unwritable, vx_chunk_index(chunk))
                     ? vx_fail(VX_ERR_CORRUPT, "its place in the database is a bad page")
                     : vx_source_read_dated(replay->source, &plan, chunk, replay->types->all.count,
                                            &voxels, &tick);
    if (vx_is_damage(err)) {
        vx_log_error("chunk %d %d %d is damaged, so %zu edits to it wait until it can be read: %s",
                     chunk.x, chunk.y, chunk.z, changes->count, vx_error_message());
        VX_EACH (dated, changes)
            vx_array_push(&replay->unapplied, dated->change);
        return VX_OK;
    }
    VX_TRY(err);
    vx_replay_onto(replay->source, &plan, chunk, &voxels, tick, changes);
    replay->chunks_written++;
    return VX_OK;
}

vx_err vx_recover(vx_journal *journal, vx_source *source, const vx_block_types *types) {
    recovery replay = {.source = source, .types = types};
    vx_err err = vx_journal_read_unapplied(journal, collect, &replay);
    if (!err)
        err = vx_journal_read(journal->store, journal->checkpoint, collect, &replay);
    VX_MAP_EACH (entry, &replay.by_chunk) {
        vx_dated_changes *changes = entry->value;
        if (!err)
            err = replay_chunk(&replay, changes);
        vx_array_free(changes);
        free(changes);
    }
    if (!err)
        vx_journal_set_checkpoint(journal, journal->next_stamp);
    if (!err && replay.count > 0) {
        vx_journal_set_unapplied(journal, replay.unapplied.items, replay.unapplied.count);
        vx_log_info("recovered %zu edits in %zu chunks from the journal",
                    replay.count - replay.unapplied.count, replay.chunks_written);
    }
    vx_array_free(&replay.unapplied);
    vx_map_free(&replay.by_chunk);
    return vx_context(err, "cannot replay the journal");
}

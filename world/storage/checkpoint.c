/* An edit goes to the journal at once, and its chunk is written whole a while later. */
#include "core/dates.h"
#include "world/storage/loader.h"
#include "world/storage/loader_state.h"

/* Each step writes this many of the chunks that are due, and this share of the backlog. */
enum { MIN_WRITES_PER_STEP = 16, BACKLOG_SHARE = 128 };

static void mark_unsaved(vx_loader *loader, vx_ivec3 chunk, uint64_t stamp) {
    vx_slot *slot = vx_slot_find(loader, chunk);
    VX_ASSERT(slot && slot->state >= VX_SLOT_HELD && !slot->damaged);
    if (slot->unsaved)
        return;
    slot->unsaved = true;
    loader->stats.unsaved++;
    vx_array_push(&loader->unsaved, (vx_unsaved_chunk){chunk, loader->step, stamp});
}

static void expire_history(vx_loader *loader, int64_t unix_ms) {
    if (loader->def.history_days > 0)
        vx_journal_expire(loader->journal, unix_ms - loader->def.history_days * VX_MS_PER_DAY);
}

void vx_loader_journal_changes(vx_loader *loader, vx_moment moment) {
    const vx_world *world = loader->def.world;
    if (world->changes.count == 0)
        return;
    const vx_world_clock *clock = &vx_save_settings_of(vx_save_root(loader->def.save))->clock;
    vx_journal_follow_clock(loader->journal, clock, moment.unix_ms);
    uint64_t stamp = vx_journal_append(loader->journal, moment, world->changes.items,
                                       world->changes.count, vx_writer_bytes(&world->change_notes));
    loader->journaled_tick = moment.tick;
    VX_EACH (change, &world->changes)
        mark_unsaved(loader, vx_chunk_of_block(change->at), stamp);
    expire_history(loader, vx_clock_earliest(clock, moment.unix_ms));
}

void vx_slot_write(vx_loader *loader, vx_slot *slot) {
    if (!slot->unsaved)
        return;
    vx_chunk *chunk = vx_world_chunk(loader->def.world, vx_slot_pos(slot));
    vx_source_write(loader->source, &vx_slot_region(slot)->plan, chunk->pos, &chunk->voxels,
                    vx_chunk_encoded(chunk), loader->journaled_tick);
    slot->unsaved = false;
    loader->stats.unsaved--;
}

static void write_oldest(vx_loader *loader, size_t most, uint32_t min_age) {
    vx_unsaved_chunk *queue = loader->unsaved.items;
    size_t next = loader->first_unsaved;
    size_t end = VX_MIN(loader->unsaved.count, next + most);
    for (; next < end && loader->step - queue[next].step >= min_age; next++) {
        vx_slot *slot = vx_slot_find(loader, queue[next].pos);
        if (slot) /* else it was written when it was unloaded */
            vx_slot_write(loader, slot);
    }
    if (next == loader->first_unsaved)
        return;
    size_t left = loader->unsaved.count - next;
    vx_journal_set_checkpoint(loader->journal,
                              left > 0 ? queue[next].stamp : loader->journal->next_stamp);
    if (left <= next) {
        memmove(queue, queue + next, left * sizeof *queue);
        loader->unsaved.count = left;
        next = 0;
    }
    loader->first_unsaved = next;
}

void vx_loader_write_due(vx_loader *loader) {
    size_t backlog = loader->unsaved.count - loader->first_unsaved;
    write_oldest(loader, MIN_WRITES_PER_STEP + backlog / BACKLOG_SHARE,
                 loader->def.checkpoint_steps);
}

bool vx_loader_flush_some(vx_loader *loader, size_t *left) {
    *left = VX_MIN(*left, loader->unsaved.count - loader->first_unsaved);
    const size_t share = VX_MIN(*left, VX_CHUNKS_FLUSHED_PER_STEP);
    write_oldest(loader, share, 0);
    *left -= share;
    return *left == 0;
}

void vx_loader_set_history_days(vx_loader *loader, uint32_t days) {
    loader->def.history_days = days;
}

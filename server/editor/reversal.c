#include "server/editor/reversal.h"

vx_err vx_reversal_begin(vx_reversal *reversal, vx_store *store) {
    VX_TRY(vx_rollbacks_load(store, &reversal->rollbacks));
    for (const vx_rollback *each = &reversal->order; each;
         each = vx_rollbacks_find(&reversal->rollbacks, each->author))
        reversal->root = *each;
    return VX_OK;
}

static bool concerns(const vx_reversal *self, const vx_journal_entry *entry) {
    return vx_rollback_covers(&self->order, entry) ||
           (vx_rollback_covers(&self->root, entry) &&
            vx_block_boxes_overlap(self->order.box, (vx_block_box){entry->at, entry->at}));
}

int64_t vx_reversal_scan_from_ms(const vx_reversal *reversal) {
    return reversal->root.from_ms;
}

vx_history_filter vx_reversal_scan_filter(const vx_reversal *reversal) {
    const vx_rollback *order = &reversal->order, *root = &reversal->root;
    return (vx_history_filter){.has_box = order->box.low.x > INT32_MIN,
                               .low = order->box.low,
                               .high = order->box.high,
                               .author_count = root->author == VX_EVERY_AUTHOR ? 0
                                               : root->author == order->author ? 1
                                                                               : 2,
                               .authors = {order->author, root->author}};
}

void vx_reversal_scan(vx_reversal *reversal, const vx_journal_entry *entry) {
    if (!concerns(reversal, entry))
        return;
    if (reversal->order.author == VX_EVERY_AUTHOR)
        vx_map_put(&reversal->authors, vx_key_number(entry->author), reversal);
    const vx_ivec3 chunk = vx_chunk_of_block(entry->at);
    if (!vx_map_get(&reversal->places, vx_key_ivec3(chunk))) {
        vx_array_push(&reversal->chunks, (vx_reversed_chunk){.pos = chunk});
        vx_map_put(&reversal->places, vx_key_ivec3(chunk),
                   (void *)(uintptr_t)reversal->chunks.count);
    }
    if (reversal->takes_back_more)
        return;
    vx_journal_entry target = *entry;
    target.author = reversal->order.author;
    reversal->takes_back_more =
        vx_rollbacks_taken_back_since(&reversal->rollbacks, &target) == VX_NOT_TAKEN_BACK;
}

/* One that takes back nothing new goes on with the earlier one, which may have been cut short. */
void vx_reversal_end_scan(vx_reversal *reversal) {
    const vx_rollback *earlier =
        vx_rollbacks_latest_of(&reversal->rollbacks, reversal->order.author);
    /* A rollback of everyone may have been first. This one must hold even if that is undone. */
    reversal->takes_back_more |= !earlier && reversal->chunks.count;
    if (reversal->takes_back_more)
        vx_rollbacks_add(&reversal->rollbacks, reversal->order);
    else if (earlier)
        reversal->order.number = earlier->number;
    const size_t chunks = VX_MIN(reversal->chunks.count, (size_t)VX_REVERSAL_BATCH_CHUNKS);
    if (chunks)
        reversal->batch = vx_alloc(chunks * VX_CHUNK_VOLUME, sizeof *reversal->batch);
}

static void drop_copies(vx_reversal *reversal) {
    VX_EACH (copy, &reversal->copies)
        vx_writer_free(copy);
    vx_array_free(&reversal->copies);
}

bool vx_reversal_next_batch(vx_reversal *reversal) {
    drop_copies(reversal);
    reversal->batch_start = reversal->batch_end;
    reversal->batch_end =
        VX_MIN(reversal->chunks.count, reversal->batch_start + VX_REVERSAL_BATCH_CHUNKS);
    return reversal->batch_start < reversal->batch_end;
}

/* What lies under the rollback's edits may be taken back already. */
int64_t vx_reversal_batch_from_ms(const vx_reversal *reversal) {
    int64_t from_ms = reversal->root.from_ms;
    VX_EACH (each, &reversal->rollbacks.all)
        if (each->rollback.author < VX_AUTHOR_ROLLBACK &&
            vx_block_boxes_overlap(each->rollback.box, reversal->order.box))
            from_ms = VX_MIN(from_ms, each->rollback.from_ms);
    return from_ms;
}

vx_history_filter vx_reversal_batch_filter(const vx_reversal *reversal) {
    vx_history_filter filter = {.has_box = true, .chunks = &reversal->places};
    for (size_t i = reversal->batch_start; i < reversal->batch_end; i++) {
        const vx_ivec3 at = vx_block_at_index(reversal->chunks.items[i].pos, 0);
        if (i == reversal->batch_start)
            filter.low = filter.high = at;
        for (int axis = 0; axis < 3; axis++) {
            filter.low.v[axis] = VX_MIN(filter.low.v[axis], at.v[axis]);
            filter.high.v[axis] = VX_MAX(filter.high.v[axis], at.v[axis]);
        }
    }
    return filter;
}

/* NULL outside the batch. */
static vx_reversed_block *block_at(vx_reversal *self, vx_ivec3 at) {
    const size_t place = (uintptr_t)vx_map_get(&self->places, vx_key_ivec3(vx_chunk_of_block(at)));
    if (place <= self->batch_start || place > self->batch_end)
        return NULL;
    vx_reversed_chunk *chunk = &self->chunks.items[place - 1];
    if (!chunk->blocks) {
        chunk->blocks = self->batch + (place - 1 - self->batch_start) * VX_CHUNK_VOLUME;
        memset(chunk->blocks, 0, VX_CHUNK_VOLUME * sizeof *chunk->blocks);
    }
    return &chunk->blocks[vx_block_index(at)];
}

static void want(vx_reversed_block *block, vx_block made) {
    block->wanted = made;
    block->replaced = block->held = false;
}

static void note_replacement(vx_reversal *reversal, vx_reversed_block *block, vx_bytes removed) {
    block->replaced = true;
    block->held = removed.size > 0;
    if (!block->held)
        return;
    if (!block->copy) {
        vx_array_push(&reversal->copies, (vx_writer){0});
        block->copy = (unsigned)reversal->copies.count;
    }
    vx_writer *copy = &reversal->copies.items[block->copy - 1];
    copy->size = 0;
    vx_write_raw(copy, removed.data, removed.size);
}

vx_bytes vx_reversal_contents(const vx_reversal *reversal, const vx_reversed_block *block) {
    return block->held ? vx_writer_bytes(&reversal->copies.items[block->copy - 1]) : (vx_bytes){0};
}

static void stand(vx_reversed_block *block, vx_block made) {
    want(block, made);
    block->since = VX_NOT_TAKEN_BACK;
    block->overlaid = block->aimed_at;
}

void vx_reversal_follow(vx_reversal *reversal, const vx_journal_entry *entry, vx_block before,
                        vx_block after, vx_change_note note) {
    vx_reversed_block *block = block_at(reversal, entry->at);
    if (!block)
        return;
    const vx_rollbacks *rollbacks = &reversal->rollbacks;
    const vx_rollback *maker = vx_rollbacks_find(rollbacks, entry->author);
    const uint32_t since = vx_rollbacks_taken_back_since(rollbacks, entry);
    const bool stands = since == VX_NOT_TAKEN_BACK;
    if (!block->followed) {
        if (!maker && !vx_rollbacks_cover(rollbacks, entry))
            return;
        *block = (vx_reversed_block){.wanted = before, .followed = true};
        if (maker && !stands) /* what it took back has expired, and stands again */
            stand(block, before);
    } else if (before != block->last) { /* the journal lacks a change */
        stand(block, before);
    }
    block->last = after;
    /* A swap, such as a crop's growth, is no work of its own on a block that is taken back. */
    const bool follows_along = note.swapped && block->replaced;
    if (!note.swapped && !block->replaced && (maker || !stands))
        note_replacement(reversal, block, note.removed);
    /* A rollback's change is no edit. But where it took back all that is on record, it tells what
     * lay under edits that have expired since. */
    if (maker && stands && (block->since <= maker->number || after == block->wanted))
        want(block, after);
    else if (!maker && stands && !follows_along)
        stand(block, after);
    else if (!maker && !stands)
        block->since = VX_MAX(block->since, since);
    block->concerned |= concerns(reversal, entry);
    if (vx_rollback_covers(&reversal->order, entry)) {
        block->aimed_at = true;
        block->overlaid = false;
    }
}

void vx_reversal_end_batch(vx_reversal *reversal) {
    for (size_t i = reversal->batch_start; i < reversal->batch_end; i++) {
        vx_reversed_chunk *chunk = &reversal->chunks.items[i];
        for (unsigned index = 0; chunk->blocks && index < VX_CHUNK_VOLUME; index++) {
            const vx_reversed_block *block = &chunk->blocks[index];
            chunk->changes += vx_reversed_block_changes(block);
            if (vx_reversed_block_changes(block) &&
                reversal->sample.count < VX_MAX_PREVIEWED_BLOCKS)
                vx_array_push(&reversal->sample, vx_block_at_index(chunk->pos, index));
            reversal->kept += block->overlaid && !vx_reversed_block_changes(block);
        }
        reversal->changes += chunk->changes;
    }
}

void vx_reversal_free(vx_reversal *reversal) {
    vx_rollbacks_free(&reversal->rollbacks);
    vx_array_free(&reversal->chunks);
    vx_map_free(&reversal->places);
    vx_map_free(&reversal->authors);
    vx_array_free(&reversal->sample);
    drop_copies(reversal);
    free(reversal->batch);
}

#include "server/history/reversal.h"

#include "server/history/authors.h"

typedef struct vx_reversal_link link;

vx_err vx_reversal_note(void *reversal, vx_moment moment, vx_block_change change) {
    vx_reversal *self = reversal;
    const vx_reversal_def *def = &self->def;
    if (!vx_block_boxes_meet(def->box, (vx_block_box){change.at, change.at}))
        return VX_OK;
    const bool chosen = change.author == def->author && moment.unix_ms >= def->from_ms &&
                        moment.unix_ms <= def->to_ms;
    const uintptr_t earlier = (uintptr_t)vx_map_get(&self->newest, vx_key_ivec3(change.at));
    if (!chosen && !earlier)
        return VX_OK;
    if (self->links.count == VX_REVERSAL_MAX_CHANGES)
        return vx_fail(VX_ERR_LIMIT,
                       "that is over %d changes; take a shorter span or a smaller box",
                       VX_REVERSAL_MAX_CHANGES);
    vx_array_push(&self->links, ((link){change, (uint32_t)earlier, chosen}));
    vx_map_put(&self->newest, vx_key_ivec3(change.at), (void *)(uintptr_t)self->links.count);
    return VX_OK;
}

static void walk_back(vx_reversal *self, size_t newest) {
    const vx_block_change last = self->links.items[newest - 1].change;
    vx_block block = last.after;
    bool stopped = false;
    for (size_t at = newest; at && !stopped; at = self->links.items[at - 1].earlier) {
        const link *step = &self->links.items[at - 1];
        if (step->change.after != block)
            continue;
        if (step->chosen)
            block = step->change.before;
        else
            stopped = !(step->change.author & VX_AUTHOR_ROLLBACK);
    }
    if (block != last.after)
        vx_array_push(&self->changes, ((vx_block_change){last.at, last.after, block, 0}));
    else
        self->kept += stopped;
}

static int by_chunk(const void *left, const void *right) {
    const vx_ivec3 a = ((const vx_block_change *)left)->at,
                   b = ((const vx_block_change *)right)->at;
    const vx_ivec3 apart = vx_i3_sub(vx_chunk_of_block(a), vx_chunk_of_block(b));
    for (int axis = 0; axis < 3; axis++)
        if (apart.v[axis])
            return apart.v[axis];
    return (int)vx_block_index(a) - (int)vx_block_index(b);
}

void vx_reversal_finish(vx_reversal *reversal) {
    VX_MAP_EACH (entry, &reversal->newest)
        walk_back(reversal, (uintptr_t)entry->value);
    if (reversal->changes.count)
        qsort(reversal->changes.items, reversal->changes.count, sizeof(vx_block_change), by_chunk);
    vx_map_free(&reversal->newest);
    vx_array_free(&reversal->links);
}

void vx_reversal_free(vx_reversal *reversal) {
    vx_map_free(&reversal->newest);
    vx_array_free(&reversal->links);
    vx_array_free(&reversal->changes);
}

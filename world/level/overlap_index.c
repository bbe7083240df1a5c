#include "world/level/overlap_index.h"

enum { MAX_CHANGED = 64 }; /* then the trees are made anew */

static void drop_trees(vx_overlaps *index) {
    if (index->roots.count)
        vx_map_clear(&index->roots);
    index->nodes.count = index->items.count = index->changed.count = 0;
}

void vx_overlaps_note_change(vx_overlaps *index, vx_actor *actor) {
    if (index->changed.count == MAX_CHANGED)
        drop_trees(index);
    if (index->roots.count)
        vx_array_push(&index->changed, actor);
}

void vx_overlaps_clear(vx_overlaps *index) {
    drop_trees(index);
    index->boxes_tested = 0;
    index->first_turn = index->next_first_turn;
    index->found = index->turn = index->next_first_turn = 0;
}

void vx_overlaps_free(vx_overlaps *index) {
    vx_map_free(&index->roots);
    vx_array_free(&index->nodes);
    vx_array_free(&index->items);
    vx_array_free(&index->changed);
}

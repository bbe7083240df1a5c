/* The timers of one mod in the loaded chunks, with the next one to wake first. */
#pragma once

#include "core/array.h"
#include "world/block_data/datum.h"

/* All zeroes is empty. */
typedef VX_ARRAY(vx_datum *) vx_timer_heap;

void vx_timer_heap_add(vx_timer_heap *heap, vx_datum *timer);
void vx_timer_heap_remove(vx_timer_heap *heap, const vx_datum *timer);
/* For one that is in it. */
void vx_timer_heap_move(vx_timer_heap *heap, vx_datum *timer, uint64_t wake);

/* NULL if none wakes by then. */
static inline vx_datum *vx_timer_heap_due(const vx_timer_heap *heap, uint64_t tick) {
    return heap->count && heap->items[0]->wake <= tick ? heap->items[0] : NULL;
}

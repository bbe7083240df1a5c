#include "world/block_data/timer_heap.h"

static void put(vx_timer_heap *heap, size_t place, vx_datum *timer) {
    heap->items[place] = timer;
    timer->place = place;
}

/* Finds `timer` its place, starting from the gap at `place`. */
static void settle(vx_timer_heap *heap, size_t place, vx_datum *timer) {
    vx_datum **items = heap->items;
    for (; place > 0 && timer->wake < items[(place - 1) / 2]->wake; place = (place - 1) / 2)
        put(heap, place, items[(place - 1) / 2]);
    for (size_t child; (child = 2 * place + 1) < heap->count; place = child) {
        child += child + 1 < heap->count && items[child + 1]->wake < items[child]->wake;
        if (items[child]->wake >= timer->wake)
            break;
        put(heap, place, items[child]);
    }
    put(heap, place, timer);
}

void vx_timer_heap_add(vx_timer_heap *heap, vx_datum *timer) {
    vx_array_push(heap, timer);
    settle(heap, heap->count - 1, timer);
}

void vx_timer_heap_remove(vx_timer_heap *heap, const vx_datum *timer) {
    vx_datum *last = heap->items[--heap->count];
    if (last != timer)
        settle(heap, timer->place, last);
}

void vx_timer_heap_move(vx_timer_heap *heap, vx_datum *timer, uint64_t wake) {
    timer->wake = wake;
    settle(heap, timer->place, timer);
}

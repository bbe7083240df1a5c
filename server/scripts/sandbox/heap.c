/* Small blocks come from slabs of one size each, and a large block is a slab by itself. The
 * watchdog may abandon any of this but the calls to the system's allocator and the list of all. */
#include "server/scripts/sandbox/heap.h"

#include "core/memory.h"
#include "server/scripts/sandbox/watchdog.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { SLAB_BYTES = 16 * 1024, LARGEST_SMALL = VX_HEAP_STEP * VX_HEAP_CLASSES };

/* Places are offsets from the start of the slab, and 0 is none. */
typedef struct vx_heap_slab {
    LIST_ENTRY(vx_heap_slab) among_all, among_roomy;
    size_t bytes;
    uint32_t live, first_free, untouched;
} vx_heap_slab;

typedef struct header {
    uint32_t place;
    union {
        uint32_t steps; /* its size */
        uint32_t next_free;
    };
} header;

static header *header_at(vx_heap_slab *slab, uint32_t place) {
    return (header *)(void *)((char *)slab + place);
}

static vx_heap_slab *slab_of(void *block) {
    header *head = (header *)block - 1;
    return (vx_heap_slab *)(void *)((char *)head - head->place);
}

static size_t rounded(size_t size) {
    return (size + VX_HEAP_STEP - 1) / VX_HEAP_STEP * VX_HEAP_STEP;
}

size_t vx_heap_size_of(const void *block) {
    return block ? (size_t)((const header *)block)[-1].steps * VX_HEAP_STEP : 0;
}

/* Makes one from NULL, and frees it for 0 bytes. */
static vx_heap_slab *resize_slab(vx_heap *heap, vx_heap_slab *slab, size_t bytes) {
    vx_watchdog_hold();
    if (slab) {
        LIST_REMOVE(slab, among_all);
        heap->reserved -= slab->bytes;
    }
    if (bytes) {
        slab = vx_realloc(slab, 1, bytes);
        slab->bytes = bytes;
        LIST_INSERT_HEAD(&heap->all, slab, among_all);
        heap->reserved += bytes;
    } else {
        free(slab);
        slab = NULL;
    }
    vx_watchdog_release();
    return slab;
}

static void *hand_out(vx_heap *heap, vx_heap_slab *slab, uint32_t place, size_t size) {
    header *head = header_at(slab, place);
    *head = (header){.place = place, .steps = (uint32_t)(size / VX_HEAP_STEP)};
    heap->used += size;
    heap->blocks++;
    ASAN_UNPOISON_MEMORY_REGION(head + 1, size);
    return head + 1;
}

static void *make_large(vx_heap *heap, vx_heap_slab *old, size_t size) {
    vx_heap_slab *slab = resize_slab(heap, old, sizeof(vx_heap_slab) + sizeof(header) + size);
    return hand_out(heap, slab, sizeof(vx_heap_slab), size);
}

static bool is_full(const vx_heap_slab *slab, size_t size) {
    return !slab->first_free && slab->untouched + sizeof(header) + size > SLAB_BYTES;
}

void *vx_heap_alloc(vx_heap *heap, size_t size) {
    size = rounded(size);
    if (size > LARGEST_SMALL)
        return make_large(heap, NULL, size);
    const size_t kind = size / VX_HEAP_STEP - 1;
    vx_heap_slab *slab = LIST_FIRST(&heap->with_room[kind]);
    if (!slab) {
        slab = resize_slab(heap, NULL, SLAB_BYTES);
        slab->live = slab->first_free = 0;
        slab->untouched = sizeof *slab;
        LIST_INSERT_HEAD(&heap->with_room[kind], slab, among_roomy);
    }
    uint32_t place = slab->first_free;
    if (place) {
        slab->first_free = header_at(slab, place)->next_free;
    } else {
        place = slab->untouched;
        slab->untouched += (uint32_t)(sizeof(header) + size);
    }
    slab->live++;
    if (is_full(slab, size))
        LIST_REMOVE(slab, among_roomy);
    return hand_out(heap, slab, place, size);
}

void vx_heap_free(vx_heap *heap, void *block) {
    const size_t size = vx_heap_size_of(block);
    vx_heap_slab *slab = slab_of(block);
    heap->used -= size;
    heap->blocks--;
    if (size > LARGEST_SMALL) {
        resize_slab(heap, slab, 0);
        return;
    }
    const size_t kind = size / VX_HEAP_STEP - 1;
    if (is_full(slab, size))
        LIST_INSERT_HEAD(&heap->with_room[kind], slab, among_roomy);
    header *head = (header *)block - 1;
    head->next_free = slab->first_free;
    slab->first_free = head->place;
    ASAN_POISON_MEMORY_REGION(block, size);
    /* The one in use stays, or a loop would make and free it each time round. */
    if (--slab->live == 0 && slab != LIST_FIRST(&heap->with_room[kind])) {
        LIST_REMOVE(slab, among_roomy);
        resize_slab(heap, slab, 0);
    }
}

void *vx_heap_resize(vx_heap *heap, void *block, size_t size) {
    const size_t old_size = vx_heap_size_of(block);
    size = rounded(size);
    if (size == old_size)
        return block;
    if (size > LARGEST_SMALL && old_size > LARGEST_SMALL) {
        heap->used -= old_size;
        heap->blocks--;
        return make_large(heap, slab_of(block), size);
    }
    void *moved = memcpy(vx_heap_alloc(heap, size), block, VX_MIN(size, old_size));
    vx_heap_free(heap, block);
    return moved;
}

void vx_heap_drop(vx_heap *heap) {
    for (vx_heap_slab *slab = LIST_FIRST(&heap->all), *next; slab; slab = next) {
        next = LIST_NEXT(slab, among_all);
        free(slab);
    }
    *heap = (vx_heap){0};
}

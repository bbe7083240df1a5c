/* The memory of one script. It can be freed whole, whatever state the engine left it in, and its
 * figures depend only on the calls made. All zeroes is an empty one. One thread at a time. */
#pragma once

#include <stddef.h>
#include <sys/queue.h>

enum { VX_HEAP_STEP = 16 /* sizes are rounded up to this */, VX_HEAP_CLASSES = 32 };

LIST_HEAD(vx_slabs, vx_heap_slab);

typedef struct vx_heap {
    size_t used, blocks;
    size_t reserved; /* taken from the system */
    struct vx_slabs all, with_room[VX_HEAP_CLASSES];
} vx_heap;

/* Never NULL. Blocks are aligned to 8 bytes, and `size` is from 1 to 32 GiB. */
void *vx_heap_alloc(vx_heap *heap, size_t size);
void *vx_heap_resize(vx_heap *heap, void *block, size_t size);
void vx_heap_free(vx_heap *heap, void *block);
/* 0 for NULL. */
size_t vx_heap_size_of(const void *block);
void vx_heap_drop(vx_heap *heap);

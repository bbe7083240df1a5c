#include "core/large_pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_HEAP_BYTES = 16 << 20,
    /* The heap grows by this much at a time, so that it is advised before most of it is touched. */
    GROWTH_BYTES = 32 << 20,
    LARGEST_HEAP_BLOCK = 4 << 20,
};

void vx_use_large_pages(void) {
    static char *first, *advised_end;
    char *end = sbrk(0);
    if (!first)
        first = end - (uintptr_t)end % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (end == advised_end || end - first < LEAST_HEAP_BYTES)
        return;
    if (!advised_end) {
        mallopt(M_TOP_PAD, GROWTH_BYTES);
        mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    }
    /* A kernel without large pages refuses, which is harmless. */
    (void)madvise(first, (size_t)(end - first), MADV_HUGEPAGE);
    advised_end = end;
}

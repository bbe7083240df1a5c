#include "bot/large_pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The heap grows by this much at a time, so that it is advised before most of it is touched. */
enum { GROWTH_BYTES = 128 << 20, LARGEST_HEAP_BLOCK = 4 << 20 };

void vx_use_large_pages(void) {
    static char *advised_end;
    char *end = sbrk(0);
    if (end == advised_end)
        return;
    if (!advised_end) {
        mallopt(M_TOP_PAD, GROWTH_BYTES);
        mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    } else if (end > advised_end) {
        char *start = advised_end - (uintptr_t)advised_end % (uintptr_t)sysconf(_SC_PAGESIZE);
        (void)madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
    }
    advised_end = end;
}

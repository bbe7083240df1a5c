/* Asks for memory ahead of its use. A step's data is far larger than the cache, and one miss costs
 * as much as a body's whole step, but many can be under way at once. Any address will do, even a
 * stale or NULL one, and no result depends on it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { VX_CACHE_LINE = 64 };

static inline void vx_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile(""); /* or gcc takes a function that only prefetches to do nothing */
}

static inline void vx_prefetch_range(const void *start, size_t size) {
    const uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t at = (uintptr_t)start & -(uintptr_t)VX_CACHE_LINE; at < end; at += VX_CACHE_LINE)
        vx_prefetch((const void *)at);
}

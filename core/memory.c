#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>

void *vx_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        vx_panic("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *vx_alloc_aligned(size_t count, size_t size, size_t alignment) {
    size_t bytes;
    void *memory = NULL;
    if (__builtin_mul_overflow(count ? count : 1, size, &bytes) ||
        posix_memalign(&memory, alignment, bytes))
        vx_panic("out of memory for %zu items of %zu bytes", count, size);
    return memset(memory, 0, bytes);
}

void *vx_realloc(void *memory, size_t count, size_t size) {
    void *moved = reallocarray(memory, count ? count : 1, size ? size : 1);
    if (!moved)
        vx_panic("out of memory for %zu items of %zu bytes", count, size);
    return moved;
}

void *vx_copy(const void *memory, size_t size) {
    void *copy = vx_realloc(NULL, 1, size);
    return size ? memcpy(copy, memory, size) : copy;
}

char *vx_copy_string(const char *text) {
    return vx_copy(text, strlen(text) + 1);
}

char *vx_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        vx_panic("out of memory for a string");
    return text;
}

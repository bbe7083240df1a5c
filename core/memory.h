/* Allocation that never returns NULL: sizes are checked against limits before they get here, so
 * running out of memory ends the process. Release everything with free(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

#define VX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define VX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VX_MAX(a, b) ((a) > (b) ? (a) : (b))
#define VX_CLAMP(value, low, high) VX_MIN(VX_MAX(value, low), high)
#define VX_CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Bytes that somebody else owns. */
typedef struct vx_bytes {
    const uint8_t *data;
    size_t size;
} vx_bytes;

/* Without the NUL. */
static inline vx_bytes vx_text_bytes(const char *text) {
    return (vx_bytes){(const uint8_t *)text, strlen(text)};
}

static inline bool vx_bytes_equal(vx_bytes a, vx_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

#define VX_ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* Zero-filled. */
void *vx_alloc(size_t count, size_t size) VX_ALLOCATES;
/* The same for a type that asks for more alignment than malloc() gives. It cannot be resized. */
void *vx_alloc_aligned(size_t count, size_t size, size_t alignment) VX_ALLOCATES;
#define VX_NEW(type) ((type *)vx_alloc(1, sizeof(type)))
void *vx_realloc(void *memory, size_t count, size_t size) VX_ALLOCATES;
void *vx_copy(const void *memory, size_t size) VX_ALLOCATES;
char *vx_copy_string(const char *text) VX_ALLOCATES;
char *vx_format(const char *format, ...) VX_PRINTF(1) VX_ALLOCATES;

/* A growing array. All zeroes is an empty one. It never shrinks, so reuse allocates nothing. */
#pragma once

#include "core/memory.h"

#define VX_ARRAY(type)           \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

static inline void *vx_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (items && wanted <= *capacity)
        return items;
    *capacity = VX_MAX(VX_MAX(wanted, *capacity * 2), 4);
    return vx_realloc(items, *capacity, item_size);
}

#define vx_array_reserve(array, wanted)                                         \
    ((array)->items = vx_array_grow((array)->items, &(array)->capacity, wanted, \
                                    sizeof(__typeof__(*(array)->items))))

#define vx_array_push(array, ...)                            \
    do {                                                     \
        __typeof__(*(array)->items) vx_item = (__VA_ARGS__); \
        vx_array_reserve(array, (array)->count + 1);         \
        (array)->items[(array)->count++] = vx_item;          \
    } while (0)

/* Moves the last item into the gap. */
#define vx_array_swap_remove(array, index) \
    ((array)->items[index] = (array)->items[(array)->count - 1], (void)(array)->count--)

/* For an array of pointers. The rest keep their order. */
#define vx_array_remove_value(array, value)                              \
    do {                                                                 \
        size_t vx_kept = 0;                                              \
        for (size_t vx_index = 0; vx_index < (array)->count; vx_index++) \
            if ((array)->items[vx_index] != (value))                     \
                (array)->items[vx_kept++] = (array)->items[vx_index];    \
        (array)->count = vx_kept;                                        \
    } while (0)

#define vx_array_free(array) \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

/* `item` points at each item in turn. The array must not grow meanwhile. */
#define VX_EACH(item, array)                                 \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         item && item < (array)->items + (array)->count; item++)

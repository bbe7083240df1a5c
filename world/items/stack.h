/* A number of equal items. */
#pragma once

#include "world/items/item_types.h"

enum { VX_MAX_STACK_DATA = 1024 }; /* bytes of JSON */

/* All zeroes is empty. One in a slot owns its data. Functions that take a const stack copy it, so a
 * plain copy of the struct with another count serves as an argument. */
typedef struct vx_stack {
    const vx_item_type *type; /* NULL exactly if the count is 0 */
    uint32_t count;           /* at most VX_MAX_STACK in a slot */
    uint32_t wear;            /* uses so far */
    char *data;               /* JSON with sorted keys, or NULL */
} vx_stack;

/* An owned copy with that count, which may be 0. */
vx_stack vx_stack_copy(const vx_stack *stack, uint32_t count);
/* Leaves it empty. */
void vx_stack_free(vx_stack *stack);
/* Checks any one JSON value, and gives the stack its own copy. null removes the data. */
vx_err vx_stack_set_data(vx_stack *stack, const char *json);

/* Whether both have the same type, wear and data. */
bool vx_stack_same_kind(const vx_stack *a, const vx_stack *b);
bool vx_stack_equal(const vx_stack *a, const vx_stack *b);
/* How many of `stack` a slot with `held` in it can still take. Stacks of a missing mod never merge,
 * since their limit is not known. */
uint32_t vx_stack_room(const vx_stack *held, const vx_stack *stack);

/* A varint count and, unless that is 0, a string identifier, a varint wear and a string of data.
 * Clients are sent it without the data, which is then an empty string. */
void vx_write_stack(vx_writer *writer, const vx_stack *stack, bool with_data);
/* Yields an owned stack, which is empty after a failure. It reserves an unknown type. */
vx_stack vx_read_stack(vx_reader *reader, vx_item_types *types);

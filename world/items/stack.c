#include "world/items/stack.h"

#include <jansson.h>

vx_stack vx_stack_copy(const vx_stack *stack, uint32_t count) {
    if (!count || !stack->type)
        return (vx_stack){0};
    return (vx_stack){stack->type, count, stack->wear,
                      stack->data ? vx_copy_string(stack->data) : NULL};
}

void vx_stack_free(vx_stack *stack) {
    free(stack->data);
    *stack = (vx_stack){0};
}

vx_err vx_stack_set_data(vx_stack *stack, const char *json) {
    if (strlen(json) > VX_MAX_STACK_DATA)
        return vx_fail(VX_ERR_LIMIT, "a stack's data is over %d bytes", VX_MAX_STACK_DATA);
    json_error_t error;
    json_t *value = json_loads(json, JSON_DECODE_ANY, &error);
    if (!value) /* a whole number may be too large for 64 bits */
        value = json_loads(json, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
    if (!value)
        return vx_fail(VX_ERR_INVALID, "a stack's data is not JSON: %s", error.text);
    char text[VX_MAX_STACK_DATA + 1] = "";
    const size_t size =
        json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
    const bool none = json_is_null(value);
    json_decref(value);
    if (size == 0 || size > VX_MAX_STACK_DATA)
        return vx_fail(VX_ERR_LIMIT, "a stack's data is over %d bytes", VX_MAX_STACK_DATA);
    free(stack->data);
    stack->data = none ? NULL : vx_copy_string(text);
    return VX_OK;
}

bool vx_stack_same_kind(const vx_stack *a, const vx_stack *b) {
    return a->type == b->type && a->wear == b->wear &&
           (a->data && b->data ? strcmp(a->data, b->data) == 0 : a->data == b->data);
}

bool vx_stack_equal(const vx_stack *a, const vx_stack *b) {
    return a->count == b->count && vx_stack_same_kind(a, b);
}

uint32_t vx_stack_room(const vx_stack *held, const vx_stack *stack) {
    const uint32_t limit = stack->type->stack_size;
    if (!held->count)
        return limit;
    return vx_stack_same_kind(held, stack) && !held->type->missing
               ? limit - VX_MIN(held->count, limit)
               : 0;
}

void vx_write_stack(vx_writer *writer, const vx_stack *stack, bool with_data) {
    vx_write_varint(writer, stack->count);
    if (!stack->count)
        return;
    vx_write_string(writer, stack->type->id.text);
    vx_write_varint(writer, stack->wear);
    vx_write_string(writer, with_data && stack->data ? stack->data : "");
}

vx_stack vx_read_stack(vx_reader *reader, vx_item_types *types) {
    vx_stack stack = {.count = (uint32_t)vx_read_varint(reader, VX_MAX_STACK)};
    if (reader->failure || !stack.count)
        return (vx_stack){0};
    char name[VX_ID_SIZE], data[VX_MAX_STACK_DATA + 1];
    vx_id id;
    vx_read_string(reader, name, sizeof name);
    stack.wear = (uint32_t)vx_read_varint(reader, VX_MAX_ITEM_USES);
    vx_read_string(reader, data, sizeof data);
    if (reader->failure)
        return (vx_stack){0};
    if (vx_id_parse(name, NULL, &id) == VX_OK)
        stack.type = vx_item_types_reserve(types, &id);
    if (!stack.type) {
        vx_reader_reject(reader, "an item's identifier is not valid, or there are too many");
        return (vx_stack){0};
    }
    stack.data = data[0] ? vx_copy_string(data) : NULL;
    return stack;
}

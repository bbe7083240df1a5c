#include "import/model.h"

#include <stdio.h>

#include "core/text.h"

vx_err vx_import_check_size(vx_ivec3 size) {
    if (size.x < 1 || size.y < 1 || size.z < 1)
        return vx_fail(VX_ERR_INVALID, "the box of %d x %d x %d is empty", size.x, size.y, size.z);
    if ((double)size.x * size.y * size.z > VX_IMPORT_MAX_BLOCKS)
        return vx_fail(VX_ERR_LIMIT,
                       "the box of %d x %d x %d is too large, as the limit is %d blocks", size.x,
                       size.y, size.z, VX_IMPORT_MAX_BLOCKS);
    return VX_OK;
}

void vx_import_allocate(vx_import_model *model, vx_ivec3 size) {
    model->size = size;
    model->cells = vx_alloc(vx_import_volume(size), sizeof *model->cells);
}

vx_err vx_import_check_name(vx_bytes name) {
    if (name.size == 0 || name.size > VX_IMPORT_MAX_NAME)
        return vx_fail(name.size ? VX_ERR_LIMIT : VX_ERR_INVALID,
                       "a block's name has %zu bytes; it may have 1 to %d", name.size,
                       VX_IMPORT_MAX_NAME);
    char text[VX_IMPORT_MAX_NAME + 1] = "";
    memcpy(text, name.data, name.size);
    if (strlen(text) != name.size || !vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "a block's name is not printable text");
    return VX_OK;
}

vx_import_state vx_import_state_parse(const char *text) {
    char *name = vx_copy_string(text), *properties = name + strcspn(name, "[");
    vx_text_fold(name);
    if (*properties) {
        *properties++ = '\0';
        properties[strcspn(properties, "]")] = '\0';
    }
    return (vx_import_state){.name = name, .properties = properties};
}

vx_err vx_import_add_state(vx_import_model *model, const char *text, uint16_t *cell) {
    if (model->states.count == VX_IMPORT_MAX_STATES)
        return vx_fail(VX_ERR_LIMIT, "there are too many kinds of block, as the limit is %d",
                       VX_IMPORT_MAX_STATES);
    vx_array_push(&model->states, vx_import_state_parse(text));
    *cell = (uint16_t)model->states.count;
    return VX_OK;
}

const char *vx_import_property(const vx_import_state *state, const char *key,
                               char value[VX_IMPORT_MAX_NAME + 1]) {
    const size_t key_size = strlen(key);
    value[0] = '\0';
    for (const char *at = state->properties; *at; at += strspn(at, ",")) {
        const size_t size = strcspn(at, ",");
        if (size > key_size && strncmp(at, key, key_size) == 0 && at[key_size] == '=')
            snprintf(value, VX_IMPORT_MAX_NAME + 1, "%.*s", (int)(size - key_size - 1),
                     at + key_size + 1);
        at += size;
    }
    return value;
}

void vx_import_model_free(vx_import_model *model) {
    VX_EACH (state, &model->states)
        free(state->name);
    vx_array_free(&model->states);
    free(model->cells);
    *model = (vx_import_model){0};
}

#include "world/blocks/shape_file.h"

#include "core/json.h"
#include "world/blocks/block.h"

enum { FORMAT = 1, MAX_FILE_SIZE = 64 << 10 };

static vx_err read_corner(const vx_json *box, const char *key, uint8_t corner[3]) {
    vx_ivec3 point = {{0, 0, 0}};
    VX_TRY(vx_json_require(box, key));
    VX_TRY(vx_json_ivec3(box, key, 0, VX_SHAPE_GRID, &point));
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = (uint8_t)point.v[axis];
    return VX_OK;
}

static vx_err read_shape(const vx_json *root, vx_shape *shape) {
    const vx_json *boxes = NULL;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "boxes")));
    VX_TRY(vx_json_require(root, "boxes"));
    VX_TRY(vx_json_array(root, "boxes", 0, VX_MAX_SHAPE_BOXES, &boxes));
    VX_EACH (node, boxes) {
        vx_shape_box *box = &shape->boxes[shape->count++];
        VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("min", "max")));
        VX_TRY(read_corner(node, "min", box->min));
        VX_TRY(read_corner(node, "max", box->max));
        VX_TRY(vx_json_context(node, vx_shape_check(shape)));
    }
    return VX_OK;
}

static vx_err load_shape(const vx_file *file, const vx_id *id, void **instance) {
    (void)id;
    vx_json *root = NULL;
    VX_TRY(vx_json_parse(file->name, vx_file_bytes(file), &root));
    vx_shape shape = {0};
    vx_err err = read_shape(root, &shape);
    vx_json_free(root);
    if (!err)
        *instance = vx_copy(&shape, sizeof shape);
    return err;
}

const vx_resource_type vx_shape_resource = {
    .name = "shape",
    .folder = "shapes",
    .extension = ".json",
    .max_size = MAX_FILE_SIZE,
    .load = load_shape,
    .free = free,
};

/* Walks MagicaVoxel's scene graph, and draws the models where it puts them. */
#include "import/vox.h"

typedef struct instance {
    const vx_vox_model *model;
    vx_vox_transform transform;
} instance;

typedef struct scene_walk {
    vx_vox_scene *scene;
    vx_import_model *model;
    vx_map nodes; /* by id */
    VX_ARRAY(instance) instances;
    size_t visits, voxels;
    vx_ivec3 low, high; /* of all voxels, in our axes */
} scene_walk;

/* Both are right-handed, so this is a quarter turn about x: (x, y, z) becomes (x, z, -y). */
static const vx_vox_transform upright = {.rows = {{{1, 0, 0}}, {{0, 0, 1}}, {{0, -1, 0}}}};

static vx_ivec3 rotate(const vx_vox_transform *by, vx_ivec3 point) {
    vx_ivec3 turned;
    for (int i = 0; i < 3; i++)
        turned.v[i] = by->rows[i].x * point.x + by->rows[i].y * point.y + by->rows[i].z * point.z;
    return turned;
}

static vx_vox_transform combine(const vx_vox_transform *parent, const vx_vox_transform *child) {
    vx_vox_transform both = {.shift = vx_i3_add(rotate(parent, child->shift), parent->shift)};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                both.rows[row].v[column] += parent->rows[row].v[i] * child->rows[i].v[column];
    return both;
}

/* A model turns about the grid point at half its size, rounded down. It is a voxel's centre that
 * turns, which is why this counts in halves. */
static vx_ivec3 place(const instance *placed, vx_ivec3 voxel) {
    for (int axis = 0; axis < 3; axis++)
        voxel.v[axis] = 2 * (voxel.v[axis] - placed->model->size.v[axis] / 2) + 1;
    vx_ivec3 at = rotate(&placed->transform, voxel);
    for (int axis = 0; axis < 3; axis++)
        at.v[axis] = (at.v[axis] - 1) / 2 + placed->transform.shift.v[axis];
    return at;
}

static vx_ivec3 size_of(const scene_walk *walk) {
    return vx_i3_add(vx_i3_sub(walk->high, walk->low), vx_i3(1, 1, 1));
}

static vx_err add_instance(scene_walk *walk, int32_t number, const vx_vox_transform *transform) {
    if (number < 0 || (size_t)number >= walk->scene->models.count)
        return vx_fail(VX_ERR_INVALID, "there is no model %d", number);
    const instance placed = {&walk->scene->models.items[number], *transform};
    if (placed.model->voxels.size == 0)
        return VX_OK;
    walk->voxels += placed.model->voxels.size / 4;
    if (walk->voxels > VX_VOX_MAX_VOXELS)
        return vx_fail(VX_ERR_LIMIT, "the scene places more voxels than the limit of %d",
                       VX_VOX_MAX_VOXELS);
    const vx_ivec3 a = place(&placed, placed.model->low), b = place(&placed, placed.model->high);
    if (walk->instances.count == 0)
        walk->low = walk->high = a;
    for (int axis = 0; axis < 3; axis++) {
        walk->low.v[axis] = VX_MIN(walk->low.v[axis], VX_MIN(a.v[axis], b.v[axis]));
        walk->high.v[axis] = VX_MAX(walk->high.v[axis], VX_MAX(a.v[axis], b.v[axis]));
    }
    vx_array_push(&walk->instances, placed);
    return vx_import_check_size(size_of(walk));
}

static vx_key key_of(int32_t id) {
    return vx_key_number((uint32_t)id);
}

static vx_err check_visit(scene_walk *walk, const vx_vox_node *node, int depth) {
    if (node->entered)
        return vx_fail(VX_ERR_INVALID, "the scene graph has a cycle");
    if (depth == VX_VOX_MAX_DEPTH)
        return vx_fail(VX_ERR_LIMIT, "the scene graph is deeper than the limit of %d",
                       VX_VOX_MAX_DEPTH);
    if (++walk->visits > VX_VOX_MAX_NODES)
        return vx_fail(VX_ERR_LIMIT, "the scene graph unfolds to more nodes than the limit of %d",
                       VX_VOX_MAX_NODES);
    return VX_OK;
}

static vx_err at_node(const vx_vox_node *node, vx_err err) {
    return vx_context(err, "node %d at byte %zu", node->id, node->offset);
}

static vx_err visit(scene_walk *walk, vx_vox_node *node, const vx_vox_transform *parent,
                    int depth) {
    VX_TRY(at_node(node, check_visit(walk, node, depth)));
    if (node->hidden ||
        (node->layer >= 0 && vx_map_get(&walk->scene->hidden_layers, key_of(node->layer)))) {
        walk->model->omitted[VX_OMITTED_HIDDEN]++;
        return VX_OK;
    }
    const vx_vox_transform transform = combine(parent, &node->transform);
    if (node->is_shape)
        return at_node(node, add_instance(walk, node->model, &transform));
    node->entered = true;
    for (vx_reader ids = vx_reader_of(node->children); vx_reader_left(&ids);) {
        const int32_t id = vx_read_i32(&ids);
        vx_vox_node *child = vx_map_get(&walk->nodes, key_of(id));
        if (!child)
            return at_node(node, vx_fail(VX_ERR_INVALID, "its child %d is missing", id));
        VX_TRY(visit(walk, child, &transform, depth + 1));
    }
    node->entered = false;
    return VX_OK;
}

static vx_err find_instances(scene_walk *walk) {
    vx_vox_scene *scene = walk->scene;
    if (scene->models.count == 0)
        return vx_fail(VX_ERR_INVALID, "at byte 8: the MAIN chunk holds no model");
    if (scene->nodes.count == 0) { /* before scene graphs, the models were an animation */
        walk->model->omitted[VX_OMITTED_FRAMES] = scene->models.count - 1;
        return add_instance(walk, 0, &upright);
    }
    VX_EACH (node, &scene->nodes)
        if (vx_map_put(&walk->nodes, key_of(node->id), node))
            return at_node(node, vx_fail(VX_ERR_INVALID, "an earlier node has its id"));
    vx_vox_node *root = vx_map_get(&walk->nodes, key_of(0));
    return visit(walk, root ? root : scene->nodes.items, &upright, 0);
}

static void draw(const scene_walk *walk, const instance *placed) {
    const vx_bytes voxels = placed->model->voxels;
    for (const uint8_t *voxel = voxels.data; voxel < voxels.data + voxels.size; voxel += 4) {
        const vx_ivec3 at =
            vx_i3_sub(place(placed, vx_i3(voxel[0], voxel[1], voxel[2])), walk->low);
        if (voxel[3])
            *vx_import_cell(walk->model, at.x, at.y, at.z) = voxel[3];
    }
}

vx_err vx_vox_place(vx_vox_scene *scene, vx_import_model *model) {
    scene_walk walk = {.scene = scene, .model = model};
    vx_err err = find_instances(&walk);
    if (!err && walk.instances.count == 0)
        err = vx_fail(VX_ERR_INVALID, "it has no voxels%s",
                      model->omitted[VX_OMITTED_HIDDEN] ? " that are not hidden" : "");
    if (!err) {
        vx_import_allocate(model, size_of(&walk));
        VX_EACH (placed, &walk.instances)
            draw(&walk, placed);
    }
    vx_array_free(&walk.instances);
    vx_map_free(&walk.nodes);
    return err;
}

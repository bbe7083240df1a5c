#include "world/terrain/planetoids.h"

static int32_t divide_down(int32_t value, int32_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* The grid is moved along x so that the origin lies halfway between two nodes, by the home
 * planetoid. */
static int32_t grid_shift_chunks(const vx_recipe *recipe) {
    return (int32_t)recipe->spacing / VX_CHUNK_SIDE / 2;
}

vx_ivec3 vx_cell_of_chunk(const vx_recipe *recipe, vx_ivec3 chunk) {
    int32_t side = (int32_t)recipe->spacing / VX_CHUNK_SIDE;
    return vx_i3(divide_down(chunk.x + grid_shift_chunks(recipe), side), divide_down(chunk.y, side),
                 divide_down(chunk.z, side));
}

static vx_ivec3 node_block(const vx_recipe *recipe, vx_ivec3 node) {
    vx_ivec3 block = vx_i3_scale(node, (int32_t)recipe->spacing);
    block.x -= grid_shift_chunks(recipe) * VX_CHUNK_SIDE;
    return block;
}

static const vx_planetoid_size *major_size(const vx_recipe *recipe, vx_random *random) {
    const vx_planetoid_size *majors[VX_MAX_PLANETOID_SIZES];
    uint32_t count = 0;
    VX_EACH (size, &recipe->sizes)
        if (size->major)
            majors[count++] = size;
    VX_ASSERT(count > 0);
    return majors[vx_random_below(random, count)];
}

static vx_planetoid major_at(const vx_recipe *recipe, vx_ivec3 node) {
    vx_random random = {vx_terrain_hash(recipe, VX_SALT_MAJOR, node)};
    const vx_planetoid_size *size = major_size(recipe, &random);
    vx_planetoid planetoid = {.centre = node_block(recipe, node),
                              .radius = size->radius,
                              .core = size->core,
                              .node = node,
                              .edge = -1};
    int32_t jitter = (int32_t)recipe->jitter;
    for (int axis = 0; axis < 3; axis++)
        planetoid.centre.v[axis] +=
            (int32_t)vx_random_below(&random, 2 * (uint32_t)jitter + 1) - jitter;
    planetoid.open = vx_random_between(&random, 0, 1) < recipe->open_share;
    planetoid.traits = random;
    return planetoid;
}

/* Every major has a link along one axis at least, so none is stranded. */
static bool edge_is_linked(const vx_recipe *recipe, const vx_planetoid *from, int axis,
                           vx_random *random) {
    return from->traits.state % 3 == (unsigned)axis ||
           vx_random_between(random, 0, 1) < recipe->link_share;
}

static const vx_planetoid_size *smallest_size_from(const vx_recipe *recipe, float radius) {
    VX_EACH (size, &recipe->sizes)
        if ((float)size->radius >= radius)
            return size;
    return NULL;
}

/* A link is seen only from the four cells round its edge, so it must not stick out of them. */
static bool link_fits(const vx_recipe *recipe, vx_ivec3 node, int axis, const vx_planetoid *link) {
    vx_ivec3 offset = vx_i3_sub(link->centre, node_block(recipe, node));
    int32_t spacing = (int32_t)recipe->spacing, extent = link->radius + (int32_t)recipe->relief;
    return offset.v[axis] >= extent && offset.v[axis] + extent < spacing &&
           abs(offset.v[(axis + 1) % 3]) + extent < spacing &&
           abs(offset.v[(axis + 2) % 3]) + extent < spacing;
}

/* Takes the smallest size that spans the space between two majors, and pushes it sideways until
 * it is `gap` from both. Each axis has its own sideways, which keeps links apart. */
static bool link_between(const vx_recipe *recipe, vx_ivec3 node, int axis, const vx_planetoid *from,
                         const vx_planetoid *to, vx_planetoid *link) {
    vx_random random = {vx_terrain_hash(recipe, VX_SALT_LINK + (unsigned)axis, node)};
    bool home = axis == 0 && vx_i3_equal(node, vx_i3(0, 0, 0));
    if (!home && !edge_is_linked(recipe, from, axis, &random))
        return false;
    vx_vec3 span = vx_i3_to_v3(vx_i3_sub(to->centre, from->centre));
    float length = vx_v3_length(span);
    const vx_planetoid_size *size =
        smallest_size_from(recipe, (length - (float)(from->radius + to->radius)) / 2 - recipe->gap);
    if (!size)
        return false;
    float near = (float)(from->radius + size->radius) + recipe->gap;
    float far = (float)(to->radius + size->radius) + recipe->gap;
    float along = (near * near - far * far + length * length) / (2 * length);
    float aside = sqrtf(VX_MAX(near * near - along * along, 0));

    vx_vec3 forward = vx_v3_scale(span, 1 / length), pivot = vx_v3(0, 0, 0);
    pivot.v[(axis + 2) % 3] = vx_random_below(&random, 2) ? 1 : -1;
    vx_vec3 offset = vx_v3_add(vx_v3_scale(forward, along),
                               vx_v3_scale(vx_v3_unit(vx_v3_cross(pivot, forward)), aside));
    *link = (vx_planetoid){from->centre,     size->radius, size->core,  .home = home,
                           .traits = random, .node = node, .edge = axis};
    for (int i = 0; i < 3; i++)
        link->centre.v[i] += (int32_t)floorf(offset.v[i] + 0.5f);
    return link_fits(recipe, node, axis, link);
}

bool vx_planetoid_is_seen(const vx_recipe *recipe, const vx_planetoid *planetoid, vx_ivec3 low,
                          vx_ivec3 high) {
    const vx_ivec3 node = node_block(recipe, planetoid->node);
    const int32_t spacing = (int32_t)recipe->spacing;
    for (int axis = 0; axis < 3; axis++)
        if (low.v[axis] - node.v[axis] < (axis == planetoid->edge ? 0 : -spacing) ||
            high.v[axis] - node.v[axis] >= spacing)
            return false;
    return true;
}

static vx_ivec3 corner_of(vx_ivec3 cell, int corner) {
    return vx_i3_add(cell, vx_i3(corner & 1, corner >> 1 & 1, corner >> 2));
}

void vx_cell_planetoids(const vx_recipe *recipe, vx_ivec3 cell, vx_planetoids *planetoids) {
    vx_planetoid *items = planetoids->items;
    for (int corner = 0; corner < 8; corner++)
        items[corner] = major_at(recipe, corner_of(cell, corner));
    planetoids->count = 8;
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++)
            if (!(corner >> axis & 1))
                planetoids->count +=
                    link_between(recipe, corner_of(cell, corner), axis, &items[corner],
                                 &items[corner | 1 << axis], &items[planetoids->count]);
}

void vx_node_planetoids(const vx_recipe *recipe, vx_ivec3 node, vx_planetoids *planetoids) {
    planetoids->items[0] = major_at(recipe, node);
    planetoids->count = 1;
    for (int axis = 0; axis < 3; axis++) {
        vx_planetoid to = major_at(recipe, corner_of(node, 1 << axis));
        planetoids->count += link_between(recipe, node, axis, &planetoids->items[0], &to,
                                          &planetoids->items[planetoids->count]);
    }
}

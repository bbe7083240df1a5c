#include "world/components/overlaps.h"

#include "world/components/body.h"

enum {
    /* m along an axis: the largest body, and what an actor has moved since it was filed. */
    BODY_REACH = 12,
    LEAF_SIZE = 8,
    SCANS_BEFORE_SPLIT = 2,
    MARGIN = VX_UNITS_PER_BLOCK / 256, /* covers the rounding of overlaps() */
};

typedef struct search {
    const vx_level *level;
    vx_overlaps *index;
    vx_pos centre;
    vx_vec3 half;
    vx_overlap_bounds box;
    const vx_class *type;
    vx_actor_list *found;
} search;

static vx_overlap_bounds bounds_around(vx_pos centre, vx_vec3 half) {
    vx_overlap_bounds box;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t reach = (int64_t)(half.v[axis] * VX_UNITS_PER_BLOCK) + MARGIN;
        box.low[axis] = vx_pos_units(centre, axis) - reach;
        box.high[axis] = vx_pos_units(centre, axis) + reach;
    }
    return box;
}

static vx_pos centre_of(const vx_level *level, const vx_actor *actor, vx_vec3 *half) {
    const vx_body *body = vx_body_of(level, actor);
    *half = body ? vx_motion_half_size(&body->physique, &actor->motion) : vx_v3(0, 0, 0);
    return body ? vx_motion_centre(&body->physique, &actor->motion) : actor->motion.position;
}

static bool is_wanted(const search *s, const vx_actor *actor) {
    s->index->boxes_tested++;
    return s->type ? actor->type == s->type : vx_body_of(s->level, actor) != NULL;
}

static bool overlaps(const search *s, const vx_actor *actor) {
    vx_vec3 half;
    const vx_vec3 apart = vx_pos_delta(s->centre, centre_of(s->level, actor, &half));
    for (int axis = 0; axis < 3; axis++)
        if (fabsf(apart.v[axis]) >= s->half.v[axis] + half.v[axis])
            return false;
    return actor->state == VX_ACTOR_ALIVE && !actor->hidden;
}

static bool may_meet(const search *s, const vx_overlap_bounds *box) {
    s->index->boxes_tested++;
    bool meet = true;
    for (int axis = 0; axis < 3; axis++)
        meet &= box->low[axis] <= s->box.high[axis] && s->box.low[axis] <= box->high[axis];
    return meet;
}

static void add_node(vx_overlaps *index, size_t first, size_t count) {
    vx_overlap_node made = {.first = (uint32_t)first, .count = (uint32_t)count};
    for (int axis = 0; axis < 3; axis++) {
        made.box.low[axis] = INT64_MAX;
        made.box.high[axis] = INT64_MIN;
        for (size_t i = first; i < first + count; i++) {
            made.box.low[axis] = VX_MIN(made.box.low[axis], index->items.items[i].box.low[axis]);
            made.box.high[axis] = VX_MAX(made.box.high[axis], index->items.items[i].box.high[axis]);
        }
    }
    vx_array_push(&index->nodes, made);
}

/* Twice the middle. */
static int64_t middle(const vx_overlap_item *each, int axis) {
    return each->box.low[axis] + each->box.high[axis];
}

/* Halves the leaf along the axis on which its items lie furthest apart, unless they coincide. */
static void split(vx_overlaps *index, uint32_t leaf) {
    const size_t first = index->nodes.items[leaf].first, count = index->nodes.items[leaf].count;
    vx_overlap_item *items = index->items.items + first;
    int widest = 0;
    int64_t spread = 0, border = 0;
    for (int axis = 0; axis < 3; axis++) {
        int64_t least = INT64_MAX, most = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            least = VX_MIN(least, middle(&items[i], axis));
            most = VX_MAX(most, middle(&items[i], axis));
        }
        if (most - least > spread) {
            widest = axis;
            spread = most - least;
            border = least + spread / 2;
        }
    }
    if (spread == 0)
        return;
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        if (middle(&items[i], widest) > border)
            continue;
        const vx_overlap_item moved = items[i];
        items[i] = items[below];
        items[below++] = moved;
    }
    index->nodes.items[leaf].children = (uint32_t)index->nodes.count;
    add_node(index, first, below);
    add_node(index, first + below, count - below);
}

/* Each split halves a spread, so a tree is at most some 80 deep. */
static void search_tree(const search *s, uint32_t root) {
    vx_overlaps *index = s->index;
    uint32_t stack[3 * 64];
    size_t depth = 0;
    for (stack[depth++] = root; depth;) {
        const uint32_t number = stack[--depth];
        vx_overlap_node *at = &index->nodes.items[number];
        if (!may_meet(s, &at->box))
            continue;
        if (at->count > LEAF_SIZE && at->scans++ == SCANS_BEFORE_SPLIT)
            split(index, number);
        at = &index->nodes.items[number];
        if (at->children) {
            stack[depth++] = at->children + 1;
            stack[depth++] = at->children;
            continue;
        }
        for (const vx_overlap_item *each = index->items.items + at->first, *end = each + at->count;
             each < end; each++)
            if (may_meet(s, &each->box) && overlaps(s, each->actor))
                vx_array_push(s->found, each->actor);
    }
}

static uint32_t tree_of(const search *s, const vx_actor_list *cell) {
    vx_overlaps *index = s->index;
    const vx_key key = {(uintptr_t)cell, (uintptr_t)s->type}; /* the map is never iterated */
    const uintptr_t known = (uintptr_t)vx_map_get(&index->roots, key);
    if (known)
        return (uint32_t)known - 1;
    const size_t first = index->items.count;
    vx_array_reserve(&index->items, first + 1);
    VX_EACH (actor, cell) {
        if (!is_wanted(s, *actor))
            continue;
        vx_vec3 half;
        const vx_pos centre = centre_of(s->level, *actor, &half);
        vx_array_push(&index->items, (vx_overlap_item){bounds_around(centre, half), *actor});
    }
    add_node(index, first, index->items.count - first);
    vx_map_put(&index->roots, key, (void *)(uintptr_t)index->nodes.count);
    return (uint32_t)index->nodes.count - 1;
}

static void search_list(const search *s, const vx_actor_list *actors) {
    VX_EACH (actor, actors)
        if (is_wanted(s, *actor) && overlaps(s, *actor))
            vx_array_push(s->found, *actor);
}

void vx_overlaps_find(vx_level *level, vx_pos centre, vx_vec3 size, const vx_class *type,
                      vx_actor_list *found) {
    const vx_vec3 half = vx_v3_scale(size, 0.5f);
    const search s = {level, &level->overlaps, centre, half, bounds_around(centre, half), type,
                      found};
    const size_t count_before = found->count;
    const vx_vec3 reach = vx_v3_add(half, vx_v3(BODY_REACH, BODY_REACH, BODY_REACH));
    const vx_actor_grid *grid = vx_level_grid(level, VX_MAX(reach.x, VX_MAX(reach.y, reach.z)));
    const vx_ivec3 low =
        vx_i3_shift_down(vx_pos_move(centre, vx_v3_scale(reach, -1)).chunk, grid->bits);
    const vx_ivec3 high = vx_i3_shift_down(vx_pos_move(centre, reach).chunk, grid->bits);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++) {
                const vx_actor_list *cell = vx_map_get(&grid->cells, vx_key_ivec3(vx_i3(x, y, z)));
                if (cell && cell->count > LEAF_SIZE)
                    search_tree(&s, tree_of(&s, cell));
                else if (cell)
                    search_list(&s, cell);
            }
    search_list(&s, &level->overlaps.changed);
    level->overlaps.found += found->count - count_before;
}

bool vx_overlaps_take_turn(vx_overlaps *index) {
    const size_t turn = index->turn++;
    const bool full = index->found >= VX_MAX_OVERLAPS_PER_STEP;
    if (full && !index->next_first_turn)
        index->next_first_turn = turn;
    return !full && turn >= index->first_turn;
}

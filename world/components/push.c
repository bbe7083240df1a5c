#include "world/components/push.h"

#include "world/components/body.h"

#define MAX_PUSH 0.06f  /* m in one step */
#define CLEARANCE 0.02f /* m of extra push, so that a pair really comes apart */

enum {
    CELL_BITS = VX_UNIT_BITS + 1, /* 2 m */
    MAX_COMPARED = 12,            /* for one body in one cell */
};

typedef struct vx_crowd_member {
    int64_t low[3]; /* the box, in units */
    vx_ivec3 size;
    float weight;
    vx_vec3 push;   /* m */
    uint32_t index; /* in the store of bodies */
    int held_axis;  /* a walker is not pushed along its up side; -1 for a floater */
} member;

static inline int32_t first_cell(const member *m, int axis) {
    return (int32_t)(m->low[axis] >> CELL_BITS);
}

static inline int32_t last_cell(const member *m, int axis) {
    return (int32_t)((m->low[axis] + m->size.v[axis] - 1) >> CELL_BITS);
}

/* Returns how many cells the body is in. */
static inline size_t describe(member *m, const vx_body *body, const vx_motion *motion) {
    int32_t width = (int32_t)(body->physique.width * VX_UNITS_PER_BLOCK);
    int32_t height = (int32_t)(body->physique.height * VX_UNITS_PER_BLOCK);
    int upright = motion->up / 2;
    int32_t below_feet = motion->up % 2 ? height : 0, cells = 1;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        m->low[axis] =
            vx_pos_units(motion->position, axis) - (axis == upright ? below_feet : width / 2);
        m->size.v[axis] = axis == upright ? height : width;
        cells *= last_cell(m, axis) - first_cell(m, axis) + 1;
    }
    m->weight = body->weight;
    m->push = vx_v3(0, 0, 0);
    m->held_axis = body->physique.floats ? -1 : upright;
    return (size_t)cells;
}

static void gather(const vx_component_store *store, vx_crowd *crowd) {
    size_t filings = 0;
    vx_array_reserve(&crowd->members, store->entries.count);
    crowd->members.count = 0;
    for (size_t i = 0; i < store->entries.count; i++) {
        if (i + 16 < store->entries.count)
            vx_actor_prefetch(store->entries.items[i + 16].owner);
        const vx_component_entry *entry = &store->entries.items[i];
        const vx_body *body = vx_component_data(store, i);
        if (body->weight == 0 || body->waiting || body->resting || !vx_component_active(entry))
            continue;
        member *m = &crowd->members.items[crowd->members.count++];
        filings += describe(m, body, &entry->owner->motion);
        m->index = (uint32_t)i;
    }
    vx_cell_table_reset(&crowd->cells, filings);
}

static inline bool overlap_along(const member *a, const member *b, int axis) {
    uint64_t span = (uint64_t)(a->size.v[axis] + b->size.v[axis] - 1);
    return (uint64_t)(a->low[axis] - b->low[axis] + a->size.v[axis] - 1) < span;
}

/* A pair can meet in several cells. The one where their overlap begins deals with it. */
static bool overlap_begins_in(const member *a, const member *b, vx_ivec3 cell) {
    for (int axis = 0; axis < 3; axis++)
        if (VX_MAX(first_cell(a, axis), first_cell(b, axis)) != cell.v[axis])
            return false;
    return true;
}

static float share_of_push(float own_weight, float other_weight) {
    if (other_weight * 2 < own_weight)
        return 0;
    return own_weight * 2 < other_weight ? 1 : other_weight / (own_weight + other_weight);
}

static void push_pair(member *a, member *b, vx_random *random) {
    vx_vec3 apart = vx_v3(0, 0, 0); /* from b's centre to a's, in units */
    float depth = INFINITY;
    int held = a->held_axis == b->held_axis ? a->held_axis : -1;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == held)
            continue;
        float half_a = (float)a->size.v[axis] / 2, half_b = (float)b->size.v[axis] / 2;
        apart.v[axis] = (float)(a->low[axis] - b->low[axis]) + half_a - half_b;
        depth = VX_MIN(depth, half_a + half_b - fabsf(apart.v[axis]));
    }
    /* Bodies in the very same spot need some direction, and so do those stacked exactly. */
    int upright = VX_MAX(a->held_axis, b->held_axis);
    int across = (upright + 1) % 3, along = (upright + 2) % 3;
    if (apart.v[across] == 0 && apart.v[along] == 0)
        for (int axis = 0; axis < 3; axis++)
            apart.v[axis] = axis == upright ? 0 : vx_random_between(random, -1, 1);
    apart = vx_v3_scale(vx_v3_unit(apart), depth / VX_UNITS_PER_BLOCK + CLEARANCE);
    a->push = vx_v3_add(a->push, vx_v3_scale(apart, share_of_push(a->weight, b->weight)));
    b->push = vx_v3_sub(b->push, vx_v3_scale(apart, share_of_push(b->weight, a->weight)));
}

static inline void enter_cell(vx_crowd *crowd, size_t index, vx_ivec3 cell, vx_random *random) {
    member *a = &crowd->members.items[index];
    const vx_cell_link *links = crowd->cells.links.items;
    uint32_t link = vx_cell_table_add(&crowd->cells, cell, (uint32_t)index);
    for (int compared = 0; link && compared < MAX_COMPARED; compared++, link = links[link].next) {
        member *b = &crowd->members.items[links[link].item];
        int overlaps = overlap_along(a, b, 0) + overlap_along(a, b, 1) + overlap_along(a, b, 2);
        if (overlaps == 3 && a != b && overlap_begins_in(a, b, cell))
            push_pair(a, b, random);
    }
    crowd->packed |= link != 0;
}

/* In a packed cell a body meets only those filed just before it, so the order is then varied.
 * These are primes above any number of actors: each reaches every member once. */
static size_t stride(const vx_crowd *crowd, uint64_t tick) {
    static const uint32_t primes[] = {2654435761u, 2246822519u, 3266489917u, 668265263u,
                                      374761393u,  1000000007u, 2147483647u};
    return crowd->packed ? primes[tick % VX_COUNT(primes)] % crowd->members.count : 1;
}

static void find_pushes(vx_level *level, vx_crowd *crowd) {
    size_t count = crowd->members.count, step = stride(crowd, level->tick), index = 0;
    crowd->packed = false;
    for (size_t done = 0; done < count; done++) {
        const member *m = &crowd->members.items[index];
        vx_ivec3 first = vx_i3(first_cell(m, 0), first_cell(m, 1), first_cell(m, 2));
        vx_ivec3 last = vx_i3(last_cell(m, 0), last_cell(m, 1), last_cell(m, 2));
        for (int z = first.z; z <= last.z; z++)
            for (int y = first.y; y <= last.y; y++)
                for (int x = first.x; x <= last.x; x++)
                    enter_cell(crowd, index, vx_i3(x, y, z), &level->random);
        index += step;
        index -= index >= count ? count : 0;
    }
}

void vx_bodies_push_apart(vx_level *level, vx_crowd *crowd) {
    const vx_component_store *store = &level->stores[VX_BODY];
    gather(store, crowd);
    if (crowd->members.count < 2)
        return;
    find_pushes(level, crowd);
    member *members = crowd->members.items;
    size_t pushed = 0;
    VX_EACH (m, &crowd->members)
        if (vx_v3_dot(m->push, m->push) != 0)
            members[pushed++] = *m;
    for (size_t i = 0; i < pushed; i++) {
        if (i + 6 < pushed) {
            vx_actor_prefetch(store->entries.items[members[i + 6].index].owner);
            vx_prefetch_range(vx_body_prefetch_list(level, members[i + 6].index),
                              sizeof(vx_prefetch_list));
        }
        if (i + 3 < pushed)
            vx_body_prefetch(level, store->entries.items[members[i + 3].index].owner);
        member *m = &members[i];
        if (m->held_axis >= 0)
            m->push.v[m->held_axis] = 0;
        float scale = MAX_PUSH / VX_MAX(vx_v3_length(m->push), MAX_PUSH);
        const vx_body *body = vx_component_data(store, m->index);
        vx_physics_shove(level->world, &body->physique, vx_v3_scale(m->push, scale),
                         &store->entries.items[m->index].owner->motion);
    }
}

void vx_crowd_free(vx_crowd *crowd) {
    vx_array_free(&crowd->members);
    vx_cell_table_free(&crowd->cells);
}

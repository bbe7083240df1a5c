#include "world/components/push.h"

#define MAX_PUSH 0.06f  /* m in one step */
#define CLEARANCE 0.02f /* m of extra push, so that a pair really comes apart */

void vx_crowd_begin(vx_crowd *crowd, size_t bodies) {
    vx_array_reserve(&crowd->contacts.boxes, bodies);
    vx_array_reserve(&crowd->present, bodies);
    crowd->contacts.boxes.count = crowd->present.count = bodies;
    while (crowd->pushes.count < bodies)
        vx_array_push(&crowd->pushes, (vx_f4){0});
    while (crowd->touching.count * 64 < bodies)
        vx_array_push(&crowd->touching, 0);
}

static void list_present(vx_crowd *crowd) {
    vx_array_reserve(&crowd->contacts.listed, crowd->present.count);
    uint32_t *end = crowd->contacts.listed.items;
    for (uint32_t i = 0; i < crowd->present.count; i++) {
        *end = i;
        end += crowd->present.items[i];
    }
    crowd->contacts.listed.count = (size_t)(end - crowd->contacts.listed.items);
}

static inline int held_axis(const vx_contact_box *box) {
    return (int32_t)box->high[VX_HELD_LANE];
}

/* In units. */
static inline vx_f4 half_size(const vx_contact_box *box) {
    return vx_i4_to_f4((vx_i4)(box->high - box->low + 1)) / 2;
}

static float share_of_push(float own_weight, float other_weight) {
    if (other_weight * 2 < own_weight)
        return 0;
    return own_weight * 2 < other_weight ? 1 : other_weight / (own_weight + other_weight);
}

static void push_pair(vx_crowd *crowd, vx_contact pair, vx_random *random) {
    const vx_contact_box *a = &crowd->contacts.boxes.items[pair.later];
    const vx_contact_box *b = &crowd->contacts.boxes.items[pair.earlier];
    const int upright = VX_MAX(held_axis(a), held_axis(b));
    const vx_i4 held =
        held_axis(a) == held_axis(b) && upright >= 0 ? vx_i4_axis(upright) : (vx_i4){0};
    const vx_f4 half_a = half_size(a), half_b = half_size(b);
    /* From b's centre to a's, in units. */
    vx_f4 apart = (vx_f4)((vx_i4)(vx_i4_to_f4((vx_i4)(a->low - b->low)) + half_a - half_b) & ~held);
    const vx_f4 overlap = half_a + half_b - (vx_f4)((vx_i4)apart & INT32_MAX);
    const vx_f4 depths = (vx_f4)vx_i4_select(held, (vx_i4)((vx_f4){0} + INFINITY), (vx_i4)overlap);
    const float depth = VX_MIN(VX_MIN(depths[0], depths[1]), depths[2]);
    /* Bodies in the very same spot need some direction, and so do those stacked exactly. */
    if (!vx_i4_any((apart != 0) & ~vx_i4_axis(upright < 0 ? 2 : upright), -1))
        for (int axis = 0; axis < 3; axis++)
            apart[axis] = axis == upright ? 0 : vx_random_between(random, -1, 1);
    apart = vx_f4_of(vx_v3_unit(vx_f4_to_v3(apart))) * (depth / VX_UNITS_PER_BLOCK + CLEARANCE);
    crowd->pushes.items[pair.later] += apart * share_of_push(a->weight, b->weight);
    crowd->pushes.items[pair.earlier] -= apart * share_of_push(b->weight, a->weight);
    crowd->touching.items[pair.later / 64] |= UINT64_C(1) << pair.later % 64;
    crowd->touching.items[pair.earlier / 64] |= UINT64_C(1) << pair.earlier % 64;
}

static void shove(vx_crowd *crowd, vx_level *level, size_t index) {
    vx_f4 push = crowd->pushes.items[index];
    crowd->pushes.items[index] = (vx_f4){0};
    if (vx_f4_dot(push, push) == 0)
        return;
    const int held = held_axis(&crowd->contacts.boxes.items[index]);
    if (held >= 0)
        push = (vx_f4)((vx_i4)push & ~vx_i4_axis(held));
    const float length = sqrtf(vx_f4_dot(push, push));
    const vx_component_store *store = &level->stores[VX_BODY];
    const vx_body *body = vx_component_data(store, index);
    vx_actor *actor = store->entries.items[index].owner;
    const vx_i4 chunk = vx_i4_of(actor->motion.position.chunk);
    vx_physics_shove(level->world, vx_body_surroundings(level, index), &body->physique,
                     vx_f4_to_v3(push * (MAX_PUSH / VX_MAX(length, MAX_PUSH))), &actor->motion);
    if (vx_i4_any(chunk ^ vx_i4_of(actor->motion.position.chunk), -1))
        vx_level_note_move(level, actor);
    else
        vx_level_note_change(level, actor);
}

void vx_crowd_push_apart(vx_crowd *crowd, vx_level *level) {
    list_present(crowd);
    vx_contacts_find(&crowd->contacts, level->tick);
    VX_EACH (pair, &crowd->contacts.pairs)
        push_pair(crowd, *pair, &level->random);
    for (size_t word = 0; word < crowd->touching.count; word++) {
        for (uint64_t bits = crowd->touching.items[word]; bits; bits &= bits - 1)
            shove(crowd, level, word * 64 + (size_t)__builtin_ctzll(bits));
        crowd->touching.items[word] = 0;
    }
}

void vx_crowd_free(vx_crowd *crowd) {
    vx_contacts_free(&crowd->contacts);
    vx_array_free(&crowd->present);
    vx_array_free(&crowd->pushes);
    vx_array_free(&crowd->touching);
}

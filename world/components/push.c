#include "world/components/push.h"

#include "world/components/body.h"

#define MAX_PUSH 0.06f  /* m in one step */
#define CLEARANCE 0.02f /* m of extra push, so that a pair really comes apart */

typedef struct vx_crowd_member {
    vx_f4 half; /* of its size, in units */
    vx_f4 push; /* m */
    uint32_t box;
    float weight;
    int held_axis; /* a walker is not pushed along its up side; -1 for a floater */
} member;

static inline void describe(vx_contact_box *box, const vx_body *body, const vx_motion *motion) {
    const int32_t width = (int32_t)(body->physique.width * VX_UNITS_PER_BLOCK);
    const int32_t height = (int32_t)(body->physique.height * VX_UNITS_PER_BLOCK);
    const vx_i4 along = vx_i4_axis(motion->up / 2), chunk = vx_i4_of(motion->position.chunk);
    const vx_i4 low = vx_i4_of(motion->position.offset) - (~along & width / 2) -
                      (along & (motion->up % 2 ? height : 0));
    box->low = ((vx_u4)chunk << VX_CHUNK_UNIT_BITS) + (vx_u4)low;
    box->high = box->low + (vx_u4)((~along & width) + (along & height) - 1);
    box->cell = vx_i4_to_i3(chunk * (VX_UNITS_PER_CHUNK >> VX_CONTACT_CELL_BITS) +
                            (low >> VX_CONTACT_CELL_BITS));
}

static void gather(const vx_component_store *store, vx_contacts *contacts) {
    vx_array_reserve(&contacts->boxes, store->entries.count);
    vx_contact_box *end = contacts->boxes.items;
    for (size_t i = 0; i < store->entries.count; i++) {
        const vx_component_entry *entry = &store->entries.items[i];
        const vx_body *body = vx_component_data(store, i);
        if (body->weight == 0 || body->waiting || body->resting || !vx_component_active(entry))
            continue;
        describe(end, body, &entry->owner->motion);
        end++->owner = (uint32_t)i;
    }
    contacts->boxes.count = (size_t)(end - contacts->boxes.items);
}

/* There must be room for one more. */
static inline member *member_of(const vx_component_store *store, vx_crowd *crowd, uint32_t number) {
    uint32_t *place = &crowd->by_box.items[number];
    if (!*place) {
        const vx_contact_box *box = &crowd->contacts.boxes.items[number];
        const vx_body *body = vx_component_data(store, box->owner);
        const int upright = store->entries.items[box->owner].owner->motion.up / 2;
        crowd->members.items[crowd->members.count++] =
            (member){.half = vx_i4_to_f4((vx_i4)(box->high - box->low + 1)) / 2,
                     .box = number,
                     .weight = body->weight,
                     .held_axis = body->physique.floats ? -1 : upright};
        *place = (uint32_t)crowd->members.count;
    }
    return &crowd->members.items[*place - 1];
}

static float share_of_push(float own_weight, float other_weight) {
    if (other_weight * 2 < own_weight)
        return 0;
    return own_weight * 2 < other_weight ? 1 : other_weight / (own_weight + other_weight);
}

/* `offset` leads from b's low corner to a's. */
static void push_pair(member *a, member *b, vx_i4 offset, vx_random *random) {
    const vx_i4 held =
        a->held_axis == b->held_axis && a->held_axis >= 0 ? vx_i4_axis(a->held_axis) : (vx_i4){0};
    /* From b's centre to a's, in units. */
    vx_f4 apart = (vx_f4)((vx_i4)(vx_i4_to_f4(offset) + a->half - b->half) & ~held);
    const vx_f4 overlap = a->half + b->half - (vx_f4)((vx_i4)apart & INT32_MAX);
    const vx_f4 depths = (vx_f4)vx_i4_select(held, (vx_i4)((vx_f4){0} + INFINITY), (vx_i4)overlap);
    const float depth = VX_MIN(VX_MIN(depths[0], depths[1]), depths[2]);
    /* Bodies in the very same spot need some direction, and so do those stacked exactly. */
    const int upright = VX_MAX(a->held_axis, b->held_axis);
    if (!vx_i4_any((apart != 0) & ~vx_i4_axis(upright < 0 ? 2 : upright), -1))
        for (int axis = 0; axis < 3; axis++)
            apart[axis] = axis == upright ? 0 : vx_random_between(random, -1, 1);
    apart = vx_f4_of(vx_v3_unit(vx_f4_to_v3(apart))) * (depth / VX_UNITS_PER_BLOCK + CLEARANCE);
    a->push += apart * share_of_push(a->weight, b->weight);
    b->push -= apart * share_of_push(b->weight, a->weight);
}

static void add_up_pushes(vx_level *level, vx_crowd *crowd) {
    const vx_component_store *store = &level->stores[VX_BODY];
    const vx_contacts *contacts = &crowd->contacts;
    while (crowd->by_box.count < contacts->boxes.count)
        vx_array_push(&crowd->by_box, 0);
    vx_array_reserve(&crowd->members, VX_MIN(contacts->boxes.count, 2 * contacts->pairs.count));
    crowd->members.count = 0;
    VX_EACH (pair, &contacts->pairs) {
        member *a = member_of(store, crowd, pair->later);
        member *b = member_of(store, crowd, pair->earlier);
        push_pair(a, b,
                  (vx_i4)(contacts->boxes.items[a->box].low - contacts->boxes.items[b->box].low),
                  &level->random);
    }
}

static void shove(vx_level *level, const member *m, size_t index) {
    const vx_component_store *store = &level->stores[VX_BODY];
    const vx_f4 push =
        m->held_axis < 0 ? m->push : (vx_f4)((vx_i4)m->push & ~vx_i4_axis(m->held_axis));
    const float length = sqrtf(vx_f4_dot(push, push));
    const vx_body *body = vx_component_data(store, index);
    vx_actor *actor = store->entries.items[index].owner;
    vx_physics_shove(level->world, vx_body_surroundings(level, index), &body->physique,
                     vx_f4_to_v3(push * (MAX_PUSH / VX_MAX(length, MAX_PUSH))), &actor->motion);
    vx_level_note_move(level, actor);
}

void vx_bodies_push_apart(vx_level *level, vx_crowd *crowd) {
    gather(&level->stores[VX_BODY], &crowd->contacts);
    vx_contacts_find(&crowd->contacts, level->tick);
    add_up_pushes(level, crowd);
    VX_EACH (m, &crowd->members) {
        crowd->by_box.items[m->box] = 0;
        if (vx_f4_dot(m->push, m->push) != 0)
            shove(level, m, crowd->contacts.boxes.items[m->box].owner);
    }
}

void vx_crowd_free(vx_crowd *crowd) {
    vx_contacts_free(&crowd->contacts);
    vx_array_free(&crowd->members);
    vx_array_free(&crowd->by_box);
}

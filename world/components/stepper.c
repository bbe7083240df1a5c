#include "world/components/stepper.h"

enum { BODIES_PER_PIECE = 4 * VX_COMPONENT_PAGE };

typedef enum leftover {
    NOTHING,
    FINISH,   /* it has landed, or moved to another chunk */
    TRY_AGAIN /* with leave to build a field cell */
} leftover;

typedef struct pass {
    vx_stepper *stepper;
    vx_level *level;
    bool playing;
} pass;

/* Once, even if the step has to be tried again. */
static inline bool take_knock_back(vx_order *order, vx_motion *motion) {
    if (vx_v3_dot(order->knock_back, order->knock_back) == 0)
        return false;
    motion->velocity = vx_v3_add(motion->velocity, order->knock_back);
    order->knock_back = vx_v3(0, 0, 0);
    return true;
}

static leftover step_body(const pass *p, const vx_component_entry *entry, vx_body *body,
                          vx_surroundings *near) {
    const vx_physique *physique = &body->physique;
    const vx_intent *intent = &body->intent;
    if (body->driven ? !body->order_count
                     : !p->playing || body->unstepped || !vx_component_active(entry))
        return NOTHING;
    vx_actor *actor = entry->owner;
    vx_level_work_for(p->level, actor);
    const vx_i4 chunk = vx_i4_of(actor->motion.position.chunk);
    bool moved = false;
    do {
        if (body->driven) {
            vx_order *order = &p->stepper->orders.items[body->first_order];
            moved |= take_knock_back(order, &actor->motion);
            physique = &order->physique;
            intent = &order->intent;
        }
        const vx_step_outcome outcome =
            vx_physics_step_among(p->level->world, near, physique, intent, &actor->motion);
        if (outcome == VX_STEP_WAITS)
            return TRY_AGAIN;
        moved |= outcome == VX_STEP_MOVED;
    } while (body->driven && (body->first_order++, --body->order_count));
    body->waiting = false;
    if (!moved)
        return NOTHING;
    vx_level_note_change(p->level, actor);
    return vx_i4_any(chunk ^ vx_i4_of(actor->motion.position.chunk), -1) || near->landing_speed > 0
               ? FINISH
               : NOTHING;
}

/* Changes nothing but what belongs to its own bodies. Flattened, since a call for each body's step
 * would add a tenth to it. */
__attribute__((flatten)) static void step_piece(void *user, size_t piece) {
    const pass *p = user;
    const vx_component_store *store = &p->level->stores[VX_BODY];
    const size_t end = VX_MIN((piece + 1) * BODIES_PER_PIECE, store->entries.count);
    for (size_t i = piece * BODIES_PER_PIECE; i < end; i++) {
        vx_surroundings *near = &p->level->surroundings.items[i];
        if (vx_touched_index_overlaps(&p->stepper->touched, near))
            near->known = false;
        vx_body *body = vx_component_data(store, i);
        p->stepper->leftovers.items[i] =
            (uint8_t)step_body(p, &store->entries.items[i], body, near);
        vx_crowd_place(&p->stepper->crowd, i, &store->entries.items[i], body);
    }
}

/* False if it must still wait. */
static bool step_in_world(vx_world *world, vx_surroundings *near, vx_order *order,
                          vx_motion *motion) {
    take_knock_back(order, motion);
    const vx_motion before = *motion;
    const bool stepped = vx_physics_step(world, &order->physique, order->intent, motion);
    if (motion->grounded && !before.grounded)
        near->landing_speed =
            VX_MAX(near->landing_speed, vx_falling_speed(before.velocity, motion->up));
    return stepped;
}

static void try_again(const pass *p, vx_actor *actor, vx_body *body, vx_surroundings *near) {
    vx_world *world = p->level->world;
    vx_level_work_for(p->level, actor);
    if (!body->driven)
        body->waiting = !step_in_world(
            world, near, &(vx_order){body->physique, .intent = body->intent}, &actor->motion);
    for (; body->order_count; body->order_count--)
        body->waiting = !step_in_world(world, near, &p->stepper->orders.items[body->first_order++],
                                       &actor->motion);
}

static void finish_leftovers(const pass *p) {
    const vx_component_store *store = &p->level->stores[VX_BODY];
    p->stepper->landings.count = 0;
    for (size_t i = 0; i < store->entries.count; i++) {
        if (p->stepper->leftovers.items[i] == NOTHING)
            continue;
        vx_actor *actor = store->entries.items[i].owner;
        vx_surroundings *near = &p->level->surroundings.items[i];
        if (p->stepper->leftovers.items[i] == TRY_AGAIN) {
            vx_body *body = vx_component_data(store, i);
            try_again(p, actor, body, near);
            vx_crowd_place(&p->stepper->crowd, i, &store->entries.items[i], body);
        }
        if (near->landing_speed > 0)
            vx_array_push(&p->stepper->landings, (vx_landing){actor, near->landing_speed});
        near->landing_speed = 0;
        vx_level_note_move(p->level, actor);
    }
}

void vx_stepper_run(vx_stepper *stepper, vx_level *level, vx_team *team, bool playing) {
    const size_t count = level->stores[VX_BODY].entries.count;
    /* Those beyond the count would not hear of changes. */
    level->surroundings.count = VX_MIN(level->surroundings.count, count);
    while (level->surroundings.count < count)
        vx_array_push(&level->surroundings, (vx_surroundings){0});
    vx_crowd_begin(&stepper->crowd, count);
    vx_array_reserve(&stepper->leftovers, count);
    vx_touched_index_take(&stepper->touched, level->world);

    pass p = {stepper, level, playing};
    const bool alone = count < VX_BODIES_WORTH_THREADS || level->meter.charge;
    vx_team_run(alone ? NULL : team, (count + BODIES_PER_PIECE - 1) / BODIES_PER_PIECE, step_piece,
                &p);
    finish_leftovers(&p);
    stepper->orders.count = 0;
    vx_level_work_for(level, NULL);
    if (playing)
        vx_crowd_push_apart(&stepper->crowd, level);
}

void vx_stepper_free(vx_stepper *stepper) {
    vx_crowd_free(&stepper->crowd);
    vx_array_free(&stepper->orders);
    vx_array_free(&stepper->leftovers);
    vx_array_free(&stepper->landings);
    vx_touched_index_free(&stepper->touched);
}

#include "world/items/dropped.h"

#include "core/text.h"
#include "world/blocks/ray.h"
#include "world/level/prototype.h"

/* The share of its speed that is left after a step, so that it also stops where no field pulls. */
#define DRAG 0.98f
#define MERGE_RADIUS 1.0f /* m */
#define WAKE_RADIUS 1.5f  /* m from a changed block's centre */

enum {
    STILL_STEPS = 4,  /* after which it is at rest */
    REST_STEPS = 256, /* between two tries of a step, which notice a changed field */
    STEPS_PER_MINUTE = 60000 / VX_STEP_MS,
    MERGES_PER_STEP = 32,
    WAKING_CHANGES_PER_STEP = 64,
};

static const vx_physique PHYSIQUE = {
    .width = 0.25f, .height = 0.25f, .walk_speed = 3, .field_strength = 1};
static const char NO_DATA[] = "null";

/* ---- The component ---- */

static void set_defaults(void *data) {
    vx_dropped *dropped = data;
    dropped->count = 1;
    memcpy(dropped->data, NO_DATA, sizeof NO_DATA);
}

/* Equal items and data must be equal text. */
static vx_err configure(vx_level *level, void *data) {
    vx_dropped *dropped = data;
    if (level->items)
        dropped->item = *vx_renamed(level->items->types.renames, &dropped->item);
    vx_stack checked = {0};
    VX_TRY(vx_stack_set_data(&checked, dropped->data));
    memset(dropped->data, 0, sizeof dropped->data);
    vx_text_copy(dropped->data, sizeof dropped->data, checked.data ? checked.data : NO_DATA);
    vx_stack_free(&checked);
    return VX_OK;
}

static const vx_property properties[] = {
    VX_PROPERTY(vx_dropped, item, "item", ID, VX_SAVED | VX_REPLICATED,
                .help = "What a player who comes near picks up. The actor goes with the last one"),
    VX_PROPERTY(vx_dropped, count, "count", INT, VX_SAVED | VX_REPLICATED, .min = 1,
                .max = VX_MAX_STACK, .help = "How many. It may be more than fit in a slot"),
    VX_PROPERTY(vx_dropped, wear, "wear", INT, VX_SAVED | VX_REPLICATED, .max = VX_MAX_ITEM_USES,
                .help = "The stack's uses so far"),
    VX_PROPERTY(vx_dropped, data, "data", JSON, VX_SAVED, .help = "The stack's data"),
    VX_PROPERTY(vx_dropped, minutes, "minutes", INT, VX_SAVED, .max = VX_MAX_DROPPED_MINUTES,
                .help = "How long it has lain in a loaded chunk"),
};

const vx_component_type vx_dropped_type = {
    .id = {"base:item"},
    .size = sizeof(vx_dropped),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
};

vx_err vx_dropped_add_class(vx_factory *factory) {
    vx_class type = {.id = {VX_ITEM_CLASS}};
    vx_prototypes_open(&type.components, factory, NULL, VX_DROPPED);
    const vx_err err = vx_factory_add_class(factory, &type);
    if (err)
        vx_prototypes_free(&type.components);
    return err;
}

vx_err vx_dropped_spawn(vx_level *level, const vx_motion *motion, const vx_stack *stack,
                        vx_actor_ref *spawned) {
    VX_ASSERT(stack->count > 0 && stack->count <= VX_MAX_STACK);
    vx_dropped dropped = {.may_merge = true,
                          .count = (int32_t)stack->count,
                          .wear = (int32_t)stack->wear,
                          .item = stack->type->id};
    vx_text_copy(dropped.data, sizeof dropped.data, stack->data ? stack->data : NO_DATA);
    vx_spawn_def def = vx_spawn_def_at(motion->position);
    def.motion = *motion;
    def.components = &(vx_prototypes){&(vx_prototype){VX_DROPPED, &dropped}, 1, 1};
    def.beyond_cap = true;
    return vx_level_spawn(level, VX_ITEM_CLASS, &def, spawned);
}

vx_dropped *vx_dropped_of(const vx_level *level, const vx_actor *actor) {
    const vx_component_store *store = &level->stores[VX_DROPPED];
    const uint32_t place = vx_component_place(store, actor);
    return place && vx_component_active(&store->entries.items[place - 1]) && !actor->possessed
               ? vx_component_data(store, place - 1)
               : NULL;
}

vx_stack vx_dropped_stack(const vx_level *level, vx_dropped *dropped) {
    const vx_item_type *type = vx_item_type_named(&level->items->types, dropped->item.text);
    if (!type)
        return (vx_stack){0};
    return (vx_stack){type, (uint32_t)dropped->count, (uint32_t)dropped->wear,
                      strcmp(dropped->data, NO_DATA) == 0 ? NULL : dropped->data};
}

void vx_dropped_take(vx_level *level, vx_actor *actor, uint32_t count) {
    vx_dropped *dropped = vx_dropped_of(level, actor);
    VX_ASSERT(dropped && count <= (uint32_t)dropped->count);
    if (count == (uint32_t)dropped->count) {
        vx_level_destroy_actor(level, actor);
    } else if (count) {
        dropped->count -= (int32_t)count;
        vx_actor_changed(level, actor);
    }
}

bool vx_dropped_in_sight(const vx_level *level, const vx_actor *actor, vx_pos from) {
    const vx_vec3 way = vx_pos_delta(from, vx_motion_centre(&PHYSIQUE, &actor->motion));
    return vx_world_ray(level->world, from, way, VX_BLOCK_SOLID, NULL) == VX_RAY_CLEAR;
}

/* ---- The step ---- */

/* False if it stays where it is, as it does beside a chunk that is not loaded. */
static bool fall(vx_level *level, vx_actor *actor) {
    vx_motion motion = actor->motion;
    motion.velocity = vx_v3_scale(motion.velocity, DRAG);
    if (!vx_physics_step(level->world, &PHYSIQUE, (vx_intent){0}, &motion))
        return false;
    const bool moved = !vx_pos_equal(motion.position, actor->motion.position);
    if (!moved && vx_v3_length(motion.velocity) < 0.001f)
        motion.velocity = vx_v3(0, 0, 0);
    if (!vx_motion_equal(&motion, &actor->motion)) {
        actor->motion = motion;
        vx_level_note_move(level, actor);
    }
    return moved;
}

/* Joins a stack of its kind that has room for all of it. */
static void merge(vx_level *level, vx_actor *actor, vx_dropped *dropped, vx_actor_list *near) {
    if (!vx_dropped_stack(level, dropped).count)
        return;
    vx_level_search(level, actor->motion.position, MERGE_RADIUS, near);
    VX_EACH (each, near) {
        vx_actor *other = *each;
        vx_dropped *pile = other != actor ? vx_dropped_of(level, other) : NULL;
        if (!pile || other->type != actor->type || other->persistent != actor->persistent ||
            pile->wear != dropped->wear || pile->count + dropped->count > VX_MAX_STACK ||
            strcmp(pile->item.text, dropped->item.text) != 0 ||
            strcmp(pile->data, dropped->data) != 0 ||
            !vx_dropped_in_sight(level, other, vx_motion_centre(&PHYSIQUE, &actor->motion)))
            continue;
        pile->count += dropped->count;
        pile->minutes = VX_MIN(pile->minutes, dropped->minutes);
        pile->lain_steps = VX_MIN(pile->lain_steps, dropped->lain_steps);
        if (dropped->barred_until > pile->barred_until) {
            pile->barred = dropped->barred;
            pile->barred_until = dropped->barred_until;
        }
        vx_actor_changed(level, other);
        vx_level_destroy_actor(level, actor);
        return;
    }
}

static bool lacks_its_mod(const vx_level *level, vx_dropped *dropped) {
    return dropped->item.text[0] && !vx_dropped_stack(level, dropped).count;
}

/* What a missing mod has left does not age, or it would vanish as soon as the mod is back. The
 * actor store finds the new age as it finds movement. */
static bool has_expired(const vx_level *level, vx_dropped *dropped, int32_t lifetime) {
    const uint64_t elapsed = dropped->visited_at ? level->tick - dropped->visited_at : 0;
    dropped->visited_at = level->tick;
    if (!lifetime)
        return false;
    dropped->lain_steps += (uint32_t)VX_MIN(elapsed, REST_STEPS); /* a pause does not count */
    if (dropped->lain_steps >= STEPS_PER_MINUTE) {
        dropped->lain_steps -= STEPS_PER_MINUTE;
        dropped->minutes += !lacks_its_mod(level, dropped);
    }
    return dropped->minutes >= lifetime && !lacks_its_mod(level, dropped);
}

typedef struct pass {
    vx_level *level;
    const vx_class *type;
    int32_t lifetime;
    int merges_left;
    vx_actor_list *scratch;
} pass;

/* Returns the steps until its next visit. */
static uint32_t visit(pass *p, vx_actor *actor, vx_dropped *dropped) {
    if (actor->type != p->type)
        return REST_STEPS;
    if (has_expired(p->level, dropped, p->lifetime)) {
        vx_level_destroy_actor(p->level, actor);
        return REST_STEPS;
    }
    if (fall(p->level, actor)) {
        dropped->still_steps = 0;
        dropped->may_merge = true;
    }
    if (dropped->still_steps < STILL_STEPS) {
        dropped->still_steps++;
        return 1;
    }
    if (dropped->may_merge && p->merges_left == 0)
        return 1 + actor->slot % 64;
    if (dropped->may_merge) {
        p->merges_left--;
        dropped->may_merge = false;
        merge(p->level, actor, dropped, p->scratch);
    }
    /* By slot, so that those which were loaded together are not visited together. */
    return REST_STEPS - (uint32_t)(p->level->tick + actor->slot) % REST_STEPS;
}

void vx_dropped_step(vx_level *level, int32_t lifetime, vx_actor_list *scratch) {
    const vx_component_store *store = &level->stores[VX_DROPPED];
    pass p = {level, vx_map_get(&level->factory->classes, vx_key_string(VX_ITEM_CLASS)), lifetime,
              MERGES_PER_STEP, scratch};
    vx_level_lock(level);
    for (size_t i = 0; i < store->entries.count; i++) {
        vx_component_entry *entry = &store->entries.items[i];
        if (vx_component_is_due(entry, level->tick) && vx_component_active(entry))
            entry->next_visit =
                (uint32_t)level->tick + visit(&p, entry->owner, vx_component_data(store, i));
    }
    vx_level_unlock(level);
}

void vx_dropped_wake(vx_level *level, vx_actor_list *scratch) {
    const vx_component_store *store = &level->stores[VX_DROPPED];
    const size_t count = VX_MIN(level->world->changes.count, WAKING_CHANGES_PER_STEP);
    for (size_t i = 0; i < count && store->entries.count; i++) {
        const vx_pos centre = vx_pos_of_block_centre(level->world->changes.items[i].at);
        vx_level_search(level, centre, WAKE_RADIUS, scratch);
        VX_EACH (actor, scratch) {
            vx_dropped *dropped = vx_dropped_of(level, *actor);
            if (!dropped)
                continue;
            dropped->still_steps = 0;
            store->entries.items[vx_component_place(store, *actor) - 1].next_visit =
                (uint32_t)level->tick;
        }
    }
}

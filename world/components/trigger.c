#include "world/components/trigger.h"

#include "core/text.h"
#include "world/components/damage.h"
#include "world/components/overlaps.h"
#include "world/sound/sound.h"

/* Damage comes in blows, since each one sounds and is saved. */
enum { STEPS_PER_BLOW = 32 };

typedef struct occupant {
    vx_actor_id id;
    uint32_t steps; /* inside, since its last blow */
} occupant;

typedef VX_ARRAY(occupant) occupant_list;

typedef struct vx_occupancy {
    occupant_list inside; /* in order of id */
    occupant_list before; /* these two are scratch */
    vx_actor_list found;
    uint32_t steps; /* since it last looked */
} vx_occupancy;

static void set_defaults(void *data) {
    *(vx_trigger *)data = (vx_trigger){.size = vx_v3(2, 2, 2)};
}

static vx_err configure(vx_level *level, void *data) {
    vx_trigger *trigger = data;
    char names[sizeof trigger->classes], *rest = NULL;
    vx_text_copy(names, sizeof names, trigger->classes);
    trigger->class_count = 0;
    for (const char *name = strtok_r(names, ", ", &rest); name;
         name = strtok_r(NULL, ", ", &rest)) {
        vx_id id;
        VX_TRY(vx_context(vx_id_parse(name, "base", &id), "classes"));
        if (trigger->class_count == VX_MAX_TRIGGER_CLASSES)
            return vx_fail(VX_ERR_LIMIT, "classes names more than %d", VX_MAX_TRIGGER_CLASSES);
        trigger->class_keys[trigger->class_count++] = vx_key_string(id.text);
    }
    return vx_sound_require(level, &trigger->sound);
}

static void on_attach(const vx_component *component) {
    vx_trigger *trigger = component->data;
    trigger->occupancy = VX_NEW(vx_occupancy);
    trigger->occupants = 0;
}

static void destroy(const vx_component *component) {
    vx_occupancy *occupancy = ((vx_trigger *)component->data)->occupancy;
    vx_array_free(&occupancy->inside);
    vx_array_free(&occupancy->before);
    vx_array_free(&occupancy->found);
    free(occupancy);
}

static int by_id(const void *left, const void *right) {
    vx_actor_id a = ((const occupant *)left)->id, b = ((const occupant *)right)->id;
    return (a > b) - (a < b);
}

static const occupant *find(const occupant_list *list, vx_actor_id id) {
    occupant key = {.id = id};
    return list->count ? bsearch(&key, list->items, list->count, sizeof key, by_id) : NULL;
}

static int by_actor_id(const void *left, const void *right) {
    vx_actor_id a = (*(vx_actor *const *)left)->id, b = (*(vx_actor *const *)right)->id;
    return (a > b) - (a < b);
}

/* In order of id. Some may come twice. */
static void search(const vx_component *component, vx_actor_list *found) {
    const vx_trigger *trigger = component->data;
    vx_level *level = component->level;
    const vx_pos centre = component->actor->motion.position;
    found->count = 0;
    if (trigger->class_count == 0)
        vx_overlaps_find(level, centre, trigger->size, NULL, found);
    for (size_t i = 0; i < trigger->class_count; i++) {
        const vx_class *type = vx_map_get(&level->factory->classes, trigger->class_keys[i]);
        if (type)
            vx_overlaps_find(level, centre, trigger->size, type, found);
    }
    if (found->count > 1)
        qsort(found->items, found->count, sizeof(vx_actor *), by_actor_id);
}

/* Those who were inside keep their place when it is full. */
static void gather(const vx_component *component, vx_occupancy *occupancy) {
    search(component, &occupancy->found);
    size_t room = VX_MAX_TRIGGER_OCCUPANTS - occupancy->before.count;
    VX_EACH (actor, &occupancy->found) {
        if (*actor == component->actor || (actor > occupancy->found.items && actor[-1] == *actor))
            continue;
        const occupant *known = find(&occupancy->before, (*actor)->id);
        if (known || room) {
            vx_array_push(&occupancy->inside, known ? *known : (occupant){.id = (*actor)->id});
            room -= !known;
        }
    }
    if (occupancy->found.count > VX_MAX_TRIGGER_OCCUPANTS) /* too large for each to keep */
        vx_array_free(&occupancy->found);
}

static void strike(const vx_component *component, occupant *victim) {
    float damage = ((const vx_trigger *)component->data)->damage;
    vx_actor *actor = vx_level_find(component->level, victim->id);
    if (actor && damage > 0 && victim->steps)
        (void)vx_damage_deal(component->level,
                             (vx_blow){actor, component->actor, "trigger",
                                       .damage = damage * (float)victim->steps * VX_STEP_SECONDS});
    victim->steps = 0;
}

static void notify(const vx_component *component, vx_actor_id id, bool entered) {
    const vx_trigger_listener *listener = &component->level->trigger_listener;
    component->level->overlaps.watching = true;
    if (listener->crossed)
        listener->crossed(listener->user, component->actor, id, entered);
    component->level->overlaps.watching = false;
}

/* Finds who is inside now, which is nobody unless it is `watching`, and acts on the difference. */
static void review(const vx_component *component, bool watching) {
    vx_trigger *trigger = component->data;
    vx_occupancy *occupancy = trigger->occupancy;
    occupant_list spare = occupancy->before;
    occupancy->before = occupancy->inside;
    occupancy->inside = spare;
    occupancy->inside.count = 0;
    if (watching)
        gather(component, occupancy);
    if (trigger->occupants != (int32_t)occupancy->inside.count) {
        trigger->occupants = (int32_t)occupancy->inside.count;
        vx_actor_changed(component->level, component->actor);
    }
    VX_EACH (old, &occupancy->before) {
        if (find(&occupancy->inside, old->id))
            continue;
        if (watching)
            strike(component, old);
        notify(component, old->id, false);
    }
    bool entered = false;
    VX_EACH (present, &occupancy->inside) {
        const bool is_new = !find(&occupancy->before, present->id);
        if (is_new) {
            entered = true;
            notify(component, present->id, true);
        }
        present->steps += is_new ? 1 : occupancy->steps;
        if (present->steps >= STEPS_PER_BLOW)
            strike(component, present);
    }
    if (entered) {
        vx_sound_def sound = vx_sound_from(&trigger->sound, component->actor);
        vx_sound_play(component->level, &sound);
    }
}

static void tick(const vx_component *component) {
    vx_occupancy *occupancy = ((vx_trigger *)component->data)->occupancy;
    occupancy->steps++;
    if (!vx_overlaps_take_turn(&component->level->overlaps))
        return;
    review(component, true);
    occupancy->steps = 0;
}

static void end_play(const vx_component *component) {
    review(component, false);
}

static const vx_property properties[] = {
    VX_PROPERTY(vx_trigger, size, "size", VEC3, VX_SAVED | VX_REPLICATED,
                .max = VX_MAX_TRIGGER_SIZE,
                .help = "Metres along x, y and z, centred on the actor"),
    VX_PROPERTY(
        vx_trigger, classes, "classes", TEXT, VX_SAVED,
        .help = "The classes that it notices, with commas. Empty means every actor with a body"),
    VX_PROPERTY(vx_trigger, sound, "sound", ID, VX_SAVED, .help = "Played when somebody enters"),
    VX_PROPERTY(vx_trigger, damage, "damage", FLOAT, VX_SAVED, .max = 1000000,
                .help = "Health that an occupant loses each second. It is dealt about twice a "
                        "second, and on leaving"),
    VX_PROPERTY(
        vx_trigger, occupants, "occupants", INT, VX_REPLICATED | VX_READ_ONLY,
        .max = VX_MAX_TRIGGER_OCCUPANTS,
        .help = "How many are inside. When it is full, newcomers wait for room, lowest id first"),
};

const vx_component_type vx_trigger_type = {
    .id = {"base:trigger"},
    .size = sizeof(vx_trigger),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
    .on_attach = on_attach,
    .tick = tick,
    .end_play = end_play,
    .destroy = destroy,
};

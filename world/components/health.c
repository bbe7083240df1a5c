#include "world/components/health.h"

#include "world/components/controller.h"
#include "world/sound/sound.h"

enum { MAX_HEALTH = 1000000 };

static void set_defaults(void *data) {
    /* Cut down to the maximum, so that a class need only state that. */
    *(vx_health *)data = (vx_health){.health = MAX_HEALTH, .max_health = 20, .safe_speed = 13};
}

static void limit_health(vx_level *level, vx_health *health) {
    health->health = VX_MIN(health->health, health->max_health);
    level->some_may_die |= !(health->health > 0);
}

static vx_err configure(vx_level *level, void *data) {
    vx_health *health = data;
    limit_health(level, health);
    VX_TRY(vx_context(vx_sound_require(level, &health->hurt_sound), "hurt_sound"));
    return vx_context(vx_sound_require(level, &health->death_sound), "death_sound");
}

static void on_attach(const vx_component *component) {
    limit_health(component->level, component->data);
}

static const vx_property properties[] = {
    VX_PROPERTY(vx_health, max_health, "max_health", FLOAT, VX_SAVED | VX_REPLICATED, .min = 0.001,
                .max = MAX_HEALTH, .help = "Its full health"),
    VX_PROPERTY(vx_health, health, "health", FLOAT, VX_SAVED | VX_REPLICATED, .max = MAX_HEALTH,
                .help = "At 0 the actor dies. It starts at `max_health`, and more counts as that"),
    VX_PROPERTY(vx_health, fall_damage, "fall_damage", FLOAT, VX_SAVED, .max = MAX_HEALTH,
                .help = "Damage of a landing, for each m/s over `safe_speed`"),
    VX_PROPERTY(vx_health, safe_speed, "safe_speed", FLOAT, VX_SAVED, .max = VX_MAX_SPEED,
                .help = "The fastest landing that does no harm, in m/s"),
    VX_PROPERTY(vx_health, hurt_sound, "hurt_sound", ID, VX_SAVED,
                .help = "Played when it is hurt"),
    VX_PROPERTY(vx_health, death_sound, "death_sound", ID, VX_SAVED, .help = "Played when it dies"),
    VX_PROPERTY(vx_health, last_attacker, "last_attacker", ACTOR, VX_READ_ONLY,
                .help = "Who hurt it last"),
};

const vx_component_type vx_health_type = {
    .id = {"base:health"},
    .size = sizeof(vx_health),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
    .on_attach = on_attach,
};

static vx_health *active_health(const vx_level *level, const vx_actor *actor) {
    const vx_component_store *store = &level->stores[VX_HEALTH];
    uint32_t place = vx_component_place(store, actor);
    return place && vx_component_active(&store->entries.items[place - 1])
               ? vx_component_data(store, place - 1)
               : NULL;
}

static void play_at(vx_level *level, const vx_actor *actor, const vx_id *sound) {
    vx_sound_def def = vx_sound_from(sound, actor);
    vx_sound_play(level, &def);
}

bool vx_health_can_hurt(const vx_level *level, const vx_actor *actor) {
    const vx_health *health = active_health(level, actor);
    return health && health->health > 0 && !actor->hidden;
}

void vx_health_hurt(vx_level *level, vx_actor *actor, float damage, const vx_actor *attacker) {
    if (!(damage > 0) || !vx_health_can_hurt(level, actor))
        return;
    vx_health *health = vx_health_of(level, actor);
    health->health = VX_MAX(health->health - damage, 0);
    health->last_attacker = attacker ? attacker->id : 0;
    vx_actor_changed(level, actor);
    if (health->health > 0)
        play_at(level, actor, &health->hurt_sound);
    else
        level->some_may_die = true;
}

/* The host may spare the actor, or heal or remove it meanwhile. */
static bool dies(vx_level *level, vx_actor *actor, vx_health *health) {
    bool spared = level->may_die &&
                  !level->may_die(level, actor, vx_level_find(level, health->last_attacker));
    if (active_health(level, actor) != health || health->health > 0)
        return false;
    if (spared) {
        health->health = VX_MIN(1, health->max_health);
        vx_actor_changed(level, actor);
    }
    return !spared;
}

void vx_health_reap(vx_level *level) {
    const vx_component_store *store = &level->stores[VX_HEALTH];
    if (!level->some_may_die)
        return;
    level->some_may_die = false;
    for (size_t i = 0; i < store->entries.count; i++) {
        vx_health *health = vx_component_data(store, i);
        if (health->health > 0)
            continue;
        level->some_may_die = true; /* it may be kept for now */
        if (!vx_component_active(&store->entries.items[i]))
            continue;
        vx_actor *actor = store->entries.items[i].owner;
        const vx_controller *controller = vx_component_get(level, actor, VX_CONTROLLER);
        if ((controller && controller->inputs) || !dies(level, actor, health))
            continue;
        play_at(level, actor, &health->death_sound);
        vx_level_destroy_actor(level, actor);
    }
}

bool vx_health_revive(vx_level *level, vx_actor *actor) {
    vx_health *health = active_health(level, actor);
    if (!health || health->health > 0)
        return false;
    vx_level_lock(level);
    bool died = dies(level, actor, health);
    if (died) {
        play_at(level, actor, &health->death_sound);
        health->health = health->max_health;
        vx_actor_changed(level, actor);
    }
    vx_level_unlock(level);
    return died;
}

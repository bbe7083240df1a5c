#include "world/components/projectile.h"

#include "world/blocks/ray.h"
#include "world/components/damage.h"
#include "world/components/health.h"
#include "world/components/overlaps.h"
#include "world/components/riding.h"
#include "world/field/field.h"

#define SHORT_OF_BLOCK 0.01f /* m; so that it ends in free space */

typedef struct flight {
    vx_level *level;
    vx_actor *actor, *owner;
    const vx_projectile *projectile;
    vx_vec3 path; /* m in this step */
    float share;  /* of the path, up to the first thing met */
    vx_actor *target;
} flight;

static bool is_target(const flight *f, const vx_actor *other) {
    const vx_level *level = f->level;
    if (vx_component_get(level, other, VX_PROJECTILE) ||
        (f->owner && vx_lowest_carrier(level, other) == vx_lowest_carrier(level, f->owner)))
        return false;
    return vx_body_of(level, other)->weight > 0 || vx_health_can_hurt(level, other);
}

/* The share of `path` at which it enters a box around the origin, or more than 1. */
static float entry_share(vx_vec3 from, vx_vec3 path, vx_vec3 half) {
    float enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (path.v[axis] == 0) {
            if (fabsf(from.v[axis]) > half.v[axis])
                return INFINITY;
            continue;
        }
        const float low = (-half.v[axis] - from.v[axis]) / path.v[axis];
        const float high = (half.v[axis] - from.v[axis]) / path.v[axis];
        enter = VX_MAX(enter, VX_MIN(low, high));
        leave = VX_MIN(leave, VX_MAX(low, high));
    }
    return enter <= leave ? enter : INFINITY;
}

/* Its radius must not reach through a thin wall. */
static bool is_exposed(const flight *f, float share, vx_pos centre, vx_vec3 half) {
    const vx_pos point = vx_pos_move(f->actor->motion.position, vx_v3_scale(f->path, share));
    vx_vec3 way = vx_pos_delta(point, centre);
    for (int axis = 0; axis < 3; axis++) {
        const float inner = half.v[axis] * 0.9f;
        way.v[axis] = VX_CLAMP(0, way.v[axis] - inner, way.v[axis] + inner);
    }
    return vx_world_ray(f->level->world, point, way, VX_BLOCK_SOLID, NULL) == VX_RAY_CLEAR;
}

/* In the frame of the other, which has just moved too: so neither can skip over the other. */
static void consider(flight *f, vx_actor *other) {
    const vx_physique *physique = &vx_body_of(f->level, other)->physique;
    const vx_pos centre = vx_motion_centre(physique, &other->motion);
    const vx_vec3 half = vx_motion_half_size(physique, &other->motion);
    const vx_vec3 moved =
        vx_v3_scale(vx_lowest_carrier(f->level, other)->motion.velocity, VX_STEP_SECONDS);
    const float radius = f->projectile->radius;
    const float share =
        entry_share(vx_v3_add(vx_pos_delta(centre, f->actor->motion.position), moved),
                    vx_v3_sub(f->path, moved), vx_v3_add(half, vx_v3(radius, radius, radius)));
    const bool sooner =
        share < f->share || (share == f->share && (!f->target || other->id < f->target->id));
    if (sooner && is_exposed(f, share, centre, half)) {
        f->share = share;
        f->target = other;
    }
}

static void find_target(flight *f) {
    vx_actor_list *near = &f->level->near_projectile;
    const float margin = f->projectile->radius + VX_MAX_SPEED * VX_STEP_SECONDS;
    vx_vec3 size;
    for (int axis = 0; axis < 3; axis++)
        size.v[axis] = fabsf(f->path.v[axis]) + 2 * margin;
    near->count = 0;
    vx_overlaps_find(f->level, vx_pos_move(f->actor->motion.position, vx_v3_scale(f->path, 0.5f)),
                     size, NULL, near);
    VX_EACH (other, near)
        if (vx_body_of(f->level, *other) && is_target(f, *other))
            consider(f, *other);
}

static bool is_flying(const vx_level *level, const vx_actor *actor) {
    const vx_component_store *store = &level->stores[VX_PROJECTILE];
    return vx_component_active(&store->entries.items[vx_component_place(store, actor) - 1]) &&
           !vx_carrier_of(level, actor);
}

/* `block` is NULL if it met an actor. The host may keep it, by ending its flight in another way. */
static void strike(const flight *f, const vx_ray_hit *block) {
    vx_level *level = f->level;
    /* Or a player could get round the rules for hitting others by leaving. */
    const bool spares_players = f->projectile->of_player && !f->owner;
    if (f->target && !(spares_players && f->target->possessed))
        (void)vx_damage_deal(
            level, (vx_blow){f->target, f->owner, VX_CAUSE_PROJECTILE, f->projectile->damage,
                             vx_knock_back_along(f->target, f->path, f->projectile->knock_back)});
    level->overlaps.watching = true;
    if (level->on_impact)
        level->on_impact(level, f->actor, f->target, block);
    level->overlaps.watching = false;
    if (is_flying(level, f->actor))
        vx_level_destroy_actor(level, f->actor);
}

static vx_actor *find_owner(const vx_level *level, vx_projectile *projectile) {
    vx_actor *owner = vx_level_find(level, projectile->owner);
    if (owner || !projectile->owner)
        projectile->of_player = owner && owner->possessed;
    return owner;
}

static void fly(vx_level *level, vx_actor *actor, vx_projectile *projectile) {
    vx_motion *motion = &actor->motion;
    vx_vec3 field = vx_v3(0, 0, 0);
    vx_field_at(level->world, motion->position, &field);
    motion->velocity = vx_speed_limited(vx_v3_add(
        motion->velocity, vx_v3_scale(field, projectile->field_strength * VX_STEP_SECONDS)));
    flight f = {level,
                actor,
                find_owner(level, projectile),
                projectile,
                vx_v3_scale(motion->velocity, VX_STEP_SECONDS),
                .share = 1};
    vx_ray_hit hit;
    const vx_ray_outcome outcome =
        vx_world_ray(level->world, motion->position, f.path, VX_BLOCK_SOLID, &hit);
    if (outcome == VX_RAY_UNLOADED || !vx_pos_valid(vx_pos_move(motion->position, f.path))) {
        vx_level_destroy_actor(level, actor);
        return;
    }
    if (outcome == VX_RAY_HIT)
        f.share = hit.distance > SHORT_OF_BLOCK
                      ? (hit.distance - SHORT_OF_BLOCK) / vx_v3_length(f.path)
                      : 0;
    find_target(&f);
    motion->position = vx_pos_move(motion->position, vx_v3_scale(f.path, f.share));
    if (vx_v3_length(motion->velocity) > 1e-3f)
        actor->look = vx_v3_unit(motion->velocity);
    vx_level_note_move(level, actor);
    if (f.target || outcome == VX_RAY_HIT)
        strike(&f, f.target ? NULL : &hit);
}

static void tick(const vx_component *component) {
    vx_projectile *projectile = component->data;
    if (projectile->seconds == 0) {
        vx_level_destroy_actor(component->level, component->actor);
        return;
    }
    projectile->seconds = VX_MAX(projectile->seconds - VX_STEP_SECONDS, 0);
    if (is_flying(component->level, component->actor))
        fly(component->level, component->actor, projectile);
}

static void set_flung(const vx_level *level, const vx_actor *actor, bool flung) {
    vx_body *body = vx_body_of(level, actor);
    if (body)
        body->flung = flung;
}

void vx_projectiles_claim_bodies(vx_level *level) {
    VX_EACH (entry, &level->stores[VX_PROJECTILE].entries)
        set_flung(level, entry->owner, vx_component_active(entry));
}

static void on_attach(const vx_component *component) {
    find_owner(component->level, component->data);
    /* It would end by removing the player, who could then never stay. */
    if (strcmp(component->actor->type->id.text, VX_PLAYER_CLASS) == 0)
        vx_component_detach(component->level, component->actor, VX_PROJECTILE);
}

static void destroy(const vx_component *component) {
    set_flung(component->level, component->actor, false);
}

static void set_defaults(void *data) {
    *(vx_projectile *)data = (vx_projectile){.seconds = 10, .radius = 0.1f, .field_strength = 1};
}

#define NUMBER(name, most, text) \
    VX_PROPERTY(vx_projectile, name, #name, FLOAT, VX_SAVED, .max = (most), .help = (text))

static const vx_property properties[] = {
    NUMBER(damage, VX_MAX_DAMAGE, "Dealt to the actor that it meets"),
    NUMBER(knock_back, VX_MAX_SPEED, "The speed in m/s at which that actor is thrown back"),
    NUMBER(seconds, 600, "How long it has left. It counts down, and then the actor is destroyed"),
    NUMBER(radius, 2, "Metres by which it may miss an actor's box. Against blocks it is a point"),
    NUMBER(field_strength, VX_MAX_FIELD_FACTOR,
           "What the field is multiplied by. With 0 it flies straight"),
    VX_PROPERTY(vx_projectile, owner, "owner", ACTOR, VX_SAVED,
                .help = "The attacker. It passes through them, their mount and their riders"),
};

const vx_component_type vx_projectile_type = {
    .id = {"base:projectile"},
    .size = sizeof(vx_projectile),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .on_attach = on_attach,
    .tick = tick,
    .destroy = destroy,
};

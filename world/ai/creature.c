#include "world/ai/creature.h"

#include "world/ai/attack.h"
#include "world/ai/steering.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/sound/sound.h"

#define THOUGHT_SECONDS (VX_THINK_STEPS * VX_STEP_SECONDS)
#define HALT_SLACK 0.5f   /* m that a player may retreat before the chase resumes */
#define FLEE_SLACK 1.0f   /* m that it runs beyond its flee distance */
#define ARRIVED 0.75f     /* m from where the target was last seen */
#define LAST_STRETCH 1.0f /* m from its target within which it needs no path */
#define HOME_RANGE 8.0f   /* m; from further out, strolls lead back */
#define DISTANT 24.0f     /* m from every player, beyond which it may be spared */

enum {
    LOOK_THOUGHTS = 4, /* rays are dear, so it looks only once in this many thoughts */
};

typedef struct creature {
    vx_level *level;
    const vx_ai *ai;
    vx_actor *actor;
    vx_controller *controller;
    vx_mind *mind;
    const vx_creature_traits *traits;
    vx_body *body; /* without one it only watches */
} creature;

/* The thought that is due after some random number of seconds. */
static uint32_t after(const creature *c, float least, float most) {
    float seconds = vx_random_between(&c->level->random, least, most);
    return c->mind->thoughts + (uint32_t)(seconds / THOUGHT_SECONDS);
}

static void enter(const creature *c, vx_ai_state state) {
    static const char *const names[] = {"idle", "wander", "chase", "halt", "flee", "travel"};
    if (c->mind->state == state)
        return;
    c->mind->state = (uint8_t)state;
    c->mind->detour.thoughts_left = 0;
    memcpy(c->controller->state, names[state], strlen(names[state]) + 1);
    vx_actor_revise(c->level, c->actor);
}

static void set_target(const creature *c, vx_actor *target) {
    c->mind->target = target ? vx_actor_ref_of(target) : (vx_actor_ref){0};
    if (c->controller->target != c->mind->target.id)
        vx_actor_revise(c->level, c->actor);
    c->controller->target = c->mind->target.id;
}

static void call(const creature *c, const vx_id *sound) {
    c->mind->next_call = after(c, 6, 20);
    vx_sound_def def = vx_sound_from(sound, c->actor);
    def.pitch = vx_random_between(&c->level->random, 0.9f, 1.1f);
    def.may_be_lost = sound == &c->traits->idle_sound;
    vx_sound_play(c->level, &def);
}

static void face(const creature *c, vx_vec3 direction) {
    if (vx_v3_dot(direction, direction) == 0)
        return;
    c->mind->facing = direction;
    c->mind->turning = true;
}

static vx_traveller traveller_at(const creature *c, float speed) {
    const size_t index = vx_component_place(&c->level->stores[VX_BODY], c->actor) - 1;
    return (vx_traveller){c->level->world, vx_body_surroundings(c->level, index),
                          &c->body->physique, &c->actor->motion,
                          VX_MIN(speed, c->body->physique.walk_speed)};
}

/* A walker in the air does not steer: in a weak field that would fly it away. */
static bool can_move(const creature *c, float speed) {
    const vx_body *body = c->body;
    return body && speed > 0 && body->physique.walk_speed > 0 && !body->waiting &&
           (body->physique.floats || c->actor->motion.grounded);
}

static void go(const creature *c, const vx_traveller *traveller, vx_vec3 bearing) {
    c->body->intent.move = vx_v3_scale(bearing, traveller->speed / c->body->physique.walk_speed);
}

static vx_vec3 random_direction(const creature *c) {
    vx_vec3 direction;
    for (int axis = 0; axis < 3; axis++)
        direction.v[axis] = vx_random_between(&c->level->random, -1, 1);
    direction.v[c->actor->motion.up / 2] *= 0.3f;
    return vx_v3_unit(direction);
}

static void rest(const creature *c) {
    enter(c, VX_AI_IDLE);
    c->mind->state_ends = after(c, c->traits->rest * 0.5f, c->traits->rest * 1.5f);
}

static void settle_here(const creature *c) {
    set_target(c, NULL);
    c->mind->home = c->actor->motion.position;
    c->mind->warps = c->actor->warps;
    rest(c);
}

static void begin_stroll(const creature *c) {
    vx_traveller traveller = traveller_at(c, c->traits->wander_speed);
    vx_vec3 homeward = vx_pos_delta(c->actor->motion.position, c->mind->home);
    vx_vec3 wish = random_direction(c);
    if (vx_v3_length(homeward) > HOME_RANGE)
        wish = vx_v3_add(wish, vx_v3_unit(homeward));
    face(c, vx_steer_bearing(&traveller, wish));
    enter(c, VX_AI_WANDER);
    c->mind->state_ends = after(c, 1, 2);
}

static void stroll(const creature *c) {
    if (!can_move(c, c->traits->wander_speed))
        return;
    vx_traveller traveller = traveller_at(c, c->traits->wander_speed);
    vx_vec3 bearing = vx_steer_bearing(&traveller, c->mind->facing);
    if (vx_steer_open(&traveller, bearing))
        go(c, &traveller, bearing);
    else
        rest(c);
}

/* Turns through a little under a third of a circle. */
static void look_around(const creature *c) {
    vx_vec3 up = vx_i3_to_v3(vx_side_normal((vx_side)c->actor->motion.up));
    vx_vec3 side = vx_v3_unit(vx_v3_cross(up, c->actor->look)), behind = vx_v3_cross(up, side);
    float hand = c->actor->id % 2 ? 1 : -1;
    face(c, vx_v3_unit(vx_v3_add(vx_v3_scale(side, hand), vx_v3_scale(behind, 0.4f))));
}

static void pass_time(const creature *c, bool looked) {
    vx_mind *mind = c->mind;
    if (mind->thoughts >= mind->state_ends) {
        if (mind->state == VX_AI_IDLE && can_move(c, c->traits->wander_speed))
            begin_stroll(c);
        else
            rest(c);
    }
    if (mind->state == VX_AI_WANDER)
        stroll(c);
    else if (looked && mind->player_near && c->traits->looks_around)
        look_around(c);
    if (mind->thoughts >= mind->next_call)
        call(c, &c->traits->idle_sound);
}

/* It keeps track of its target in any direction, or it could not run from one. */
static void look(const creature *c) {
    vx_mind *mind = c->mind;
    vx_actor *known = vx_actor_deref(mind->target);
    float range = c->traits->sight;
    mind->in_sight = known && vx_creature_can_track(c->level, c->actor, c->traits, known);
    if (mind->in_sight) {
        /* Only somebody clearly nearer distracts it. */
        vx_vec3 offset = vx_pos_delta(c->actor->motion.position, known->motion.position);
        range = vx_v3_length(offset) * 0.8f;
    }
    vx_actor *seen = vx_player_grid_search(c->level, c->ai->player_grid, c->actor, c->traits, range,
                                           &mind->player_near);
    if (seen) {
        if (!known)
            call(c, &c->traits->alert_sound);
        set_target(c, seen);
        mind->in_sight = true;
    }
    if (mind->in_sight)
        mind->seen_at = mind->thoughts;
}

static vx_ai_state stance(const creature *c, float distance) {
    const vx_creature_traits *traits = c->traits;
    vx_ai_state state = (vx_ai_state)c->mind->state;
    float safe = VX_MIN(traits->flee + FLEE_SLACK, traits->halt);
    if (distance < (state == VX_AI_FLEE ? safe : traits->flee))
        return VX_AI_FLEE;
    bool keeping_off = state == VX_AI_HALT || state == VX_AI_FLEE;
    if (!c->mind->in_sight && state == VX_AI_CHASE)
        return VX_AI_CHASE;
    return distance <= traits->halt + (keeping_off ? HALT_SLACK : 0) ? VX_AI_HALT : VX_AI_CHASE;
}

/* Metres from its target at which it stops. An attacker stays in range despite the slack. */
static float halting_distance(const vx_creature_traits *traits) {
    const float range = traits->attack_range;
    return traits->attack_damage > 0 ? VX_MIN(traits->halt, VX_MAX(range - HALT_SLACK, range / 2))
                                     : traits->halt;
}

/* Strikes if it can, and returns its stance. */
static vx_ai_state assail(const creature *c, vx_actor *target, float distance) {
    vx_mind *mind = c->mind;
    if (!vx_attack_reaches(c->level, c->actor, c->traits, target))
        return VX_AI_CHASE;
    if (mind->thoughts >= mind->next_attack) {
        mind->next_attack =
            mind->thoughts + (uint32_t)(c->traits->attack_seconds / THOUGHT_SECONDS + 0.5f);
        vx_attack(c->level, c->actor, c->traits, target, c->ai->blows);
    }
    const float slack = mind->state == VX_AI_HALT ? HALT_SLACK : 0;
    return distance <= halting_distance(c->traits) + slack ? VX_AI_HALT : VX_AI_CHASE;
}

/* Whether a path steers it until its next thought. */
static bool follows_path(const creature *c, const vx_actor *target) {
    vx_mind *mind = c->mind;
    if (!c->traits->pathfinding || !c->body)
        return false;
    const vx_vec3 rise = vx_pos_delta(target->motion.position, vx_actor_centre(c->level, target));
    const vx_goal goal = {mind->last_seen,
                          VX_MAX(mind->in_sight ? halting_distance(c->traits) : 0, LAST_STRETCH),
                          c->traits->attack_damage > 0, vx_pos_move(mind->last_seen, rise)};
    if (vx_goal_is_met(c->level->world, &goal, &c->body->physique, &c->actor->motion) ||
        !vx_routes_chase(c->ai->routes, c->level, c->actor, &goal, c->traits->chase_speed))
        return false;
    mind->turning = false;
    return true;
}

static void run(const creature *c, vx_vec3 offset, float speed) {
    if (!can_move(c, speed))
        return;
    vx_traveller traveller = traveller_at(c, speed);
    vx_vec3 wish = vx_steer_bearing(&traveller, offset);
    if (vx_v3_dot(wish, wish) == 0 && c->mind->state == VX_AI_FLEE)
        wish = vx_steer_bearing(&traveller, random_direction(c));
    if (vx_v3_dot(wish, wish) == 0)
        return;
    vx_vec3 bearing = vx_steer(&traveller, wish, &c->mind->detour);
    go(c, &traveller, bearing);
    face(c, bearing);
}

static void react(const creature *c, vx_actor *target) {
    vx_mind *mind = c->mind;
    if (mind->in_sight)
        mind->last_seen = target->motion.position;
    vx_vec3 offset = vx_pos_delta(c->actor->motion.position, mind->last_seen);
    float distance = vx_v3_length(offset);
    float unseen = (float)(mind->thoughts - mind->seen_at) * THOUGHT_SECONDS;
    if (!mind->in_sight && (unseen > c->traits->memory || distance < ARRIVED)) {
        settle_here(c);
        return;
    }
    vx_ai_state state =
        c->traits->attack_damage > 0 ? assail(c, target, distance) : stance(c, distance);
    enter(c, state);
    face(c, vx_v3_unit(offset));
    if (state == VX_AI_FLEE) {
        run(c, vx_v3_scale(offset, -1), c->traits->flee_speed);
    } else if (state == VX_AI_CHASE && !follows_path(c, target)) {
        /* A floater makes for the chest, which keeps it off the ground. */
        vx_vec3 chest = vx_i3_to_v3(vx_side_normal((vx_side)target->motion.up));
        bool floats = c->body && c->body->physique.floats && distance > 2;
        run(c, floats ? vx_v3_add(offset, chest) : offset, c->traits->chase_speed);
    }
}

static void think(const creature *c) {
    vx_mind *mind = c->mind;
    if (!mind->awake) {
        mind->awake = true;
        mind->thoughts = vx_random_below(&c->level->random, LOOK_THOUGHTS);
        mind->next_call = after(c, 2, 20);
        settle_here(c);
    }
    if (c->body && c->body->route && vx_errand_is_running(c->ai->routes, c->body)) {
        set_target(c, NULL);
        enter(c, VX_AI_TRAVEL);
        mind->turning = false;
        return;
    }
    const vx_actor *former = vx_actor_deref(mind->target);
    if (mind->warps != c->actor->warps || mind->state == VX_AI_TRAVEL ||
        (mind->target.id && (!former || former->hidden)))
        settle_here(c);
    bool looks = ++mind->thoughts % LOOK_THOUGHTS == 0;
    if (looks)
        look(c);
    vx_actor *target = vx_actor_deref(mind->target);
    if (target)
        react(c, target);
    else
        pass_time(c, looks);
}

static void take_turn(vx_level *level, const vx_ai *ai, const vx_component_entry *entry,
                      vx_controller *controller) {
    bool on = controller->ai && !controller->inputs && vx_component_active(entry);
    if (!on && !controller->mind.awake)
        return;
    creature c = {level,
                  ai,
                  entry->owner,
                  controller,
                  &controller->mind,
                  &controller->traits,
                  vx_body_of(level, entry->owner)};
    const bool spared = on && ai->player_grid->spares_distant &&
                        !vx_player_grid_anyone_within(ai->player_grid, c.actor, DISTANT);
    if (c.body) {
        c.body->intent = (vx_intent){0};
        /* It first comes to a stand, so that none hangs in the air or runs on the spot. */
        const vx_motion *motion = &c.actor->motion;
        c.body->resting = spared && vx_v3_dot(motion->velocity, motion->velocity) == 0 &&
                          (motion->grounded || c.body->physique.floats);
    }
    if (spared)
        return;
    if (on) {
        think(&c);
    } else {
        settle_here(&c);
        c.mind->awake = c.mind->turning = false;
    }
}

static void visit(vx_level *level, const vx_ai *ai, size_t index) {
    const vx_component_store *store = &level->stores[VX_CONTROLLER];
    vx_component_entry *entry = &store->entries.items[index];
    vx_controller *controller = vx_component_data(store, index);
    vx_mind *mind = &controller->mind;
    vx_level_work_for(level, entry->owner);
    const unsigned to_turn = (mind->turn - level->tick) % VX_THINK_STEPS;
    if (to_turn == 0)
        take_turn(level, ai, entry, controller);
    if (mind->turning) {
        mind->turning = !vx_swivel(entry->owner, mind->facing);
        vx_level_note_change(level, entry->owner);
    }
    const unsigned wait = mind->turning ? 1 : to_turn ? to_turn : VX_THINK_STEPS;
    entry->next_visit = (uint32_t)level->tick + wait;
}

void vx_creatures_think(vx_level *level, const vx_ai *ai) {
    enum { BATCH = 256 };
    const vx_component_store *store = &level->stores[VX_CONTROLLER];
    vx_player_grid_build(ai->player_grid);
    for (size_t first = 0; first < store->entries.count; first += BATCH) {
        /* Listed without a branch, since which are due cannot be predicted. */
        uint32_t due[BATCH];
        size_t count = 0;
        for (size_t i = first; i < VX_MIN(first + BATCH, store->entries.count); i++) {
            due[count] = (uint32_t)i;
            count += vx_component_is_due(&store->entries.items[i], level->tick);
        }
        for (size_t i = 0; i < count; i++)
            visit(level, ai, due[i]);
    }
    vx_routes_step(ai->routes, level);
}

#include "world/components/controller.h"

#include "core/number.h"
#include "world/components/body.h"
#include "world/sound/sound.h"

static void set_defaults(void *data) {
    *(vx_controller *)data = (vx_controller){.ai = true,
                                             .state = "idle",
                                             .traits = {.looks_around = true,
                                                        .sight = 64,
                                                        .halt = 5,
                                                        .flee = 3,
                                                        .field_of_view = 160,
                                                        .memory = 5,
                                                        .rest = 4,
                                                        .wander_speed = 1.5f,
                                                        .chase_speed = 3.5f,
                                                        .flee_speed = 4.5f,
                                                        .attack_range = 2,
                                                        .attack_seconds = 1,
                                                        .attack_knock_back = 4}};
}

/* From 0 to 180 degrees. A series, as libm's bits differ between machines. */
static float cosine(float degrees) {
    double angle = degrees * (3.141592653589793 / 180), term = 1, sum = 1;
    for (int power = 2; power <= 24; power += 2) {
        term *= -angle * angle / (power * (power - 1));
        sum += term;
    }
    return (float)sum;
}

static vx_err configure(vx_level *level, void *data) {
    vx_creature_traits *traits = &((vx_controller *)data)->traits;
    if (traits->flee > traits->halt)
        return vx_fail(VX_ERR_INVALID, "flee is %s and halt is %s; flee must not be the greater",
                       VX_NUMBER(traits->flee), VX_NUMBER(traits->halt));
    /* All round means all round, whatever the rounding. */
    traits->view_cosine = traits->field_of_view < 360 ? cosine(traits->field_of_view / 2) : -2;
    VX_TRY(vx_sound_require(level, &traits->idle_sound));
    return vx_sound_require(level, &traits->alert_sound);
}

static void on_attach(const vx_component *component) {
    vx_controller *controller = component->data;
    controller->mind.turn = component->actor->id % VX_THINK_STEPS;
}

static void stop_body(const vx_component *component) {
    vx_body *body = vx_body_of(component->level, component->actor);
    if (!body)
        return;
    body->intent = (vx_intent){0};
    body->resting = false;
}

#define TRAIT(name, type, ...) \
    VX_PROPERTY(vx_controller, traits.name, #name, type, VX_SAVED, __VA_ARGS__)

static const vx_property properties[] = {
    VX_PROPERTY(vx_controller, ai, "ai", BOOL, VX_SAVED,
                .help = "It thinks for itself, unless it is a player"),
    TRAIT(sight, FLOAT, .max = VX_MAX_SIGHT,
          .help = "Metres within which it sees players. Distances are from feet to feet"),
    TRAIT(field_of_view, FLOAT, .max = 360,
          .help = "Degrees around its up side. The wedge includes what is above and below"),
    TRAIT(looks_around, BOOL,
          .help = "While it stands with a player in range, it turns by 112° twice a second"),
    TRAIT(memory, FLOAT, .max = 600,
          .help = "Seconds for which it keeps a target that is out of sight"),
    TRAIT(rest, FLOAT, .max = 600,
          .help = "It stands between two strolls for 0.5 to 1.5 times this many seconds"),
    TRAIT(
        halt, FLOAT, .max = VX_MAX_SIGHT,
        .help =
            "Metres from its target at which it stops chasing. It chases again 0.5 m further out"),
    TRAIT(flee, FLOAT, .max = VX_MAX_SIGHT,
          .help = "Metres from its target within which it runs away, at most `halt`. It runs to 1 "
                  "m further out, or to `halt` if that is less. With 0 it never runs"),
    TRAIT(wander_speed, FLOAT, .max = VX_MAX_SPEED,
          .help = "Speed of a stroll in m/s, up to the body's `walk_speed`. With 0 it stays put"),
    TRAIT(chase_speed, FLOAT, .max = VX_MAX_SPEED, .help = "The same for a chase"),
    TRAIT(flee_speed, FLOAT, .max = VX_MAX_SPEED, .help = "The same for running away"),
    TRAIT(pathfinding, BOOL, .help = "It chases along a path that it searches for, and may jump"),
    TRAIT(attack_damage, FLOAT, .max = 1000000,
          .help =
              "Damage of each blow at its target. Unless it is 0, it closes in and never flees"),
    TRAIT(attack_range, FLOAT, .max = VX_MAX_SIGHT,
          .help = "Metres within which it strikes, if no solid block is between"),
    TRAIT(attack_seconds, FLOAT, .max = 600, .help = "Seconds from one blow to the next"),
    TRAIT(attack_knock_back, FLOAT, .max = VX_MAX_SPEED,
          .help = "The speed in m/s at which a blow throws the target back"),
    TRAIT(idle_sound, ID, .help = "Played every 6 to 20 s while it has no target"),
    TRAIT(alert_sound, ID, .help = "Played when it notices a player"),
    VX_PROPERTY(vx_controller, state, "state", TEXT, VX_REPLICATED | VX_READ_ONLY,
                .help = "`idle`, `wander`, `chase`, `halt`, `flee`, or `travel` during a `goTo`"),
    VX_PROPERTY(vx_controller, target, "target", ACTOR, VX_REPLICATED | VX_READ_ONLY,
                .help = "The player that it has noticed, or 0"),
};

const vx_component_type vx_controller_type = {
    .id = {"base:controller"},
    .size = sizeof(vx_controller),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
    .on_attach = on_attach,
    .end_play = stop_body,
};

void vx_controller_possess(vx_level *level, vx_actor *actor, vx_inputs *inputs) {
    vx_controller *controller = vx_component_get(level, actor, VX_CONTROLLER);
    vx_body *body = vx_body_of(level, actor);
    VX_ASSERT(controller && body && !actor->possessed);
    controller->inputs = inputs;
    body->driven = actor->possessed = true;
    vx_array_push(&level->possessed, (vx_possession){vx_actor_ref_of(actor), inputs});
}

static void drive(vx_level *level, vx_stepper *stepper, vx_actor *actor, vx_inputs *inputs,
                  bool moving) {
    vx_body *body = vx_body_of(level, actor);
    inputs->step_before = inputs->step;
    vx_input input;
    if (inputs->plan_count)
        vx_inputs_drop_knock_backs(inputs, actor->warps);
    while (vx_inputs_take(inputs, level->tick, &input)) {
        const vx_vec3 knock_back =
            inputs->plan_count ? vx_inputs_follow_plans(inputs) : vx_v3(0, 0, 0);
        if (vx_v3_dot(input.look, input.look) > 0) {
            actor->look = vx_v3_unit(input.look);
            vx_level_note_change(level, actor);
        }
        if (body)
            body->intent = input.intent; /* also a rider's, by which a mod may steer the mount */
        if (body && (moving || inputs->flying) && !inputs->held && !body->carried) {
            const vx_physique physique = inputs->flying
                                             ? vx_physique_flying(&body->physique)
                                             : vx_gait_apply(inputs->gait, body->physique);
            vx_stepper_order(stepper, body, (vx_order){physique, input.intent, knock_back});
        }
    }
}

void vx_controllers_drive(vx_level *level, vx_stepper *stepper, bool moving,
                          vx_actor_list *players) {
    const vx_component_store *store = &level->stores[VX_CONTROLLER];
    size_t kept = 0;
    players->count = 0;
    VX_EACH (each, &level->possessed) {
        vx_actor *actor = vx_actor_deref(each->actor);
        const uint32_t place = actor ? vx_component_place(store, actor) : 0;
        if (!place)
            continue;
        vx_inputs *inputs = each->inputs;
        level->possessed.items[kept++] = *each;
        if (actor->state != VX_ACTOR_ALIVE)
            continue;
        vx_level_work_for(level, actor);
        drive(level, stepper, actor, inputs,
              moving && vx_component_active(&store->entries.items[place - 1]));
        if (!inputs->held && !inputs->flying && !actor->hidden)
            vx_array_push(players, actor);
    }
    level->possessed.count = kept;
}

#include "world/animation/animator.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/number.h"
#include "core/text.h"
#include "world/animation/footstep.h"
#include "world/components/health.h"
#include "world/sound/sound.h"

enum { MAX_SPEED = 16 };

static void set_defaults(void *data) {
    *(vx_animator *)data = (vx_animator){.speed = 1};
}

static void note_state(vx_animator *animator) {
    const vx_runner *runner = &animator->runner;
    animator->state = runner->model->machine->state_names.items[runner->playback.now.state];
}

vx_err vx_model_require_sounds(vx_level *level, const vx_model *model) {
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(&model->id, mod);
    for (size_t i = 0; i < model->clips.count; i++)
        VX_EACH (event, &model->clips.items[i].events)
            VX_TRY(vx_context(vx_sound_require(level, &event->sound),
                              "game/%s/models/%s.json: clip %s", mod, vx_id_path(&model->id),
                              model->clip_names.items[i].text));
    return VX_OK;
}

/* A model is checked and numbered when it is first used. */
static vx_err number_model(vx_level *level, const vx_model *model, uint16_t *number) {
    size_t index = 0;
    while (index < level->factory->models.count && level->factory->models.items[index] != model)
        index++;
    if (index == VX_MAX_MODELS)
        return vx_fail(VX_ERR_LIMIT, "more than %d models would be in use", VX_MAX_MODELS);
    if (index == level->factory->models.count) {
        VX_TRY(vx_model_require_sounds(level, model));
        vx_array_push(&level->factory->models, model);
    }
    *number = (uint16_t)(index + 1);
    return VX_OK;
}

static vx_err check_settable(int index, const char *name) {
    if (index >= 0 && index < VX_BUILTIN_PARAMETERS)
        return vx_fail(VX_ERR_REFUSED, "the parameter %s follows the body, and cannot be set",
                       name);
    return VX_OK;
}

/* A name that the model lacks is passed over: a mod may have dropped it since it was saved. */
static vx_err apply_parameters(vx_animator *animator) {
    const vx_machine *machine = animator->runner.model->machine;
    float *values = animator->runner.parameters;
    char text[sizeof animator->parameters], *words[VX_MAX_PARAMETERS];
    size_t count = 0;
    memcpy(text, animator->parameters, sizeof text);
    VX_TRY(vx_text_split(text, words, VX_COUNT(words), &count));
    for (size_t i = VX_BUILTIN_PARAMETERS; i < VX_MAX_PARAMETERS; i++)
        values[i] = machine->defaults[i];
    for (size_t i = 0; i < count; i++) {
        char *sign = strchr(words[i], '=');
        double value = 0;
        if (!sign)
            return vx_fail(VX_ERR_INVALID, "\"%s\" is not NAME=NUMBER", words[i]);
        *sign = '\0';
        VX_TRY(vx_parse_float(sign + 1, -VX_MAX_PARAMETER_VALUE, VX_MAX_PARAMETER_VALUE, &value));
        int index = vx_names_index(&machine->parameter_names, words[i]);
        VX_TRY(check_settable(index, words[i]));
        if (index >= 0)
            values[index] = (float)value;
    }
    return VX_OK;
}

static vx_err configure(vx_level *level, void *data) {
    vx_animator *animator = data;
    if (!animator->model.text[0] || !level->resources) {
        animator->runner = (vx_runner){0};
        animator->state = (vx_name){0};
        return VX_OK;
    }
    const vx_model *model = NULL;
    VX_TRY(vx_model_load(level->resources, &animator->model, &model));
    if (model != animator->runner.model) {
        uint16_t number = 0;
        VX_TRY(number_model(level, model, &number));
        vx_runner_start(&animator->runner, model, number);
        note_state(animator);
    }
    vx_runner_set_speed(&animator->runner, animator->speed);
    return vx_context(apply_parameters(animator), "parameters");
}

static void on_attach(const vx_component *component) {
    vx_animator *animator = component->data;
    /* So that the first step learns the health, whichever component was attached first. */
    animator->health = 0;
    animator->revision = component->actor->revision - 1;
}

static const vx_property properties[] = {
    VX_PROPERTY(vx_animator, model, "model", ID, VX_SAVED | VX_REPLICATED,
                .help = "What the actor looks like"),
    VX_PROPERTY(vx_animator, speed, "speed", FLOAT, VX_SAVED, .max = MAX_SPEED,
                .help = "How fast clips play: 1 is as made, and 0 stands still. No cycle is "
                        "shorter than two steps or longer than 262 s"),
    VX_PROPERTY(
        vx_animator, paused, "paused", BOOL, VX_SAVED,
        .help = "It holds its pose, as it does while it is disabled or the game is not playing"),
    VX_PROPERTY(vx_animator, parameters, "parameters", TEXT, VX_SAVED,
                .help = "Values that differ from the model's, such as `open=1 tilt=0.5`. Names "
                        "that the model lacks have no effect"),
    VX_PROPERTY(vx_animator, state.text, "state", TEXT, VX_READ_ONLY,
                .help = "The state that is playing"),
    VX_PROPERTY(vx_animator, event.text, "event", TEXT, VX_READ_ONLY,
                .help = "The latest event of a clip"),
};

const vx_component_type vx_animator_type = {
    .id = {"base:animator"},
    .size = sizeof(vx_animator),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
    .on_attach = on_attach,
};

vx_err vx_animator_require(const vx_level *level, const vx_actor *actor, vx_animator **animator) {
    *animator = vx_animator_of(level, actor);
    if (!*animator || !(*animator)->runner.model)
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " has no %s", actor->id,
                       *animator ? "model" : vx_animator_type.id.text);
    return VX_OK;
}

vx_err vx_animator_play(vx_level *level, vx_actor *actor, const char *state, float fade_seconds) {
    vx_animator *animator;
    uint8_t index = 0;
    VX_TRY(vx_animator_require(level, actor, &animator));
    VX_TRY(vx_names_find(&animator->runner.model->machine->state_names, "state", state, &index));
    vx_runner_play(&animator->runner, index, vx_fade_steps(fade_seconds));
    vx_level_note_animation(level, actor);
    note_state(animator);
    return VX_OK;
}

vx_err vx_animator_trigger(vx_level *level, vx_actor *actor, const char *trigger) {
    vx_animator *animator;
    uint8_t index = 0;
    VX_TRY(vx_animator_require(level, actor, &animator));
    VX_TRY(
        vx_names_find(&animator->runner.model->machine->trigger_names, "trigger", trigger, &index));
    animator->runner.triggers |= 1u << index;
    return VX_OK;
}

static vx_err format_parameters(const vx_machine *machine, const float *values,
                                char text[VX_VALUE_TEXT_SIZE]) {
    size_t used = 0;
    text[0] = '\0';
    for (size_t i = VX_BUILTIN_PARAMETERS; i < machine->parameter_names.count; i++) {
        if (values[i] == machine->defaults[i])
            continue;
        used += (size_t)snprintf(text + used, VX_VALUE_TEXT_SIZE - used, "%s%s=%s", used ? " " : "",
                                 machine->parameter_names.items[i].text, VX_NUMBER(values[i]));
        if (used >= VX_VALUE_TEXT_SIZE)
            return vx_fail(VX_ERR_LIMIT, "the parameters would take more than %d bytes",
                           VX_VALUE_TEXT_SIZE - 1);
    }
    return VX_OK;
}

vx_err vx_animator_set(vx_level *level, vx_actor *actor, const char *parameter, float value) {
    vx_animator *animator;
    uint8_t index = 0;
    VX_TRY(vx_animator_require(level, actor, &animator));
    const vx_machine *machine = animator->runner.model->machine;
    VX_TRY(vx_names_find(&machine->parameter_names, "parameter", parameter, &index));
    VX_TRY(check_settable(index, parameter));
    if (!isfinite(value) || fabsf(value) > VX_MAX_PARAMETER_VALUE)
        return vx_fail(VX_ERR_INVALID, "a parameter lies within ±%d", VX_MAX_PARAMETER_VALUE);
    if (value == animator->runner.parameters[index])
        return VX_OK;
    float values[VX_MAX_PARAMETERS];
    char text[VX_VALUE_TEXT_SIZE] = "";
    memcpy(values, animator->runner.parameters, sizeof values);
    values[index] = value;
    VX_TRY(format_parameters(machine, values, text));
    memcpy(animator->parameters, text, sizeof text);
    animator->runner.parameters[index] = value;
    vx_actor_changed(level, actor);
    return VX_OK;
}

static void sense_motion(const vx_actor *actor, float *parameters) {
    const vx_motion *motion = &actor->motion;
    vx_vec3 up = vx_i3_to_v3(vx_side_normal(motion->up));
    vx_vec3 left = vx_v3_unit(vx_v3_cross(up, actor->look));
    float rise = vx_v3_dot(motion->velocity, up);
    parameters[VX_PARAMETER_SPEED] =
        vx_v3_length(vx_v3_sub(motion->velocity, vx_v3_scale(up, rise)));
    parameters[VX_PARAMETER_FORWARD] = vx_v3_dot(motion->velocity, vx_v3_cross(left, up));
    parameters[VX_PARAMETER_SIDEWAYS] = vx_v3_dot(motion->velocity, left);
    parameters[VX_PARAMETER_RISE] = rise;
    parameters[VX_PARAMETER_GROUNDED] = motion->grounded ? 1 : 0;
    parameters[VX_PARAMETER_AIR_TIME] =
        motion->grounded ? 0 : parameters[VX_PARAMETER_AIR_TIME] + VX_STEP_MS / 1000.0f;
}

static void sense_health(const vx_level *level, const vx_actor *actor, vx_animator *animator) {
    const vx_health *health = vx_health_of(level, actor);
    float now = health ? health->health : 0;
    if (health && now < animator->health) {
        int trigger = vx_names_index(&animator->runner.model->machine->trigger_names, "hurt");
        animator->runner.triggers |= trigger < 0 ? 0 : 1u << trigger;
    }
    animator->health = now;
    animator->revision = actor->revision;
}

static void fire_events(vx_level *level, vx_actor *actor, vx_animator *animator, uint32_t passed,
                        vx_footsteps *footsteps) {
    /* The host may change the state, and with it the leader. */
    const vx_clip *clip = animator->runner.leader;
    for (; passed; passed &= passed - 1) {
        const vx_clip_event *event = &clip->events.items[__builtin_ctz(passed)];
        animator->event = event->name;
        if (event->sound.text[0]) {
            vx_sound_def sound = vx_sound_from(&event->sound, actor);
            sound.may_be_lost = clip->loops;
            vx_sound_play(level, &sound);
        } else if (event->footstep) {
            vx_footsteps_add(footsteps, level, actor);
        }
        if (level->on_animation_event)
            level->on_animation_event(level, actor, event->name.text);
    }
}

static void note_playback(vx_level *level, const vx_actor *actor, const vx_runner *runner) {
    if (runner->playback.since == (uint16_t)level->tick)
        vx_level_note_animation(level, actor);
}

void vx_animators_step(vx_level *level, bool playing) {
    const vx_component_store *store = &level->stores[VX_ANIMATOR];
    vx_footsteps footsteps = {0};
    for (size_t i = 0; i < store->entries.count; i++) {
        vx_animator *animator = vx_component_data(store, i);
        vx_runner *runner = &animator->runner;
        if (!runner->model)
            continue;
        vx_actor *actor = store->entries.items[i].owner;
        if (!playing || animator->paused || !vx_component_active(&store->entries.items[i])) {
            vx_runner_hold(runner, level->tick);
            note_playback(level, actor, runner);
            continue;
        }
        vx_level_work_for(level, actor);
        uint8_t entries = runner->playback.now.entries;
        if (animator->revision != actor->revision)
            sense_health(level, actor, animator);
        sense_motion(actor, runner->parameters);
        uint32_t passed = vx_runner_step(runner, level->tick);
        note_playback(level, actor, runner);
        if (entries != runner->playback.now.entries)
            note_state(animator);
        if (passed)
            fire_events(level, actor, animator, passed, &footsteps);
    }
    vx_level_work_for(level, NULL);
    vx_footsteps_play(&footsteps, level);
}

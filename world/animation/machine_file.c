#include "core/text.h"
#include "world/animation/machine.h"

enum { FORMAT = 1, MAX_FILE_SIZE = 64 << 10, MAX_CONDITION_SIZE = 96, MAX_PRIORITY = 1000 };

static vx_machine *new_machine(void) {
    static const vx_name builtins[VX_BUILTIN_PARAMETERS] = {{"speed"}, {"forward"},  {"sideways"},
                                                            {"rise"},  {"grounded"}, {"air_time"}};
    vx_machine *machine = VX_NEW(vx_machine);
    for (size_t i = 0; i < VX_COUNT(builtins); i++)
        vx_array_push(&machine->parameter_names, builtins[i]);
    return machine;
}

static vx_err read_number(const vx_json *node, float *value) {
    return vx_json_float(node, NULL, -VX_MAX_PARAMETER_VALUE, VX_MAX_PARAMETER_VALUE, value);
}

static vx_err read_inputs(const vx_json *root, vx_machine *machine) {
    const vx_json *parameters, *triggers;
    VX_TRY(vx_json_object(root, "parameters", &parameters));
    VX_EACH (node, parameters) {
        VX_TRY(vx_names_add(&machine->parameter_names, node, node->key, VX_MAX_PARAMETERS,
                            "parameters, counting the built-in ones"));
        float *value = &machine->defaults[machine->parameter_names.count - 1];
        if (json_is_boolean(node->value))
            *value = json_is_true(node->value) ? 1 : 0;
        else
            VX_TRY(read_number(node, value));
    }
    VX_TRY(vx_json_array(root, "triggers", 0, VX_MAX_TRIGGERS, &triggers));
    VX_EACH (node, triggers) {
        const char *name = "";
        VX_TRY(vx_json_string(node, NULL, VX_ANIMATION_NAME_SIZE - 1, &name));
        VX_TRY(vx_names_add(&machine->trigger_names, node, name, VX_MAX_TRIGGERS, "triggers"));
    }
    return VX_OK;
}

static vx_err read_clip_name(const vx_json *node, vx_machine *machine, uint8_t *clip) {
    const char *name = "";
    VX_TRY(vx_json_require(node, "clip"));
    VX_TRY(vx_json_string(node, "clip", VX_ANIMATION_NAME_SIZE - 1, &name));
    if (vx_names_index(&machine->clip_names, name) < 0)
        VX_TRY(vx_names_add(&machine->clip_names, node, name, VX_MAX_CLIPS, "clips"));
    return vx_names_find(&machine->clip_names, "clip", name, clip);
}

static vx_err read_sample(const vx_json *node, vx_machine *machine, vx_state *state) {
    const float least_distance = 0.001f;
    vx_blend_sample *sample = &state->samples[state->sample_count++];
    const vx_json *at;
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("clip", "at")));
    VX_TRY(read_clip_name(node, machine, &sample->clip));
    VX_TRY(vx_json_require(node, "at"));
    VX_TRY(vx_json_array(node, "at", state->axes, state->axes, &at));
    for (size_t axis = 0; axis < at->count; axis++)
        VX_TRY(read_number(&at->items[axis], &sample->at[axis]));
    for (const vx_blend_sample *other = state->samples; other < sample; other++)
        if (fabsf(other->at[0] - sample->at[0]) + fabsf(other->at[1] - sample->at[1]) <
            least_distance)
            return vx_json_fail(node, "another sample is at the same place");
    return VX_OK;
}

static vx_err read_blend_space(const vx_json *node, vx_machine *machine, vx_state *state) {
    const vx_json *axes, *samples;
    VX_TRY(vx_json_require(node, "blend"));
    VX_TRY(vx_json_require(node, "samples"));
    VX_TRY(vx_json_array(node, "blend", 1, 2, &axes));
    VX_TRY(vx_json_array(node, "samples", 2, VX_MAX_BLEND_SAMPLES, &samples));
    VX_EACH (axis, axes)
        VX_TRY(vx_names_read(&machine->parameter_names, "parameter", axis, NULL,
                             &state->parameters[state->axes++]));
    VX_EACH (sample, samples)
        VX_TRY(read_sample(sample, machine, state));
    for (size_t axis = 0; axis < state->axes; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < state->sample_count; i++) {
            low = VX_MIN(low, state->samples[i].at[axis]);
            high = VX_MAX(high, state->samples[i].at[axis]);
        }
        if (high <= low)
            return vx_json_fail(samples, "they must differ in each parameter");
        state->low[axis] = low;
        state->span[axis] = high - low;
    }
    return VX_OK;
}

static vx_err read_state(const vx_json *node, vx_machine *machine) {
    VX_TRY(vx_names_add(&machine->state_names, node, node->key, VX_MAX_STATES, "states"));
    vx_state *state = &machine->states[machine->state_names.count - 1];
    state->speed = 1;
    VX_TRY(vx_json_check_keys(node, VX_JSON_KEYS("clip", "blend", "samples", "speed")));
    VX_TRY(vx_json_float(node, "speed", 0, 16, &state->speed));
    if (!vx_json_get(node, "blend") && !vx_json_get(node, "samples")) {
        state->sample_count = 1;
        return read_clip_name(node, machine, &state->samples[0].clip);
    }
    if (vx_json_get(node, "clip"))
        return vx_json_fail(node, "a state plays a clip or a blend, not both");
    return read_blend_space(node, machine, state);
}

/* "NAME", "!NAME" or "NAME OPERATOR NUMBER". Cuts up `text`. */
static vx_err parse_condition(char *text, const vx_machine *machine, vx_condition *condition) {
    /* Each one's index + 1 is its set of outcomes. */
    static const char *const operators[] = {"<", "==", "<=", ">", "!=", ">=", NULL};
    bool negated = text[0] == '!';
    char *name = text + negated, *sign = name + strcspn(name, "<>=!");
    *condition = (vx_condition){.outcomes = VX_IF_LESS | VX_IF_GREATER};
    if (*sign) {
        size_t length = strspn(sign, "<>=!");
        char word[4] = "";
        memcpy(word, sign, VX_MIN(length, sizeof word - 1));
        int index = 0;
        double value = 0;
        VX_TRY(vx_parse_word(word, operators, &index));
        VX_TRY(vx_parse_float(vx_text_trim(sign + length), -VX_MAX_PARAMETER_VALUE,
                              VX_MAX_PARAMETER_VALUE, &value));
        *condition = (vx_condition){.outcomes = (uint8_t)(index + 1), .value = (float)value};
        *sign = '\0';
    }
    if (negated)
        condition->outcomes ^= VX_IF_LESS | VX_IF_EQUAL | VX_IF_GREATER;
    return vx_names_find(&machine->parameter_names, "parameter", vx_text_trim(name),
                         &condition->parameter);
}

static vx_err read_conditions(const vx_json *node, const vx_machine *machine,
                              vx_transition *transition) {
    const vx_json *conditions;
    VX_TRY(vx_json_array(node, "when", 0, VX_MAX_CONDITIONS, &conditions));
    VX_EACH (item, conditions) {
        const char *text = "";
        char copy[MAX_CONDITION_SIZE + 1];
        VX_TRY(vx_json_string(item, NULL, MAX_CONDITION_SIZE, &text));
        vx_text_copy(copy, sizeof copy, text);
        vx_condition *condition = &transition->conditions[transition->condition_count++];
        VX_TRY(vx_json_context(item, parse_condition(vx_text_trim(copy), machine, condition)));
    }
    uint8_t trigger = UINT8_MAX;
    VX_TRY(vx_names_read(&machine->trigger_names, "trigger", node, "trigger", &trigger));
    transition->trigger = trigger == UINT8_MAX ? 0 : 1u << trigger;
    return VX_OK;
}

static vx_err read_sources(const vx_json *node, const vx_machine *machine,
                           vx_transition *transition) {
    const vx_json *from = vx_json_get(node, "from");
    if (!from) {
        /* Only a trigger restarts a state: a lasting condition would do so in every step. */
        transition->from = transition->trigger ? UINT32_MAX : ~(1u << transition->to);
        return VX_OK;
    }
    bool several = json_is_array(from->value);
    if (several)
        VX_TRY(vx_json_array(node, "from", 1, VX_MAX_STATES, &from));
    for (size_t i = 0; i < (several ? from->count : 1); i++) {
        uint8_t state = 0;
        VX_TRY(vx_names_read(&machine->state_names, "state", several ? &from->items[i] : from, NULL,
                             &state));
        transition->from |= 1u << state;
    }
    return VX_OK;
}

static vx_err read_transition(const vx_json *node, vx_machine *machine) {
    vx_transition transition = {0};
    float fade = 0.15f, after = 0;
    VX_TRY(vx_json_check_keys(
        node, VX_JSON_KEYS("from", "to", "when", "trigger", "after", "priority", "fade")));
    VX_TRY(vx_json_require(node, "to"));
    VX_TRY(vx_names_read(&machine->state_names, "state", node, "to", &transition.to));
    VX_TRY(read_conditions(node, machine, &transition));
    VX_TRY(read_sources(node, machine, &transition));
    VX_TRY(vx_json_float(node, "after", 0, 1000, &after));
    VX_TRY(vx_json_float(node, "fade", 0, VX_MAX_FADE_SECONDS, &fade));
    VX_TRY(vx_json_int(node, "priority", -MAX_PRIORITY, MAX_PRIORITY, &transition.priority));
    transition.after = (uint32_t)(after * VX_PHASE_CYCLE);
    transition.fade = vx_fade_steps(fade);
    if (!transition.condition_count && !transition.trigger && !transition.after)
        return vx_json_fail(node, "a transition needs \"when\", \"trigger\" or \"after\"");
    size_t place = machine->transition_count++;
    for (; place > 0 && machine->transitions[place - 1].priority < transition.priority; place--)
        machine->transitions[place] = machine->transitions[place - 1];
    machine->transitions[place] = transition;
    return VX_OK;
}

static vx_err read_machine(const vx_json *root, vx_machine *machine) {
    const vx_json *states, *transitions;
    VX_TRY(vx_json_check_format(root, FORMAT));
    VX_TRY(vx_json_check_keys(
        root, VX_JSON_KEYS("format", "parameters", "triggers", "start", "states", "transitions")));
    VX_TRY(read_inputs(root, machine));
    VX_TRY(vx_json_object(root, "states", &states));
    if (states->count == 0)
        return vx_json_fail(root, "\"states\" must hold at least one state");
    VX_EACH (node, states)
        VX_TRY(read_state(node, machine));
    VX_TRY(vx_names_read(&machine->state_names, "state", root, "start", &machine->start));
    VX_TRY(vx_json_array(root, "transitions", 0, VX_MAX_TRANSITIONS, &transitions));
    VX_EACH (node, transitions)
        VX_TRY(read_transition(node, machine));
    for (size_t state = 0; state < states->count; state++)
        for (size_t i = 0; i < machine->transition_count; i++)
            machine->states[state].exits |= (uint64_t)(machine->transitions[i].from >> state & 1)
                                            << i;
    return VX_OK;
}

vx_err vx_machine_read(const vx_json *node, vx_machine **machine) {
    vx_machine *made = new_machine();
    vx_err err = read_machine(node, made);
    if (err)
        vx_machine_free(made);
    else
        *machine = made;
    return err;
}

vx_machine *vx_machine_of_clips(const vx_names *clips) {
    _Static_assert((int)VX_MAX_CLIPS <= (int)VX_MAX_STATES, "every clip can have a state");
    vx_machine *machine = new_machine();
    for (size_t i = 0; i < clips->count; i++) {
        vx_array_push(&machine->clip_names, clips->items[i]);
        vx_array_push(&machine->state_names, clips->items[i]);
        machine->states[i] =
            (vx_state){.sample_count = 1, .speed = 1, .samples = {{.clip = (uint8_t)i}}};
    }
    if (clips->count == 0)
        vx_array_push(&machine->state_names, (vx_name){"rest"});
    return machine;
}

static vx_err load_machine(const vx_file *file, const vx_id *id, void **instance) {
    (void)id;
    vx_json *root = NULL;
    vx_machine *machine = NULL;
    VX_TRY(vx_json_parse(file->name, vx_file_bytes(file), &root));
    vx_err err = vx_machine_read(root, &machine);
    vx_json_free(root);
    *instance = machine;
    return err;
}

static void free_machine(void *instance) {
    vx_machine_free(instance);
}

const vx_resource_type vx_machine_resource = {
    .name = "animation",
    .folder = "animations",
    .extension = ".json",
    .max_size = MAX_FILE_SIZE,
    .load = load_machine,
    .free = free_machine,
};

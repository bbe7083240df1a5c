#include "core/text.h"
#include "server/admin/commands/actor_arguments.h"
#include "server/admin/commands/table.h"
#include "server/command/command.h"
#include "world/animation/animator.h"
#include "world/animation/pose.h"

static json_t *describe(const vx_animator *animator) {
    const vx_runner *runner = &animator->runner;
    const vx_machine *machine = runner->model->machine;
    json_t *parameters = json_object(), *states = json_array(), *triggers = json_array();
    for (size_t i = 0; i < machine->parameter_names.count; i++)
        json_object_set_new(parameters, machine->parameter_names.items[i].text,
                            json_real(runner->parameters[i]));
    VX_EACH (name, &machine->state_names)
        json_array_append_new(states, json_string(name->text));
    VX_EACH (name, &machine->trigger_names)
        json_array_append_new(triggers, json_string(name->text));
    return json_pack("{ss ss sf so so so}", "model", animator->model.text, "state",
                     animator->state.text, "phase", (double)runner->phase / VX_PHASE_CYCLE,
                     "parameters", parameters, "states", states, "triggers", triggers);
}

static vx_err read_number(vx_call *call, const char *name, double min, double max, double *value) {
    const char *word = vx_arg_word(call);
    if (word && vx_parse_float(word, min, max, value))
        return vx_fail(VX_ERR_USAGE, "%s: %s", name, vx_error_message());
    return VX_OK;
}

static vx_err read_animator(vx_call *call, vx_animator **animator) {
    vx_actor *actor;
    VX_TRY(vx_arg_actor(call, &actor));
    return vx_animator_require(vx_game_level(call->game), actor, animator);
}

vx_err vx_command_animation(vx_call *call) {
    vx_animator *animator;
    VX_TRY(read_animator(call, &animator));
    json_t *answer = describe(animator);
    vx_call_say_fields(call, answer);
    return vx_call_answer(call, answer);
}

vx_err vx_command_animate_play(vx_call *call) {
    vx_actor *actor;
    double fade = 0.15;
    VX_TRY(vx_arg_actor_to_change(call, &actor));
    const char *state = vx_arg_word(call);
    VX_TRY(read_number(call, "FADE", 0, VX_MAX_FADE_SECONDS, &fade));
    VX_TRY(vx_animator_play(vx_game_level(call->game), actor, state, (float)fade));
    return vx_call_answer(call, json_object());
}

vx_err vx_command_animate_trigger(vx_call *call) {
    vx_actor *actor;
    VX_TRY(vx_arg_actor_to_change(call, &actor));
    VX_TRY(vx_animator_trigger(vx_game_level(call->game), actor, vx_arg_word(call)));
    return vx_call_answer(call, json_object());
}

vx_err vx_command_animate_set(vx_call *call) {
    vx_actor *actor;
    double value = 0;
    VX_TRY(vx_arg_actor_to_change(call, &actor));
    const char *parameter = vx_arg_word(call);
    VX_TRY(read_number(call, "NUMBER", -VX_MAX_PARAMETER_VALUE, VX_MAX_PARAMETER_VALUE, &value));
    VX_TRY(vx_animator_set(vx_game_level(call->game), actor, parameter, (float)value));
    return vx_call_answer_when_durable(call, json_object());
}

static json_t *triple(vx_vec3 vector) {
    return json_pack("[fff]", (double)vector.x, (double)vector.y, (double)vector.z);
}

vx_err vx_command_pose(vx_call *call) {
    vx_animator *animator;
    VX_TRY(read_animator(call, &animator));
    const vx_model *model = animator->runner.model;
    vx_transform parts[VX_MAX_PARTS];
    vx_model_pose(model, &animator->runner.playback, (double)vx_game_tick(call->game), parts);
    json_t *answer = json_object();
    for (size_t i = 0; i < model->part_names.count; i++) {
        const char *name = model->part_names.items[i].text;
        vx_vec3 pivot = vx_transform_point(&parts[i], model->parts[i].pivot);
        const vx_vec3 *axes = parts[i].axes;
        vx_call_say(call, "%s at %.3f %.3f %.3f, facing %.3f %.3f %.3f", name, (double)pivot.x,
                    (double)pivot.y, (double)pivot.z, (double)axes[2].x, (double)axes[2].y,
                    (double)axes[2].z);
        json_object_set_new(answer, name,
                            json_pack("{so so s[ooo]}", "pivot", triple(pivot), "origin",
                                      triple(parts[i].origin), "axes", triple(axes[0]),
                                      triple(axes[1]), triple(axes[2])));
    }
    return vx_call_answer(call, answer);
}

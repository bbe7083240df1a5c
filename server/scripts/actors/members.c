/* What every Actor can do: its transform, health and animation. */
#include <inttypes.h>

#include "core/number.h"
#include "core/text.h"
#include "server/game/arrival.h"
#include "server/game/movement.h"
#include "server/game/presence.h"
#include "server/scripts/actors/objects.h"
#include "world/animation/animator.h"
#include "world/components/body.h"
#include "world/components/damage.h"
#include "world/level/blame.h"

enum { ID, ALIVE, CLASS_ID, NAME, POSITION, VELOCITY, LOOK, UP, GROUNDED, ANIMATION };

VX_JS_FUNCTION(get_identity) {
    if (!vx_js_is_actor(call->self))
        return vx_fail(VX_ERR_INVALID, "this must be an actor");
    vx_actor_ref ref = vx_js_handle_of(call->self)->owner;
    const vx_actor *actor = vx_actor_deref(ref);
    return vx_js_return(call, call->magic == ID
                                  ? JS_NewInt64(call->js, (int64_t)ref.id)
                                  : JS_NewBool(call->js, actor && actor->state != VX_ACTOR_DOOMED));
}

static JSValue read_member(const vx_js_call *call, const vx_actor *actor) {
    const vx_animator *animator;
    switch (call->magic) {
    case CLASS_ID:
        return JS_NewString(call->js, actor->type->id.text);
    case NAME:
        return JS_NewString(call->js, actor->name);
    case POSITION:
        return vx_js_new_pos(call->js, actor->motion.position);
    case VELOCITY:
        return vx_js_new_vec3(call->js, actor->motion.velocity);
    case LOOK:
        return vx_js_new_vec3(call->js, actor->look);
    case UP:
        return vx_js_new_block_pos(call->js, vx_side_normal(actor->motion.up));
    case GROUNDED:
        return JS_NewBool(call->js, actor->motion.grounded);
    default:
        animator = vx_animator_of(vx_js_level(call), actor);
        return animator && animator->runner.model ? JS_NewString(call->js, animator->state.text)
                                                  : JS_UNDEFINED;
    }
}

VX_JS_FUNCTION(get_member) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    return vx_js_return(call, read_member(call, actor));
}

vx_err vx_js_actor_name(vx_js_call *call, JSValueConst value, char name[VX_ACTOR_NAME_SIZE]) {
    VX_TRY(vx_js_string(call, value, "the name", name, VX_ACTOR_NAME_SIZE));
    return vx_text_is_printable(name)
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "the name holds a control character");
}

vx_err vx_js_velocity(vx_js_call *call, JSValueConst value, vx_vec3 *velocity) {
    VX_TRY(vx_js_vec3(call, value, "the velocity", velocity));
    if (vx_v3_dot(*velocity, *velocity) > VX_MAX_SPEED * VX_MAX_SPEED)
        return vx_fail(VX_ERR_INVALID, "the velocity is over %s m/s", VX_NUMBER(VX_MAX_SPEED));
    return VX_OK;
}

vx_err vx_js_look(vx_js_call *call, JSValueConst value, vx_vec3 *look) {
    VX_TRY(vx_js_vec3(call, value, "the look", look));
    if (vx_v3_dot(*look, *look) < 1e-20f)
        return vx_fail(VX_ERR_INVALID, "the look has no direction");
    *look = vx_v3_unit(*look);
    return VX_OK;
}

VX_JS_FUNCTION(set_name) {
    char name[VX_ACTOR_NAME_SIZE];
    vx_actor *actor;
    VX_TRY(vx_js_actor_name(call, vx_js_arg(call, 0), name));
    VX_TRY(vx_js_this_actor(call, &actor));
    if (vx_js_is_player(actor))
        return vx_fail(VX_ERR_REFUSED, "a player's name is theirs to choose");
    vx_text_copy(actor->name, sizeof actor->name, name);
    vx_actor_changed(vx_js_level(call), actor);
    return VX_OK;
}

VX_JS_FUNCTION(set_velocity) {
    vx_vec3 velocity;
    vx_actor *actor;
    VX_TRY(vx_js_velocity(call, vx_js_arg(call, 0), &velocity));
    VX_TRY(vx_js_this_actor(call, &actor));
    actor->motion.velocity = velocity;
    actor->motion.grounded &=
        velocity.v[actor->motion.up / 2] * (actor->motion.up % 2 ? -1.0f : 1.0f) <= 0;
    vx_level_note_change(vx_js_level(call), actor);
    return VX_OK;
}

static void turn_view(vx_js_call *call, const vx_actor *actor) {
    vx_avatar *avatar = vx_avatar_of_actor(call->game, actor);
    if (avatar)
        vx_avatar_force_look(call->game, avatar);
}

VX_JS_FUNCTION(set_look) {
    vx_vec3 look;
    vx_actor *actor;
    VX_TRY(vx_js_look(call, vx_js_arg(call, 0), &look));
    VX_TRY(vx_js_this_actor(call, &actor));
    actor->look = look;
    vx_level_note_change(vx_js_level(call), actor);
    turn_view(call, actor);
    return VX_OK;
}

bool vx_js_find_room(vx_level *level, const vx_body *body, vx_pos wanted, vx_motion *motion) {
    vx_motion found = *motion = vx_spawn_def_at(wanted).motion;
    if (!body)
        return true;
    if (vx_body_find_room(level, body, wanted, &found))
        return false;
    *motion = found;
    return true;
}

VX_JS_FUNCTION(teleport) {
    vx_pos to;
    vx_actor *actor;
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "the position", &to));
    VX_TRY(vx_js_this_actor(call, &actor));
    vx_level *level = vx_js_level(call);
    vx_motion motion;
    bool free_there = vx_js_find_room(level, vx_body_of(level, actor), to, &motion);
    vx_level_warp(level, actor, &motion);
    if (actor->possessed)
        vx_arrival_after_teleport(call->game, actor, free_there);
    return vx_script_overdue(call->script) ? vx_js_thrown() : VX_OK;
}

VX_JS_FUNCTION(steer) {
    vx_intent intent = {0};
    vx_actor *actor;
    VX_TRY(vx_js_vec3(call, vx_js_arg(call, 0), "the direction", &intent.move));
    if (!vx_js_absent(vx_js_arg(call, 1)))
        VX_TRY(vx_js_bool(call, vx_js_arg(call, 1), "jump", &intent.jump));
    VX_TRY(vx_js_this_actor(call, &actor));
    vx_body *body = vx_body_of(vx_js_level(call), actor);
    if (!body)
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " has no body to steer", actor->id);
    if (body->driven)
        return vx_fail(VX_ERR_REFUSED, "players steer themselves");
    body->intent = intent;
    return VX_OK;
}

VX_JS_FUNCTION(distance_to) {
    vx_actor *actor, *other = NULL;
    vx_pos to = {0};
    if (vx_js_is_actor(vx_js_arg(call, 0)))
        VX_TRY(vx_js_to_actor(call, vx_js_arg(call, 0), "the other", &other));
    else
        VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "the other", &to));
    VX_TRY(vx_js_this_actor(call, &actor));
    if (other && other->level != actor->level)
        return vx_js_return(call, JS_NewFloat64(call->js, INFINITY));
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double apart = vx_pos_metres(other ? other->motion.position : to, axis) -
                       vx_pos_metres(actor->motion.position, axis);
        square += apart * apart;
    }
    return vx_js_return(call, JS_NewFloat64(call->js, sqrt(square)));
}

VX_JS_FUNCTION(hurt) {
    double damage;
    vx_actor *actor, *attacker = NULL;
    char cause[VX_MAX_CAUSE + 1] = "script";
    VX_TRY(vx_js_number(call, vx_js_arg(call, 0), "the damage", 0, 1e9, &damage));
    if (!vx_js_absent(vx_js_arg(call, 1)))
        VX_TRY(vx_js_to_actor(call, vx_js_arg(call, 1), "the attacker", &attacker));
    if (!vx_js_absent(vx_js_arg(call, 2)))
        VX_TRY(vx_js_string(call, vx_js_arg(call, 2), "the cause", cause, sizeof cause));
    VX_TRY(vx_js_this_actor(call, &actor));
    VX_TRY(vx_js_check_here(call, attacker, "the attacker"));
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    /* A veto is no mistake of the caller's. */
    (void)vx_damage_deal(vx_js_level(call),
                         (vx_blow){actor, attacker, cause, .damage = (float)damage});
    return vx_script_overdue(call->script) ? vx_js_thrown() : VX_OK;
}

VX_JS_FUNCTION(destroy) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    if (vx_js_is_player(actor))
        return vx_fail(VX_ERR_REFUSED, "a player's actor stays until they leave; use kick()");
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    vx_level_destroy_actor(vx_js_level(call), actor);
    return VX_OK;
}

static vx_err read_animation_name(vx_js_call *call, vx_name *name, vx_actor **actor) {
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", name->text, sizeof name->text));
    return vx_js_this_actor(call, actor);
}

VX_JS_FUNCTION(play_animation) {
    const float fade_seconds = 0.15f;
    vx_name state;
    vx_actor *actor;
    VX_TRY(read_animation_name(call, &state, &actor));
    return vx_animator_play(vx_js_level(call), actor, state.text, fade_seconds);
}

VX_JS_FUNCTION(trigger_animation) {
    vx_name trigger;
    vx_actor *actor;
    VX_TRY(read_animation_name(call, &trigger, &actor));
    return vx_animator_trigger(vx_js_level(call), actor, trigger.text);
}

VX_JS_FUNCTION(set_animation_parameter) {
    vx_name parameter;
    vx_actor *actor;
    double value;
    VX_TRY(read_animation_name(call, &parameter, &actor));
    if (JS_IsBool(vx_js_arg(call, 1)))
        value = JS_ToBool(call->js, vx_js_arg(call, 1));
    else
        VX_TRY(vx_js_number(call, vx_js_arg(call, 1), "the value", -VX_MAX_PARAMETER_VALUE,
                            VX_MAX_PARAMETER_VALUE, &value));
    return vx_animator_set(vx_js_level(call), actor, parameter.text, (float)value);
}

void vx_js_define_actor_members(vx_script *script) {
    static const vx_js_member members[] = {
        {"id", .get = get_identity, .magic = ID},
        {"alive", .get = get_identity, .magic = ALIVE},
        {"classId", .get = get_member, .magic = CLASS_ID},
        {"name", .get = get_member, .set = set_name, .magic = NAME},
        {"position", .get = get_member, .set = teleport, .magic = POSITION},
        {"velocity", .get = get_member, .set = set_velocity, .magic = VELOCITY},
        {"look", .get = get_member, .set = set_look, .magic = LOOK},
        {"up", .get = get_member, .magic = UP},
        {"grounded", .get = get_member, .magic = GROUNDED},
        {"animation", .get = get_member, .magic = ANIMATION},
        {"teleport", .function = teleport},
        {"steer", .function = steer},
        {"distanceTo", .function = distance_to},
        {"hurt", .function = hurt},
        {"destroy", .function = destroy},
        {"playAnimation", .function = play_animation},
        {"triggerAnimation", .function = trigger_animation},
        {"setAnimationParameter", .function = set_animation_parameter},
    };
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR), members, VX_COUNT(members));
}

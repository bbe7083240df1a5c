/* What scripts can do to the way that actors and players move, and to where players return. */
#include "server/game/movement.h"
#include "server/game/player_saving.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/part.h"
#include "world/components/damage.h"
#include "world/level/blame.h"

VX_JS_FUNCTION(knock_back) {
    vx_vec3 velocity;
    vx_actor *actor;
    VX_TRY(vx_js_velocity(call, vx_js_arg(call, 0), &velocity));
    VX_TRY(vx_js_this_actor(call, &actor));
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    vx_knock_back(vx_js_level(call), actor, velocity);
    return VX_OK;
}

VX_JS_FUNCTION(set_flying) {
    bool flying;
    vx_avatar *avatar;
    VX_TRY(vx_js_bool(call, vx_js_arg(call, 0), "flying", &flying));
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_avatar_set_flying(call->game, avatar, flying);
    return VX_OK;
}

VX_JS_FUNCTION(get_flying) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    return vx_js_return(call, JS_NewBool(call->js, vx_inputs_latest_gait(&avatar->inputs).flying));
}

VX_JS_FUNCTION(set_field_strength) {
    double factor;
    vx_avatar *avatar;
    VX_TRY(vx_js_number(call, vx_js_arg(call, 0), "the factor", 0, VX_MAX_FIELD_FACTOR, &factor));
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_avatar_set_field_strength(call->game, avatar, (float)factor);
    return VX_OK;
}

VX_JS_FUNCTION(get_field_strength) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    const vx_override field = vx_inputs_latest_gait(&avatar->inputs).field;
    return vx_js_return(call, JS_NewFloat64(call->js, field.set ? field.value : 1));
}

VX_JS_FUNCTION(set_respawn) {
    const bool given = !vx_js_absent(vx_js_arg(call, 0));
    vx_pos at = {0};
    vx_avatar *avatar;
    if (given)
        VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "the place", &at));
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_player *record = &avatar->record;
    if (record->has_respawn == given && vx_pos_equal(record->respawn, at))
        return VX_OK;
    record->has_respawn = given;
    record->respawn = at;
    vx_avatar_save(call->game, avatar);
    return VX_OK;
}

VX_JS_FUNCTION(get_respawn) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    return avatar->record.has_respawn
               ? vx_js_return(call, vx_js_new_pos(call->js, avatar->record.respawn))
               : VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member actor[] = {{"knockBack", .function = knock_back}};
    static const vx_js_member player[] = {{"setFlying", .function = set_flying},
                                          {"flying", .function = get_flying},
                                          {"setFieldStrength", .function = set_field_strength},
                                          {"fieldStrength", .function = get_field_strength},
                                          {"setRespawn", .function = set_respawn},
                                          {"respawnPlace", .function = get_respawn}};
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR), actor, VX_COUNT(actor));
    vx_js_define_player(script, player, VX_COUNT(player));
}

const vx_script_part vx_motion_part = {.install = install};

/* Actors riding each other. */
#include "world/components/riding.h"

#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/part.h"
#include "world/level/blame.h"

VX_JS_FUNCTION(ride) {
    const bool has_offset = !vx_js_absent(vx_js_arg(call, 1));
    vx_vec3 offset;
    vx_actor *actor, *carrier;
    bool seated;
    if (has_offset)
        VX_TRY(vx_js_vec3(call, vx_js_arg(call, 1), "the offset", &offset));
    VX_TRY(vx_js_to_actor(call, vx_js_arg(call, 0), "the carrier", &carrier));
    VX_TRY(vx_js_this_actor(call, &actor));
    if (carrier->level != actor->level)
        return vx_js_return(call, JS_FALSE);
    vx_blame_change(vx_js_level(call), actor, call->game->common->causing_player);
    VX_TRY(vx_ride(vx_js_level(call), actor, carrier, has_offset ? &offset : NULL, &seated));
    return vx_js_return(call, JS_NewBool(call->js, seated));
}

VX_JS_FUNCTION(dismount) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    vx_dismount(vx_js_level(call), actor);
    return VX_OK;
}

VX_JS_FUNCTION(get_carrier) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    return vx_js_return(call, vx_js_actor(call->script, vx_carrier_of(vx_js_level(call), actor)));
}

VX_JS_FUNCTION(get_riders) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    vx_actor_list riders = {0};
    vx_riders_of(vx_js_level(call), actor, &riders);
    vx_err err = VX_OK;
    vx_level_lock(vx_js_level(call)); /* constructors may run */
    for (uint32_t i = 0; i < riders.count && !err; i++)
        err = vx_js_append(call->js, call->result, i, vx_js_actor(call->script, riders.items[i]));
    vx_level_unlock(vx_js_level(call));
    vx_array_free(&riders);
    return err;
}

VX_JS_FUNCTION(get_intent) {
    vx_actor *actor;
    VX_TRY(vx_js_this_actor(call, &actor));
    const vx_body *body = vx_body_of(vx_js_level(call), actor);
    const vx_intent intent = body ? body->intent : (vx_intent){0};
    VX_TRY(vx_js_return(call, JS_NewObject(call->js)));
    vx_js_put(call->js, call->result, "move",
              vx_js_new_vec3(call->js, vx_v3_length(intent.move) > 1 ? vx_v3_unit(intent.move)
                                                                     : intent.move));
    vx_js_put(call->js, call->result, "jump", JS_NewBool(call->js, intent.jump));
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member actor[] = {{"ride", .function = ride},
                                         {"dismount", .function = dismount},
                                         {"carrier", .function = get_carrier},
                                         {"riders", .function = get_riders},
                                         {"intent", .function = get_intent}};
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR), actor, VX_COUNT(actor));
}

const vx_script_part vx_riding_part = {.install = install};

/* Actor.goTo. */
#include <inttypes.h>

#include "server/scripts/actors/objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/async_jobs.h"
#include "world/ai/path/routes.h"
#include "world/components/controller.h"
#include "world/level/blame.h"

enum {
    MAX_ERRANDS = 512, /* of one mod */
    PLACE_WITHIN = 1,  /* m */
    ACTOR_WITHIN = 2,
};

typedef struct errand {
    vx_game *game;
    vx_route *route; /* NULL for a call that only cancels */
} errand;

static vx_err advance(vx_script *script, void *work, bool *done) {
    (void)script;
    const errand *self = work;
    *done = !self->route || vx_errand_state_of(self->route) != VX_ERRAND_RUNS;
    return VX_OK;
}

static JSValue has_arrived(vx_script *script, void *work) {
    const errand *self = work;
    return JS_NewBool(script->js,
                      self->route && vx_errand_state_of(self->route) == VX_ERRAND_ARRIVED);
}

static void release(vx_scripts *scripts, void *work) {
    (void)scripts;
    errand *self = work;
    if (self->route)
        vx_errand_release(&self->game->engine->routes, vx_game_level(self->game), self->route);
    free(self);
}

static vx_err read_option(vx_js_call *call, const char *name, double min, double max,
                          float *number) {
    JSValueConst value;
    double given;
    VX_TRY(vx_js_option(call, vx_js_arg(call, 1), name, &value));
    if (vx_js_absent(value))
        return VX_OK;
    VX_TRY(vx_js_number(call, value, name, min, max, &given));
    *number = (float)given;
    return VX_OK;
}

static vx_err read_errand(vx_js_call *call, vx_errand_def *def) {
    const JSValueConst target = vx_js_arg(call, 0);
    def->within = vx_js_is_actor(target) ? ACTOR_WITHIN : PLACE_WITHIN;
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "within", "speed"));
    VX_TRY(read_option(call, "within", 1, VX_MAX_SIGHT, &def->within));
    VX_TRY(read_option(call, "speed", 0.5, VX_MAX_SPEED, &def->speed));
    return vx_js_is_actor(target) ? vx_js_to_actor(call, target, "the target", &def->target)
                                  : vx_js_pos(call, target, "the target", &def->place);
}

static float usual_speed(const vx_level *level, const vx_actor *actor) {
    const vx_controller *controller = vx_component_get(level, actor, VX_CONTROLLER);
    return controller && controller->traits.chase_speed > 0 ? controller->traits.chase_speed
                                                            : VX_MAX_SPEED;
}

VX_JS_FUNCTION(go_to) {
    static const vx_async_job_kind kind = {"goTo",
                                           .limit = MAX_ERRANDS,
                                           .in_world = true,
                                           .ends_by_itself = true,
                                           .advance = advance,
                                           .result = has_arrived,
                                           .free = release};
    const bool cancels = vx_js_absent(vx_js_arg(call, 0));
    vx_errand_def def = {0};
    vx_actor *actor;
    if (!cancels)
        VX_TRY(read_errand(call, &def));
    VX_TRY(vx_js_this_actor(call, &actor));
    vx_level *level = vx_js_level(call);
    vx_routes *routes = &call->game->engine->routes;
    const vx_body *body = vx_body_of(level, actor);
    if (!body)
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " has no body to steer", actor->id);
    if (body->driven)
        return vx_fail(VX_ERR_REFUSED, "players steer themselves");
    vx_blame_change(level, actor, call->game->common->causing_player);
    errand made = {.game = call->game};
    def.speed = def.speed > 0 ? def.speed : usual_speed(level, actor);
    if (cancels || (def.target && def.target->level != level))
        vx_errand_cancel(routes, level, body);
    else
        VX_TRY(vx_errand_start(routes, level, actor, &def, &made.route));
    return vx_async_job_start(call, &kind, vx_copy(&made, sizeof made));
}

static void install(vx_script *script) {
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR),
                 &(vx_js_member){"goTo", .function = go_to}, 1);
}

const vx_script_part vx_errands_part = {.install = install};

/* Queries about a place: rays, light, field and biome. Also the spawn. */
#include "server/scripts/actors/actors.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/world/blocks.h"
#include "world/blocks/ray.h"
#include "world/components/body.h"
#include "world/field/field.h"
#include "world/light/light.h"

enum { BODY_RADIUS = 10 }; /* m: no part of the largest body is further from its feet */

typedef struct ray {
    vx_pos from;
    vx_vec3 direction; /* length 1 */
    float length;
    bool meets_actors;
    const vx_actor *ignored;
} ray;

static vx_err read_ray(vx_js_call *call, ray *line) {
    JSValueConst actors, ignore;
    double length;
    vx_vec3 way;
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "from", &line->from));
    VX_TRY(vx_js_vec3(call, vx_js_arg(call, 1), "the direction", &way));
    VX_TRY(vx_js_number(call, vx_js_arg(call, 2), "the length", 0, VX_MAX_RAY_LENGTH, &length));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 3), "actors", "ignore"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 3), "actors", &actors));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 3), "ignore", &ignore));
    if (vx_v3_length(way) < 1e-12f)
        return vx_fail(VX_ERR_INVALID, "the direction has no length");
    line->direction = vx_v3_scale(way, 1 / vx_v3_length(way));
    line->length = (float)length;
    if (!vx_js_absent(actors))
        VX_TRY(vx_js_bool(call, actors, "actors", &line->meets_actors));
    vx_actor *ignored = NULL;
    if (!vx_js_absent(ignore))
        VX_TRY(vx_js_to_actor(call, ignore, "ignore", &ignored));
    line->ignored = ignored;
    return VX_OK;
}

/* `centre` is from the ray's start. Infinity for a miss. */
static float distance_to_box(vx_vec3 direction, vx_vec3 centre, vx_vec3 half) {
    float enters = 0, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float low = centre.v[axis] - half.v[axis], high = centre.v[axis] + half.v[axis];
        float speed = direction.v[axis];
        if (speed != 0) {
            enters = VX_MAX(enters, VX_MIN(low / speed, high / speed));
            leaves = VX_MIN(leaves, VX_MAX(low / speed, high / speed));
        } else if (low > 0 || high < 0) {
            return INFINITY;
        }
    }
    return enters <= leaves ? enters : INFINITY;
}

/* Shortens the ray to end at the body that it meets first. */
static vx_actor *first_body(const vx_level *level, ray *line) {
    vx_actor_list near = {0};
    vx_actor *first = NULL;
    vx_pos middle = vx_pos_move(line->from, vx_v3_scale(line->direction, line->length / 2));
    vx_level_search(level, middle, line->length / 2 + BODY_RADIUS, &near);
    VX_EACH (each, &near) {
        const vx_body *body = *each == line->ignored ? NULL : vx_body_of(level, *each);
        if (!body)
            continue;
        const vx_motion *motion = &(*each)->motion;
        float distance = distance_to_box(
            line->direction, vx_pos_delta(line->from, vx_motion_centre(&body->physique, motion)),
            vx_motion_half_size(&body->physique, motion));
        if (distance < line->length) {
            line->length = distance;
            first = *each;
        }
    }
    vx_array_free(&near);
    return first;
}

static vx_err return_hit(vx_js_call *call, const ray *line, float distance) {
    vx_pos point = vx_pos_move(line->from, vx_v3_scale(line->direction, distance));
    VX_TRY(vx_js_return(call, JS_NewObject(call->js)));
    vx_js_put(call->js, call->result, "distance", JS_NewFloat64(call->js, distance));
    vx_js_put(call->js, call->result, "point", vx_js_new_pos(call->js, point));
    return VX_OK;
}

VX_JS_FUNCTION(cast_ray) {
    JSContext *js = call->js;
    ray line = {0};
    VX_TRY(vx_js_running(call));
    VX_TRY(read_ray(call, &line));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    vx_actor *actor = line.meets_actors ? first_body(vx_game_level(call->game), &line) : NULL;
    vx_ray_hit hit;
    vx_ray_outcome outcome =
        vx_world_ray(call->game->world, line.from, vx_v3_scale(line.direction, line.length),
                     VX_BLOCK_SOLID, &hit);
    if (outcome == VX_RAY_HIT) {
        VX_TRY(return_hit(call, &line, hit.distance));
        vx_js_put(js, call->result, "block", vx_js_new_block_pos(js, hit.at));
        vx_js_put(js, call->result, "id", vx_js_new_block_id(call, hit.block));
        vx_js_put(js, call->result, "normal", vx_js_new_block_pos(js, vx_side_normal(hit.side)));
    } else if (outcome == VX_RAY_CLEAR && actor) {
        JSValue object = vx_js_actor(call->script, actor);
        VX_TRY(vx_js_keep(call, object));
        VX_TRY(return_hit(call, &line, line.length));
        vx_js_put(js, call->result, "actor", JS_DupValue(js, object));
    }
    return VX_OK;
}

/* Light and fields are worked out for a whole chunk when first asked for, which takes a while. */
static vx_err read_place(vx_js_call *call, vx_pos *at) {
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "at", at));
    return vx_script_overdue(call->script) ? vx_js_thrown() : VX_OK;
}

VX_JS_FUNCTION(get_light) {
    vx_pos at;
    VX_TRY(read_place(call, &at));
    vx_world *world = call->game->world;
    if (!vx_light_is_known(world, vx_pos_block(at)))
        return VX_OK;
    return vx_js_return(call, JS_NewInt32(call->js, vx_light_at(world, vx_pos_block(at))));
}

VX_JS_FUNCTION(get_field) {
    vx_pos at;
    vx_vec3 pull;
    VX_TRY(read_place(call, &at));
    if (!vx_field_at(call->game->world, at, &pull))
        return VX_OK;
    return vx_js_return(call, vx_js_new_vec3(call->js, pull));
}

VX_JS_FUNCTION(get_biome) {
    vx_pos at;
    VX_TRY(read_place(call, &at));
    const vx_id *biome = vx_loader_biome(call->game->loader, vx_pos_block(at));
    return biome ? vx_js_return(call, JS_NewString(call->js, biome->text)) : VX_OK;
}

VX_JS_FUNCTION(get_spawn) {
    VX_TRY(vx_js_running(call));
    return vx_js_return(call,
                        vx_js_new_pos(call->js, vx_save_settings_of(call->game->save)->spawn));
}

VX_JS_FUNCTION(set_spawn) {
    vx_pos at;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "at", &at));
    JSValueConst option;
    bool protect = true;
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 1), "protect"));
    VX_TRY(vx_js_option(call, vx_js_arg(call, 1), "protect", &option));
    if (!vx_js_absent(option))
        VX_TRY(vx_js_bool(call, option, "protect", &protect));
    vx_save_settings *settings = vx_save_settings_of(call->game->save);
    if (!vx_pos_equal(settings->spawn, at))
        settings->landing = vx_i3(0, 0, 0);
    settings->spawn = at;
    settings->spawn_unprotected = !protect;
    settings->spawn_chosen = true;
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"ray", .function = cast_ray, .unloaded = VX_JS_UNDEFINED},
        {"light", .function = get_light, .unloaded = VX_JS_UNDEFINED},
        {"field", .function = get_field, .unloaded = VX_JS_UNDEFINED},
        {"biome", .function = get_biome, .unloaded = VX_JS_UNDEFINED},
        {"spawn", .get = get_spawn, .unloaded = VX_JS_UNDEFINED},
        {"setSpawn", .function = set_spawn}};
    vx_js_define_in_world(script, "world", members, VX_COUNT(members));
}

const vx_script_part vx_surroundings_part = {.install = install};

/* world.sky and world.setSky. */
#include <stdio.h>

#include "core/colour.h"
#include "server/game/environment.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/bind.h"
#include "server/scripts/runtime/part.h"

static JSValue new_colour(JSContext *js, uint32_t colour) {
    char text[16];
    snprintf(text, sizeof text, "#%06x", colour);
    return JS_NewString(js, text);
}

VX_JS_FUNCTION(get_sky) {
    JSContext *js = call->js;
    VX_TRY(vx_js_running(call));
    const vx_sky sky = vx_game_sky(call->game);
    VX_TRY(vx_js_return(call, JS_NewObject(js)));
    vx_js_put(js, call->result, "light", JS_NewInt32(js, vx_sky_level(&sky)));
    vx_js_put(js, call->result, "zenith", new_colour(js, sky.zenith));
    vx_js_put(js, call->result, "horizon", new_colour(js, sky.horizon));
    vx_js_put(js, call->result, "stars", JS_NewFloat64(js, sky.stars));
    vx_js_put(js, call->result, "sun", vx_js_new_vec3(js, sky.sun));
    return VX_OK;
}

static vx_err read_colour(vx_js_call *call, JSValueConst value, const char *key, uint32_t *colour) {
    char text[VX_ID_SIZE];
    VX_TRY(vx_js_string(call, value, key, text, sizeof text));
    return vx_context(vx_parse_colour(text, colour), "%s", key);
}

static vx_err read_member(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    vx_sky *sky = user;
    if (vx_js_absent(value))
        return VX_OK;
    if (strcmp(key, "zenith") == 0)
        return read_colour(call, value, key, &sky->zenith);
    if (strcmp(key, "horizon") == 0)
        return read_colour(call, value, key, &sky->horizon);
    if (strcmp(key, "light") == 0) {
        int64_t level;
        VX_TRY(vx_js_integer(call, value, key, 0, VX_MAX_LIGHT, &level));
        sky->light = (float)level;
    } else if (strcmp(key, "stars") == 0) {
        double stars = JS_IsBool(value) && JS_ToBool(call->js, value);
        if (!JS_IsBool(value))
            VX_TRY(vx_js_number(call, value, key, 0, 1, &stars));
        sky->stars = (float)stars;
    } else {
        VX_TRY(vx_js_vec3(call, value, key, &sky->sun));
        sky->sun = vx_v3_unit(sky->sun);
    }
    return VX_OK;
}

VX_JS_FUNCTION(set_sky) {
    JSValueConst changes = vx_js_arg(call, 0), options = vx_js_arg(call, 1), fade;
    double seconds = 0;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_check_options(call, changes, VX_SKY_KEYS));
    VX_TRY(vx_js_check_options(call, options, "fade"));
    VX_TRY(vx_js_option(call, options, "fade", &fade));
    if (!vx_js_absent(fade))
        VX_TRY(vx_js_number(call, fade, "fade", 0, VX_MAX_SKY_FADE_SECONDS, &seconds));
    vx_sky sky =
        vx_js_absent(changes) ? call->game->environment.terrain.sky : vx_game_final_sky(call->game);
    VX_TRY(vx_js_each_member(call, changes, "the sky", read_member, &sky));
    vx_game_set_sky(call->game, &sky, seconds);
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"sky", .get = get_sky, .unloaded = VX_JS_UNDEFINED},
                                           {"setSky", .function = set_sky}};
    vx_js_define_in_world(script, "world", members, VX_COUNT(members));
}

const vx_script_part vx_sky_part = {.install = install};

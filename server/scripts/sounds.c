/* Actor.playSound and world.playSound. */
#include "server/scripts/actors/objects.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "world/sound/sound.h"

static vx_err read_number(vx_js_call *call, JSValueConst options, const char *name, double min,
                          double max, float *setting) {
    JSValueConst value;
    double number = *setting;
    VX_TRY(vx_js_option(call, options, name, &value));
    if (!vx_js_absent(value))
        VX_TRY(vx_js_number(call, value, name, min, max, &number));
    *setting = (float)number;
    return VX_OK;
}

static vx_err play(vx_js_call *call, const vx_id *id, vx_sound_def def, JSValueConst options) {
    JSValueConst spatial;
    VX_TRY(vx_js_check_options(call, options, "volume", "pitch", "range", "spatial"));
    VX_TRY(read_number(call, options, "volume", 0, VX_MAX_SOUND_VOLUME, &def.volume));
    VX_TRY(read_number(call, options, "pitch", VX_MIN_SOUND_PITCH, VX_MAX_SOUND_PITCH, &def.pitch));
    VX_TRY(read_number(call, options, "range", 0, VX_MAX_SOUND_RANGE, &def.range));
    VX_TRY(vx_js_option(call, options, "spatial", &spatial));
    if (!vx_js_absent(spatial))
        VX_TRY(vx_js_bool(call, spatial, "spatial", &def.spatial));
    const vx_sound *sound;
    VX_TRY(vx_sound_look_up(vx_js_level(call), id->text, &sound));
    vx_sound_play(vx_js_level(call), &def); /* a full step is not the mod's fault */
    return VX_OK;
}

VX_JS_FUNCTION(play_from_actor) {
    vx_id id;
    vx_actor *actor;
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the sound", &id));
    VX_TRY(vx_js_this_actor(call, &actor));
    return play(call, &id, vx_sound_from(&id, actor), vx_js_arg(call, 1));
}

VX_JS_FUNCTION(play_at_place) {
    vx_id id;
    vx_pos at;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_id(call, vx_js_arg(call, 0), "the sound", &id));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 1), "at", &at));
    return play(call, &id, vx_sound_at(&id, at), vx_js_arg(call, 2));
}

static void install(vx_script *script) {
    static const vx_js_member actor[] = {{"playSound", .function = play_from_actor}};
    static const vx_js_member world[] = {
        {"playSound", .function = play_at_place, .unloaded = VX_JS_UNDEFINED}};
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR), actor, VX_COUNT(actor));
    vx_js_define_in_world(script, "world", world, VX_COUNT(world));
}

const vx_script_part vx_sounds_part = {.install = install};

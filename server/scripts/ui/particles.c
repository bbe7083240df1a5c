/* world.particles */
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/ui/options.h"

static vx_err read_motion(vx_js_call *call, JSValueConst options, vx_particles_packet *packet) {
    JSValueConst given;
    double velocity[3] = {0};
    VX_TRY(vx_js_option(call, options, "velocity", &given));
    if (!vx_js_absent(given))
        VX_TRY(vx_js_triple(call, given, "velocity", VX_MAX_PARTICLE_SPEED, velocity));
    packet->velocity = vx_v3((float)velocity[0], (float)velocity[1], (float)velocity[2]);
    VX_TRY(vx_js_float_option(call, options, "speed", 0, VX_MAX_PARTICLE_SPEED, &packet->speed));
    VX_TRY(vx_js_float_option(call, options, "spread", 0, VX_MAX_PARTICLE_SPREAD, &packet->spread));
    VX_TRY(
        vx_js_float_option(call, options, "seconds", 0, VX_MAX_PARTICLE_SECONDS, &packet->seconds));
    return vx_js_flag_option(call, options, "falls", &packet->falls);
}

VX_JS_FUNCTION(particles) {
    vx_particles_packet packet = {
        .colour = 0xffffff, .size = 0.1f, .spread = 0.25f, .speed = 1, .seconds = 1};
    JSValueConst options = vx_js_arg(call, 1), texture;
    uint32_t count = 8;
    vx_pos at;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_pos(call, vx_js_arg(call, 0), "at", &at));
    VX_TRY(vx_js_check_options(call, options, "count", "colour", "texture", "size", "speed",
                               "velocity", "spread", "seconds", "falls"));
    VX_TRY(vx_js_count_option(call, options, "count", 0, VX_MAX_PARTICLES, &count));
    VX_TRY(vx_js_colour_option(call, options, &packet.colour));
    VX_TRY(vx_js_option(call, options, "texture", &texture));
    VX_TRY(vx_js_texture(call, texture, "texture", packet.texture));
    VX_TRY(vx_js_float_option(call, options, "size", 0, VX_MAX_PARTICLE_SIZE, &packet.size));
    VX_TRY(read_motion(call, options, &packet));
    packet.chunk = at.chunk;
    packet.offset = at.offset;
    packet.count = (uint8_t)count;
    if (count)
        vx_sessions_show_particles(call->scripts->sessions, call->game, &packet);
    return VX_OK;
}

static void install(vx_script *script) {
    vx_js_define_in_world(
        script, "world",
        &(vx_js_member){"particles", .function = particles, .unloaded = VX_JS_UNDEFINED}, 1);
}

const vx_script_part vx_particles_part = {.install = install};

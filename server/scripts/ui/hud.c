/* Player.hud, hudImage and hudBar. */
#include "server/scripts/actors/actors.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/ui/options.h"

enum { TOP = 1, WHITE = 0xffffff };

static vx_err read_anchor(vx_js_call *call, uint8_t *anchor) {
    int number = TOP;
    VX_TRY(vx_js_word_option(call, vx_js_arg(call, 2), "anchor", vx_hud_anchor_names, &number));
    *anchor = (uint8_t)number;
    return VX_OK;
}

VX_JS_FUNCTION(hud_text) {
    vx_hud_packet packet = {.colour = WHITE};
    vx_avatar *avatar;
    VX_TRY(vx_js_own_id(call, vx_js_arg(call, 0), packet.id));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 2), "anchor", "colour"));
    VX_TRY(read_anchor(call, &packet.anchor));
    VX_TRY(vx_js_colour_option(call, vx_js_arg(call, 2), &packet.colour));
    VX_TRY(vx_js_this_player(call, &avatar));
    VX_TRY(vx_js_shown_text(call, vx_js_arg(call, 1), "the text", avatar, true, packet.text,
                            sizeof packet.text));
    vx_hud *hud = vx_sessions_hud(call->scripts->sessions, avatar);
    return hud ? vx_hud_set_text(hud, &packet) : VX_OK;
}

static vx_err set_graphic(vx_js_call *call, vx_hud_graphic_packet *packet, JSValueConst label) {
    vx_avatar *avatar;
    VX_TRY(vx_js_own_id(call, vx_js_arg(call, 0), packet->id));
    VX_TRY(read_anchor(call, &packet->anchor));
    VX_TRY(vx_js_this_player(call, &avatar));
    if (!vx_js_absent(label))
        VX_TRY(vx_js_shown_text(call, label, "label", avatar, false, packet->label,
                                sizeof packet->label));
    if (vx_js_absent(vx_js_arg(call, 1)))
        packet->kind = VX_HUD_NOTHING;
    vx_hud *hud = vx_sessions_hud(call->scripts->sessions, avatar);
    return hud ? vx_hud_set_graphic(hud, packet) : VX_OK;
}

VX_JS_FUNCTION(hud_image) {
    vx_hud_graphic_packet packet = {.kind = VX_HUD_IMAGE, .amount = 1};
    VX_TRY(vx_js_texture(call, vx_js_arg(call, 1), "the texture", packet.texture));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 2), "anchor", "scale"));
    VX_TRY(vx_js_float_option(call, vx_js_arg(call, 2), "scale", 1.0 / VX_MAX_HUD_SCALE,
                              VX_MAX_HUD_SCALE, &packet.amount));
    return set_graphic(call, &packet, JS_UNDEFINED);
}

VX_JS_FUNCTION(hud_bar) {
    vx_hud_graphic_packet packet = {.kind = VX_HUD_BAR, .colour = WHITE};
    JSValueConst options = vx_js_arg(call, 2), label, icon;
    if (!vx_js_absent(vx_js_arg(call, 1)))
        VX_TRY(vx_js_fraction(call, vx_js_arg(call, 1), &packet.amount));
    VX_TRY(vx_js_check_options(call, options, "anchor", "colour", "label", "icon"));
    VX_TRY(vx_js_colour_option(call, options, &packet.colour));
    VX_TRY(vx_js_option(call, options, "icon", &icon));
    VX_TRY(vx_js_texture(call, icon, "icon", packet.texture));
    VX_TRY(vx_js_option(call, options, "label", &label));
    return set_graphic(call, &packet, label);
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"hud", .function = hud_text},
                                           {"hudImage", .function = hud_image},
                                           {"hudBar", .function = hud_bar}};
    vx_js_define_player(script, members, VX_COUNT(members));
}

/* A reload keeps them, since a mod may set them only when a player joins. */
static void stop(vx_script *script, vx_script *next) {
    if (next)
        return;
    VX_EACH (avatar, &script->scripts->worlds->common.avatars.all) {
        vx_hud *hud = vx_sessions_hud(script->scripts->sessions, *avatar);
        if (hud)
            vx_hud_remove_mod(hud, script->mod);
    }
}

const vx_script_part vx_hud_part = {.install = install, .stop = stop};

/* Player.hud */
#include <stdio.h>

#include "core/text.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/players.h"
#include "server/scripts/runtime/part.h"

static vx_err read_id(vx_js_call *call, vx_hud_packet *packet) {
    char name[VX_ID_SIZE], whole[VX_NAMESPACE_SIZE + VX_ID_SIZE];
    vx_id id;
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", name, sizeof name));
    snprintf(whole, sizeof whole, "%s:%s", call->script->mod, name);
    VX_TRY(vx_context(vx_id_parse(whole, NULL, &id), "the name"));
    vx_text_copy(packet->id, sizeof packet->id, id.text);
    return VX_OK;
}

/* Leaves `word` as it is if the option is absent. */
static vx_err read_word(vx_js_call *call, const char *name, char word[VX_ID_SIZE]) {
    JSValueConst value;
    VX_TRY(vx_js_option(call, vx_js_arg(call, 2), name, &value));
    return vx_js_absent(value) ? VX_OK : vx_js_string(call, value, name, word, VX_ID_SIZE);
}

static vx_err parse_colour(const char *text, uint32_t *colour) {
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6) || text[1 + digits])
        return vx_fail(VX_ERR_INVALID, "colour is \"%s\"; use #rrggbb or #rgb", text);
    uint32_t value = (uint32_t)strtoul(text + 1, NULL, 16);
    *colour =
        digits == 6 ? value : ((value & 0xf00) << 8 | (value & 0xf0) << 4 | (value & 0xf)) * 0x11;
    return VX_OK;
}

VX_JS_FUNCTION(hud) {
    vx_hud_packet packet;
    char anchor[VX_ID_SIZE] = "top", colour[VX_ID_SIZE] = "#fff";
    int anchor_number;
    VX_TRY(read_id(call, &packet));
    VX_TRY(vx_js_lines(call, vx_js_arg(call, 1), packet.text));
    VX_TRY(vx_js_check_options(call, vx_js_arg(call, 2), "anchor", "colour"));
    VX_TRY(read_word(call, "anchor", anchor));
    VX_TRY(read_word(call, "colour", colour));
    VX_TRY(vx_context(vx_parse_word(anchor, vx_hud_anchor_names, &anchor_number), "anchor"));
    VX_TRY(parse_colour(colour, &packet.colour));
    packet.anchor = (uint8_t)anchor_number;
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_hud *hud = vx_sessions_hud(call->scripts->sessions, avatar);
    return hud ? vx_hud_set(hud, &packet) : VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"hud", .function = hud}};
    vx_js_define_player(script, members, VX_COUNT(members));
}

/* A reload keeps the texts, since a mod may set them only when a player joins. */
static void stop(vx_script *script, vx_script *next) {
    if (next)
        return;
    VX_EACH (avatar, &script->scripts->game->avatars.all) {
        vx_hud *hud = vx_sessions_hud(script->scripts->sessions, *avatar);
        if (hud)
            vx_hud_remove_mod(hud, script->mod);
    }
}

const vx_script_part vx_hud_part = {.install = install, .stop = stop};

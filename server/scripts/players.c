/* What scripts can do to players. */
#include <strings.h>

#include "core/text.h"
#include "server/accounts/targets.h"
#include "server/game/movement.h"
#include "server/game/presence.h"
#include "server/game/protection.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/storage.h"
#include "world/components/body.h"

enum { SPEED, JUMP };

static vx_err this_body(vx_js_call *call, vx_avatar **avatar, const vx_body **body) {
    VX_TRY(vx_js_this_player(call, avatar));
    *body = vx_body_of(vx_game_level(call->game), (*avatar)->actor.actor);
    return *body ? VX_OK : vx_fail(VX_ERR_NOT_FOUND, "the player has no body");
}

VX_JS_FUNCTION(get_key) {
    vx_avatar *avatar;
    char key[VX_KEY_TEXT_SIZE];
    VX_TRY(vx_js_this_player(call, &avatar));
    return vx_js_return(call,
                        JS_NewString(call->js, vx_public_key_text(&avatar->identity.key, key)));
}

VX_JS_FUNCTION(get_muted) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    const bool muted = vx_list_match(call->game->accounts, VX_MUTES, &avatar->identity);
    return vx_js_return(call, JS_NewBool(call->js, muted));
}

VX_JS_FUNCTION(get_eye) {
    vx_avatar *avatar;
    const vx_body *body;
    VX_TRY(this_body(call, &avatar, &body));
    vx_pos eye = vx_motion_eye(&body->physique, &avatar->actor.actor->motion);
    return vx_js_return(call, vx_js_new_pos(call->js, eye));
}

VX_JS_FUNCTION(get_gait) {
    vx_avatar *avatar;
    const vx_body *body;
    VX_TRY(this_body(call, &avatar, &body));
    vx_physique latest = vx_gait_apply(vx_inputs_latest_gait(&avatar->inputs), body->physique);
    return vx_js_return(call, JS_NewFloat64(call->js, call->magic == SPEED ? latest.walk_speed
                                                                           : latest.jump_speed));
}

VX_JS_FUNCTION(set_gait) {
    vx_avatar *avatar;
    double speed;
    VX_TRY(vx_js_number(call, vx_js_arg(call, 0), call->magic == SPEED ? "speed" : "jump", 0,
                        VX_MAX_SPEED, &speed));
    VX_TRY(vx_js_this_player(call, &avatar));
    vx_gait gait = vx_inputs_latest_gait(&avatar->inputs);
    vx_override *target = call->magic == SPEED ? &gait.walk : &gait.jump;
    if (target->set && target->value == (float)speed)
        return VX_OK;
    *target = (vx_override){true, (float)speed};
    vx_avatar_set_gait(call->game, avatar, gait);
    return VX_OK;
}

VX_JS_FUNCTION(get_storage) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    return vx_js_return(call, vx_js_player_storage(call->script, avatar->identity.number));
}

VX_JS_FUNCTION(get_language) {
    vx_avatar *avatar;
    VX_TRY(vx_js_this_player(call, &avatar));
    return vx_js_return(call, JS_NewString(call->js, avatar->language));
}

VX_JS_FUNCTION(tell) {
    vx_avatar *avatar;
    char lines[VX_MAX_NOTICE + 1];
    VX_TRY(vx_js_this_player(call, &avatar));
    VX_TRY(
        vx_js_shown_text(call, vx_js_arg(call, 0), "the text", avatar, true, lines, sizeof lines));
    vx_sessions_offer_lines(call->scripts->sessions, avatar, lines);
    return VX_OK;
}

VX_JS_FUNCTION(kick) {
    vx_avatar *avatar;
    char reason[VX_MAX_NOTICE + 1];
    VX_TRY(vx_js_this_player(call, &avatar));
    VX_TRY(vx_js_text(call, vx_js_arg(call, 0), "the reason", avatar, reason, sizeof reason));
    if (!avatar->kick_reason)
        avatar->kick_reason = reason[0] ? vx_copy_string(reason)
                                        : vx_format("kicked by the mod %s", call->script->mod);
    return VX_OK;
}

/* world.isProtected */
VX_JS_FUNCTION(is_protected) {
    vx_ivec3 at;
    vx_actor *actor;
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_block_pos(call, vx_js_arg(call, 0), "at", &at));
    if (vx_js_absent(vx_js_arg(call, 1)))
        return vx_js_return(call, JS_NewBool(call->js, vx_areas_cover(call->game, at)));
    VX_TRY(vx_js_to_actor(call, vx_js_arg(call, 1), "the player", &actor));
    const vx_avatar *avatar = vx_avatar_of_actor(vx_game_of(actor), actor);
    if (!avatar)
        return vx_fail(VX_ERR_INVALID, "this actor is not a player");
    vx_block present = VX_AIR;
    vx_world_block(call->game->world, at, &present);
    const bool refused = vx_areas_check_edit(call->game, avatar, at, present) != VX_OK;
    return vx_js_return(call, JS_NewBool(call->js, refused));
}

/* ---- `players` ---- */

static vx_actor *online_actor(const vx_avatar *avatar) {
    return avatar->announced ? vx_actor_deref(avatar->actor) : NULL;
}

VX_JS_FUNCTION(all) {
    VX_TRY(vx_js_running(call));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    uint32_t count = 0;
    VX_EACH (avatar, &call->game->common->avatars.all) {
        vx_actor *actor = online_actor(*avatar);
        if (actor)
            VX_TRY(vx_js_append(call->js, call->result, count++, vx_js_actor(call->script, actor)));
    }
    return VX_OK;
}

VX_JS_FUNCTION(find) {
    char name[VX_MAX_NOTICE + 1]; /* whatever a player can type, so that a typo does not throw */
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", name, sizeof name));
    const vx_avatar *avatar = vx_avatar_named(&call->game->common->avatars, name);
    vx_actor *actor = avatar ? online_actor(avatar) : NULL;
    return actor ? vx_js_return(call, vx_js_actor(call->script, actor)) : VX_OK;
}

VX_JS_FUNCTION(tell_all) {
    char lines[VX_MAX_NOTICE + 1];
    VX_TRY(vx_js_running(call));
    JSValueConst text = vx_js_arg(call, 0);
    VX_TRY(vx_js_shown_text(call, text, "the text", NULL, true, lines, sizeof lines));
    if (vx_script_overdue(call->script))
        return vx_js_thrown();
    const char *language = ""; /* of `lines` */
    VX_EACH (each, &call->game->common->avatars.all) {
        const vx_avatar *avatar = *each;
        if (!online_actor(avatar))
            continue;
        if (!JS_IsString(text) && strcmp(avatar->language, language) != 0) {
            VX_TRY(vx_js_shown_text(call, text, "the text", avatar, true, lines, sizeof lines));
            language = avatar->language;
        }
        vx_sessions_offer_lines(call->scripts->sessions, avatar, lines);
    }
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member player[] = {
        {"key", .get = get_key},
        {"muted", .get = get_muted},
        {"eye", .get = get_eye},
        {"speed", .get = get_gait, .set = set_gait, .magic = SPEED},
        {"jump", .get = get_gait, .set = set_gait, .magic = JUMP},
        {"storage", .get = get_storage},
        {"tell", .function = tell},
        {"language", .function = get_language},
        {"kick", .function = kick}};
    static const vx_js_member players[] = {
        {"all", .function = all}, {"find", .function = find}, {"tell", .function = tell_all}};
    static const vx_js_member world[] = {
        {"isProtected", .function = is_protected, .unloaded = VX_JS_UNDEFINED}};
    vx_js_define_in_world(script, "world", world, VX_COUNT(world));
    vx_js_define_player(script, player, VX_COUNT(player));
    vx_js_define_exported(script, "players", players, VX_COUNT(players));
}

const vx_script_part vx_players_part = {.install = install};

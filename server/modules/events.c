#include "server/modules/events.h"

#include "core/log.h"
#include "core/number.h"
#include "core/text.h"
#include "server/game/game.h"
#include "server/game/presence.h"
#include "server/modules/host.h"
#include "server/worlds/worlds.h"
#include "world/level/blame.h"

enum { FIRST_REVISION_WITH_EVENTS = 1, REASON_SIZE = 201 };

/* The player to whose history the module's edits go, or 0. */
static uint32_t causing_player(const vx_game *game, const vx_event *event) {
    const vx_actor *const actors[] = {event->actor, event->other};
    uint32_t blamed = 0;
    for (size_t i = 0; i < VX_COUNT(actors); i++) {
        const vx_avatar *avatar = vx_avatar_of_actor(game, actors[i]);
        if (avatar)
            return avatar->identity.number;
        if (actors[i] && vx_blame_player(vx_game_level(game), actors[i]))
            blamed = vx_blame_player(vx_game_level(game), actors[i]);
    }
    return blamed;
}

static vx_module_vector place_of(const vx_event *event) {
    for (const vx_event_member *each = vx_event_forms[event->kind].members; each->name; each++)
        if (each->type == VX_MEMBER_POINT)
            return (vx_module_vector){vx_pos_metres(event->point, 0),
                                      vx_pos_metres(event->point, 1),
                                      vx_pos_metres(event->point, 2)};
    return (vx_module_vector){event->at.x, event->at.y, event->at.z};
}

static vx_module_event translate(const vx_event *event) {
    return (vx_module_event){.name = vx_event_forms[event->kind].name,
                             .vetoable = vx_event_forms[event->kind].vetoable,
                             .actor = event->actor ? event->actor->id : 0,
                             .other = event->other ? event->other->id : 0,
                             .text = event->text ? event->text : "",
                             .key = event->key ? event->key : "",
                             .at = place_of(event),
                             .number = event->number,
                             .flag = event->flag};
}

static vx_err refuse(const vx_module *module, const char *reason) {
    char escaped[REASON_SIZE];
    if (!*reason)
        return vx_fail(VX_ERR_REFUSED, "the module %s does not allow that", module->name);
    vx_text_escape(escaped, sizeof escaped, reason);
    return vx_fail(VX_ERR_REFUSED, "%s", escaped);
}

static vx_err take_number(vx_module *module, double number, vx_event *event) {
    const vx_event_form *form = &vx_event_forms[event->kind];
    if (number >= 0 && number <= form->max_number) {
        event->number = number;
        return VX_OK;
    }
    if (!module->reported_damage)
        vx_log_warning("module %s: the %s is %s; use 0 to %s; such %ss are refused", module->name,
                       vx_event_number_name(event->kind), VX_NUMBER(number),
                       VX_NUMBER(form->max_number), event->kind == VX_ON_HIT ? "hit" : "event");
    module->reported_damage = true;
    return vx_fail(VX_ERR_REFUSED, "the module %s failed to check it", module->name);
}

vx_err vx_module_offer_event(vx_module *module, vx_event *event) {
    const vx_module_info *info = module->library.info; /* an older one ends before `on_event` */
    if (info->api_revision < FIRST_REVISION_WITH_EVENTS || !info->on_event)
        return VX_OK;
    vx_game *game = vx_event_forms[event->kind].worldless ? module->worlds->main : event->game;
    const vx_module_context context = {.self = {.host = &vx_module_functions,
                                                .seconds = VX_STEP_MS / 1000.0,
                                                .tick = vx_game_tick(game)},
                                       .module = module,
                                       .game = game,
                                       .player = causing_player(game, event)};
    vx_module_event told = translate(event);
    if (module->before_callback)
        module->before_callback();
    const char *reason = info->on_event(&context.self, &told);
    if (reason && vx_event_forms[event->kind].vetoable)
        return refuse(module, reason);
    return vx_event_forms[event->kind].max_number > 0 ? take_number(module, told.number, event)
                                                      : VX_OK;
}

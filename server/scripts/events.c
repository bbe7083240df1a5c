#include "server/scripts/events.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/backlog.h"
#include "server/scripts/guards.h"
#include "server/scripts/handlers.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/roster.h"

/* ---- Reports ---- */

static vx_backlog *backlog_of(vx_scripted_mod *mod, uint32_t player) {
    return player ? &mod->players_backlog : &mod->backlog;
}

static void postpone(vx_scripted_mod *mod, const vx_delivery *delivery) {
    if (vx_backlog_add(backlog_of(mod, delivery->player), delivery))
        return;
    if (!delivery->player) {
        snprintf(mod->script->last_failure, sizeof mod->script->last_failure,
                 "mod %s: it is %d events behind", mod->name, VX_MAX_WAITING_EVENTS);
        if (mod->script->state != VX_SCRIPT_FAILED)
            vx_log_error("%s", mod->script->last_failure);
        mod->script->state = VX_SCRIPT_FAILED;
    } else if (!mod->overflowed) {
        mod->overflowed = true;
        vx_log_error("mod %s is %d events of players behind, and misses further ones", mod->name,
                     VX_MAX_WAITING_EVENTS);
    }
}

/* A version that is starting in place of another may not have added its handlers yet. */
static bool is_starting_again(const vx_scripted_mod *mod) {
    return vx_handlers_start_state(mod->script) == VX_START_PENDING &&
           (mod->backlog.events.count || mod->players_backlog.events.count);
}

static void tell_mod(vx_scripts *scripts, vx_scripted_mod *mod, vx_delivery *delivery, int least) {
    const vx_event_kind kind = delivery->event->kind;
    vx_backlog *backlog = backlog_of(mod, delivery->player);
    /* It is the last chance to hear of a player who is still there. */
    if (kind == VX_ON_LEAVE && vx_backlog_has(backlog, delivery->player))
        vx_backlog_deliver(backlog, mod->script, true);
    const bool waits =
        (!vx_event_forms[kind].vetoable && vx_backlog_has(backlog, delivery->player)) ||
        (vx_event_forms[kind].unbounded &&
         vx_cause_check(scripts, delivery->player, VX_CAUSE_DIRECT));
    if (waits)
        delivery->unfinished = true;
    else
        vx_handlers_call_down_to(mod->script, delivery, least);
    if (delivery->unfinished && vx_event_is_report(kind))
        postpone(mod, delivery);
}

void vx_scripts_tell_mod(vx_scripts *scripts, vx_scripted_mod *mod, vx_event event) {
    if (!vx_handlers_exist(mod->script, event.kind))
        return;
    vx_level *level = vx_game_level(event.game ? event.game : scripts->worlds->main);
    vx_level_lock(level);
    tell_mod(scripts, mod, &(vx_delivery){.event = &event}, VX_NO_PRIORITY);
    vx_level_unlock(level);
}

void vx_events_catch_up(vx_scripts *scripts) {
    VX_EACH (mod, &scripts->mods) {
        if (!mod->script || is_starting_again(mod))
            continue;
        vx_backlog_deliver(&mod->players_backlog, mod->script, false);
        vx_backlog_deliver(&mod->backlog, mod->script, false);
    }
}

/* ---- Actions ---- */

/* An edit goes ahead only if the mod can hear of it at once, so that its next answer takes that
 * into account, and so that both are in one commit. */
static vx_err check_can_hear(vx_scripts *scripts, vx_scripted_mod *mod,
                             const vx_delivery *delivery) {
    const vx_event_kind kind = delivery->event->kind;
    const vx_event_kind then = vx_event_forms[kind].then;
    const bool counts = then && vx_handlers_exist(mod->script, then);
    if (!counts && !vx_handlers_exist(mod->script, kind))
        return VX_OK;
    VX_TRY(vx_cause_check(scripts, delivery->player, VX_CAUSE_DIRECT));
    if ((counts && mod->script->state != VX_SCRIPT_RUNNING) ||
        (kind != VX_ON_LOGIN && vx_backlog_has(&mod->players_backlog, delivery->player)))
        return vx_fail(VX_ERR_BUSY, "the mod %s is busy; try again", mod->name);
    return VX_OK;
}

static vx_err refuse(const vx_scripted_mod *mod, const char *why) {
    return vx_fail(VX_ERR_REFUSED, "the mod %s guards this action, and %s", mod->name, why);
}

/* Fails if the action must be refused for want of an answer. A veto is left in `delivery`. */
static vx_err ask_mod(vx_scripts *scripts, vx_scripted_mod *mod, vx_delivery *delivery, int least) {
    const vx_event *event = delivery->event;
    const unsigned action = vx_event_guard(event->kind);
    const bool guards = vx_guards_of(&mod->guards, mod->script) & action;
    if (!mod->script)
        return guards ? refuse(mod, "is switched off; tell an admin") : VX_OK;
    const vx_start_state start = vx_handlers_start_state(mod->script);
    if (guards && start == VX_START_FAILED)
        return refuse(mod, "failed to start; tell an admin");
    VX_TRY(check_can_hear(scripts, mod, delivery));
    if (!vx_handlers_exist(mod->script, event->kind)) {
        const bool ready = mod->script->state == VX_SCRIPT_RUNNING &&
                           (start == VX_START_DONE || !(mod->guards.handled & action));
        return guards && !ready ? refuse(mod, "is not ready; try again") : VX_OK;
    }
    vx_handlers_call_down_to(mod->script, delivery, least);
    if (delivery->failed || !delivery->unfinished)
        vx_guards_note(&mod->guards, action,
                       event->key ? vx_key_string(event->key).low | 1 : delivery->player,
                       delivery->failed);
    return guards && (delivery->failed || delivery->unfinished) ? refuse(mod, "failed to check it")
                                                                : VX_OK;
}

/* ---- To all mods ---- */

static uint32_t cause_of(const vx_event *event) {
    if (event->kind == VX_ON_LOGIN)
        return event->player_number ? event->player_number : VX_NEWCOMER;
    const uint32_t player = vx_cause_of_actor(event->actor);
    return player ? player : vx_cause_of_actor(event->other);
}

/* Those who can reload a mod get in whatever state it is in. Its veto holds for them too. */
static bool is_exempt(const vx_accounts *accounts, const vx_event *event) {
    return event->kind == VX_ON_LOGIN && vx_number_may(accounts, event->player_number, "server");
}

/* One mod's way through an event. Its handlers of each priority have a turn. */
typedef struct turn {
    int priority; /* of the next, or VX_NO_PRIORITY */
    bool failed;
    vx_event_progress progress;
    int64_t serial;
} turn;

static int priority_below(const vx_scripted_mod *mod, vx_event_kind kind, int above) {
    return mod->script ? vx_handlers_priority_below(mod->script, kind, above) : VX_NO_PRIORITY;
}

static vx_err fail_vetoed(const vx_scripted_mod *mod, const vx_delivery *delivery) {
    char reason[sizeof delivery->reason];
    if (delivery->silently && delivery->event->kind != VX_ON_LOGIN) /* a goodbye needs a reason */
        return vx_fail(VX_ERR_REFUSED, "%s", "");
    if (delivery->reason[0])
        return vx_fail(VX_ERR_REFUSED, "%s",
                       vx_text_escape(reason, sizeof reason, delivery->reason));
    return vx_fail(VX_ERR_REFUSED, "the mod %s does not allow that", mod->name);
}

static vx_err offer(vx_scripts *scripts, vx_scripted_mod *mod, vx_event *event, turn *own) {
    const bool is_action = vx_event_guard(event->kind);
    const int priority = own->priority;
    own->priority = VX_NO_PRIORITY;
    if (!is_action && !(mod->script && vx_handlers_exist(mod->script, event->kind)))
        return VX_OK;
    vx_delivery delivery = {.event = event,
                            .player = cause_of(event),
                            .progress = own->progress,
                            .failed = own->failed,
                            .serial = own->serial};
    vx_err err = VX_OK;
    if (is_action)
        err = ask_mod(scripts, mod, &delivery, priority);
    else
        tell_mod(scripts, mod, &delivery, priority);
    if (delivery.vetoed)
        return fail_vetoed(mod, &delivery);
    if (!err && !delivery.unfinished)
        *own = (turn){priority_below(mod, event->kind, priority), delivery.failed,
                      delivery.progress, delivery.serial};
    return err && !is_exempt(scripts->worlds->common.accounts, event) ? err : VX_OK;
}

vx_err vx_scripts_offer_event(vx_scripts *scripts, vx_event *event) {
    turn turns[VX_MAX_MODS];
    const size_t count = scripts->mods.count;
    int next = VX_NO_PRIORITY;
    for (size_t i = 0; i < count; i++) {
        const int first = priority_below(&scripts->mods.items[i], event->kind, INT_MAX);
        /* One without handlers may still guard the action. */
        turns[i] = (turn){.priority = first == VX_NO_PRIORITY ? 0 : first};
        next = VX_MAX(next, turns[i].priority);
    }
    while (next != VX_NO_PRIORITY) {
        const int priority = next;
        next = VX_NO_PRIORITY;
        for (size_t i = 0; i < count; i++) {
            if (turns[i].priority == priority)
                VX_TRY(offer(scripts, &scripts->mods.items[i], event, &turns[i]));
            next = VX_MAX(next, turns[i].priority);
        }
    }
    return VX_OK;
}

void vx_scripts_tell_step(vx_scripts *scripts, int above, int below) {
    for (;;) {
        int priority = below;
        VX_EACH (mod, &scripts->mods) {
            const int own = priority_below(mod, VX_ON_STEP, above);
            priority = VX_MAX(priority, own);
        }
        if (priority == below)
            return;
        VX_EACH (mod, &scripts->mods)
            if (mod->script && mod->script->state == VX_SCRIPT_RUNNING)
                vx_handlers_step(mod->script, priority);
        above = priority;
    }
}

#include "server/scripts/backlog.h"

#include "server/scripts/event_members.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/roster.h"

bool vx_backlog_has(const vx_backlog *backlog, uint32_t player) {
    for (size_t i = backlog->events.count; i-- > 0;)
        if (backlog->events.items[i].player == player)
            return true;
    return false;
}

bool vx_backlog_add(vx_backlog *backlog, const vx_delivery *delivery) {
    if (backlog->events.count == VX_MAX_WAITING_EVENTS)
        return false;
    vx_waiting_event waiting = {
        .event = *delivery->event, .player = delivery->player, .progress = delivery->progress};
    vx_event_members_save(&waiting);
    vx_array_push(&backlog->events, waiting);
    return true;
}

/* False if some handlers have still not heard. */
static bool deliver(vx_script *script, vx_waiting_event *waiting) {
    vx_delivery delivery = {&waiting->event, waiting->player, waiting,
                            .progress = waiting->progress};
    const vx_world_scope scope = vx_world_scope_resume(
        script->scripts, vx_script_world_named(script->scripts, waiting->world.text));
    vx_handlers_call(script, &delivery);
    vx_world_scope_end(&scope);
    waiting->progress = delivery.progress;
    return !delivery.unfinished;
}

void vx_backlog_deliver(vx_backlog *backlog, vx_script *script, bool urgent) {
    if (!backlog->events.count)
        return;
    vx_map held_up = {0}; /* the players of whom an event stays */
    size_t kept = 0;
    vx_level_lock(vx_game_level(script->scripts->worlds->main));
    for (size_t i = 0; i < backlog->events.count; i++) {
        vx_waiting_event waiting = backlog->events.items[i];
        const vx_key player = vx_key_number(waiting.player);
        if (!vx_map_get(&held_up, player) &&
            (urgent || vx_cause_check(script->scripts, waiting.player, VX_CAUSE_DIRECT) == VX_OK) &&
            deliver(script, &waiting)) {
            vx_event_members_free(&waiting);
            continue;
        }
        vx_map_put(&held_up, player, backlog);
        backlog->events.items[kept++] = waiting;
    }
    backlog->events.count = kept;
    vx_level_unlock(vx_game_level(script->scripts->worlds->main));
    vx_map_free(&held_up);
}

void vx_backlog_hand_over(vx_backlog *backlog) {
    VX_EACH (waiting, &backlog->events)
        waiting->progress.last_serial = 0;
}

void vx_backlog_free(vx_backlog *backlog) {
    VX_EACH (waiting, &backlog->events)
        vx_event_members_free(waiting);
    vx_array_free(&backlog->events);
}

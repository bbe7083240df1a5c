#include "server/ui/actions.h"

#include "server/game/events.h"

void vx_action_add(vx_actions *actions, const vx_action *action) {
    VX_ASSERT(actions->all.count < VX_MAX_ACTIONS);
    vx_array_push(&actions->all, action);
    size_t place = actions->all.count - 1;
    for (; place > 0 && strcmp(actions->all.items[place - 1]->id.text, action->id.text) > 0;
         place--)
        actions->all.items[place] = actions->all.items[place - 1];
    actions->all.items[place] = action;
    actions->revision++;
}

void vx_action_remove(vx_actions *actions, const vx_action *action) {
    vx_array_remove_value(&actions->all, action);
    actions->revision++;
}

vx_err vx_action_perform(const vx_actions *actions, vx_game *game, vx_avatar *player,
                         const char *id) {
    VX_TRY(vx_events_count_message(game, player));
    if (!vx_actor_deref(player->actor) || player->respawning)
        return vx_fail(VX_ERR_REFUSED, "you cannot act at present");
    VX_EACH (action, &actions->all)
        if (strcmp((*action)->id.text, id) == 0) {
            vx_level_lock(vx_game_level(game));
            return vx_events_unlock(game, (*action)->run(*action, player));
        }
    return vx_fail(VX_ERR_REFUSED, "there is no such action");
}

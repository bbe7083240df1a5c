#include "server/admin/commands/actor_arguments.h"

#include "core/text.h"
#include "server/admin/commands/editing.h"
#include "server/command/people.h"
#include <inttypes.h>

/* Coordinates and undoing belong to the caller's world, so a change leads to another only for an
 * operator who has named none. */
static vx_err follow(vx_call *call, const vx_avatar *player, bool changes) {
    if (player->game == call->game)
        return VX_OK;
    if (call->names_world || call->held.count || call->attachment ||
        (changes && vx_call_by_player(call)))
        return vx_fail(VX_ERR_REFUSED, "%s is in the world %s, not in %s", player->identity.name,
                       player->game->record->name, call->game->record->name);
    vx_call_move_to(call, player->game);
    return VX_OK;
}

static const vx_avatar *player_with_actor(const vx_common *common, vx_actor_id id) {
    VX_EACH (avatar, &common->avatars.all)
        if ((*avatar)->actor.id == id)
            return *avatar;
    return NULL;
}

static vx_err take_actor(vx_call *call, bool changes, vx_actor **actor) {
    const char *word = vx_arg_word(call);
    if (!word)
        return VX_OK;
    int64_t id = 0;
    bool is_id = vx_parse_int(word, 1, INT64_MAX, &id) == VX_OK;
    if (strcmp(word, "@") == 0) {
        id = (int64_t)vx_call_selection(call)->picked;
        is_id = true;
        if (!id)
            return vx_fail(VX_ERR_NOT_FOUND, "@ is the picked actor, and none is picked");
    }
    *actor = is_id ? vx_level_find(vx_game_level(call->game), (vx_actor_id)id) : NULL;
    const vx_avatar *player = *actor ? NULL : vx_avatar_named(&call->game->common->avatars, word);
    if (!*actor && !player && is_id)
        player = player_with_actor(call->game->common, (vx_actor_id)id);
    if (player) {
        VX_TRY(follow(call, player, changes));
        *actor = vx_actor_deref(player->actor);
    }
    if (*actor)
        return VX_OK;
    if (!is_id)
        return vx_fail(VX_ERR_NOT_FOUND, "no player called \"%.64s\" is online", word);
    VX_TRY(vx_call_need_all_actors(call));
    const vx_stored_actor *stored = vx_actor_store_find(call->game->actor_store, (vx_actor_id)id);
    if (!stored)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no actor %" PRId64, id);
    VX_TRY(vx_call_need_chunk(call, stored->position.chunk));
    VX_TRY(vx_actor_store_check_dormant(call->game->actor_store, stored->id));
    return vx_fail(VX_ERR_CORRUPT, "the record of actor %" PRId64 " is damaged", id);
}

vx_err vx_arg_actor(vx_call *call, vx_actor **actor) {
    return take_actor(call, false, actor);
}

vx_err vx_arg_actor_to_change(vx_call *call, vx_actor **actor) {
    VX_TRY(take_actor(call, true, actor));
    return vx_call_check_may_change(call, *actor);
}

#include "server/command/world_choice.h"

#include <strings.h>

#include "core/text.h"
#include "proto/control.h"
#include "server/worlds/loading.h"

enum { OPTION_WORDS = 2 };

void vx_call_move_to(vx_call *call, vx_game *game) {
    VX_ASSERT(!call->held.count);
    call->game->holds--;
    call->game = game;
    call->game->holds++;
}

void vx_call_follow_main(vx_call *call) {
    if (!call->held.count)
        vx_call_move_to(call, call->commands->worlds->main);
}

static vx_err choose_for_player(vx_call *call) {
    const vx_avatar *avatar = vx_call_avatar(call);
    if (avatar->game->closing)
        return vx_call_wait(call, "your move out of this world");
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (actor && avatar->game->record->number != call->origin_world)
        call->origin = actor->motion.position;
    vx_call_move_to(call, avatar->game);
    return VX_OK;
}

static vx_err load(vx_call *call, const char *name) {
    vx_worlds *worlds = call->commands->worlds;
    vx_world_entry *entry;
    VX_TRY(vx_worlds_find(worlds, name, &entry));
    const vx_err err = vx_world_need(worlds, entry);
    if (!err)
        vx_call_move_to(call, entry->game);
    return err == VX_ERR_NOT_LOADED ? vx_call_wait(call, "the world to load") : err;
}

static vx_err choose_for_operator(vx_call *call) {
    if (!call->word_count || strcmp(call->words[0], VX_WORLD_OPTION) != 0) {
        /* If the successor of a reset cannot load, commands must still be able to mend that. */
        const vx_err err = load(call, VX_MAIN_WORLD);
        vx_call_follow_main(call);
        return call->waiting ? err : VX_OK;
    }
    if (call->word_count <= OPTION_WORDS)
        return vx_fail(VX_ERR_USAGE, "usage: " VX_WORLD_OPTION " NAME COMMAND");
    /* Before it is loaded, or said not to exist. */
    if (vx_call_is_anonymous(call) || strcasecmp(call->words[1], VX_MAIN_WORLD) != 0)
        VX_TRY(vx_call_check_permission(call, "server.travel"));
    VX_TRY(load(call, call->words[1]));
    call->names_world = true;
    free(call->words[0]);
    free(call->words[1]);
    call->word_count -= OPTION_WORDS;
    memmove(call->words, call->words + OPTION_WORDS, (call->word_count + 1) * sizeof *call->words);
    return VX_OK;
}

vx_err vx_call_enter_world(vx_call *call) {
    if (!call->world[0]) {
        VX_TRY(vx_call_in_chat(call) ? choose_for_player(call) : choose_for_operator(call));
        vx_text_copy(call->world, sizeof call->world, call->game->record->name);
        call->steps_waited = 0;
    }
    if (call->needs_no_world)
        vx_call_follow_main(call);
    if (call->game->closing)
        return vx_fail(VX_ERR_CANCELLED, "the world %s was deleted or reset meanwhile",
                       call->world);
    return VX_OK;
}

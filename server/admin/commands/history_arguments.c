#include "server/admin/commands/history_arguments.h"

#include <strings.h>

#include "server/accounts/authors.h"

vx_err vx_arg_span(vx_call *call, vx_span *span) {
    if (vx_parse_span(vx_arg_word(call), call->game->now->unix_ms, span))
        return vx_context(VX_ERR_USAGE, "SPAN");
    return VX_OK;
}

vx_err vx_arg_author(vx_call *call, vx_person *author) {
    vx_store *store = vx_game_store(call->game);
    const char *word = vx_arg_peek(call);
    const size_t prefix = strlen(VX_MOD_AUTHOR_PREFIX);
    *author = (vx_person){0};
    if (strncasecmp(word, VX_MOD_AUTHOR_PREFIX, prefix) == 0)
        return vx_author_find_mod(store, vx_arg_word(call) + prefix, &author->number);
    const vx_err err = vx_arg_person(call, author);
    if (err == VX_ERR_NOT_FOUND && vx_author_find_mod(store, word, &author->number))
        return vx_fail(err, "no player called %s has ever joined, and no such mod has built", word);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

#include "server/game/chat.h"

#include "core/text.h"
#include "server/accounts/targets.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/presence.h"

enum {
    CHAT_BURST = 10,
    /* Of established players together, since each line goes to everyone. */
    SHARED_LINES_PER_SECOND = 20,
    SHARED_BURST = 200,
    /* Of newcomers together, since a key costs nothing to make. */
    NEWCOMER_LINES_PER_SECOND = 2,
    NEWCOMER_BURST = 30,
};

static vx_err ask_mods(vx_game *game, const vx_avatar *avatar, vx_event event) {
    event.actor = vx_actor_deref(avatar->actor);
    return event.actor ? vx_events_ask(game, &event)
                       : vx_fail(VX_ERR_REFUSED, "you cannot act at present");
}

/* The longer someone has played, the further they may overdraw the shared rate limit. So a flood by
 * new players does not silence older ones. */
static vx_err take_shared_line(vx_game *game, const vx_avatar *avatar, uint64_t own_interval_us) {
    const uint64_t now_ms = vx_game_ms(game);
    const uint64_t steps = avatar->record.steps_played + vx_game_tick(game) - avatar->counted_tick;
    const uint64_t seconds = steps * VX_STEP_MS / 1000;
    const bool taken =
        seconds < VX_NEWCOMER_SECONDS
            ? vx_allowance_take(&game->common->avatars.newcomer_chat_rate, now_ms,
                                VX_MIN(own_interval_us, 1000000) / NEWCOMER_LINES_PER_SECOND,
                                NEWCOMER_BURST + seconds)
            : vx_allowance_take(&game->common->avatars.chat_rate, now_ms,
                                VX_MIN(own_interval_us, 1000000 / SHARED_LINES_PER_SECOND),
                                SHARED_BURST + VX_MIN(seconds / 60, SHARED_BURST));
    return taken ? VX_OK : vx_fail(VX_ERR_LIMIT, "too many are chatting at once.");
}

vx_err vx_avatar_take_turn_to_speak(vx_game *game, vx_avatar *avatar) {
    const uint64_t interval_us = 60000000 / (uint64_t)*game->settings->chat_per_minute;
    if (!vx_allowance_take(&avatar->limits.chat_rate, vx_game_ms(game), interval_us, CHAT_BURST))
        return vx_fail(VX_ERR_LIMIT, "you are chatting too fast.");
    const vx_listing *mute = vx_list_match(game->accounts, VX_MUTES, &avatar->identity);
    char terms[VX_TERMS_SIZE];
    if (mute)
        return vx_fail(VX_ERR_REFUSED, "you are muted%s", vx_listing_terms(mute, terms));
    return take_shared_line(game, avatar, interval_us);
}

vx_err vx_avatar_ask_to_whisper(vx_game *game, const vx_avatar *avatar, const char *to,
                                const char *text) {
    return ask_mods(game, avatar, (vx_event){VX_ON_WHISPER, .text = text, .key = to});
}

vx_err vx_avatar_say(vx_game *game, vx_avatar *avatar, const char *text) {
    if (!vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "chat may not hold control characters.");
    VX_TRY(vx_avatar_take_turn_to_speak(game, avatar));
    VX_TRY(ask_mods(game, avatar, (vx_event){VX_ON_CHAT, .text = text}));
    vx_avatar_log(game, avatar, VX_LOG_CHAT, "<%s> %s", avatar->identity.name, text);
    return VX_OK;
}

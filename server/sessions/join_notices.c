#include "server/sessions/join_notices.h"

#include <stdio.h>

#include "core/text.h"
#include "server/game/game.h"

enum { NOTICE_INTERVAL_US = 5000000, NOTICE_BURST = 5 };

void vx_join_notices_add(vx_join_notices *notices, const vx_avatar *avatar, bool joined) {
    const vx_actor *actor = vx_actor_deref(avatar->actor);
    if (!*avatar->game->settings->join_notices || avatar->belongings.mode == VX_SPECTATOR ||
        (actor && actor->hidden))
        return;
    vx_gathered_names *names = joined ? &notices->joined : &notices->left;
    for (size_t i = 0; i < VX_MIN(names->count, (size_t)VX_NAMES_IN_A_NOTICE); i++)
        if (strcmp(names->first[i], avatar->identity.name) == 0)
            return;
    if (names->count < VX_NAMES_IN_A_NOTICE)
        vx_text_copy(names->first[names->count], sizeof names->first[0], avatar->identity.name);
    names->count++;
}

/* Such as "ada, bo, cy, di and 12 more joined". */
static void append(char line[VX_MAX_CHAT], vx_gathered_names *names, const char *verb) {
    const size_t shown = VX_MIN(names->count, (size_t)VX_NAMES_IN_A_NOTICE);
    size_t size = strlen(line);
    for (size_t i = 0; i < shown; i++) {
        const char *before = !i ? (size ? "; " : "") : i + 1 == names->count ? " and " : ", ";
        size += (size_t)snprintf(line + size, VX_MAX_CHAT - size, "%s%s", before, names->first[i]);
    }
    if (names->count > shown)
        snprintf(line + size, VX_MAX_CHAT - size, " and %zu more %s", names->count - shown, verb);
    else if (shown)
        snprintf(line + size, VX_MAX_CHAT - size, " %s", verb);
    names->count = 0;
}

_Static_assert(2 * (VX_NAMES_IN_A_NOTICE * (VX_MAX_NAME + 5) + 40) < VX_MAX_CHAT,
               "a notice fits a line");

bool vx_join_notices_take(vx_join_notices *notices, uint64_t now_ms, char line[VX_MAX_CHAT]) {
    if ((!notices->joined.count && !notices->left.count) ||
        !vx_allowance_take(&notices->rate, now_ms, NOTICE_INTERVAL_US, NOTICE_BURST))
        return false;
    line[0] = '\0';
    append(line, &notices->joined, "joined");
    append(line, &notices->left, "left");
    return true;
}

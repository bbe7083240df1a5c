/* events and samples, for programs that follow the server. */
#include <strings.h>

#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/stats/feed.h"
#include "server/stats/samples.h"

enum {
    BATCH_STEPS = 250 / VX_STEP_MS,
    WAIT_SECONDS = 20,
    EFFORT_OF_A_SAMPLE = 2000,
};

#define NAME(CODE, name, ...) name,
#define PERMISSION(CODE, name, permission, ...) permission,
static const char *const kind_names[] = {VX_FEED_KINDS(NAME) NULL};
static const char *const kind_permissions[] = {VX_FEED_KINDS(PERMISSION)};

typedef struct follower {
    vx_feed_cursor cursor;
    unsigned kinds;
    uint64_t next_tick, last_tick; /* both 0 for one that does not wait */
} follower;

/* Asked anew each time, since the caller's role may change during the wait. */
static unsigned visible(const vx_call *call, unsigned kinds) {
    for (vx_feed_kind kind = 0; kind < VX_FEED_KIND_COUNT; kind++)
        if (!vx_call_may(call, kind_permissions[kind]))
            kinds &= ~(1U << kind);
    return kinds;
}

static vx_err begin(vx_call *call, vx_feed *feed, follower *self) {
    int kind;
    const char *after = vx_arg_peek(call);
    after = after && vx_parse_word(after, kind_names, &kind) ? vx_arg_word(call) : NULL;
    self->kinds = vx_arg_peek(call) ? 0 : (1U << VX_FEED_KIND_COUNT) - 1;
    while (vx_arg_peek(call)) {
        if (vx_parse_word(vx_arg_word(call), kind_names, &kind))
            return vx_context(VX_ERR_USAGE, "KIND");
        self->kinds |= 1U << kind;
    }
    if (!after || strcasecmp(after, "now") == 0) {
        self->cursor = after ? vx_feed_end(feed) : vx_feed_recent(feed, visible(call, self->kinds));
        return VX_OK;
    }
    self->next_tick = vx_game_tick(call->game) + BATCH_STEPS;
    self->last_tick = vx_game_tick(call->game) + WAIT_SECONDS * 1000 / VX_STEP_MS;
    return vx_context(vx_feed_seek(feed, after, &self->cursor), "AFTER");
}

vx_err vx_command_events(vx_call *call) {
    if (vx_call_in_chat(call)) /* and a replay could not tell when the wait ends */
        return vx_fail(VX_ERR_REFUSED, "this is for programs, through voxelctl or the web API");
    vx_feed *feed = call->game->stats->feed;
    follower *self = vx_call_memory(call, sizeof *self);
    vx_call_leave_world(call);
    if (!self->kinds)
        VX_TRY(begin(call, feed, self));
    const uint64_t tick = vx_game_tick(call->game);
    if (tick < self->next_tick)
        return vx_call_listen(call);
    const unsigned kinds = visible(call, self->kinds);
    self->next_tick = tick + BATCH_STEPS;
    if (!vx_feed_has_news(feed, self->cursor, kinds) && tick < self->last_tick)
        return vx_call_listen(call);
    vx_feed_read(feed, self->cursor, kinds, &call->result.json_text,
                 vx_call_by_web(call) ? NULL : &call->result.text);
    return VX_OK;
}

vx_err vx_command_samples(vx_call *call) {
    int64_t seconds = (int64_t)VX_MAX_SAMPLES * VX_SAMPLE_SECONDS;
    VX_TRY(vx_arg_int(call, 1, seconds, &seconds));
    const size_t wanted = (size_t)(seconds + VX_SAMPLE_SECONDS - 1) / VX_SAMPLE_SECONDS;
    VX_TRY(vx_call_spend(call, wanted * EFFORT_OF_A_SAMPLE));
    const size_t count =
        vx_samples_write(call->game->stats->samples, wanted, &call->result.json_text);
    vx_call_say(call, "%zu samples, %d s apart; the JSON has them", count, VX_SAMPLE_SECONDS);
    return VX_OK;
}

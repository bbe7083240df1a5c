#include "bot/swarm.h"

#include <poll.h>

#include "bot/report.h"
#include "client/chunk_memo.h"
#include "core/large_pages.h"
#include "core/progress.h"
#include "world/blocks/position.h"

enum {
    /* Few enough that their terrain fits one socket's buffer between two updates. */
    BOTS_PER_HUB = 16,
    /* Hubs take turns within a step, so that the server does not get all inputs in one burst. */
    TURNS = 4,
    TURN_MS = VX_STEP_MS / TURNS,
    LEAVE_MS = 2000,
    REJOIN_PAUSE_MS = 500,
};

void vx_swarm_open(vx_swarm *swarm, const vx_bot_options *bots, uint32_t capacity) {
    *swarm = (vx_swarm){.bots = bots, .capacity = capacity, .now_ms = vx_bot_now_ms()};
    swarm->members = vx_alloc(capacity, sizeof(vx_swarm_member));
    swarm->chunk_memo = vx_chunk_memo_create();
    swarm->hubs = vx_alloc(capacity / BOTS_PER_HUB + 1, sizeof(vx_client_hub *));
    swarm->served_ms = vx_alloc(capacity / BOTS_PER_HUB + 1, sizeof *swarm->served_ms);
}

static vx_err connect_member(vx_swarm *swarm, uint32_t index, vx_client **client) {
    vx_client_def def = vx_client_def_default();
    def.hub = swarm->hubs[index / BOTS_PER_HUB];
    def.on_step = vx_member_step;
    def.user = &swarm->members[index];
    swarm->members[index].heard_ms = swarm->now_ms;
    char *name = vx_format("%s-%u", swarm->bots->name, index + 1);
    const vx_err err = vx_bot_connect(swarm->bots, name, def, client);
    free(name);
    return err;
}

static void rejoin_if_lost(vx_swarm *swarm, uint32_t index) {
    vx_swarm_member *member = &swarm->members[index];
    const vx_client_phase phase = vx_client_phase_of(member->client);
    const vx_client_stats stats = vx_client_get_stats(member->client);
    /* A first login has its own time limit. */
    const bool joining =
        !stats.snapshots && phase > VX_CLIENT_CONNECTING && phase < VX_CLIENT_CLOSED;
    if (joining || stats.snapshots != member->snapshots)
        member->heard_ms = swarm->now_ms;
    member->snapshots = stats.snapshots;
    const uint64_t patience_ms = phase == VX_CLIENT_CLOSED ? REJOIN_PAUSE_MS : swarm->rejoin_ms;
    vx_client *fresh;
    if (swarm->now_ms < member->heard_ms + patience_ms || connect_member(swarm, index, &fresh))
        return;
    vx_stats_add(&swarm->replaced, &stats);
    vx_client_destroy(member->client);
    member->client = fresh;
    member->steps = member->snapshots = 0;
}

static vx_err start_member(vx_swarm *swarm, const vx_scenario *scenario) {
    if (swarm->count % BOTS_PER_HUB == 0) {
        VX_TRY(vx_client_hub_create(BOTS_PER_HUB, &swarm->hubs[swarm->hub_count]));
        vx_client_hub_use_memo(swarm->hubs[swarm->hub_count++], swarm->chunk_memo);
    }
    vx_swarm_member *member = &swarm->members[swarm->count];
    *member = (vx_swarm_member){.crowd = &swarm->crowd, .scenario = scenario};
    member->walker.random.state = vx_mix64(swarm->bots->seed) + swarm->count;
    const vx_err err = connect_member(swarm, swarm->count, &member->client);
    swarm->count += !err;
    return err;
}

/* Returns how long it took. */
static uint64_t serve_hub(vx_swarm *swarm, uint32_t hub) {
    const uint64_t began_ms = swarm->served_ms[hub] = vx_bot_now_ms();
    vx_client_hub_update(swarm->hubs[hub], began_ms);
    swarm->now_ms = vx_bot_now_ms();
    return swarm->now_ms - began_ms;
}

void vx_swarm_turn(vx_swarm *swarm) {
    vx_use_large_pages();
    uint64_t now_ms = vx_bot_now_ms();
    if (now_ms < swarm->next_turn_ms)
        poll(NULL, 0, (int)(swarm->next_turn_ms - now_ms));
    swarm->next_turn_ms = VX_MAX(swarm->next_turn_ms + TURN_MS, now_ms);
    swarm->now_ms = vx_bot_now_ms();
    for (uint32_t i = swarm->turn % 16; swarm->rejoin_ms && i < swarm->count; i += 16)
        rejoin_if_lost(swarm, i);
    for (uint32_t hub = swarm->turn++ % TURNS; hub < swarm->hub_count; hub += TURNS) {
        if (serve_hub(swarm, hub) <= TURN_MS)
            continue;
        /* A hub of newcomers takes long over its terrain. Those who play must not wait for more. */
        for (uint32_t earlier = 0; earlier < hub / 2; earlier++)
            if (swarm->now_ms - swarm->served_ms[earlier] >= VX_STEP_MS)
                serve_hub(swarm, earlier);
    }
}

uint32_t vx_swarm_count_from(const vx_swarm *swarm, vx_client_phase phase) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < swarm->count; i++)
        count += vx_client_phase_of(swarm->members[i].client) >= phase;
    return count;
}

vx_swarm_tally vx_swarm_count_up(const vx_swarm *swarm) {
    vx_swarm_tally sum = {.total = swarm->replaced};
    for (uint32_t i = 0; i < swarm->count; i++) {
        const vx_swarm_member *member = &swarm->members[i];
        vx_client_stats stats = vx_client_get_stats(member->client);
        vx_stats_add(&sum.total, &stats);
        sum.joined += member->steps > 0 || vx_client_phase_of(member->client) == VX_CLIENT_PLAYING;
        /* One that has played may be between two servers. */
        sum.connected += member->steps ? vx_client_phase_of(member->client) != VX_CLIENT_CLOSED
                                       : vx_client_phase_of(member->client) == VX_CLIENT_PLAYING;
        sum.moved += stats.distance_moved >= 0.5;
        sum.served += stats.chunks_received > 0 && stats.snapshots > stats.snapshots_incomplete;
        sum.least_moved = i ? VX_MIN(sum.least_moved, stats.distance_moved) : stats.distance_moved;
        vx_client_player player;
        if (member->steps && vx_client_get_player(member->client, &player))
            sum.farthest =
                fmax(sum.farthest, vx_v3_length(vx_way_between(member->home, player.feet)));
        if (!sum.first_loss && vx_client_phase_of(member->client) == VX_CLIENT_CLOSED)
            sum.first_loss = vx_client_close_reason(member->client);
    }
    return sum;
}

vx_err vx_swarm_check(const vx_swarm_tally *tally, uint32_t count) {
    if (tally->connected < count)
        return vx_fail(VX_ERR_REFUSED, "%u of %u bots are not in the game: %s",
                       count - tally->connected, count,
                       tally->first_loss ? tally->first_loss : "they were still waiting to arrive");
    if (tally->served < count)
        return vx_fail(VX_ERR_INVALID, "%u of %u bots got no terrain or no usable snapshot",
                       count - tally->served, count);
    return VX_OK;
}

vx_err vx_swarm_join(vx_swarm *swarm, uint32_t count, const vx_scenario *scenario,
                     uint32_t per_second) {
    const uint32_t first = swarm->count, end = first + count;
    VX_ASSERT(end <= swarm->capacity);
    vx_progress progress = vx_progress_begin("joining", end);
    uint64_t began_ms = swarm->now_ms = vx_bot_now_ms();
    uint64_t deadline_ms =
        began_ms + (uint64_t)count * 1000 / per_second + 2 * (uint64_t)swarm->bots->timeout_ms;
    vx_err err = VX_OK;
    uint32_t settled = 0;
    while (!err && settled < end && swarm->now_ms < deadline_ms && !vx_bot_interrupted()) {
        uint64_t due = first + 1 + (swarm->now_ms - began_ms) * per_second / 1000;
        while (!err && swarm->count < VX_MIN(due, end))
            err = start_member(swarm, scenario);
        vx_swarm_turn(swarm);
        settled = vx_swarm_count_from(swarm, VX_CLIENT_PLAYING);
        vx_progress_update(&progress, settled);
    }
    vx_progress_end(&progress);
    return err;
}

void vx_swarm_close(vx_swarm *swarm) {
    swarm->rejoin_ms = 0;
    for (uint32_t i = 0; i < swarm->count; i++)
        vx_client_leave(swarm->members[i].client);
    uint64_t deadline_ms = swarm->now_ms + LEAVE_MS;
    for (uint32_t i = 0; i < swarm->count; i++)
        while (!vx_client_has_left(swarm->members[i].client) && swarm->now_ms < deadline_ms)
            vx_swarm_turn(swarm);
    for (uint32_t i = 0; i < swarm->count; i++)
        vx_client_destroy(swarm->members[i].client);
    for (uint32_t i = 0; i < swarm->hub_count; i++)
        vx_client_hub_destroy(swarm->hubs[i]);
    vx_chunk_memo_destroy(swarm->chunk_memo);
    free(swarm->members);
    free(swarm->hubs);
    free(swarm->served_ms);
}

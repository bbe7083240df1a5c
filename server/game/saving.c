#include "server/game/saving.h"

#include "core/dates.h"
#include "core/log.h"
#include "server/accounts/audit.h"
#include "server/game/game.h"
#include "server/game/player_saving.h"
#include "world/storage/journal.h"

/* Does a step's share of the full save that was asked for. True if that completes it. */
static bool save_some(vx_game *game) {
    vx_saving *saving = &game->saving;
    if (saving->saves_committed == saving->saves_asked)
        return false;
    if (saving->saves_begun == saving->saves_committed) {
        saving->saves_begun = saving->saves_asked;
        saving->actors_left = saving->chunks_left = SIZE_MAX;
    }
    if (!vx_actor_store_flush_some(game->actor_store, &saving->actors_left) ||
        !vx_loader_flush_some(game->loader, &saving->chunks_left))
        return false;
    vx_avatars_save_all(game);
    return true;
}

/* `whole` if it ends a full save. */
static void commit(vx_game *game, bool whole) {
    vx_saving *saving = &game->saving;
    vx_save_settings *settings = vx_save_settings_of(game->save);
    settings->tick = vx_game_tick(game);
    settings->next_actor_id = vx_game_level(game)->next_id;
    vx_block_inventories_save(&game->active_blocks.inventories);
    uint64_t batch = vx_save_commit(game->save);
    if (batch != saving->status.committed) {
        saving->committed_at_ms = vx_game_ms(game);
        /* In a long stall the later batches take the times of earlier ones. */
        if (batch - saving->status.durable <= VX_TIMED_COMMITS)
            saving->commit_times_ms[batch % VX_TIMED_COMMITS] = saving->committed_at_ms;
    }
    if (whole) {
        saving->saves_committed = saving->saves_begun;
        saving->save_batch = batch;
    }
    saving->commits++;
    saving->latest_batch = batch;
}

static void time_commits(vx_game *game, uint64_t durable_before) {
    vx_saving *saving = &game->saving;
    for (uint64_t batch = durable_before + 1; batch <= saving->status.durable; batch++) {
        uint64_t committed_ms = saving->commit_times_ms[batch % VX_TIMED_COMMITS];
        if (committed_ms) /* those of the start-up are not timed */
            vx_histogram_add(&saving->commit_delays, (vx_game_ms(game) - committed_ms) * 1000);
    }
}

bool vx_saving_is_full(void *host) {
    const vx_game *game = host;
    return vx_tape_observe(game->tape, VX_VALUE_DISK_FULL, vx_store_full(vx_game_store(game)));
}

/* A replay goes by the recorded run's disk, and not by its own. */
static vx_store_status poll_disk(vx_game *game) {
    vx_tape *tape = game->tape;
    vx_store_status disk = vx_store_poll(vx_game_store(game));
    const uint64_t waiting =
        vx_tape_observe(tape, VX_VALUE_BATCHES_WAITING, disk.committed - disk.durable);
    disk.durable = disk.committed - VX_MIN(waiting, disk.committed - game->saving.status.durable);
    disk.full = vx_tape_observe(tape, VX_VALUE_DISK_FULL, disk.full);
    const uint64_t failure =
        vx_tape_observe(tape, VX_VALUE_DISK_FAILING, (unsigned)disk.failing + disk.damaged);
    disk.failing = failure > 0;
    disk.damaged = failure > 1;
    return disk;
}

static void watch_disk(vx_game *game) {
    vx_store_status before = game->saving.status;
    vx_store_status now = game->saving.status = poll_disk(game);
    if (now.failing && !before.failing)
        vx_log_error("cannot save, and will keep trying: %s", now.message);
    if (before.failing && !now.failing)
        vx_log_info("saving works again");
    if (now.damaged && !before.damaged)
        vx_log_error("edits are refused until the world is repaired");
    else if (now.full && !before.full)
        vx_log_warning("%zu bytes are waiting for the disk; edits are refused", now.queued_bytes);
    if (before.full && !now.full)
        vx_log_info("the disk has caught up; edits are accepted");
    time_commits(game, before.durable);
}

static void note_date(void *user, const vx_audit_entry *entry) {
    *(int64_t *)user = VX_CLAMP(entry->unix_ms, 0, INT64_C(1) << 48);
}

void vx_saving_start_clock(vx_save *save) {
    int64_t *trusted_ms = &vx_save_settings_of(save)->clock.trusted_ms;
    if (*trusted_ms)
        return;
    *trusted_ms = vx_journal_latest_date(vx_save_journal(save));
    /* The store reports damage, and an earlier date only keeps history for longer. */
    (void)vx_audit_read(vx_save_store(save), *trusted_ms, note_date, trusted_ms);
}

static void follow_clock(vx_game *game) {
    vx_world_clock *clock = &vx_save_settings_of(game->save)->clock;
    const uint64_t last_ms = game->saving.clock_followed_ms, now_ms = vx_game_ms(game);
    const bool was_doubted = last_ms && clock->offset_ms;
    vx_clock_follow(clock, game->now->unix_ms, last_ms ? (int64_t)(now_ms - last_ms) : 0);
    game->saving.clock_followed_ms = now_ms;
    char wall[VX_DATE_TEXT_SIZE], trusted[VX_DATE_TEXT_SIZE];
    if (clock->offset_ms && !was_doubted)
        vx_log_warning(
            "the clock says %s, and this world was last at %s. If that is wrong, set the "
            "clock: nothing is deleted by it until the server has run with it for %d days",
            vx_date_text(game->now->unix_ms, wall), vx_date_text(clock->trusted_ms, trusted),
            VX_CLOCK_DOUBTED_DAYS);
    if (was_doubted && !clock->offset_ms)
        vx_log_info("the clock is believed again");
}

void vx_saving_step(vx_game *game) {
    const vx_saving *saving = &game->saving;
    follow_clock(game);
    const bool whole = save_some(game);
    vx_avatars_save_due(game); /* last, since actors that are unloaded run mods' code */
    if (whole || vx_game_ms(game) - saving->committed_at_ms >= (uint64_t)*game->settings->commit_ms)
        commit(game, whole);
    watch_disk(game);
}

vx_err vx_saving_finish(vx_game *game) {
    game->saving.saves_begun = game->saving.saves_committed; /* one under way starts anew */
    vx_saving_ask(game);
    while (!save_some(game))
        continue;
    vx_avatars_save_due(game);
    commit(game, true);
    VX_TRY(vx_store_sync(vx_game_store(game)));
    watch_disk(game);
    return VX_OK;
}

vx_err vx_saving_check_room(const vx_game *game) {
    if (!game->saving.status.full)
        return VX_OK;
    if (game->saving.status.damaged)
        return vx_fail(VX_ERR_BUSY,
                       "the world is damaged and cannot be saved; tell the server's admin");
    return vx_fail(VX_ERR_BUSY, "the server's disk is full or too slow; try again later");
}

uint64_t vx_saving_ask(vx_game *game) {
    return ++game->saving.saves_asked;
}

vx_err vx_saving_check(const vx_game *game, uint64_t ticket) {
    const vx_saving *saving = &game->saving;
    bool committed = saving->saves_committed >= ticket;
    if (committed && saving->status.durable >= saving->save_batch)
        return VX_OK;
    if (committed && saving->status.failing)
        return vx_fail(VX_ERR_IO, "%s", saving->status.message);
    return vx_fail(VX_ERR_BUSY, "the save is waiting for the disk");
}

#include "server/game/saving.h"

#include "core/dates.h"
#include "core/log.h"
#include "server/accounts/audit.h"
#include "server/game/game.h"
#include "server/game/player_saving.h"
#include "world/storage/journal.h"

/* Does a step's share of the full save that was asked for. True if that completes it. */
static bool save_some(vx_common *common) {
    vx_saving *saving = &common->saving;
    if (saving->saves_committed == saving->saves_asked)
        return false;
    if (saving->saves_begun == saving->saves_committed) {
        saving->saves_begun = saving->saves_asked;
        VX_EACH (game, &common->games)
            (*game)->actors_left = (*game)->chunks_left = SIZE_MAX;
    }
    /* Many small worlds together do about the share of one. */
    size_t work = 0;
    VX_EACH (each, &common->games) {
        vx_game *game = *each;
        if (!game->actors_left && !game->chunks_left)
            continue;
        if (work >= VX_ACTORS_PER_STEP)
            return false;
        work += vx_game_level(game)->actors.count +
                vx_loader_stats_of(game->loader).unsaved *
                    (VX_ACTORS_PER_STEP / VX_CHUNKS_FLUSHED_PER_STEP);
        if (!vx_actor_store_flush_some(game->actor_store, &game->actors_left) ||
            !vx_loader_flush_some(game->loader, &game->chunks_left))
            return false;
    }
    VX_EACH (game, &common->games)
        vx_avatars_save_all(*game);
    return true;
}

/* Last before a commit. Actors that are unloaded run mods' code, which may move items to or from a
 * player, or an actor of another world. */
static void save_changes(vx_common *common) {
    enum { MAX_ROUNDS = 16 };
    bool wrote = common->games.count > 1;
    for (int round = 0; wrote && round < MAX_ROUNDS; round++) {
        wrote = false;
        VX_EACH (game, &common->games)
            wrote |= vx_actor_store_write_changes((*game)->actor_store);
    }
    VX_EACH (game, &common->games)
        vx_avatars_save_due(*game);
}

/* `whole` if it ends a full save. */
static void commit(vx_common *common, bool whole) {
    vx_saving *saving = &common->saving;
    vx_save_settings *settings = vx_save_settings_of(common->save);
    settings->tick = common->tick;
    settings->next_actor_id = common->definitions.factory.next_id;
    VX_EACH (game, &common->games)
        vx_block_inventories_save(&(*game)->active_blocks.inventories);
    uint64_t batch = vx_save_commit(common->save);
    if (batch != saving->status.committed) {
        saving->committed_at_ms = vx_common_ms(common);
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

static void time_commits(vx_common *common, uint64_t durable_before) {
    vx_saving *saving = &common->saving;
    for (uint64_t batch = durable_before + 1; batch <= saving->status.durable; batch++) {
        uint64_t committed_ms = saving->commit_times_ms[batch % VX_TIMED_COMMITS];
        if (committed_ms) /* those of the start-up are not timed */
            vx_histogram_add(&saving->commit_delays, (vx_common_ms(common) - committed_ms) * 1000);
    }
}

bool vx_saving_is_full(void *host) {
    const vx_common *common = host;
    return vx_tape_observe(common->tape, VX_VALUE_DISK_FULL,
                           vx_store_full(vx_common_store(common)));
}

/* A replay goes by the recorded run's disk, and not by its own. */
static vx_store_status poll_disk(vx_common *common) {
    vx_tape *tape = common->tape;
    vx_store_status disk = vx_store_poll(vx_common_store(common));
    const uint64_t waiting =
        vx_tape_observe(tape, VX_VALUE_BATCHES_WAITING, disk.committed - disk.durable);
    disk.durable = disk.committed - VX_MIN(waiting, disk.committed - common->saving.status.durable);
    disk.full = vx_tape_observe(tape, VX_VALUE_DISK_FULL, disk.full);
    const uint64_t failure =
        vx_tape_observe(tape, VX_VALUE_DISK_FAILING, (unsigned)disk.failing + disk.damaged);
    disk.failing = failure > 0;
    disk.damaged = failure > 1;
    return disk;
}

static void watch_disk(vx_common *common) {
    vx_store_status before = common->saving.status;
    vx_store_status now = common->saving.status = poll_disk(common);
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
    time_commits(common, before.durable);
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

static void follow_clock(vx_common *common) {
    vx_world_clock *clock = &vx_save_settings_of(common->save)->clock;
    const uint64_t last_ms = common->saving.clock_followed_ms, now_ms = vx_common_ms(common);
    const bool was_doubted = last_ms && clock->offset_ms;
    vx_clock_follow(clock, common->now->unix_ms, last_ms ? (int64_t)(now_ms - last_ms) : 0);
    common->saving.clock_followed_ms = now_ms;
    char wall[VX_DATE_TEXT_SIZE], trusted[VX_DATE_TEXT_SIZE];
    if (clock->offset_ms && !was_doubted)
        vx_log_warning(
            "the clock says %s, and this world was last at %s. If that is wrong, set the "
            "clock: nothing is deleted by it until the server has run with it for %d days",
            vx_date_text(common->now->unix_ms, wall), vx_date_text(clock->trusted_ms, trusted),
            VX_CLOCK_DOUBTED_DAYS);
    if (was_doubted && !clock->offset_ms)
        vx_log_info("the clock is believed again");
}

void vx_saving_step(vx_common *common) {
    const vx_saving *saving = &common->saving;
    follow_clock(common);
    const bool whole = save_some(common);
    save_changes(common);
    if (whole ||
        vx_common_ms(common) - saving->committed_at_ms >= (uint64_t)*common->settings->commit_ms)
        commit(common, whole);
    watch_disk(common);
}

void vx_saving_hurry(vx_common *common) {
    common->saving.committed_at_ms = vx_common_ms(common) - (uint64_t)*common->settings->commit_ms;
}

vx_err vx_saving_finish(vx_common *common) {
    common->saving.saves_begun = common->saving.saves_committed; /* one under way starts anew */
    vx_saving_ask(common);
    while (!save_some(common))
        continue;
    save_changes(common);
    commit(common, true);
    VX_TRY(vx_store_sync(vx_common_store(common)));
    watch_disk(common);
    return VX_OK;
}

vx_err vx_saving_check_room(const vx_game *game) {
    if (!game->common->saving.status.full)
        return VX_OK;
    if (game->common->saving.status.damaged)
        return vx_fail(VX_ERR_BUSY,
                       "the world is damaged and cannot be saved; tell the server's admin");
    return vx_fail(VX_ERR_BUSY, "the server's disk is full or too slow; try again later");
}

uint64_t vx_saving_ask(vx_common *common) {
    return ++common->saving.saves_asked;
}

vx_err vx_saving_check(const vx_common *common, uint64_t ticket) {
    const vx_saving *saving = &common->saving;
    bool committed = saving->saves_committed >= ticket;
    if (committed && saving->status.durable >= saving->save_batch)
        return VX_OK;
    if (committed && saving->status.failing)
        return vx_fail(VX_ERR_IO, "%s", saving->status.message);
    return vx_fail(VX_ERR_BUSY, "the save is waiting for the disk");
}

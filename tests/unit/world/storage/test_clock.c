#include "core/dates.h"
#include "support/test.h"
#include "world/storage/journal.h"

#define HOUR INT64_C(3600000)
#define DAY VX_MS_PER_DAY
#define TODAY (20000 * DAY)

enum { KEPT_DAYS = 30 };

/* A server that makes one edit an hour. An edit's tick is its true hour. */
typedef struct server {
    vx_journal journal;
    vx_world_clock clock;
    int64_t now_ms, error_ms;
} server;

static server start(void) {
    vx_store_def def = vx_store_def_default();
    def.directory = test_scratch_dir();
    def.threadless = true;
    vx_store *store = NULL;
    assert_ok(vx_store_open(&def, &store));
    server self = {.now_ms = TODAY};
    assert_ok(vx_journal_open(store, &self.journal));
    return self;
}

static void stop(server *self) {
    assert_ok(vx_store_close(self->journal.store));
    vx_journal_close(&self->journal);
}

static void run_hours(server *self, int hours) {
    vx_store *store = self->journal.store;
    for (int hour = 0; hour < hours; hour++) {
        self->now_ms += HOUR;
        const int64_t wall_ms = self->now_ms + self->error_ms;
        vx_clock_follow(&self->clock, wall_ms, HOUR);
        vx_journal_follow_clock(&self->journal, &self->clock, wall_ms);
        vx_journal_append(&self->journal, (vx_moment){(uint64_t)(self->now_ms / HOUR), wall_ms},
                          &(vx_block_change){0}, 1, (vx_bytes){0});
        vx_journal_set_checkpoint(&self->journal, self->journal.next_stamp);
        vx_journal_expire(&self->journal,
                          vx_clock_earliest(&self->clock, wall_ms) - KEPT_DAYS * DAY);
        if (hour % 120 == 119 || hour == hours - 1) {
            vx_store_commit(store);
            assert_ok(vx_store_sync(store));
        }
    }
    vx_journal_close(&self->journal);
    assert_ok(vx_journal_open(store, &self->journal));
}

static vx_err note_oldest(void *user, vx_moment moment, vx_block_change change) {
    (void)change;
    *(int64_t *)user = VX_MIN(*(int64_t *)user, (int64_t)moment.tick * HOUR);
    return VX_OK;
}

static int64_t days_of_history(const server *self) {
    int64_t oldest_ms = self->now_ms;
    assert_ok(vx_journal_read(self->journal.store, 0, note_oldest, &oldest_ms));
    return (self->now_ms - oldest_ms + DAY / 2) / DAY;
}

TEST(history_has_its_length_during_and_after_a_wrong_clock) {
    const int64_t errors[] = {0, 400 * DAY, 10 * DAY, 30000 * DAY, -400 * DAY, -TODAY + DAY};
    for (size_t i = 0; i < VX_COUNT(errors); i++) {
        server self = start();
        run_hours(&self, 35 * 24);
        self.error_ms = errors[i];
        run_hours(&self, 48);
        assert_in_range(days_of_history(&self), KEPT_DAYS, KEPT_DAYS + 2);
        self.error_ms = 0;
        for (int week = 0; week < 7; week++) {
            run_hours(&self, 7 * 24);
            assert_in_range(days_of_history(&self), KEPT_DAYS, KEPT_DAYS + 2);
        }
        stop(&self);
    }
}

TEST(a_clock_that_was_far_behind_for_a_week_erases_nothing_when_it_is_set) {
    server self = start();
    run_hours(&self, 10 * 24);
    self.error_ms = -9000 * DAY;
    run_hours(&self, 7 * 24);
    self.error_ms = 0;
    run_hours(&self, 7 * 24);
    assert_int_equal(days_of_history(&self), 24);
    stop(&self);
}

TEST(a_long_stop_is_believed_after_three_days_of_running) {
    server self = start();
    run_hours(&self, 24);
    self.now_ms += 400 * DAY;
    run_hours(&self, 70);
    assert_int_equal(days_of_history(&self), 404);
    run_hours(&self, 4);
    assert_int_equal(days_of_history(&self), 3);
    stop(&self);
}

TEST(a_server_that_is_only_on_at_weekends_comes_to_believe_its_clock) {
    vx_world_clock clock = {.trusted_ms = TODAY};
    int64_t now_ms = TODAY;
    for (int week = 0; week < 9; week++) {
        vx_clock_follow(&clock, now_ms += 7 * DAY, 0);
        assert_true(clock.trusted_ms < now_ms);
        vx_clock_follow(&clock, now_ms += 8 * HOUR, 8 * HOUR);
    }
    assert_int_equal(clock.trusted_ms, now_ms);
}

TEST(a_wrong_clock_gains_nothing_from_the_days_since_a_long_stop) {
    vx_world_clock clock = {.trusted_ms = TODAY};
    vx_clock_follow(&clock, TODAY + 12 * DAY, 2 * DAY);
    vx_clock_follow(&clock, TODAY + 412 * DAY, 0);
    vx_clock_follow(&clock, TODAY + 414 * DAY, 2 * DAY);
    assert_int_equal(clock.trusted_ms, TODAY + 4 * DAY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(history_has_its_length_during_and_after_a_wrong_clock),
        cmocka_unit_test(a_clock_that_was_far_behind_for_a_week_erases_nothing_when_it_is_set),
        cmocka_unit_test(a_long_stop_is_believed_after_three_days_of_running),
        cmocka_unit_test(a_server_that_is_only_on_at_weekends_comes_to_believe_its_clock),
        cmocka_unit_test(a_wrong_clock_gains_nothing_from_the_days_since_a_long_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

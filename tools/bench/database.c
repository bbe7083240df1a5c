/* What a cluster costs its database: for each member, each transfer and each line of chat. */
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "bot/bot.h"
#include "daemon.h"
#include "member.h"
#include "server/database/values.h"

enum {
    MAX_MEMBERS = 900,
    PLAYERS_PER_MEMBER = 100,
    QUICK_PLAYERS_PER_MEMBER = 10,
    ERRANDS_PER_SECOND = 20,
    SATURATING_PER_MEMBER = 2, /* transfers under way */
    PATIENCE_MS = 60000,
    POLL_MS = 2,
};

typedef struct usage {
    double seconds, cpu_seconds, transactions, wal_bytes, errands;
} usage;

typedef struct bench {
    vx_simulation simulation;
    vx_pq_connection observer;
    uint64_t errands_given;
    double seconds;
    usage idle;
} bench;

/* The CPU time is that of PostgreSQL's processes, so it must be on this machine. */
static vx_err read_usage(bench *self, usage *now) {
    static const vx_pq_statement statement = {
        .sql = "SELECT pid, (pg_current_wal_insert_lsn() - '0/0')::float8 FROM pg_stat_activity "
               "WHERE datname IS NULL OR usename = current_user"};
    *now = (usage){.seconds = (double)vx_pq_connection_now_ms() / 1000,
                   .transactions = (double)self->simulation.transactions,
                   .errands = (double)self->simulation.errands_done};
    vx_writer answer = {0};
    vx_err err = vx_pq_connection_run(&self->observer, &statement, 1, &answer);
    vx_sql_rows rows = vx_sql_rows_of(vx_writer_bytes(&answer));
    while (!err && vx_sql_next_row(&rows)) {
        const pid_t process = (pid_t)vx_sql_get_int(&rows, 1, INT32_MAX);
        now->cpu_seconds += vx_bench_process_cpu_seconds(process);
        now->wal_bytes = vx_sql_get_float(&rows);
        err = vx_sql_check(&rows);
    }
    vx_writer_free(&answer);
    return err;
}

static usage less(usage all, usage part, double times) {
    return (usage){all.seconds - part.seconds * times, all.cpu_seconds - part.cpu_seconds * times,
                   all.transactions - part.transactions * times,
                   all.wal_bytes - part.wal_bytes * times, all.errands - part.errands * times};
}

static void print_each(usage used, const char *name, double count) {
    printf("%s_cpu_ms %.3f\n", name, used.cpu_seconds * 1000 / count);
    printf("%s_transactions %.1f\n", name, used.transactions / count);
    printf("%s_wal_bytes %.0f\n", name, used.wal_bytes / count);
}

static vx_err pause_until(const bench *self, uint64_t deadline_ms) {
    uv_sleep(POLL_MS);
    if (self->simulation.failed || vx_bot_interrupted())
        return vx_fail(VX_ERR_CANCELLED, "interrupted");
    return vx_pq_connection_now_ms() < deadline_ms
               ? VX_OK
               : vx_fail(VX_ERR_TIMEOUT, "the members did not finish within %d s",
                         PATIENCE_MS / 1000);
}

/* Hands out errands for a while, `per_second` of them but with at most `most_open` under way, and
 * waits for the last. */
static vx_err measure(bench *self, vx_errand_kind kind, double per_second, uint64_t most_open,
                      usage *used) {
    vx_simulation *simulation = &self->simulation;
    usage before;
    VX_TRY(read_usage(self, &before));
    const uint64_t began_ms = vx_pq_connection_now_ms(), first = self->errands_given;
    const uint64_t deadline_ms = began_ms + (uint64_t)(self->seconds * 1000) + PATIENCE_MS;
    for (uint64_t now_ms = began_ms; now_ms < deadline_ms - PATIENCE_MS;
         now_ms = vx_pq_connection_now_ms()) {
        const double seconds = (double)(now_ms - began_ms) / 1000;
        while ((double)(self->errands_given - first) < (seconds + 1e-3) * per_second &&
               self->errands_given - simulation->errands_done < most_open)
            simulation->members[self->errands_given++ % simulation->member_count].errands[kind]++;
        VX_TRY(pause_until(self, deadline_ms));
    }
    while (simulation->errands_done < self->errands_given)
        VX_TRY(pause_until(self, deadline_ms));
    VX_TRY(read_usage(self, used));
    *used = less(*used, before, 1);
    return VX_OK;
}

/* Prints what each costs beyond idle members. */
static vx_err measure_errands(bench *self, vx_errand_kind kind, const char *name,
                              double per_second) {
    usage used;
    VX_TRY(measure(self, kind, per_second,
                   (uint64_t)self->simulation.member_count * SATURATING_PER_MEMBER, &used));
    printf("%s_count %.0f\n", name, used.errands);
    printf("%ss_per_s %.1f\n", name, used.errands / used.seconds);
    printf("%s_database_cores %.2f\n", name, used.cpu_seconds / used.seconds);
    print_each(less(used, self->idle, used.seconds / self->idle.seconds), name, used.errands);
    return VX_OK;
}

static vx_err measure_all(bench *self) {
    const vx_simulation *simulation = &self->simulation;
    const uint64_t deadline_ms = vx_pq_connection_now_ms() + PATIENCE_MS;
    while (simulation->seated < simulation->player_count)
        VX_TRY(pause_until(self, deadline_ms));
    printf("members %u\nplayers %u\n", simulation->member_count, simulation->player_count);
    /* As autovacuum would have by the time that a cluster is this full. */
    VX_TRY(vx_pq_connection_run_script(&self->observer, "ANALYZE"));
    VX_TRY(measure(self, VX_ERRAND_CHAT, 0, 0, &self->idle));
    print_each(self->idle, "member_s", self->idle.seconds * simulation->member_count);
    VX_TRY(measure_errands(self, VX_ERRAND_TRANSFER, "transfer", ERRANDS_PER_SECOND));
    VX_TRY(measure_errands(self, VX_ERRAND_GROUP_TRANSFER, "group_transfer", ERRANDS_PER_SECOND));
    VX_TRY(measure_errands(self, VX_ERRAND_CHAT, "chat_line", ERRANDS_PER_SECOND / 4.0));
    return measure_errands(self, VX_ERRAND_TRANSFER, "saturated_transfer", INFINITY);
}

static vx_err simulate(bench *self) {
    vx_simulation *simulation = &self->simulation;
    for (uint32_t i = 0; i < simulation->member_count; i++) {
        vx_simulated_member *member = &simulation->members[i];
        member->simulation = simulation;
        member->number = i;
        snprintf(member->name, sizeof member->name, "s%u", i);
        snprintf(member->group, sizeof member->group, "g%u", i / VX_MEMBERS_PER_GROUP);
    }
    uint32_t started = 0;
    while (started < simulation->member_count &&
           !uv_thread_create(&simulation->members[started].thread, vx_simulated_member_run,
                             &simulation->members[started]))
        started++;
    vx_err err = started == simulation->member_count ? measure_all(self)
                                                     : vx_fail(VX_ERR_IO, "cannot start a thread");
    simulation->stopping = true;
    for (uint32_t i = 0; i < started; i++) {
        vx_simulated_member *member = &simulation->members[i];
        uv_thread_join(&member->thread);
        if (*member->failure)
            err = vx_fail(VX_ERR_IO, "%s: %s", member->name, member->failure);
    }
    return err;
}

/* A real server makes them. */
static vx_err make_tables(const vx_args *args, bench *self, const char *connection) {
    static const vx_pq_statement probe = {.sql = "SELECT 1 / count(*) FROM voxeld.members"};
    char *folder;
    VX_TRY(vx_bench_make_folder(&folder));
    char *database = vx_format("cluster.database=%s", connection);
    const vx_bench_daemon_def def = {folder, VX_WORDS(database, "cluster.name=founder"),
                                     VX_BENCH_NO_MOD};
    vx_bench_daemon daemon = {0};
    vx_writer answer = {0};
    const uint64_t deadline_ms = vx_pq_connection_now_ms() + PATIENCE_MS;
    vx_err err = vx_bench_daemon_start(args, &def, &daemon);
    while (!err && vx_pq_connection_run(&self->observer, &probe, 1, &answer))
        err = pause_until(self, deadline_ms);
    err = vx_bench_daemon_stop(&daemon, err);
    vx_bench_take_cores(UINT32_MAX);
    vx_writer_free(&answer);
    vx_bench_remove_folder(folder);
    free(database);
    return err;
}

static vx_err connect_and_simulate(const vx_args *args, bench *self, const char *connection) {
    vx_database_target *target = &self->simulation.target;
    VX_TRY(vx_database_target_parse(target, connection, NULL));
    if (!target->is_local)
        return vx_fail(VX_ERR_USAGE, "--database must be on this machine");
    self->observer = (vx_pq_connection){.pq = &target->pq, .alarm = -1};
    VX_TRY(vx_database_target_connect(target, &self->observer.link));
    vx_err err = vx_pq_connection_begin(&self->observer);
    if (!err)
        err = vx_pq_connection_run_script(&self->observer, "SET idle_session_timeout = 0");
    if (!err)
        err = make_tables(args, self, connection);
    if (!err)
        err = simulate(self);
    vx_pq_connection_close(&self->observer);
    return err;
}

vx_err vx_bench_database(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){100, 6}, (vx_bench_size){4, 0.5}, MAX_MEMBERS,
                              &size));
    const char *connection = vx_args_string(args, "database", NULL);
    if (!connection)
        return vx_fail(VX_ERR_USAGE, "this benchmark needs --database");
    const uint32_t players =
        size.count * (vx_args_has(args, "quick") ? QUICK_PLAYERS_PER_MEMBER : PLAYERS_PER_MEMBER);
    bench self = {.simulation = {.members = vx_alloc(size.count, sizeof(vx_simulated_member)),
                                 .players = vx_alloc(players, sizeof(vx_simulated_player)),
                                 .member_count = size.count,
                                 .player_count = players},
                  .seconds = size.seconds};
    const vx_err err = connect_and_simulate(args, &self, connection);
    vx_database_target_free(&self.simulation.target);
    free(self.simulation.members);
    free(self.simulation.players);
    return err;
}

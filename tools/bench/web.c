/* What open consoles cost a daemon that is full of players, and how soon the map shows things. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "console.h"
#include "core/text.h"
#include "core/thread.h"
#include "players.h"

enum {
    CONSOLES = 20,
    QUICK_CONSOLES = 4,
    ROUNDS = 5, /* each without consoles and with them */
    EDITS = 5,
    EDIT_PATIENCE_MS = 60000,
    FAR = 20000, /* from every bot, so that only this benchmark's edits change the tile */
    MAX_PLAYERS = 3900,
};

static vx_err make_caller(vx_bench_session *session, const vx_bench_daemon *web, const char *name,
                          vx_bench_caller *caller) {
    json_t *made;
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("token", "create", name, "admin"), &made));
    vx_text_copy(caller->token, sizeof caller->token,
                 json_string_value(json_object_get(made, "token")));
    json_decref(made);
    caller->port = (uint16_t)strtoul(strrchr(web->address, ':') + 1, NULL, 10);
    return VX_OK;
}

/* ---- The map ---- */

typedef struct map_times {
    vx_bench_caller caller;
    uint64_t first_screen_ms, worst_edit_ms;
    vx_err err;
    char failure[VX_ERROR_MESSAGE_SIZE];
    atomic_bool done;
} map_times;

static vx_err time_first_screen(map_times *times) {
    static const char *const files[] = {"/pages/map.js", "/pages/map.css",
                                        "/lib/leaflet/leaflet.min.js", "/lib/leaflet/leaflet.css"};
    const uint64_t began_ms = vx_bot_now_ms();
    vx_bench_reply reply = {0};
    vx_map_screen screen;
    vx_err err = VX_OK;
    for (size_t i = 0; !err && i < VX_COUNT(files); i++)
        err = vx_bench_http(&times->caller, files[i], NULL, NULL, &reply);
    vx_writer_free(&reply.all);
    VX_TRY(err);
    VX_TRY(vx_map_screen_open(&screen, &times->caller, NULL));
    times->first_screen_ms = vx_bot_now_ms() - began_ms;
    return VX_OK;
}

/* Each edit follows the showing of the last, so it has just missed a publication. */
static vx_err time_edits(map_times *times, int edits) {
    vx_map_screen screen;
    VX_TRY(vx_map_screen_open(&screen, &times->caller, &(vx_ivec3){{FAR, 0, FAR}}));
    const vx_screen_tile *tile = &screen.tiles[VX_COUNT(screen.tiles) / 2];
    for (int i = 0; i < edits; i++) {
        char line[80];
        const uint64_t began_ms = vx_bot_now_ms(), before = tile->picture;
        snprintf(line, sizeof line, "setblock %d 0 %d base:lamp", FAR + i, FAR);
        VX_TRY(vx_bench_http_command(&times->caller, line, NULL));
        for (unsigned wait_ms = 0; tile->picture == before;) {
            if (vx_bot_now_ms() - began_ms > EDIT_PATIENCE_MS)
                return vx_fail(VX_ERR_TIMEOUT, "an edit did not show on the map");
            usleep(wait_ms * 1000);
            VX_TRY(vx_map_screen_follow(&screen, &wait_ms));
        }
        times->worst_edit_ms = VX_MAX(times->worst_edit_ms, vx_bot_now_ms() - began_ms);
    }
    return VX_OK;
}

static void *time_map(void *argument) {
    map_times *times = argument;
    if ((times->err = time_first_screen(times)) || (times->err = time_edits(times, EDITS)))
        vx_text_copy(times->failure, sizeof times->failure, vx_error_message());
    times->done = true;
    return NULL;
}

static vx_err measure_map(vx_bench_session *session, const vx_bench_daemon *web) {
    map_times times = {0};
    pthread_t thread;
    VX_TRY(make_caller(session, web, "map", &times.caller));
    VX_TRY(vx_thread_start(&thread, "map", time_map, &times));
    vx_err err = VX_OK;
    while (!err && !times.done)
        err = vx_bench_session_play(session, 0.1);
    pthread_join(thread, NULL);
    VX_TRY(err);
    if (times.err)
        return vx_fail(times.err, "%s", times.failure);
    printf("map_first_screen_ms %u\n", (unsigned)times.first_screen_ms);
    printf("map_edit_shown_worst_ms %u\n", (unsigned)times.worst_edit_ms);
    return VX_OK;
}

/* ---- Open consoles ---- */

typedef struct side {
    double step_us[ROUNDS]; /* CPU of all the daemon's threads */
    double late_steps, skipped_steps, worst_step_ms, seconds, web_cpu_seconds;
} side;

static vx_err take_late_steps(vx_bench_session *session, double *count) {
    json_t *figures;
    VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("late-steps"), &figures));
    *count = vx_bench_figure(figures, "late_steps");
    json_decref(figures);
    return VX_OK;
}

static vx_err measure(vx_bench_session *session, const vx_bench_daemon *web, double seconds,
                      int round, side *figures) {
    double late_before, late_after;
    VX_TRY(take_late_steps(session, &late_before));
    figures->web_cpu_seconds -= vx_bench_process_cpu_seconds(web->process);
    VX_TRY(vx_bench_session_begin(session, seconds));
    VX_TRY(vx_bench_session_end(session));
    figures->web_cpu_seconds += vx_bench_process_cpu_seconds(web->process);
    VX_TRY(take_late_steps(session, &late_after));
    const json_t *profile = session->profile;
    figures->step_us[round] =
        vx_bench_figure(profile, "process_cpu_s") * 1e6 / vx_bench_figure(profile, "steps");
    figures->late_steps += late_after - late_before;
    figures->skipped_steps += vx_bench_figure(profile, "steps_skipped");
    figures->worst_step_ms =
        fmax(figures->worst_step_ms, vx_bench_figure(profile, "step_cpu_ms.worst"));
    figures->seconds += session->seconds;
    return VX_OK;
}

typedef struct traffic {
    double commands, tiles, event_bytes;
} traffic;

static vx_err measure_open(vx_bench_session *session, const vx_bench_daemon *web,
                           vx_bench_console *consoles, size_t count, double seconds, int round,
                           side *figures, traffic *sent) {
    vx_err err = VX_OK;
    size_t opened = 0;
    while (opened < count && !(err = vx_bench_console_open(&consoles[opened])))
        opened++;
    for (size_t i = 0; i < opened; i++)
        while (!err && !consoles[i].loaded)
            err = vx_bench_session_play(session, 0.1);
    if (!err)
        err = vx_bench_session_ask(session, VX_WORDS("say", "the consoles are open"), NULL);
    if (!err)
        err = measure(session, web, seconds, round, figures);
    for (size_t i = 0; i < opened; i++)
        consoles[i].closing = true;
    for (vx_bench_console *each = consoles; each < consoles + opened; each++) {
        const vx_err closed = vx_bench_console_close(each);
        err = err ? err : closed;
        sent->commands += each->commands;
        sent->tiles += each->screen.new_tiles;
        sent->event_bytes += (double)each->event_bytes;
    }
    return err;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

static void print_side(side *figures, int rounds, const char *prefix) {
    printf("%scpu_us_per_step %.0f\n", prefix, median(figures->step_us, rounds));
    printf("%slate_steps %.0f\n", prefix, figures->late_steps);
    printf("%ssteps_skipped %.0f\n", prefix, figures->skipped_steps);
    printf("%sstep_cpu_worst_ms %.2f\n", prefix, figures->worst_step_ms);
    printf("%sweb_cpu_share %.4f\n", prefix, figures->web_cpu_seconds / figures->seconds);
}

static vx_err measure_consoles(vx_bench_session *session, const vx_bench_daemon *web,
                               vx_bench_console *consoles, double seconds) {
    const size_t count = session->quick ? QUICK_CONSOLES : CONSOLES;
    const int rounds = session->quick ? 1 : ROUNDS;
    for (unsigned i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "console-%u", i);
        consoles[i].number = i;
        VX_TRY(make_caller(session, web, name, &consoles[i].caller));
    }
    side closed = {0}, open = {0};
    traffic sent = {0};
    double added_pct[ROUNDS];
    for (int round = 0; round < rounds; round++) {
        VX_TRY(vx_bench_session_play(session, 1)); /* the daemon notices that they have left */
        VX_TRY(measure(session, web, seconds, round, &closed));
        VX_TRY(measure_open(session, web, consoles, count, seconds, round, &open, &sent));
        added_pct[round] = 100 * (open.step_us[round] / closed.step_us[round] - 1);
    }
    printf("players %u\nconsoles %zu\n", session->witness_count, count);
    printf("commands_per_s %.2f\n", sent.commands / open.seconds);
    printf("new_tiles_per_s %.2f\n", sent.tiles / open.seconds);
    printf("event_bytes_per_s %.0f\n", sent.event_bytes / open.seconds);
    /* Of the last round, to tell the drawing of tiles from the loop's work. */
    vx_thread_times_print(&session->threads, "open_",
                          open.step_us[rounds - 1] / session->witness_count);
    print_side(&closed, rounds, "closed_");
    print_side(&open, rounds, "open_");
    printf("added_cpu_pct %.2f\n", median(added_pct, rounds));
    printf("added_cpu_least_pct %.2f\nadded_cpu_most_pct %.2f\n", added_pct[0],
           added_pct[rounds - 1]);
    return vx_bench_session_check(session);
}

vx_err vx_bench_web(const vx_args *args) {
    vx_bench_size size;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){500, 10}, (vx_bench_size){4, 2}, MAX_PLAYERS,
                              &size));
    vx_bench_session *session;
    vx_bench_daemon web = {0};
    vx_bench_console *consoles = vx_alloc(CONSOLES, sizeof *consoles);
    char *folder = NULL;
    vx_err err = vx_bench_players_open(args, size.count, 1, VX_BENCH_MOD, &session);
    if (!err && !(err = vx_bench_make_folder(&folder)) &&
        !(err = vx_bench_web_start(args, &session->daemon, folder, &web)) &&
        !(err = vx_bench_players_arrive(session, size, &vx_build_scenario)) &&
        !(err = measure_map(session, &web)))
        err = measure_consoles(session, &web, consoles, size.seconds);
    err = vx_bench_session_close(session, vx_bench_daemon_stop(&web, err));
    vx_bench_remove_folder(folder);
    free(consoles);
    return err;
}

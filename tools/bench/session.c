#include "session.h"

#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "client/state.h"
#include "core/number.h"
#include "core/text.h"

enum {
    TIMEOUT_MS = 60000,
    SETTLE_SECONDS = 90,
    /* A bot that roams keeps getting a little terrain. */
    SETTLED_CHUNK_BYTES_PER_S = 8000,
    /* Of the steps that the server took. */
    LEAST_INPUT_PERCENT = 95,
    LEAST_DECODED_PERCENT = 80,
    LEAST_QUICK_PERCENT = 10, /* of both, in a run that only shows that it works */
};

static void time_inputs(vx_bench_session *session, vx_bot_observations *witness,
                        const vx_client_player *player, uint64_t now_ms) {
    uint64_t oldest = player->confirmed_step - VX_MIN(player->confirmed_step, VX_TIMED_INPUTS / 2);
    for (uint64_t step = VX_MAX(witness->confirmed_step, oldest) + 1;
         step <= player->confirmed_step; step++) {
        uint64_t *taken_ms = &witness->input_ms[step % VX_TIMED_INPUTS];
        if (*taken_ms)
            vx_spread_add(&session->input_delays, now_ms - *taken_ms);
        *taken_ms = 0;
    }
    witness->confirmed_step = player->confirmed_step;
    witness->input_ms[(player->step + 1) % VX_TIMED_INPUTS] = now_ms;
}

static void watch(void *user, const vx_swarm_member *member, const vx_client_player *player) {
    vx_bench_session *session = user;
    size_t index = (size_t)(member - session->swarm.members);
    if (index >= session->witness_count)
        return;
    vx_bot_observations *witness = &session->witnesses[index];
    const vx_client *client = member->client;
    time_inputs(session, witness, player, client->now_ms);
    if (client->stats.snapshots == witness->snapshots)
        return;
    if (witness->snapshot_ms)
        vx_spread_add(&session->snapshot_gaps, client->now_ms - witness->snapshot_ms);
    witness->snapshots = client->stats.snapshots;
    witness->snapshot_ms = client->now_ms;
    if (session->on_snapshot)
        session->on_snapshot(session->user, index);
}

vx_err vx_bench_session_open(const vx_args *args, const char *const *settings, vx_bench_mods mods,
                             uint32_t max_bots, vx_bench_session **opened) {
    vx_bench_session *session = *opened = VX_NEW(vx_bench_session);
    session->quick = vx_args_has(args, "quick");
    session->witnesses = vx_alloc(max_bots, sizeof *session->witnesses);
    session->bots = (vx_bot_options){
        .server = session->daemon.address, .name = "bot", .timeout_ms = TIMEOUT_MS, .seed = 1};
    vx_keypair_generate(&session->bots.keys);
    vx_swarm_open(&session->swarm, &session->bots, max_bots);
    session->swarm.crowd.user = session;
    VX_TRY(vx_bench_make_folder(&session->folder));
    return vx_bench_daemon_start(args, &(vx_bench_daemon_def){session->folder, settings, mods},
                                 &session->daemon);
}

vx_err vx_bench_session_close(vx_bench_session *session, vx_err err) {
    char *message = vx_copy_string(vx_error_message());
    session->swarm.crowd.watch = NULL;
    vx_swarm_close(&session->swarm);
    vx_error_set("%s", message);
    free(message);
    err = vx_bench_daemon_stop(&session->daemon, err);
    vx_bench_remove_folder(session->folder);
    json_decref(session->profile);
    free(session->witnesses);
    free(session);
    return err;
}

static vx_err take_turn(vx_bench_session *session) {
    vx_swarm_turn(&session->swarm);
    return vx_bot_interrupted() ? vx_fail(VX_ERR_CANCELLED, "interrupted") : VX_OK;
}

static vx_err check_present(const vx_bench_session *session) {
    vx_swarm_tally tally = vx_swarm_count_up(&session->swarm);
    return vx_swarm_check(&tally, session->swarm.count);
}

vx_err vx_bench_session_join(vx_bench_session *session, uint32_t count, const vx_scenario *scenario,
                             uint32_t per_second) {
    VX_TRY(vx_swarm_join(&session->swarm, count, scenario, per_second));
    return vx_swarm_count_up(&session->swarm).connected < session->swarm.count
               ? check_present(session)
               : VX_OK;
}

vx_err vx_bench_session_play(vx_bench_session *session, double seconds) {
    const uint64_t end_ms = vx_bot_now_ms() + (uint64_t)(seconds * 1000);
    while (session->swarm.now_ms < end_ms)
        VX_TRY(take_turn(session));
    return VX_OK;
}

vx_err vx_bench_session_settle(vx_bench_session *session) {
    vx_client_stats before = {0};
    for (int i = 0; i < SETTLE_SECONDS; i++) {
        VX_TRY(vx_bench_session_play(session, 1));
        const vx_client_stats now = vx_swarm_count_up(&session->swarm).total;
        const uint64_t bots = session->swarm.count;
        if (i && now.chunk_bytes - before.chunk_bytes < SETTLED_CHUNK_BYTES_PER_S * bots &&
            now.actors_in_view <= before.actors_in_view + bots)
            return check_present(session);
        before = now;
    }
    return vx_fail(VX_ERR_TIMEOUT, "terrain or actors were still arriving after %d s",
                   SETTLE_SECONDS);
}

static vx_err await_answer(vx_bench_session *session, vx_bench_question *question,
                           json_t **answer) {
    while (!vx_bench_answered(question))
        VX_TRY(take_turn(session));
    return vx_bench_answer(question, answer);
}

vx_err vx_bench_session_ask(vx_bench_session *session, const char *const *words, json_t **answer) {
    vx_bench_question question;
    VX_TRY(vx_bench_pose(&session->daemon, words, &question));
    return await_answer(session, &question, answer);
}

vx_err vx_bench_session_ask_mod(vx_bench_session *session, const char *const *words,
                                json_t **figures) {
    json_t *answer;
    VX_TRY(vx_bench_session_ask(session, words, &answer));
    *figures = json_loads(json_string_value(json_object_get(answer, "text")), 0, NULL);
    json_decref(answer);
    return *figures ? VX_OK : vx_fail(VX_ERR_INVALID, "the answer to %s is no JSON", words[0]);
}

/* As UDP carries them, with ENet's headers and acknowledgements. */
static uint64_t bytes_received(const vx_swarm *swarm) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < swarm->hub_count; i++)
        bytes += swarm->hubs[i]->transport->counts.bytes_received;
    return bytes;
}

vx_err vx_bench_session_begin(vx_bench_session *session, double seconds) {
    char duration[32];
    snprintf(duration, sizeof duration, "%s", VX_NUMBER(seconds));
    VX_TRY(vx_bench_pose(&session->daemon, VX_WORDS("profile", duration, "totals"),
                         &session->question));
    session->witness_count = session->swarm.count;
    for (uint32_t i = 0; i < session->witness_count; i++) {
        vx_client_stats stats = vx_client_get_stats(session->swarm.members[i].client);
        session->witnesses[i] =
            (vx_bot_observations){.at_start = stats, .snapshots = stats.snapshots};
    }
    memset(&session->snapshot_gaps, 0, sizeof session->snapshot_gaps);
    memset(&session->input_delays, 0, sizeof session->input_delays);
    session->swarm.crowd.watch = watch;
    session->began_ms = vx_bot_now_ms();
    session->bytes_before = bytes_received(&session->swarm);
    session->bot_cpu_seconds = vx_bench_cpu_seconds();
    session->threads = vx_thread_times_of(session->daemon.process);
    return VX_OK;
}

double vx_bench_session_sum(const vx_bench_session *session, size_t offset) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < session->witness_count; i++) {
        uint64_t now, then;
        memcpy(&now, (const char *)&session->swarm.members[i].client->stats + offset, sizeof now);
        memcpy(&then, (const char *)&session->witnesses[i].at_start + offset, sizeof then);
        sum += now - then;
    }
    return (double)sum;
}

static double least_percent(const vx_bench_session *session, double usual) {
    return session->quick ? LEAST_QUICK_PERCENT : usual;
}

static vx_err check_witness(const vx_bench_session *session, uint32_t index) {
    const vx_client_stats *now = &session->swarm.members[index].client->stats;
    const vx_client_stats *then = &session->witnesses[index].at_start;
    double steps = vx_bench_figure(session->profile, "steps");
    double decoded = (double)(now->snapshots - now->snapshots_incomplete) -
                     (double)(then->snapshots - then->snapshots_incomplete);
    if (now->distance_moved == then->distance_moved)
        return vx_fail(VX_ERR_INVALID, "bot %u did not move", index + 1);
    if (!(decoded * 100 >= steps / 2 * least_percent(session, LEAST_DECODED_PERCENT)))
        return vx_fail(VX_ERR_INVALID, "bot %u decoded %.0f snapshots in %.0f steps", index + 1,
                       decoded, steps);
    return VX_OK;
}

static vx_err check_witnesses(const vx_bench_session *session) {
    for (uint32_t i = 0; i < session->witness_count; i++)
        VX_TRY(check_witness(session, i));
    double steps = vx_bench_figure(session->profile, "steps") * session->witness_count;
    if (!((double)session->input_delays.total * 100 >=
          steps * least_percent(session, LEAST_INPUT_PERCENT)))
        return vx_fail(VX_ERR_INVALID, "the bots are the limit: they steered %.0f%% of the steps",
                       (double)session->input_delays.total * 100 / steps);
    return VX_OK;
}

vx_err vx_bench_session_end(vx_bench_session *session) {
    json_decref(session->profile);
    session->profile = NULL;
    VX_TRY(await_answer(session, &session->question, &session->profile));
    session->swarm.crowd.watch = NULL;
    session->seconds = (double)(vx_bot_now_ms() - session->began_ms) / 1000;
    session->bot_cpu_seconds = vx_bench_cpu_seconds() - session->bot_cpu_seconds;
    session->threads = vx_thread_times_since(session->daemon.process, &session->threads);
    vx_text_copy(session->shortfall, sizeof session->shortfall,
                 check_witnesses(session) ? vx_error_message() : "");
    return check_present(session);
}

vx_err vx_bench_session_check(const vx_bench_session *session) {
    return session->shortfall[0] ? vx_fail(VX_ERR_INVALID, "%s", session->shortfall) : VX_OK;
}

static void print_traffic(const vx_bench_session *session, const char *prefix) {
    const double player_seconds = session->seconds * session->witness_count;
    const double all = (double)(bytes_received(&session->swarm) - session->bytes_before);
    const double headers = (all - vx_bench_session_gain(session, bytes_received)) / player_seconds;
    uint64_t most = 0;
    for (uint32_t i = 0; i < session->witness_count; i++) {
        const vx_client_stats *now = &session->swarm.members[i].client->stats;
        const vx_client_stats *then = &session->witnesses[i].at_start;
        most = VX_MAX(most, now->bytes_received - now->chunk_bytes -
                                (then->bytes_received - then->chunk_bytes));
    }
    printf("%sbytes_per_player_s %.0f\n", prefix, all / player_seconds);
    printf("%sterrain_bytes_per_player_s %.0f\n", prefix,
           vx_bench_session_gain(session, chunk_bytes) / player_seconds);
    printf("%smost_bytes_per_player_s_besides_terrain %.0f\n", prefix,
           (double)most / session->seconds + headers);
}

void vx_bench_session_print(const vx_bench_session *session, const char *prefix) {
    const double player_seconds = session->seconds * session->witness_count;
    vx_bench_print_steps(session->profile, prefix);
    printf("%sbot_cpu_share %.3f\n", prefix, session->bot_cpu_seconds / session->seconds);
    printf("%sinputs_per_player_s %.2f\n", prefix,
           (double)session->input_delays.total / player_seconds);
    printf("%ssnapshots_per_player_s %.2f\n", prefix,
           vx_bench_session_gain(session, snapshots) / player_seconds);
    printf("%sentries_per_snapshot %.1f\n", prefix,
           vx_bench_session_gain(session, snapshot_entries) /
               vx_bench_session_gain(session, snapshots));
    vx_spread_print(&session->snapshot_gaps, prefix, "snapshot_gap");
    vx_spread_print(&session->input_delays, prefix, "input_to_snapshot");
    /* Sockets are shared, so the bytes of those who came later cannot be told apart. */
    if (session->witness_count == session->swarm.count)
        print_traffic(session, prefix);
}

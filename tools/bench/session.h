/* The daemon on one core, bots on another, and what both see during a measured while. */
#pragma once

#include "bot/swarm.h"
#include "daemon.h"
#include "spread.h"

enum { VX_TIMED_INPUTS = 256 };

/* What one bot has seen lately. */
typedef struct vx_bot_observations {
    vx_client_stats at_start;
    uint64_t snapshots, snapshot_ms, confirmed_step;
    uint64_t input_ms[VX_TIMED_INPUTS]; /* by step */
} vx_bot_observations;

typedef struct vx_bench_session {
    char *folder;
    bool quick;
    bool dispersed; /* those who join travel on to other worlds */
    vx_bench_daemon daemon;
    vx_bot_options bots;
    vx_swarm swarm;
    /* Optional. While measuring, it runs when a witness has had a new snapshot. */
    void (*on_snapshot)(void *user, size_t member);
    void *user;

    /* The latest measurement. Its witnesses are the bots that had joined when it began. */
    vx_bot_observations *witnesses;
    uint32_t witness_count;
    vx_spread snapshot_gaps, input_delays;
    vx_bench_question question;
    json_t *profile;
    uint64_t began_ms, bytes_before;
    double seconds, bot_cpu_seconds;
    vx_thread_times threads;               /* the daemon's */
    char shortfall[VX_ERROR_MESSAGE_SIZE]; /* of the bots; empty if there was none */
} vx_bench_session;

/* The settings and mods are as for the daemon. Close it after a failure too. */
vx_err vx_bench_session_open(const vx_args *args, const char *const *settings, vx_bench_mods mods,
                             uint32_t max_bots, vx_bench_session **opened);
/* Returns `err` if that is a failure, and otherwise how the daemon ended. */
vx_err vx_bench_session_close(vx_bench_session *session, vx_err err);

/* Fails unless all get in. */
vx_err vx_bench_session_join(vx_bench_session *session, uint32_t count, const vx_scenario *scenario,
                             uint32_t per_second);
vx_err vx_bench_session_play(vx_bench_session *session, double seconds);
/* Plays until the bots hold the terrain and the actors around them. */
vx_err vx_bench_session_settle(vx_bench_session *session);
/* A command, while the bots play on. */
vx_err vx_bench_session_ask(vx_bench_session *session, const char *const *words, json_t **answer);
/* For a command of the bench mod whose text is JSON. The caller owns the figures. */
vx_err vx_bench_session_ask_mod(vx_bench_session *session, const char *const *words,
                                json_t **figures);

/* A measurement runs from the first of these until its time is up, which the second waits for. */
vx_err vx_bench_session_begin(vx_bench_session *session, double seconds);
vx_err vx_bench_session_end(vx_bench_session *session);
/* Fails unless every witness moved, sent its inputs and decoded its snapshots meanwhile. */
vx_err vx_bench_session_check(const vx_bench_session *session);
/* Prints the measurement, with `prefix` before each name. */
void vx_bench_session_print(const vx_bench_session *session, const char *prefix);
/* A member of vx_client_stats, summed over the witnesses since the measurement began. */
#define vx_bench_session_gain(session, member) \
    vx_bench_session_sum(session, offsetof(vx_client_stats, member))
double vx_bench_session_sum(const vx_bench_session *session, size_t offset);

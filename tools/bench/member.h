/* A simulated member of a cluster: a thread and a connection that run a server's statements, as
 * often as a server does, with no game behind them. */
#pragma once

#include <uv.h>

#include "core/array.h"
#include "server/database/connection.h"

typedef enum vx_errand_kind {
    VX_ERRAND_TRANSFER,       /* to a server by its name */
    VX_ERRAND_GROUP_TRANSFER, /* to the least full of a group */
    VX_ERRAND_CHAT,
} vx_errand_kind;

enum { VX_MEMBERS_PER_GROUP = 10, VX_MEMBER_CHORES = 8 };

typedef struct vx_simulated_player {
    _Atomic uint32_t claimant; /* the number, from 1, of the member at which they are logging in */
    _Atomic int64_t epoch;     /* their holder's */
} vx_simulated_player;

typedef struct vx_simulation {
    vx_database_target target;
    struct vx_simulated_member *members;
    vx_simulated_player *players;
    uint32_t member_count, player_count;
    _Atomic bool stopping, failed;
    _Atomic uint32_t seated; /* players who have made their first login */
    _Atomic uint64_t errands_done, transactions;
} vx_simulation;

typedef struct vx_simulated_member {
    vx_simulation *simulation;
    uint32_t number;
    uv_thread_t thread;
    char failure[VX_ERROR_MESSAGE_SIZE];     /* read it once the thread has ended */
    _Atomic uint32_t errands[3], logins_due; /* others add to them; the first is by kind */

    vx_pq_connection connection;
    vx_writer answer;
    char name[16], group[16];
    VX_ARRAY(uint32_t) idle; /* its players who are not about to leave */
    int64_t operations, generation, account_change, message;
    uint32_t present, told_present, turn;
    uint64_t due_ms[VX_MEMBER_CHORES], beat_ms;
} vx_simulated_member;

/* The thread's function, given its member. It returns when the simulation is stopping, or sets
 * `failed`. */
void vx_simulated_member_run(void *user);

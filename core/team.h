/* Spreads the pieces of a job over threads, for work that has to end within a step. The caller
 * works too, so a job never waits for a thread to become free. */
#pragma once

#include <stdatomic.h>

#include "core/memory.h"

enum { VX_TEAM_MAX_THREADS = 64 };

typedef struct vx_team vx_team;

/* Runs on any thread, and beside any other piece. */
typedef void vx_piece_fn(void *user, size_t piece);

/* With no threads of its own, it has only those that call vx_team_help(). */
vx_err vx_team_create(unsigned threads, vx_team **team);
/* No job may be under way. Accepts NULL. */
void vx_team_destroy(vx_team *team);

/* Returns once pieces 0 to `pieces` - 1 have run. Several threads may call it at once. With a NULL
 * team the caller runs them all, in order. */
void vx_team_run(vx_team *team, size_t pieces, vx_piece_fn *run, void *user);

/* For threads that are not the team's own. */

/* Runs pieces until none is waiting. */
void vx_team_help(vx_team *team);
/* `wake` is called at the start of each job, on the thread that starts it. Set it before any. */
void vx_team_on_job(vx_team *team, void (*wake)(void *user), void *user);
/* Runs pieces, or sleeps, until vx_team_raise() has set the flag. */
void vx_team_help_until(vx_team *team, const atomic_bool *flag);
void vx_team_raise(vx_team *team, atomic_bool *flag);

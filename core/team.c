#include "core/team.h"

#include "core/thread.h"

typedef struct job {
    vx_piece_fn *run;
    void *user;
    size_t pieces, begun, ended;
    struct job *next;
} job;

struct vx_team {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a job has come, or a flag has been raised */
    pthread_cond_t job_ended;
    job *jobs; /* those with pieces that nobody has begun, oldest first */
    atomic_bool stopping;
    void (*wake)(void *user);
    void *wake_user;
    unsigned thread_count;
    pthread_t threads[VX_TEAM_MAX_THREADS];
};

static job **find_link(vx_team *team, const job *wanted) {
    job **link = &team->jobs;
    while (*link != wanted)
        link = &(*link)->next;
    return link;
}

/* With the lock held, which it gives up meanwhile. */
static void run_piece(vx_team *team, job *from) {
    const size_t piece = from->begun++;
    if (from->begun == from->pieces)
        *find_link(team, from) = from->next;
    pthread_mutex_unlock(&team->lock);
    from->run(from->user, piece);
    pthread_mutex_lock(&team->lock);
    if (++from->ended == from->pieces)
        pthread_cond_broadcast(&team->job_ended);
}

void vx_team_run(vx_team *team, size_t pieces, vx_piece_fn *run, void *user) {
    if (!team || pieces < 2) {
        for (size_t piece = 0; piece < pieces; piece++)
            run(user, piece);
        return;
    }
    job own = {.run = run, .user = user, .pieces = pieces};
    pthread_mutex_lock(&team->lock);
    *find_link(team, NULL) = &own;
    pthread_cond_broadcast(&team->changed);
    if (team->wake)
        team->wake(team->wake_user);
    while (own.begun < pieces)
        run_piece(team, &own);
    while (own.ended < pieces)
        pthread_cond_wait(&team->job_ended, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

void vx_team_help(vx_team *team) {
    pthread_mutex_lock(&team->lock);
    while (team->jobs)
        run_piece(team, team->jobs);
    pthread_mutex_unlock(&team->lock);
}

void vx_team_on_job(vx_team *team, void (*wake)(void *user), void *user) {
    team->wake = wake;
    team->wake_user = user;
}

void vx_team_help_until(vx_team *team, const atomic_bool *flag) {
    pthread_mutex_lock(&team->lock);
    while (!*flag) {
        if (team->jobs)
            run_piece(team, team->jobs);
        else
            pthread_cond_wait(&team->changed, &team->lock);
    }
    pthread_mutex_unlock(&team->lock);
}

void vx_team_raise(vx_team *team, atomic_bool *flag) {
    pthread_mutex_lock(&team->lock);
    *flag = true;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

static void *work(void *argument) {
    vx_team *team = argument;
    vx_team_help_until(team, &team->stopping);
    return NULL;
}

vx_err vx_team_create(unsigned threads, vx_team **team) {
    VX_ASSERT(threads <= VX_TEAM_MAX_THREADS);
    vx_team *made = VX_NEW(vx_team);
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    pthread_cond_init(&made->job_ended, NULL);
    for (; made->thread_count < threads; made->thread_count++) {
        const vx_err err = vx_thread_start(&made->threads[made->thread_count], "team", work, made);
        if (err) {
            vx_team_destroy(made);
            return err;
        }
    }
    *team = made;
    return VX_OK;
}

void vx_team_destroy(vx_team *team) {
    if (!team)
        return;
    vx_team_raise(team, &team->stopping);
    for (unsigned i = 0; i < team->thread_count; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->job_ended);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
    free(team);
}

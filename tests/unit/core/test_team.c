#include <semaphore.h>

#include "core/team.h"
#include "core/thread.h"
#include "fixture.h"

enum { PIECES = 100, ROUNDS = 200 };

static void count_run(void *user, size_t piece) {
    ((int *)user)[piece]++;
}

static void *run_rounds(void *team) {
    int runs[PIECES] = {0};
    for (int round = 1; round <= ROUNDS; round++) {
        vx_team_run(team, PIECES, count_run, runs);
        for (size_t piece = 0; piece < PIECES; piece++)
            if (runs[piece] != round)
                return team;
    }
    return NULL;
}

static void each_piece_runs_once_though_two_threads_start_jobs(void **state) {
    (void)state;
    assert_null(run_rounds(NULL));
    for (unsigned threads = 0; threads < 4; threads++) {
        vx_team *team;
        pthread_t other;
        void *failed;
        assert_ok(vx_team_create(threads, &team));
        assert_ok(vx_thread_start(&other, "other", run_rounds, team));
        assert_null(run_rounds(team));
        pthread_join(other, &failed);
        assert_null(failed);
        vx_team_destroy(team);
    }
}

typedef struct meeting {
    vx_team *team;
    pthread_barrier_t both;
    pthread_t runners[2];
    sem_t woken;
    atomic_bool over;
} meeting;

/* It ends only if the two pieces run at once. */
static void meet(void *user, size_t piece) {
    meeting *self = user;
    self->runners[piece] = pthread_self();
    pthread_barrier_wait(&self->both);
}

static void *help_until_over(void *user) {
    meeting *self = user;
    vx_team_help_until(self->team, &self->over);
    return NULL;
}

static void *help_when_woken(void *user) {
    meeting *self = user;
    sem_wait(&self->woken);
    vx_team_help(self->team);
    return NULL;
}

static void wake(void *user) {
    sem_post(&((meeting *)user)->woken);
}

static void a_thread_from_outside_can_help(void **state) {
    (void)state;
    void *(*const helpers[])(void *) = {help_until_over, help_when_woken};
    for (size_t i = 0; i < VX_COUNT(helpers); i++) {
        meeting self = {0};
        pthread_t helper;
        pthread_barrier_init(&self.both, NULL, 2);
        sem_init(&self.woken, 0, 0);
        assert_ok(vx_team_create(0, &self.team));
        vx_team_on_job(self.team, wake, &self);
        assert_ok(vx_thread_start(&helper, "helper", helpers[i], &self));
        vx_team_run(self.team, 2, meet, &self);
        assert_false(pthread_equal(self.runners[0], self.runners[1]));
        vx_team_raise(self.team, &self.over);
        pthread_join(helper, NULL);
        vx_team_destroy(self.team);
        pthread_barrier_destroy(&self.both);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_piece_runs_once_though_two_threads_start_jobs),
        cmocka_unit_test(a_thread_from_outside_can_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

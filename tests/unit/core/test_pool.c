#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>

#include "core/pool.h"
#include "core/random.h"
#include "fixture.h"

typedef struct job {
    vx_task task;
    sem_t *gate;        /* if set, `run` waits for it */
    struct job *victim; /* if set, `finish` cancels it */
    int ran, finished_as, released;
    bool saw_cancel;
    pthread_t runner;
    int niceness;
} job;

static vx_pool *pool;
static sem_t started, released;
static int finish_count;

static void run_job(vx_task *task) {
    job *self = VX_CONTAINER_OF(task, job, task);
    self->ran++;
    self->runner = pthread_self();
    self->niceness = getpriority(PRIO_PROCESS, 0);
    if (self->gate) {
        sem_post(&started);
        sem_wait(self->gate);
    }
    self->saw_cancel = vx_task_cancelled(task);
}

static void finish_job(vx_task *task) {
    job *self = VX_CONTAINER_OF(task, job, task);
    self->finished_as = ++finish_count;
    if (self->victim)
        vx_pool_cancel(pool, &self->victim->task);
}

static void release_job(vx_task *task) {
    VX_CONTAINER_OF(task, job, task)->released++;
    sem_post(&released);
}

static void start_pool(unsigned threads) {
    sem_init(&started, 0, 0);
    sem_init(&released, 0, 0);
    finish_count = 0;
    assert_ok(vx_pool_create(threads, &pool));
}

static vx_err submit(job *self, uint32_t priority) {
    self->task = (vx_task){
        .run = run_job, .finish = finish_job, .release = release_job, .priority = priority};
    return vx_pool_submit(pool, &self->task);
}

/* Returns once a worker is held inside the job. */
static void submit_held(job *self, sem_t *gate) {
    sem_init(gate, 0, 0);
    self->gate = gate;
    assert_ok(submit(self, 0));
    sem_wait(&started);
}

static void drain(void) {
    while (vx_pool_unfinished(pool) > 0) {
        vx_pool_wait(pool);
        vx_pool_poll(pool);
    }
}

static void stop_pool(int jobs) {
    vx_pool_destroy(pool);
    pool = NULL;
    for (int i = 0; i < jobs; i++)
        sem_wait(&released);
}

TEST(tasks_run_by_priority_then_in_order_whatever_is_cancelled) {
    enum { COUNT = 300 };
    job jobs[COUNT] = {0};
    vx_random random = {3};
    start_pool(0);
    for (int i = 0; i < COUNT; i++)
        assert_ok(submit(&jobs[i], vx_random_below(&random, 20)));
    for (int i = 0; i < COUNT; i += 3)
        vx_pool_cancel(pool, &jobs[i].task);
    assert_int_equal(vx_pool_poll(pool), 200);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(jobs[i].ran, i % 3 != 0);
        for (int j = i + 1; j < COUNT; j++)
            if (jobs[i].ran && jobs[j].ran)
                assert_int_equal(jobs[i].finished_as < jobs[j].finished_as,
                                 jobs[i].task.priority <= jobs[j].task.priority);
    }
    stop_pool(COUNT);
}

TEST(workers_compute_and_each_task_is_released_once) {
    static job jobs[5000];
    start_pool(4);
    for (size_t i = 0; i < VX_COUNT(jobs); i++) {
        assert_ok(submit(&jobs[i], i % 5));
        if (i % 4 == 3 && !jobs[i - 3].finished_as)
            vx_pool_cancel(pool, &jobs[i - 3].task);
        if (i % 64 == 63)
            vx_pool_poll(pool);
    }
    drain();
    stop_pool(VX_COUNT(jobs));
    for (size_t i = 0; i < VX_COUNT(jobs); i++) {
        assert_int_equal(jobs[i].released, 1);
        assert_int_equal(jobs[i].finished_as > 0, i % 4 != 0);
        assert_false(jobs[i].ran && pthread_equal(jobs[i].runner, pthread_self()));
    }
}

TEST(a_running_task_sees_its_cancellation_and_never_finishes) {
    job held = {0};
    job after = {0};
    sem_t gate;
    start_pool(1);
    submit_held(&held, &gate);
    vx_pool_cancel(pool, &held.task);
    assert_int_equal(held.released, 0);
    assert_ok(submit(&after, 0));
    sem_post(&gate);
    drain();
    assert_true(held.saw_cancel);
    assert_int_equal(held.finished_as, 0);
    assert_int_equal(after.finished_as, 1);
    stop_pool(2);
}

TEST(a_second_half_may_cancel_a_task_that_has_run) {
    job second = {0};
    job first = {.victim = &second};
    start_pool(0);
    assert_ok(submit(&first, 0));
    assert_ok(submit(&second, 0));
    assert_int_equal(vx_pool_poll(pool), 1);
    assert_int_equal(second.finished_as, 0);
    assert_int_equal(vx_pool_unfinished(pool), 0);
    stop_pool(2);
}

TEST(a_full_pool_refuses_until_there_is_room) {
    job *jobs = vx_alloc(VX_POOL_MAX_TASKS + 1, sizeof(job));
    start_pool(0);
    for (int i = 0; i < VX_POOL_MAX_TASKS; i++)
        assert_ok(submit(&jobs[i], 0));
    assert_fails(submit(&jobs[VX_POOL_MAX_TASKS], 0), VX_ERR_BUSY, "full");
    vx_pool_cancel(pool, &jobs[9].task);
    assert_ok(submit(&jobs[VX_POOL_MAX_TASKS], 0));
    stop_pool(VX_POOL_MAX_TASKS + 1);
    free(jobs);
    assert_fails(vx_pool_create(VX_POOL_MAX_THREADS + 1, &pool), VX_ERR_LIMIT, "256");
}

/* The gate opens only after the shutdown has returned, so one that waited would never end. */
TEST(shutdown_leaves_a_running_task_to_release_itself) {
    for (int round = 0; round < 20; round++) {
        job held = {0};
        job queued = {0};
        sem_t gate;
        start_pool(1);
        submit_held(&held, &gate);
        assert_ok(submit(&queued, 0));
        stop_pool(1);
        assert_true(queued.released && !queued.ran && !held.released);
        sem_post(&gate);
        sem_wait(&released);
        assert_true(held.saw_cancel);
        assert_int_equal(finish_count, 0);
    }
}

TEST(workers_have_a_lower_priority_than_the_main_thread) {
    const int own = getpriority(PRIO_PROCESS, 0), lowest = 19;
    job only = {0};
    start_pool(1);
    assert_ok(submit(&only, 0));
    while (!only.finished_as) {
        vx_pool_wait(pool);
        vx_pool_poll(pool);
    }
    vx_pool_destroy(pool);
    assert_in_range(only.niceness - own, own < lowest, lowest - own);
    assert_int_equal(getpriority(PRIO_PROCESS, 0), own);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_run_by_priority_then_in_order_whatever_is_cancelled),
        cmocka_unit_test(workers_compute_and_each_task_is_released_once),
        cmocka_unit_test(a_running_task_sees_its_cancellation_and_never_finishes),
        cmocka_unit_test(a_second_half_may_cancel_a_task_that_has_run),
        cmocka_unit_test(workers_have_a_lower_priority_than_the_main_thread),
        cmocka_unit_test(a_full_pool_refuses_until_there_is_room),
        cmocka_unit_test(shutdown_leaves_a_running_task_to_release_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* core/pool.h without threads. The seed decides at which poll each task runs, and at which later
 * one it finishes, so that the server meets the races that workers would cause. */
#include "simulation.h"

enum { MAX_USUAL_DELAY = 3, MAX_RARE_DELAY = 60, RARE = 40 };

typedef struct entry {
    vx_task *task;
    uint64_t runs_at, ends_at; /* polls */
    bool ran;
} entry;

struct vx_pool {
    VX_ARRAY(entry) entries; /* in the order submitted */
    uint64_t polls, numbered;
};

static vx_random chance;

void sim_pool_seed(uint64_t seed) {
    chance.state = seed;
}

static uint64_t delay(void) {
    const bool rare = vx_random_below(&chance, RARE) == 0;
    return vx_random_below(&chance, rare ? MAX_RARE_DELAY : MAX_USUAL_DELAY);
}

vx_err vx_pool_create(unsigned threads, vx_pool **pool) {
    (void)threads;
    *pool = VX_NEW(vx_pool);
    return VX_OK;
}

void vx_pool_destroy(vx_pool *pool) {
    if (!pool)
        return;
    VX_EACH (each, &pool->entries)
        each->task->release(each->task);
    vx_array_free(&pool->entries);
    free(pool);
}

vx_err vx_pool_submit(vx_pool *pool, vx_task *task) {
    task->cancelled = false;
    task->number = task->incidental ? 0 : ++pool->numbered;
    const uint64_t runs_at = pool->polls + 1 + delay();
    vx_array_push(&pool->entries, (entry){task, runs_at, runs_at + delay(), false});
    return VX_OK;
}

static entry take(vx_pool *pool, entry *place) {
    const entry taken = *place;
    const entry *end = pool->entries.items + --pool->entries.count;
    memmove(place, place + 1, (size_t)(end - place) * sizeof *place);
    return taken;
}

void vx_pool_cancel(vx_pool *pool, vx_task *task) {
    VX_EACH (each, &pool->entries)
        if (each->task == task) {
            take(pool, each);
            task->release(task);
            return;
        }
    sim_fail("a task was cancelled that the pool does not have");
}

static void finish(entry taken) {
    if (!taken.ran)
        taken.task->run(taken.task);
    taken.task->finish(taken.task);
    taken.task->release(taken.task);
}

size_t vx_pool_poll_noting(vx_pool *pool, void (*note)(void *user, uint64_t number), void *user) {
    pool->polls++;
    VX_EACH (each, &pool->entries)
        if (!each->ran && each->runs_at <= pool->polls) {
            each->task->run(each->task);
            each->ran = true;
        }
    size_t finished = 0;
    for (size_t i = 0; i < pool->entries.count;) {
        if (pool->entries.items[i++].ends_at > pool->polls)
            continue;
        const entry taken = take(pool, &pool->entries.items[i - 1]);
        if (note && taken.task->number)
            note(user, taken.task->number);
        finish(taken);
        finished++;
        i = 0; /* it may have cancelled others */
    }
    return finished;
}

size_t vx_pool_poll(vx_pool *pool) {
    return vx_pool_poll_noting(pool, NULL, NULL);
}

bool vx_pool_finish(vx_pool *pool, uint64_t number) {
    VX_EACH (each, &pool->entries)
        if (each->task->number == number) {
            finish(take(pool, each));
            return true;
        }
    return false;
}

void vx_pool_wait(vx_pool *pool) {
    (void)pool;
}

size_t vx_pool_unfinished(const vx_pool *pool) {
    return pool->entries.count;
}

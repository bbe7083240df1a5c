#include "core/pool.h"

#include <sched.h>
#include <sys/resource.h>

#include "core/array.h"
#include "core/thread.h"

#define NOT_QUEUED SIZE_MAX

/* Of a busy core, four workers then take a tenth and not four fifths. */
enum { WORKER_NICENESS = 16 };

typedef struct worker {
    vx_pool *pool;
    pthread_t thread;
    vx_task *running;
    bool abandoned; /* was running at shutdown, so nobody joins it */
} worker;

/* Freed by whoever leaves last: the main thread or an abandoned worker. */
struct vx_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_ready, work_done;
    VX_ARRAY(vx_task *) queue; /* a binary heap */
    vx_task *first_done, *last_done;
    worker *workers;
    unsigned worker_count, users;
    bool stopping;

    /* Main thread only. */
    uint64_t submitted, numbered;
    size_t unfinished;
};

static bool runs_before(const vx_task *a, const vx_task *b) {
    return a->priority != b->priority ? a->priority < b->priority : a->order < b->order;
}

static void put_in_slot(vx_pool *pool, vx_task *task, size_t slot) {
    pool->queue.items[slot] = task;
    task->queue_slot = slot;
}

/* Moves the gap at `slot` up or down to where `task` belongs, and fills it. */
static void settle(vx_pool *pool, vx_task *task, size_t slot) {
    vx_task **heap = pool->queue.items;
    for (; slot > 0 && runs_before(task, heap[(slot - 1) / 2]); slot = (slot - 1) / 2)
        put_in_slot(pool, heap[(slot - 1) / 2], slot);
    for (size_t child; (child = slot * 2 + 1) < pool->queue.count; slot = child) {
        if (child + 1 < pool->queue.count && runs_before(heap[child + 1], heap[child]))
            child++;
        if (!runs_before(heap[child], task))
            break;
        put_in_slot(pool, heap[child], slot);
    }
    put_in_slot(pool, task, slot);
}

static vx_task *take_queued(vx_pool *pool, size_t slot) {
    vx_task *task = pool->queue.items[slot];
    vx_task *last = pool->queue.items[--pool->queue.count];
    if (last != task)
        settle(pool, last, slot);
    task->queue_slot = NOT_QUEUED;
    return task;
}

static void add_done(vx_pool *pool, vx_task *task) {
    task->next = NULL;
    *(pool->first_done ? &pool->last_done->next : &pool->first_done) = task;
    pool->last_done = task;
    pthread_cond_signal(&pool->work_done);
}

static void leave(vx_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool last = --pool->users == 0;
    pthread_mutex_unlock(&pool->lock);
    if (!last)
        return;
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_ready);
    pthread_mutex_destroy(&pool->lock);
    vx_array_free(&pool->queue);
    free(pool->workers);
    free(pool);
}

/* On Linux both hold for the calling thread alone, and either may be refused. A batch thread that
 * is woken does not take the core from the one that woke it. */
static void give_way_to_other_threads(void) {
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + WORKER_NICENESS);
}

static void *work(void *argument) {
    give_way_to_other_threads();
    worker *self = argument;
    vx_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->queue.count == 0) {
            pthread_cond_wait(&pool->work_ready, &pool->lock);
            continue;
        }
        vx_task *task = self->running = take_queued(pool, 0);
        pthread_mutex_unlock(&pool->lock);
        task->run(task);
        pthread_mutex_lock(&pool->lock);
        if (!pool->stopping) {
            self->running = NULL;
            add_done(pool, task);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    if (self->running)
        self->running->release(self->running);
    leave(pool);
    return NULL;
}

vx_err vx_pool_create(unsigned threads, vx_pool **pool) {
    if (threads > VX_POOL_MAX_THREADS)
        return vx_fail(VX_ERR_LIMIT, "%u threads are too many; the limit is %d", threads,
                       VX_POOL_MAX_THREADS);
    vx_pool *made = VX_NEW(vx_pool);
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->work_ready, NULL);
    pthread_cond_init(&made->work_done, NULL);
    made->workers = vx_alloc(threads, sizeof(worker));
    for (made->users = 1; made->worker_count < threads; made->worker_count++, made->users++) {
        worker *next = &made->workers[made->worker_count];
        next->pool = made;
        if (vx_thread_start(&next->thread, "worker", work, next)) {
            vx_pool_destroy(made);
            return vx_context(VX_ERR_LIMIT, "a pool of %u threads", threads);
        }
    }
    *pool = made;
    return VX_OK;
}

void vx_pool_destroy(vx_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    for (worker *each = pool->workers; each < pool->workers + pool->worker_count; each++) {
        each->abandoned = each->running != NULL;
        if (each->running)
            each->running->cancelled = true;
    }
    VX_EACH (task, &pool->queue)
        add_done(pool, *task);
    pthread_cond_broadcast(&pool->work_ready);
    pthread_mutex_unlock(&pool->lock);

    for (worker *each = pool->workers; each < pool->workers + pool->worker_count; each++) {
        if (each->abandoned)
            pthread_detach(each->thread);
        else
            pthread_join(each->thread, NULL);
    }
    for (vx_task *task = pool->first_done, *next; task; task = next) {
        next = task->next;
        task->cancelled = true;
        task->release(task);
    }
    leave(pool);
}

vx_err vx_pool_submit(vx_pool *pool, vx_task *task) {
    if (pool->unfinished >= VX_POOL_MAX_TASKS)
        return vx_fail(VX_ERR_BUSY, "the thread pool is full with %d tasks", VX_POOL_MAX_TASKS);
    pool->unfinished++;
    task->cancelled = false;
    task->order = pool->submitted++;
    task->number = task->incidental ? 0 : ++pool->numbered;
    pthread_mutex_lock(&pool->lock);
    vx_array_push(&pool->queue, task);
    settle(pool, task, pool->queue.count - 1);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->work_ready);
    return VX_OK;
}

void vx_pool_cancel(vx_pool *pool, vx_task *task) {
    pool->unfinished--;
    task->cancelled = true;
    pthread_mutex_lock(&pool->lock);
    bool queued = task->queue_slot != NOT_QUEUED;
    if (queued)
        take_queued(pool, task->queue_slot);
    pthread_mutex_unlock(&pool->lock);
    if (queued)
        task->release(task);
}

size_t vx_pool_poll(vx_pool *pool) {
    return vx_pool_poll_noting(pool, NULL, NULL);
}

size_t vx_pool_poll_noting(vx_pool *pool, void (*note)(void *user, uint64_t number), void *user) {
    while (pool->worker_count == 0 && pool->queue.count > 0) {
        vx_task *task = take_queued(pool, 0);
        task->run(task);
        add_done(pool, task);
    }
    pthread_mutex_lock(&pool->lock);
    vx_task *done = pool->first_done;
    pool->first_done = NULL;
    pthread_mutex_unlock(&pool->lock);

    size_t finished = 0;
    for (vx_task *task = done, *next; task; task = next) {
        next = task->next;
        if (!vx_task_cancelled(task)) {
            pool->unfinished--;
            finished++;
            if (note && task->number)
                note(user, task->number);
            task->finish(task);
        }
        task->release(task);
    }
    return finished;
}

/* With the lock. Those that were cancelled are moved to the list `dropped` on the way. */
static vx_task *take_done(vx_pool *pool, uint64_t number, vx_task **dropped) {
    vx_task *found = NULL, *task = pool->first_done;
    pool->first_done = NULL;
    for (vx_task *next; task; task = next) {
        next = task->next;
        if (vx_task_cancelled(task)) {
            task->next = *dropped;
            *dropped = task;
        } else if (task->number == number) {
            found = task;
        } else {
            add_done(pool, task);
        }
    }
    return found;
}

static bool is_running(const vx_pool *pool, uint64_t number) {
    for (const worker *each = pool->workers; each < pool->workers + pool->worker_count; each++)
        if (each->running && each->running->number == number)
            return true;
    return false;
}

bool vx_pool_finish(vx_pool *pool, uint64_t number) {
    vx_task *dropped = NULL, *queued = NULL;
    pthread_mutex_lock(&pool->lock);
    for (size_t slot = 0; !queued && slot < pool->queue.count; slot++)
        if (pool->queue.items[slot]->number == number)
            queued = take_queued(pool, slot);
    while (is_running(pool, number))
        pthread_cond_wait(&pool->work_done, &pool->lock);
    vx_task *task = queued ? queued : take_done(pool, number, &dropped);
    pthread_mutex_unlock(&pool->lock);

    for (vx_task *next; dropped; dropped = next) {
        next = dropped->next;
        dropped->release(dropped);
    }
    if (!task)
        return false;
    if (queued)
        task->run(task);
    pool->unfinished--;
    task->finish(task);
    task->release(task);
    return true;
}

void vx_pool_wait(vx_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (pool->worker_count > 0 && pool->unfinished > 0 && !pool->first_done)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

size_t vx_pool_unfinished(const vx_pool *pool) {
    return pool->unfinished;
}

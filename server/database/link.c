#include "server/database/link.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "core/array.h"
#include "core/file.h"
#include "core/text.h"
#include "core/thread.h"
#include "server/database/migrations.h"

enum {
    FIRST_RETRY_MS = 100,
    MAX_RETRY_MS = 1000,
    REFUSED_RETRY_MS = 3000,
    CLOSE_MS = 2000,
    DIALLING_CLOSE_MS = 500,
    IDLE_MS = 60000,
    DEADLOCK_TRIES = 3,
    MAX_TOPIC = 63,
    /* Beyond this the thread rests until the events have been taken. */
    MAX_EVENT_BYTES = 32 << 20,
    KEPT_BUFFER_BYTES = 1 << 20,
};

typedef VX_ARRAY(vx_database_job) job_list;

struct vx_database_link {
    vx_database_link_def def;
    pthread_t thread;
    atomic_bool has_events;

    pthread_mutex_t lock; /* for this group */
    job_list submitted;
    vx_writer events;
    uint64_t losses, acknowledged; /* while they differ, jobs are meant for a lost connection */
    bool dialling;                 /* the thread is in a call that cannot be interrupted */
    bool abandoned;                /* so it frees the link itself */

    /* The thread's own. */
    vx_database_target target;
    vx_pq_connection connection;
    job_list running;
    vx_writer draft, rows;
};

void vx_database_job_free(vx_database_job *job) {
    vx_writer_free(&job->params);
    vx_writer_free(&job->guard_params);
    vx_writer_free(&job->fallback_params);
}

static void clear_jobs(job_list *jobs) {
    VX_EACH (job, jobs)
        vx_database_job_free(job);
    jobs->count = 0;
}

static void free_link(vx_database_link *self) {
    clear_jobs(&self->submitted);
    vx_array_free(&self->submitted);
    vx_array_free(&self->running);
    vx_writer_free(&self->events);
    vx_writer_free(&self->draft);
    vx_writer_free(&self->rows);
    vx_database_target_free(&self->target);
    if (self->connection.alarm >= 0)
        close(self->connection.alarm);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static bool is_closing(const vx_database_link *self) {
    return self->connection.deadline_ms;
}

static void empty(vx_writer *buffer) {
    if (buffer->capacity > KEPT_BUFFER_BYTES)
        vx_writer_free(buffer);
    buffer->size = 0;
}

static vx_writer *begin_event(vx_database_link *self, vx_database_event kind) {
    empty(&self->draft);
    vx_write_u8(&self->draft, kind);
    return &self->draft;
}

static void send_event(vx_database_link *self) {
    pthread_mutex_lock(&self->lock);
    vx_write_blob(&self->events, vx_writer_bytes(&self->draft));
    if (self->draft.data[0] == VX_DATABASE_LOST) {
        self->losses++;
        clear_jobs(&self->submitted);
    }
    const bool is_first = !atomic_exchange(&self->has_events, true);
    pthread_mutex_unlock(&self->lock);
    if (is_first && self->def.wake && !is_closing(self))
        self->def.wake(self->def.host);
}

static void wait_for_room(vx_database_link *self) {
    for (bool full = true; full && !is_closing(self);) {
        pthread_mutex_lock(&self->lock);
        full = self->events.size > MAX_EVENT_BYTES;
        pthread_mutex_unlock(&self->lock);
        if (full)
            usleep(10000);
    }
}

static void pass_on_notifications(vx_database_link *self) {
    const vx_libpq *pq = &self->target.pq;
    for (PGnotify *note; (note = pq->notifies(self->connection.link)); pq->freemem(note)) {
        if (strlen(note->extra) > MAX_TOPIC || !vx_text_is_printable(note->extra))
            continue;
        vx_write_string(begin_event(self, VX_DATABASE_NOTIFIED), note->extra);
        send_event(self);
    }
}

static vx_err run_statements(vx_database_link *self, const vx_database_job *job) {
    const vx_pq_statement both[] = {{job->guard, job->guard_params}, {job->sql, job->params}};
    const size_t skipped = !job->guard;
    vx_err err = VX_ERR_BUSY;
    for (int tries = 0; err == VX_ERR_BUSY && tries < DEADLOCK_TRIES; tries++)
        err = vx_pq_connection_run(&self->connection, both + skipped, 2 - skipped, &self->rows);
    return err;
}

/* A failure ends the connection. */
static vx_err run_job(vx_database_link *self, vx_database_job *job) {
    empty(&self->rows);
    const vx_err err = run_statements(self, job);
    const bool may_pass = err == VX_ERR_BUSY || err == VX_ERR_TIMEOUT;
    if (err == VX_ERR_IO || (err && job->vital) || (may_pass && job->guard))
        return err;
    vx_writer *event = begin_event(self, VX_DATABASE_ANSWER);
    vx_write_u8(event, !err ? VX_OK : err == VX_ERR_LIMIT ? VX_ERR_IO : VX_ERR_INVALID);
    vx_write_string(event, err ? vx_error_message() : "");
    if (err && err != VX_ERR_LIMIT && job->guard) {
        vx_sql_put_bytes(&job->fallback_params, vx_writer_bytes(&job->params));
        vx_sql_put_text(&job->fallback_params, vx_error_message());
        VX_TRY(vx_pq_connection_run(&self->connection,
                                    &(vx_pq_statement){job->fallback, job->fallback_params}, 1,
                                    &self->rows));
    }
    vx_write_raw(event, self->rows.data, self->rows.size);
    send_event(self);
    return VX_OK;
}

static vx_err run_jobs(vx_database_link *self) {
    vx_err err = VX_OK;
    for (size_t i = 0; i < self->running.count && !err; i++) {
        wait_for_room(self);
        err = run_job(self, &self->running.items[i]);
        if (!err)
            pass_on_notifications(self);
    }
    clear_jobs(&self->running);
    return err;
}

/* Returns VX_OK only when the link is closing. */
static vx_err serve(vx_database_link *self) {
    for (;;) {
        const bool closing = is_closing(self);
        pthread_mutex_lock(&self->lock);
        const job_list spare = self->running;
        self->running = self->submitted;
        self->submitted = spare;
        pthread_mutex_unlock(&self->lock);
        if (self->running.count) {
            VX_TRY(run_jobs(self));
        } else if (closing) {
            return VX_OK;
        } else if (!is_closing(self)) {
            wait_for_room(self);
            VX_TRY(vx_pq_connection_wait(&self->connection, IDLE_MS));
            pass_on_notifications(self);
        }
    }
}

/* False if the link is closing. */
static bool set_dialling(vx_database_link *self, bool dialling) {
    pthread_mutex_lock(&self->lock);
    const bool open = !is_closing(self);
    self->dialling = dialling && open;
    pthread_mutex_unlock(&self->lock);
    return open;
}

static vx_err connect_and_serve(vx_database_link *self) {
    if (!set_dialling(self, true))
        return VX_OK;
    const vx_err err = vx_database_target_connect(&self->target, &self->connection.link);
    if (!set_dialling(self, false))
        return VX_OK;
    VX_TRY(err);
    VX_TRY(vx_pq_connection_begin(&self->connection));
    VX_TRY(vx_migrate(&self->connection, self->def.migrations, self->def.migration_count));
    begin_event(self, VX_DATABASE_CONNECTED);
    send_event(self);
    return serve(self);
}

static void rest(vx_database_link *self, uint64_t duration_ms) {
    const uint64_t end_ms = vx_pq_connection_now_ms() + duration_ms;
    for (uint64_t now_ms; !is_closing(self) && (now_ms = vx_pq_connection_now_ms()) < end_ms;)
        (void)vx_pq_connection_wait(&self->connection, (int)(end_ms - now_ms));
}

static void *run_thread(void *argument) {
    vx_database_link *self = argument;
    for (uint64_t retry_ms = FIRST_RETRY_MS;; retry_ms = VX_MIN(2 * retry_ms, MAX_RETRY_MS)) {
        const uint64_t began_ms = vx_pq_connection_now_ms();
        const vx_err err = connect_and_serve(self);
        vx_pq_connection_close(&self->connection);
        if (is_closing(self))
            break;
        vx_writer *event = begin_event(self, VX_DATABASE_LOST);
        vx_write_bool(event, err == VX_ERR_REFUSED);
        vx_database_error_set(vx_error_message());
        vx_write_string(event, vx_error_message());
        send_event(self);
        if (vx_pq_connection_now_ms() - began_ms > MAX_RETRY_MS)
            retry_ms = FIRST_RETRY_MS;
        rest(self, err == VX_ERR_REFUSED ? REFUSED_RETRY_MS : retry_ms);
    }
    pthread_mutex_lock(&self->lock);
    const bool abandoned = self->abandoned;
    pthread_mutex_unlock(&self->lock);
    if (abandoned)
        free_link(self);
    return NULL;
}

vx_err vx_database_link_check(const vx_database_link_def *def) {
    vx_database_target target;
    const vx_err err = vx_database_target_parse(&target, def->connection, def->password_path);
    vx_database_target_free(&target);
    return err;
}

vx_err vx_database_link_create(const vx_database_link_def *def, vx_database_link **link) {
    vx_database_link *self = VX_NEW(vx_database_link);
    self->def = *def;
    pthread_mutex_init(&self->lock, NULL);
    self->connection.pq = &self->target.pq;
    self->connection.alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    vx_err err = self->connection.alarm < 0
                     ? vx_file_fail("create", "an eventfd")
                     : vx_database_target_parse(&self->target, def->connection, def->password_path);
    if (!err)
        err = vx_thread_start(&self->thread, "database", run_thread, self);
    if (err)
        free_link(self);
    else
        *link = self;
    return err;
}

/* Connecting cannot be interrupted, and a silent host makes it take seconds. */
static bool abandon_if_dialling(vx_database_link *self) {
    for (int waited_ms = 0;; waited_ms++) {
        pthread_mutex_lock(&self->lock);
        const bool dialling = self->dialling;
        const bool abandoned = self->abandoned = dialling && waited_ms == DIALLING_CLOSE_MS;
        pthread_mutex_unlock(&self->lock);
        if (!dialling || abandoned)
            return abandoned;
        usleep(1000);
    }
}

void vx_database_link_destroy(vx_database_link *link) {
    if (!link)
        return;
    const pthread_t thread = link->thread;
    link->connection.deadline_ms = vx_pq_connection_now_ms() + CLOSE_MS;
    eventfd_write(link->connection.alarm, 1);
    if (abandon_if_dialling(link)) {
        pthread_detach(thread);
    } else {
        pthread_join(thread, NULL);
        free_link(link);
    }
}

void vx_database_link_submit(vx_database_link *link, vx_database_job *job) {
    pthread_mutex_lock(&link->lock);
    const bool stale = link->acknowledged != link->losses;
    const bool is_first = !stale && !link->submitted.count;
    if (stale)
        vx_database_job_free(job);
    else
        vx_array_push(&link->submitted, *job);
    pthread_mutex_unlock(&link->lock);
    *job = (vx_database_job){0};
    if (is_first)
        eventfd_write(link->connection.alarm, 1);
}

bool vx_database_link_has_events(const vx_database_link *link) {
    return link->has_events;
}

void vx_database_link_take_events(vx_database_link *link, vx_writer *events) {
    empty(events);
    if (!link->has_events)
        return;
    pthread_mutex_lock(&link->lock);
    const vx_writer spare = *events;
    *events = link->events;
    link->events = spare;
    link->has_events = false;
    pthread_mutex_unlock(&link->lock);
}

void vx_database_link_acknowledge(vx_database_link *link) {
    pthread_mutex_lock(&link->lock);
    link->acknowledged++;
    pthread_mutex_unlock(&link->lock);
}

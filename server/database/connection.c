#include "server/database/connection.h"

#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <time.h>

#include "core/log.h"

enum { OLDEST_SERVER = 140000, NAME_SIZE = 24 };

uint64_t vx_pq_connection_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static vx_err lost(const vx_pq_connection *self) {
    vx_database_error_set(self->pq->errorMessage(self->link));
    return VX_ERR_IO;
}

/* `*moved` is set if the socket was ready. */
static vx_err wait_for(vx_pq_connection *self, short events, int timeout_ms, bool *moved) {
    const uint64_t deadline_ms = self->deadline_ms, now_ms = vx_pq_connection_now_ms();
    if (deadline_ms && now_ms >= deadline_ms)
        return vx_fail(VX_ERR_IO, "the server is stopping");
    if (deadline_ms)
        timeout_ms = VX_MIN(timeout_ms, (int)(deadline_ms - now_ms));
    struct pollfd watched[] = {
        {.fd = self->alarm, .events = POLLIN},
        {.fd = self->link ? self->pq->socket(self->link) : -1, .events = events}};
    poll(watched, VX_COUNT(watched), timeout_ms);
    if (watched[0].revents)
        eventfd_read(self->alarm, &(eventfd_t){0});
    *moved = watched[1].revents;
    return *moved && !self->pq->consumeInput(self->link) ? lost(self) : VX_OK;
}

vx_err vx_pq_connection_wait(vx_pq_connection *connection, int timeout_ms) {
    return wait_for(connection, POLLIN, timeout_ms, &(bool){0});
}

/* Time is counted in slices, so that a pause of this process does not look like silence. */
static vx_err wait_for_result(vx_pq_connection *self) {
    enum { SLICE_MS = 500 };
    for (uint64_t silent_ms = 0; silent_ms < self->patience_s * UINT64_C(1000);) {
        const int unsent = self->pq->flush(self->link);
        if (unsent < 0 || self->pq->status(self->link) != CONNECTION_OK)
            return lost(self);
        if (!self->pq->isBusy(self->link))
            return VX_OK;
        const uint64_t began_ms = vx_pq_connection_now_ms();
        bool moved;
        VX_TRY(wait_for(self, unsent ? POLLIN | POLLOUT : POLLIN, SLICE_MS, &moved));
        const uint64_t waited_ms = vx_pq_connection_now_ms() - began_ms;
        silent_ms = moved ? 0 : silent_ms + VX_MIN(waited_ms, SLICE_MS);
    }
    return vx_fail(VX_ERR_IO, "it has not answered for %u s", self->patience_s);
}

/* By SQLSTATE, or the start of one. */
static const struct {
    const char *state;
    vx_err err;
} failures[] = {
    {"VX001", VX_ERR_REFUSED}, {"40", VX_ERR_BUSY},    {"57014", VX_ERR_TIMEOUT},
    {"55P03", VX_ERR_TIMEOUT}, {"53", VX_ERR_TIMEOUT}, {"25006", VX_ERR_IO}, /* now a standby */
    {"08P01", VX_ERR_INVALID}, {"08", VX_ERR_IO},      {"57", VX_ERR_IO},
    {"58", VX_ERR_IO},         {"XX", VX_ERR_IO},
};

static vx_err failure_of(const vx_libpq *pq, const PGresult *result) {
    const char *state = pq->resultErrorField(result, PG_DIAG_SQLSTATE),
               *message = pq->resultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    vx_database_error_set(message ? message : pq->resultErrorMessage(result));
    for (size_t i = 0; state && i < VX_COUNT(failures); i++)
        if (strncmp(state, failures[i].state, strlen(failures[i].state)) == 0)
            return failures[i].err;
    return state ? VX_ERR_INVALID : VX_ERR_IO;
}

/* Reads to the end of a script, or with `rows` to that of a pipeline. A commit can fail after the
 * last statement has answered. */
static vx_err collect(vx_pq_connection *self, vx_writer *rows) {
    const vx_libpq *pq = self->pq;
    PGresult *last = NULL;
    vx_err outcome = VX_OK;
    for (bool ended = false; !ended && outcome != VX_ERR_IO;) {
        if (wait_for_result(self)) {
            outcome = VX_ERR_IO;
            break;
        }
        PGresult *result = pq->getResult(self->link);
        if (!result) {
            ended = !rows;
            continue;
        }
        const ExecStatusType status = pq->resultStatus(result);
        ended = status == PGRES_PIPELINE_SYNC;
        if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) {
            pq->clear(last);
            last = result;
            continue;
        }
        if (!ended && !outcome)
            outcome = failure_of(pq, result);
        pq->clear(result);
    }
    if (rows && !outcome) {
        const size_t start = rows->size;
        if (vx_pq_rows_encode(pq, last, rows)) {
            rows->size = start;
            outcome = VX_ERR_LIMIT;
        }
    }
    pq->clear(last);
    return outcome;
}

vx_err vx_pq_connection_run_script(vx_pq_connection *connection, const char *sql) {
    const vx_libpq *pq = connection->pq;
    if (!pq->exitPipelineMode(connection->link) || !pq->sendQuery(connection->link, sql))
        return lost(connection);
    return collect(connection, NULL);
}

/* In a round trip of its own, so that it is known whether the name is taken. */
static vx_err prepare(vx_pq_connection *self, const char *sql, char name[NAME_SIZE]) {
    size_t index = 0;
    while (index < self->prepared.count && self->prepared.items[index] != sql)
        index++;
    snprintf(name, NAME_SIZE, "s%zu", index);
    if (index < self->prepared.count)
        return VX_OK;
    if (!self->pq->sendPrepare(self->link, name, sql, 0, NULL) ||
        !self->pq->pipelineSync(self->link))
        return lost(self);
    vx_writer no_rows = {0};
    const vx_err err = collect(self, &no_rows);
    vx_writer_free(&no_rows);
    if (!err)
        vx_array_push(&self->prepared, sql);
    return err;
}

vx_err vx_pq_connection_run(vx_pq_connection *connection, const vx_pq_statement *statements,
                            size_t count, vx_writer *rows) {
    const vx_libpq *pq = connection->pq;
    VX_ASSERT(count <= VX_COUNT(connection->params));
    for (size_t i = 0; i < count; i++)
        if (vx_pq_params_decode(vx_writer_bytes(&statements[i].params), &connection->params[i]))
            return VX_ERR_INVALID;
    bool sent = pq->enterPipelineMode(connection->link);
    char names[VX_COUNT(connection->params)][NAME_SIZE];
    for (size_t i = 0; i < count && sent; i++)
        VX_TRY(prepare(connection, statements[i].sql, names[i]));
    for (size_t i = 0; i < count && sent; i++) {
        const vx_pq_params *params = &connection->params[i];
        sent = pq->sendQueryPrepared(connection->link, names[i], params->count, params->values,
                                     params->lengths, params->formats, true);
    }
    return sent && pq->pipelineSync(connection->link) ? collect(connection, rows)
                                                      : lost(connection);
}

static void log_notice(void *user, const char *text) {
    (void)user;
    vx_log_debug("the database says: %.*s", (int)strcspn(text, "\n"), text);
}

vx_err vx_pq_connection_begin(vx_pq_connection *connection) {
    const vx_libpq *pq = connection->pq;
    connection->patience_s = VX_SILENCE_TIMEOUT_S;
    pq->setNoticeProcessor(connection->link, log_notice, NULL);
    if (pq->serverVersion(connection->link) < OLDEST_SERVER)
        return vx_fail(VX_ERR_REFUSED, "it must be PostgreSQL %d or later", OLDEST_SERVER / 10000);
    if (pq->setnonblocking(connection->link, true))
        return lost(connection);
    /* The last three time-outs end a connection whose server has vanished, and free its locks. */
    char *settings = vx_format(
        "SET search_path = voxeld; SET default_transaction_isolation = 'read committed'; "
        "SET jit = off; SET statement_timeout = '%ds'; "
        "SET idle_in_transaction_session_timeout = '%ds'; SET tcp_user_timeout = '%ds'; "
        "SET idle_session_timeout = '60s'; SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'",
        VX_STATEMENT_TIMEOUT_S, VX_SILENCE_TIMEOUT_S, VX_SILENCE_TIMEOUT_S);
    const vx_err err = vx_pq_connection_run_script(connection, settings);
    free(settings);
    return err;
}

void vx_pq_connection_close(vx_pq_connection *connection) {
    connection->pq->finish(connection->link);
    connection->link = NULL;
    vx_array_free(&connection->prepared);
    for (size_t i = 0; i < VX_COUNT(connection->params); i++)
        vx_writer_free(&connection->params[i].texts);
}

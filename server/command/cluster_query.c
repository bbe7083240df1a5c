#include "server/command/cluster_query.h"

typedef struct asked {
    const char *sql;
    uint64_t id; /* 0 once it is answered */
    vx_err err;
    char *message;
    vx_bytes rows;
} asked;

typedef struct queries {
    vx_call_attachment attachment;
    vx_cluster *cluster;
    VX_ARRAY(asked *) all;
} queries;

static void end(vx_call_attachment *attachment) {
    queries *self = VX_CONTAINER_OF(attachment, queries, attachment);
    VX_EACH (each, &self->all) {
        vx_cluster_cancel(self->cluster, (*each)->id);
        free((*each)->message);
        free((void *)(*each)->rows.data);
        free(*each);
    }
    vx_array_free(&self->all);
    free(self);
}

static void keep_answer(void *user, vx_err err, vx_sql_rows *rows) {
    asked *query = user;
    query->id = 0;
    query->err = err;
    if (err == VX_ERR_IO)
        query->message = vx_format("%s, so it may or may not have been done", vx_error_message());
    else if (err)
        query->message = vx_copy_string(vx_error_message());
    else
        query->rows = (vx_bytes){vx_copy(rows->all.data, rows->all.size), rows->all.size};
}

static queries *queries_of(vx_call *call) {
    if (!call->attachment) {
        queries *made = VX_NEW(queries);
        *made = (queries){.attachment.end = end, .cluster = call->commands->cluster};
        call->attachment = &made->attachment;
    }
    VX_ASSERT(call->attachment->end == end);
    return VX_CONTAINER_OF(call->attachment, queries, attachment);
}

vx_err vx_call_query(vx_call *call, const char *sql, vx_writer *params, vx_sql_rows *rows) {
    queries *self = queries_of(call);
    asked *query = NULL;
    VX_EACH (each, &self->all)
        if (strcmp((*each)->sql, sql) == 0)
            query = *each;
    if (!query) {
        query = VX_NEW(asked);
        query->sql = sql;
        vx_array_push(&self->all, query);
        query->err = vx_cluster_ask(self->cluster, sql, params, keep_answer, query, &query->id);
        query->message = query->err ? vx_copy_string(vx_error_message()) : NULL;
    } else if (params) {
        vx_writer_free(params);
    }
    if (query->id)
        return vx_call_wait(call, "the cluster's database");
    if (query->err)
        return vx_fail(query->err, "%s", query->message);
    *rows = vx_sql_rows_of(query->rows);
    return VX_OK;
}

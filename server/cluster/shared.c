#include "server/cluster/shared.h"

#include "core/text.h"
#include "server/cluster/outbox.h"
#include "server/game/game.h"

enum { EXPIRY_INTERVAL_S = 30 };

typedef struct vx_shared {
    vx_cluster *cluster;
    size_t open_takes;
    /* Entries are returned all at once, when no take is open and every finish has been applied. New
     * takes wait for that. */
    bool must_return, returning;
    uint64_t last_finish;
    bool expiring;
    uint64_t next_expiry_ms;
} vx_shared;

static const vx_cluster_operation FINISH_ENTRY = {
    .name = "finish_entry", .sql = "SELECT voxeld.finish_entry($1, $2, $3::text::bigint, $4)"};

/* ---- Requests ---- */

/* As text, and as a number. */
static void put_value(vx_writer *params, const char *value) {
    double number;
    if (value)
        vx_sql_put_text(params, value);
    else
        vx_sql_put_null(params);
    if (vx_shared_number(value, &number))
        vx_sql_put_float(params, number);
    else
        vx_sql_put_null(params);
}

static const char *prepare_write(const vx_shared_request *request, const char *verb,
                                 vx_writer *params) {
    vx_sql_put_text(params, verb);
    put_value(params, request->value);
    put_value(params, request->expected);
    vx_sql_put_int(params, request->ttl_ms);
    vx_sql_put_int(params, VX_MAX_SHARED_BYTES);
    return "SELECT * FROM voxeld.write_shared($3, $1, $2, $4, $5, $6, $7, $8, $9)";
}

/* Returns the statement. */
static const char *prepare(const vx_cluster *cluster, const vx_shared_request *request,
                           vx_writer *params) {
    vx_sql_put_text(params, request->mod);
    vx_sql_put_text(params, request->key);
    switch (request->verb) {
    case VX_SHARED_GET:
        return "SELECT 0, '', value FROM voxeld.shared "
               "WHERE mod = $1 AND key = $2 AND place = 0 AND expires > now()";
    case VX_SHARED_SET:
        return prepare_write(request, "set", params);
    case VX_SHARED_SWAP:
        return prepare_write(request, "swap", params);
    case VX_SHARED_ADD:
        return prepare_write(request, "add", params);
    case VX_SHARED_TOP:
        vx_sql_put_int(params, request->most);
        vx_sql_put_bool(params, request->lowest);
        return "SELECT * FROM voxeld.top_shared($1, $2, $3, $4)";
    case VX_SHARED_PUSH:
        vx_sql_put_text(params, request->value);
        vx_sql_put_int(params, request->ttl_ms);
        vx_sql_put_int(params, VX_MAX_SHARED_BYTES);
        return "SELECT * FROM voxeld.push_entry($1, $2, $3, $4, $5)";
    case VX_SHARED_TAKE:
        vx_sql_put_text(params, cluster->self.name);
        return "SELECT * FROM voxeld.take_entry($1, $2, $3)";
    case VX_SHARED_LENGTH:
        break;
    }
    return "SELECT 0, '', count(*)::text FROM voxeld.shared "
           "WHERE mod = $1 AND key = $2 AND place > 0 AND taken_by IS NULL AND expires > now()";
}

static vx_err read_rows(vx_shared_request *request, vx_sql_rows *rows) {
    char label[VX_MAX_SHARED_KEY + 1], value[VX_MAX_SHARED_VALUE + 1];
    while (request->rows.count < VX_MAX_SHARED_TOP && vx_sql_next_row(rows)) {
        const int64_t outcome = vx_sql_get_int(rows, VX_SHARED_DONE, VX_SHARED_FULL);
        vx_sql_get_text(rows, label, sizeof label);
        const bool has_value = !vx_sql_get_null(rows);
        if (has_value)
            vx_sql_get_text(rows, value, sizeof value);
        VX_TRY(vx_context(vx_sql_check(rows), "the stored value is damaged"));
        request->outcome = (vx_shared_outcome)outcome;
        if (has_value)
            vx_shared_add_row(request, label, value);
    }
    return VX_OK;
}

static void on_answer(void *user, vx_err err, vx_sql_rows *rows) {
    vx_shared_call *call = user;
    call->answered = true;
    call->err = err ? err : read_rows(&call->request, rows);
    const vx_shared_verb verb = call->request.verb;
    const bool in_doubt = err == VX_ERR_IO && (verb == VX_SHARED_SET || verb == VX_SHARED_SWAP ||
                                               verb == VX_SHARED_ADD || verb == VX_SHARED_PUSH);
    if (call->err)
        call->failure =
            vx_format("%s%s", vx_error_message(), in_doubt ? "; it may have taken effect" : "");
}

static vx_err ask(vx_cluster *cluster, vx_shared_call *call) {
    vx_shared *shared = cluster->shared;
    const bool takes = call->request.verb == VX_SHARED_TAKE;
    VX_TRY(vx_cluster_check_up(cluster));
    if (takes)
        VX_TRY(vx_outbox_check_room(cluster));
    if (takes && shared->must_return)
        return VX_OK;
    vx_writer params = {0};
    const char *sql = prepare(cluster, &call->request, &params);
    VX_TRY(vx_cluster_ask(cluster, sql, &params, on_answer, call, &call->id));
    call->asked = true;
    call->holds_entry = takes;
    shared->open_takes += takes;
    return VX_OK;
}

vx_err vx_shared_advance(vx_cluster *cluster, vx_shared_call *call, bool *done) {
    if (!call->asked)
        return ask(cluster, call);
    *done = call->answered;
    return call->err ? vx_fail(call->err, "%s", call->failure) : VX_OK;
}

void vx_shared_finish_entry(vx_cluster *cluster, vx_shared_call *call) {
    call->holds_entry = false;
    cluster->shared->open_takes--;
    if (!call->request.rows.count)
        return;
    vx_writer params = {0};
    vx_sql_put_text(&params, call->request.mod);
    vx_sql_put_text(&params, call->request.key);
    vx_sql_put_text(&params, call->request.rows.items[0].label);
    vx_sql_put_text(&params, cluster->self.name);
    cluster->shared->last_finish = vx_outbox_post(cluster, &FINISH_ENTRY, &params);
}

void vx_shared_end(vx_cluster *cluster, vx_shared_call *call) {
    if (call->asked && !call->answered)
        vx_cluster_cancel(cluster, call->id);
    if (call->holds_entry) {
        cluster->shared->open_takes--;
        cluster->shared->must_return = true;
    }
    vx_shared_request_free(&call->request);
    free(call->failure);
}

/* ---- Upkeep ---- */

static void on_returned(void *user, vx_err err, vx_sql_rows *rows) {
    (void)rows;
    vx_shared *shared = user;
    shared->returning = false;
    shared->must_return = err;
}

static void return_entries(vx_shared *shared) {
    vx_cluster *cluster = shared->cluster;
    if (!shared->must_return || shared->returning || shared->open_takes ||
        vx_outbox_applied(cluster) < shared->last_finish)
        return;
    vx_writer params = {0};
    vx_sql_put_text(&params, cluster->self.name);
    shared->returning =
        !vx_cluster_ask(cluster, "UPDATE voxeld.shared SET taken_by = NULL WHERE taken_by = $1",
                        &params, on_returned, shared, NULL);
}

static void on_expired(void *user, vx_err err, vx_sql_rows *rows) {
    vx_shared *shared = user;
    const bool more = !err && vx_sql_next_row(rows) && vx_sql_get_bool(rows);
    shared->expiring = false;
    shared->next_expiry_ms =
        vx_common_ms(shared->cluster->common) + (more ? 100 : (uint64_t)EXPIRY_INTERVAL_S * 1000);
}

static void step(void *part) {
    vx_shared *shared = part;
    if (!vx_cluster_is_up(shared->cluster))
        return;
    return_entries(shared);
    if (!shared->expiring && vx_common_ms(shared->cluster->common) >= shared->next_expiry_ms)
        shared->expiring = !vx_cluster_ask(shared->cluster, "SELECT voxeld.expire_shared()", NULL,
                                           on_expired, shared, NULL);
}

static vx_err load(void *part) {
    vx_shared *shared = part;
    shared->must_return = true;
    shared->last_finish = vx_outbox_posted(shared->cluster);
    return VX_OK;
}

/* So that a server that is stopped for good keeps no entry. */
static void on_stop(void *part) {
    return_entries(part);
}

void vx_shared_add(vx_cluster *cluster) {
    static const vx_cluster_part def = {.operations = &FINISH_ENTRY,
                                        .operation_count = 1,
                                        .load = load,
                                        .step = step,
                                        .on_stop = on_stop,
                                        .destroy = free};
    cluster->shared = VX_NEW(vx_shared);
    cluster->shared->cluster = cluster;
    vx_cluster_add_part(cluster, &def, cluster->shared);
}

#include "server/cluster/outbox.h"

#include "core/log.h"
#include "server/cluster/core.h"
#include "server/game/saving.h"

/* So that a long outbox leaves room for heartbeats and requests. */
enum { MAX_IN_FLIGHT = 256, MAX_BYTES_A_STEP = 4 << 20 };

static const vx_cluster_operation mark = {.name = "mark", .sql = "SELECT", .may_be_skipped = true};

uint64_t vx_outbox_applied(const vx_cluster *cluster) {
    return cluster->core->record.applied;
}

uint64_t vx_outbox_posted(const vx_cluster *cluster) {
    return cluster->core->record.posted;
}

static vx_queued_operation *numbered(const vx_cluster *cluster, uint64_t number) {
    const vx_outbox *outbox = &cluster->core->outbox;
    return &outbox->all.items[outbox->first + (number - vx_outbox_applied(cluster) - 1)];
}

vx_err vx_outbox_check_room(const vx_cluster *cluster) {
    if (vx_outbox_posted(cluster) - vx_outbox_applied(cluster) < VX_OUTBOX_MAX_OPERATIONS &&
        cluster->core->outbox.bytes < VX_OUTBOX_MAX_BYTES)
        return VX_OK;
    return vx_fail(VX_ERR_BUSY,
                   "too many changes are waiting for the cluster's database; try again later");
}

/* Its `kind` is NULL if no part has the name. */
static vx_queued_operation operation_named(const vx_cluster *cluster, const char *name) {
    VX_EACH (each, &cluster->core->parts)
        for (size_t i = 0; i < each->def->operation_count; i++)
            if (strcmp(each->def->operations[i].name, name) == 0)
                return (vx_queued_operation){.kind = &each->def->operations[i], .part = each->part};
    return (vx_queued_operation){0};
}

uint64_t vx_outbox_post(vx_cluster *cluster, const vx_cluster_operation *kind, vx_writer *params) {
    vx_cluster_core *core = cluster->core;
    vx_outbox *outbox = &core->outbox;
    vx_queued_operation posted = operation_named(cluster, kind->name);
    VX_ASSERT(posted.kind && strlen(kind->name) < VX_OPERATION_NAME_SIZE);
    posted.run = core->run;
    posted.commits = cluster->common->saving.commits;
    if (params) {
        posted.params = *params;
        *params = (vx_writer){0};
    }
    vx_array_push(&outbox->all, posted);
    outbox->bytes += posted.params.size;

    uint8_t key[VX_OUTBOX_KEY_SIZE];
    outbox->record.size = 0;
    vx_outbox_record_write(&outbox->record, posted.run, kind->name,
                           vx_writer_bytes(&posted.params));
    vx_store_put(vx_common_store(cluster->common), VX_TABLE_CLUSTER,
                 vx_outbox_key(++core->record.posted, key), vx_writer_bytes(&outbox->record));
    vx_cluster_save_record(cluster);
    vx_saving_hurry(cluster->common);
    return core->record.posted;
}

uint64_t vx_outbox_mark(vx_cluster *cluster) {
    return vx_outbox_post(cluster, &mark, NULL);
}

bool vx_outbox_knows(const vx_cluster *cluster, uint64_t number, uint64_t run) {
    const vx_cluster_record *record = &cluster->core->record;
    if (number == record->applied)
        return run == record->applied_run;
    return number <= record->posted && numbered(cluster, number)->run == run;
}

void vx_outbox_note_applied(vx_cluster *cluster, uint64_t number) {
    vx_cluster_record *record = &cluster->core->record;
    vx_outbox *outbox = &cluster->core->outbox;
    while (record->applied < number) {
        vx_queued_operation *done = &outbox->all.items[outbox->first++];
        uint8_t key[VX_OUTBOX_KEY_SIZE];
        vx_store_delete(vx_common_store(cluster->common), VX_TABLE_CLUSTER,
                        vx_outbox_key(++record->applied, key));
        record->applied_run = done->run;
        outbox->bytes -= done->params.size;
        vx_writer_free(&done->params);
    }
    const size_t left = outbox->all.count - outbox->first;
    if (outbox->first && outbox->first >= left) {
        memmove(outbox->all.items, outbox->all.items + outbox->first,
                left * sizeof *outbox->all.items);
        outbox->all.count = left;
        outbox->first = 0;
    }
    vx_cluster_save_record(cluster);
}

static void take_answer(void *user, vx_err err, vx_sql_rows *rows) {
    vx_cluster *cluster = user;
    if (err == VX_ERR_IO && (!vx_cluster_is_up(cluster) || cluster->core->stopping))
        return; /* the next join tells how far it has come */
    const uint64_t number = vx_outbox_applied(cluster) + 1;
    const vx_queued_operation done = *numbered(cluster, number);
    if (err && vx_sql_next_row(rows) && vx_sql_get_bool(rows)) {
        cluster->core->set_aside++;
        vx_log_error(
            "cluster: the change \"%s\" failed, and is kept in voxeld.failed_operations: %s",
            done.kind->name, vx_error_message());
    }
    vx_outbox_note_applied(cluster, number);
    if (!err && done.kind->on_applied)
        done.kind->on_applied(done.part, number, rows);
}

static void follow_commits(vx_cluster *cluster) {
    vx_outbox *outbox = &cluster->core->outbox;
    const vx_saving *saving = &cluster->common->saving;
    outbox->committed = VX_MAX(outbox->committed, vx_outbox_applied(cluster));
    outbox->durable = VX_MAX(outbox->durable, vx_outbox_applied(cluster));
    while (outbox->committed < vx_outbox_posted(cluster) &&
           numbered(cluster, outbox->committed + 1)->commits < saving->commits)
        numbered(cluster, ++outbox->committed)->batch = saving->latest_batch;
    while (outbox->durable < outbox->committed &&
           numbered(cluster, outbox->durable + 1)->batch <= saving->status.durable)
        outbox->durable++;
}

static void send_one(vx_cluster *cluster, uint64_t number) {
    const vx_queued_operation *operation = numbered(cluster, number);
    vx_database_job job = {.sql = operation->kind->sql,
                           .guard = "SELECT voxeld.begin_operation($1, $2)",
                           .fallback = "SELECT voxeld.skip_operation($1, $2, $3, $4, $5, $6)"};
    vx_write_raw(&job.params, operation->params.data, operation->params.size);
    vx_sql_put_int(&job.guard_params, (int64_t)number);
    vx_sql_put_int(&job.guard_params, (int64_t)operation->run);
    vx_write_raw(&job.fallback_params, job.guard_params.data, job.guard_params.size);
    vx_sql_put_text(&job.fallback_params, operation->kind->name);
    vx_sql_put_bool(&job.fallback_params, operation->kind->may_be_skipped);
    vx_requests_submit(cluster, &job, take_answer, cluster);
}

void vx_outbox_send(vx_cluster *cluster) {
    vx_cluster_core *core = cluster->core;
    vx_outbox *outbox = &core->outbox;
    follow_commits(cluster);
    if (core->membership.stage != VX_MEMBERSHIP_SETTLED) {
        outbox->sent = 0;
        return;
    }
    outbox->sent = VX_MAX(outbox->sent, core->record.applied);
    for (size_t bytes = 0; outbox->sent < outbox->durable;) {
        if (!core->stopping &&
            (outbox->sent - core->record.applied >= MAX_IN_FLIGHT || bytes >= MAX_BYTES_A_STEP))
            break;
        send_one(cluster, ++outbox->sent);
        bytes += numbered(cluster, outbox->sent)->params.size;
    }
}

/* Marks take the places of records that a repair has dropped. */
static vx_err fill_gap(vx_cluster *cluster, uint64_t last) {
    vx_outbox *outbox = &cluster->core->outbox;
    const uint64_t applied = cluster->core->record.applied;
    if (last > applied + outbox->all.count + VX_OUTBOX_MAX_OPERATIONS)
        return vx_fail(VX_ERR_CORRUPT, "most of it is lost; " VX_RESTORE_ADVICE);
    while (applied + outbox->all.count < last) {
        vx_array_push(&outbox->all,
                      (vx_queued_operation){.kind = &mark, .run = cluster->core->run});
        outbox->has_gaps = true;
    }
    return VX_OK;
}

static vx_err load_operation(void *user, const vx_record *stored) {
    vx_cluster *cluster = user;
    vx_cluster_record *state = &cluster->core->record;
    vx_outbox *outbox = &cluster->core->outbox;
    vx_outbox_record record;
    if (stored->damage || vx_outbox_record_read(stored, &record))
        return vx_fail(VX_ERR_CORRUPT, "%s; " VX_REPAIR_ADVICE, vx_error_message());
    if (record.number <= state->applied)
        return VX_OK;
    if (!state->posted && !outbox->all.count) { /* a repair has dropped that record */
        state->applied = record.number - 1;
        outbox->has_gaps = true;
    }
    vx_queued_operation loaded = operation_named(cluster, record.kind);
    if (!loaded.kind)
        return vx_fail(VX_ERR_VERSION, "it has the unknown change \"%s\"; use a newer release",
                       record.kind);
    VX_TRY(fill_gap(cluster, record.number - 1));
    loaded.run = record.run;
    vx_write_raw(&loaded.params, record.params.data, record.params.size);
    vx_array_push(&outbox->all, loaded);
    outbox->bytes += record.params.size;
    return VX_OK;
}

static vx_err load(void *part) {
    vx_cluster *cluster = part;
    vx_cluster_record *record = &cluster->core->record;
    vx_outbox *outbox = &cluster->core->outbox;
    const uint8_t prefix = VX_CLUSTER_KEY_OUTBOX;
    const vx_err err = vx_store_scan(vx_common_store(cluster->common), VX_TABLE_CLUSTER,
                                     (vx_bytes){&prefix, 1}, 1, load_operation, cluster);
    VX_TRY(vx_context(err ? err : fill_gap(cluster, record->posted), "the cluster's outbox"));
    outbox->committed = outbox->durable = record->posted = record->applied + outbox->all.count;
    return VX_OK;
}

static void destroy(void *part) {
    vx_outbox *outbox = &((vx_cluster *)part)->core->outbox;
    for (size_t i = outbox->first; i < outbox->all.count; i++)
        vx_writer_free(&outbox->all.items[i].params);
    vx_array_free(&outbox->all);
    vx_writer_free(&outbox->record);
}

static bool is_busy(void *part) {
    const vx_cluster *cluster = part;
    return cluster->core->outbox.durable < vx_outbox_posted(cluster);
}

const vx_cluster_part vx_outbox_part = {.operations = &mark,
                                        .operation_count = 1,
                                        .load = load,
                                        .is_busy = is_busy,
                                        .destroy = destroy};

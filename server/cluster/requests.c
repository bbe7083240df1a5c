#include "core/log.h"
#include "server/cluster/core.h"

vx_err vx_cluster_check_up(const vx_cluster *cluster) {
    if (!cluster)
        return vx_fail(VX_ERR_REFUSED, "this server is not in a cluster");
    if (cluster->state == VX_CLUSTER_REFUSED)
        return vx_fail(VX_ERR_BUSY, "the cluster refuses this server; its status says why");
    if (cluster->state != VX_CLUSTER_UP)
        return vx_fail(VX_ERR_BUSY, "the cluster's database cannot be reached; try again later");
    return VX_OK;
}

uint64_t vx_requests_submit(vx_cluster *cluster, vx_database_job *job, vx_cluster_answer *answer,
                            void *user) {
    vx_cluster_core *core = cluster->core;
    vx_requests *requests = &core->requests;
    const size_t size = job->guard ? 0 : job->params.size; /* the outbox has its own limit */
    vx_array_push(&requests->all,
                  (vx_open_request){answer, user, size, vx_common_ms(cluster->common), !answer});
    requests->bytes += size;
    if (core->link)
        vx_database_link_submit(core->link, job);
    else
        vx_database_job_free(job);
    return requests->first_id + vx_requests_open(requests) - 1;
}

static vx_err check_room(const vx_requests *requests, size_t size) {
    if (size > VX_SQL_MAX_BYTES)
        return vx_fail(VX_ERR_LIMIT, "a request to the database has over %d MiB",
                       VX_SQL_MAX_BYTES >> 20);
    if (vx_requests_open(requests) >= VX_CLUSTER_MAX_REQUESTS ||
        requests->bytes + size > VX_CLUSTER_MAX_QUEUED_BYTES)
        return vx_fail(VX_ERR_BUSY, "the cluster's database is too slow; try again later");
    return VX_OK;
}

vx_err vx_cluster_ask(vx_cluster *cluster, const char *sql, vx_writer *params,
                      vx_cluster_answer *answer, void *user, uint64_t *id) {
    vx_database_job job = {.sql = sql};
    if (params) {
        job.params = *params;
        *params = (vx_writer){0};
    }
    vx_err err = vx_cluster_check_up(cluster);
    if (!err)
        err = check_room(&cluster->core->requests, job.params.size);
    if (err) {
        vx_database_job_free(&job);
        return err;
    }
    const uint64_t given = vx_requests_submit(cluster, &job, answer, user);
    if (id)
        *id = given;
    return VX_OK;
}

void vx_cluster_cancel(vx_cluster *cluster, uint64_t id) {
    if (!id)
        return;
    vx_requests *requests = &cluster->core->requests;
    if (id >= requests->first_id && id - requests->first_id < vx_requests_open(requests))
        requests->all.items[requests->first + (id - requests->first_id)].answer = NULL;
}

static vx_open_request take_oldest(vx_requests *requests) {
    const vx_open_request oldest = requests->all.items[requests->first++];
    requests->first_id++;
    requests->bytes -= oldest.size;
    const size_t open = vx_requests_open(requests);
    if (requests->first >= open) {
        memmove(requests->all.items, requests->all.items + requests->first, open * sizeof oldest);
        requests->all.count = open;
        requests->first = 0;
    }
    return oldest;
}

static void deliver(vx_open_request request, vx_err err, const char *message, vx_bytes bytes) {
    vx_sql_rows rows = vx_sql_rows_of(bytes);
    if (err)
        vx_error_set("%s", message);
    if (request.answer)
        request.answer(request.user, err, &rows);
    else if (err == VX_ERR_INVALID && request.reports_failure)
        vx_log_warning("cluster: a statement failed: %s", message);
}

void vx_requests_answer(vx_cluster *cluster, vx_err err, const char *message, vx_bytes rows) {
    vx_cluster_core *core = cluster->core;
    const vx_open_request request = take_oldest(&core->requests);
    core->failures += err != VX_OK;
    vx_histogram_add(&core->delays, (vx_common_ms(cluster->common) - request.asked_ms) * 1000);
    deliver(request, err, message, rows);
}

void vx_requests_fail_all(vx_cluster *cluster, const char *message) {
    vx_cluster_core *core = cluster->core;
    for (size_t left = vx_requests_open(&core->requests); left; left--) {
        core->failures++;
        deliver(take_oldest(&core->requests), VX_ERR_IO, message, (vx_bytes){0});
    }
}

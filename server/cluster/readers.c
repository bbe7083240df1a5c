#include "core/log.h"
#include "server/cluster/core.h"

/* A wake-up is lost only with the link, but rows also change by time passing or by hand. */
enum { READ_EVERY_MS = 3000 };

void vx_cluster_wake(vx_cluster *cluster, const char *topic) {
    VX_EACH (reader, &cluster->core->readers)
        reader->wanted |= strcmp(reader->def->topic, topic) == 0;
}

void vx_readers_want_all(vx_cluster *cluster) {
    VX_EACH (reader, &cluster->core->readers)
        reader->wanted = true;
}

static void take_rows(void *user, vx_err err, vx_sql_rows *rows) {
    vx_running_reader *reader = user;
    reader->running = false;
    if (err == VX_ERR_INVALID && !reader->failing)
        vx_log_warning("cluster: cannot read %s: %s", reader->def->topic, vx_error_message());
    reader->failing = err == VX_ERR_INVALID;
    if (!err && reader->def->take(reader->part, rows))
        reader->wanted = true;
}

void vx_readers_run(vx_cluster *cluster) {
    const uint64_t now_ms = vx_common_ms(cluster->common);
    VX_EACH (reader, &cluster->core->readers) {
        if (reader->running || (!reader->wanted && now_ms - reader->began_ms < READ_EVERY_MS))
            continue;
        vx_database_job job = {.sql = reader->def->sql};
        reader->running = true;
        reader->wanted = false;
        reader->began_ms = now_ms;
        if (reader->def->put_params)
            reader->def->put_params(reader->part, &job.params);
        vx_requests_submit(cluster, &job, take_rows, reader);
    }
}

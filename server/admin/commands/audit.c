/* The command that shows the audit log. */

#include <ctype.h>
#include <strings.h>

#include "core/dates.h"
#include "server/accounts/audit.h"
#include "server/admin/commands/table.h"
#include "server/cluster/cluster.h"
#include "server/command/job.h"
#include "server/command/rows.h"

enum { MAX_SHOWN = 1000, MAX_SHOWN_IN_CHAT = 20, DEFAULT_DAYS = 7 };

typedef struct search {
    vx_store *store;
    int64_t since_ms;
    char who[VX_MAX_NAME + 1]; /* empty for all */
    size_t found;
    vx_audit_entry latest[MAX_SHOWN]; /* by count, which wraps */
} search;

static void clean_up(void *memory) {
    const search *job = memory;
    if (job->store)
        vx_store_release(job->store);
}

static void keep(void *user, const vx_audit_entry *entry) {
    search *job = user;
    if (!job->who[0] || strcasecmp(job->who, entry->who) == 0)
        job->latest[job->found++ % MAX_SHOWN] = *entry;
}

static vx_err look(void *memory, const vx_job_file *file) {
    (void)file;
    search *job = memory;
    return vx_audit_read(job->store, job->since_ms, keep, job);
}

static vx_err gather(vx_call *call) {
    search *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->store) {
        int64_t span_ms = DEFAULT_DAYS * VX_MS_PER_DAY;
        if (vx_args_left(call) == 2 || (vx_args_left(call) && isdigit((uint8_t)*vx_arg_peek(call))))
            VX_TRY(vx_arg_duration(call, &span_ms));
        VX_TRY(vx_arg_text(call, job->who, sizeof job->who));
        job->since_ms = call->game->now->unix_ms - span_ms;
        job->store = vx_store_retain(vx_game_store(call->game));
    }
    VX_TRY(vx_call_offload(call, look));
    const size_t shown =
        VX_MIN(job->found, (size_t)(vx_call_in_chat(call) ? MAX_SHOWN_IN_CHAT : MAX_SHOWN));
    if (shown < job->found)
        vx_call_say(call, "the latest %zu of %zu:", shown, job->found);
    for (size_t i = job->found - shown; i < job->found; i++)
        vx_call_add_row(call, &job->latest[i % MAX_SHOWN]);
    return VX_OK;
}

static json_t *describe(vx_call *call, const void *row) {
    const vx_audit_entry *entry = row;
    char date[VX_DATE_TEXT_SIZE];
    vx_date_text(entry->unix_ms, date);
    const vx_cluster *cluster = call->commands->cluster;
    const char *server = entry->server[0] ? entry->server : cluster ? cluster->self.name : NULL;
    vx_call_say(call, "%s %s%s%s: %s (%s)", date, entry->who, server ? " on " : "",
                server ? server : "", entry->action, entry->outcome);
    return json_pack("{ss ss ss ss ss*}", "time", date, "who", entry->who, "action", entry->action,
                     "outcome", entry->outcome, "server", server);
}

vx_err vx_command_audit(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather,
                                     .row_size = sizeof(vx_audit_entry),
                                     .describe = describe,
                                     .effort = 25000};
    return vx_call_answer_rows(call, &rows);
}

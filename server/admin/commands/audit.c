/* Which commands are recorded, and the command that shows the record. */
#include "server/admin/commands/audit.h"

#include <ctype.h>
#include <strings.h>

#include "core/dates.h"
#include "core/log.h"
#include "core/text.h"
#include "server/accounts/audit.h"
#include "server/command/job.h"
#include "server/command/rows.h"

enum { MAX_SHOWN = 1000, MAX_SHOWN_IN_CHAT = 20, DEFAULT_DAYS = 7 };

/* What only looks, and what every player may do, is no admin's action. A refusal is left out too,
 * or anyone could fill the record. */
static bool is_admin_action(const vx_call *call) {
    const char *permission = call->command->permission;
    if (!call->permitted || strcmp(permission, "inspect") == 0 ||
        strcmp(permission, "watch") == 0 || strcmp(permission, "audit") == 0)
        return false;
    const vx_roles *roles = &call->server->roles;
    return call->acts_as_admin ||
           (strcmp(permission, VX_ANYONE) != 0 &&
            !vx_role_allows(roles, roles->all.items[VX_RANK_PLAYER], permission));
}

static void spell_out(const vx_call *call, vx_writer *line) {
    for (size_t i = 0; i < call->word_count; i++) {
        const char *word = call->words[i];
        const size_t quotes = !*word || strchr(word, ' ');
        vx_write_raw(line, "\"", quotes);
        vx_write_raw(line, word, strlen(word));
        vx_write_raw(line, "\"", quotes);
        vx_write_raw(line, " ", i + 1 < call->word_count);
    }
    vx_write_raw(line, call->audit_note, strlen(call->audit_note) + 1);
}

static bool did_nothing(const char *outcome) {
    static const vx_err refusals[] = {VX_ERR_USAGE, VX_ERR_REFUSED, VX_ERR_NOT_FOUND, VX_ERR_EXISTS,
                                      VX_ERR_INVALID};
    for (size_t i = 0; i < VX_COUNT(refusals); i++)
        if (strcmp(outcome, vx_error_name(refusals[i])) == 0)
            return true;
    return false;
}

/* False if the caller has had too many such lines. */
static bool log_use(const vx_call *call, bool audited, const char *line, const char *outcome) {
    const bool refused = did_nothing(outcome);
    if (call->caller && (refused || !audited))
        return vx_connection_log(call->server, call->caller,
                                 refused ? VX_LOG_REFUSALS : VX_LOG_COMMANDS,
                                 "%s used /%.200s (%s)", call->who, line, outcome);
    if (call->caller)
        vx_log_share_charge_audit(&call->caller->log_share, vx_server_ms(call->server),
                                  strlen(line));
    vx_log_info("%s used /%.400s (%s)", call->who, line, outcome);
    return true;
}

void vx_call_record(const vx_call *call, const char *outcome) {
    if (!call->command)
        return;
    const bool audited = is_admin_action(call);
    /* Those open to everyone are the most frequent, and may hold private words. */
    if (!audited && (!call->caller || strcmp(call->command->permission, VX_ANYONE) == 0))
        return;
    vx_writer line = {0};
    spell_out(call, &line);
    const bool logged = log_use(call, audited, (const char *)line.data, outcome);
    /* With the queue full, only what adds to it anyway may add to it. */
    if (audited && logged &&
        (!call->server->saving.status.full || !call->caller || call->wants_durable))
        vx_audit_write(call->server, call->who, (const char *)line.data, outcome);
    vx_writer_free(&line);
}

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
        job->since_ms = call->server->now.unix_ms - span_ms;
        job->store = vx_store_retain(vx_save_store(call->server->save));
    }
    VX_TRY(vx_call_offload(call, look));
    const size_t shown = VX_MIN(job->found, (size_t)(call->caller ? MAX_SHOWN_IN_CHAT : MAX_SHOWN));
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
    vx_call_say(call, "%s %s: %s (%s)", date, entry->who, entry->action, entry->outcome);
    return json_pack("{ss ss ss ss}", "time", date, "who", entry->who, "action", entry->action,
                     "outcome", entry->outcome);
}

vx_err vx_command_audit(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather,
                                     .row_size = sizeof(vx_audit_entry),
                                     .describe = describe,
                                     .effort = 25000};
    return vx_call_answer_rows(call, &rows);
}

/* `history`: who changed a block, and when. */
#include "core/dates.h"
#include "server/accounts/authors.h"
#include "server/admin/commands/table.h"
#include "server/command/journal.h"

enum { DEFAULT_COUNT = 10, MAX_COUNT = 1000 };

typedef struct event {
    int64_t unix_ms;
    vx_block_change change;
    char author[VX_AUTHOR_NAME_SIZE];
} event;

typedef struct inquiry {
    vx_journal_search search;
    vx_ivec3 at;
    size_t wanted, found;
    event latest[MAX_COUNT]; /* by count, which wraps at `wanted` */
} inquiry;

static void clean_up(void *memory) {
    vx_journal_search_free(memory);
}

static vx_err keep(void *memory, vx_moment moment, vx_block_change change) {
    inquiry *job = memory;
    if (vx_i3_equal(change.at, job->at))
        job->latest[job->found++ % job->wanted] =
            (event){.unix_ms = moment.unix_ms, .change = change};
    return VX_OK;
}

static void name_authors(void *memory) {
    inquiry *job = memory;
    for (size_t i = 0; i < VX_MIN(job->found, job->wanted); i++)
        vx_author_read(job->search.store, job->latest[i].change.author, job->latest[i].author);
}

static const char *id_of(const vx_call *call, vx_block block) {
    const vx_block_types *types = call->game->types;
    return vx_block_valid(types, block) ? vx_block_type_of(types, block)->id.text : "unknown";
}

vx_err vx_command_history(vx_call *call) {
    inquiry *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->wanted) {
        int64_t count = DEFAULT_COUNT;
        VX_TRY(vx_arg_block_pos(call, &job->at));
        VX_TRY(vx_arg_int(call, 1, MAX_COUNT, &count));
        job->wanted = (size_t)count;
        job->search = (vx_journal_search){.visit = keep, .conclude = name_authors};
    }
    VX_TRY(vx_call_search_journal(call, &job->search));
    json_t *list = json_array();
    for (size_t age = 0; age < VX_MIN(job->found, job->wanted); age++) {
        const event *each = &job->latest[(job->found - 1 - age) % job->wanted];
        const char *before = id_of(call, each->change.before);
        const char *after = id_of(call, each->change.after);
        char date[VX_DATE_TEXT_SIZE];
        vx_date_text(each->unix_ms, date);
        vx_call_say(call, "%s %s: %s to %s", date, each->author, before, after);
        json_array_append_new(list, json_pack("{ss ss ss ss}", "time", date, "who", each->author,
                                              "before", before, "after", after));
    }
    if (!job->found)
        vx_call_say(call, "no change to that block is on record");
    else if (job->found > job->wanted)
        vx_call_say(call, "and %zu earlier", job->found - job->wanted);
    return vx_call_answer(call, list);
}

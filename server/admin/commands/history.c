/* `history`: who changed a block or a box and when, and what a player changed. */
#include "core/dates.h"
#include "server/accounts/authors.h"
#include "server/admin/commands/history_arguments.h"
#include "server/admin/commands/table.h"
#include "server/command/journal.h"
#include "server/game/areas.h"

enum { DEFAULT_COUNT = 10, MAX_COUNT = 1000, MAX_AUTHORS = 100, AUTHORS_SAID = 5 };

typedef struct event {
    int64_t unix_ms;
    vx_block_change change;
    char author[VX_AUTHOR_NAME_SIZE];
} event;

typedef struct share {
    uint32_t author;
    size_t count;
} share;

typedef struct inquiry {
    vx_journal_search search;
    vx_span span;
    size_t wanted, found;
    event latest[MAX_COUNT]; /* by count, which wraps at `wanted` */
    vx_map counts;           /* by author */
    VX_ARRAY(share) shares;  /* the largest first */
    char names[MAX_AUTHORS][VX_AUTHOR_NAME_SIZE];
} inquiry;

static void clean_up(void *memory) {
    inquiry *job = memory;
    vx_journal_search_free(&job->search);
    vx_map_free(&job->counts);
    vx_array_free(&job->shares);
}

/* ---- On a worker ---- */

static vx_err keep(void *memory, vx_moment moment, vx_block_change change) {
    inquiry *job = memory;
    const vx_history_filter *filter = &job->search.history.filter;
    if (moment.unix_ms < job->span.from_ms || moment.unix_ms > job->span.to_ms ||
        (filter->has_box ? !vx_block_box_holds((vx_block_box){filter->low, filter->high}, change.at)
                         : change.author != filter->authors[0]))
        return VX_OK;
    event *place = &job->latest[job->found++ % job->wanted];
    place->unix_ms = moment.unix_ms;
    place->change = change;
    const vx_key key = vx_key_number(change.author);
    vx_map_put(&job->counts, key, (void *)((uintptr_t)vx_map_get(&job->counts, key) + 1));
    return VX_OK;
}

static int largest_first(const void *a, const void *b) {
    const share *one = a, *other = b;
    if (one->count != other->count)
        return one->count > other->count ? -1 : 1;
    return (one->author > other->author) - (one->author < other->author);
}

static void name_authors(void *memory) {
    inquiry *job = memory;
    for (size_t i = 0; i < VX_MIN(job->found, job->wanted); i++)
        vx_author_read(job->search.store, job->latest[i].change.author, job->latest[i].author);
    VX_MAP_EACH (entry, &job->counts)
        vx_array_push(&job->shares, ((share){(uint32_t)entry->key.low, (uintptr_t)entry->value}));
    if (job->shares.count)
        qsort(job->shares.items, job->shares.count, sizeof(share), largest_first);
    for (size_t i = 0; i < VX_MIN(job->shares.count, (size_t)MAX_AUTHORS); i++)
        vx_author_read(job->search.store, job->shares.items[i].author, job->names[i]);
}

/* ---- The answer ---- */

static const char *id_of(const vx_call *call, vx_block block) {
    const vx_block_types *types = call->game->types;
    return vx_block_valid(types, block) ? vx_block_type_of(types, block)->id.text : "unknown";
}

static json_t *list_changes(vx_call *call, const inquiry *job, bool with_places) {
    json_t *list = json_array();
    for (size_t age = 0; age < VX_MIN(job->found, job->wanted); age++) {
        const event *each = &job->latest[(job->found - 1 - age) % job->wanted];
        const char *before = id_of(call, each->change.before);
        const char *after = id_of(call, each->change.after);
        const vx_ivec3 at = each->change.at;
        char date[VX_DATE_TEXT_SIZE];
        vx_date_text(each->unix_ms, date);
        json_t *row = json_pack("{ss ss ss ss}", "time", date, "who", each->author, "before",
                                before, "after", after);
        json_array_append_new(list, row);
        if (!with_places) {
            vx_call_say(call, "%s %s: %s to %s", date, each->author, before, after);
            continue;
        }
        vx_call_say(call, "%s %s at %d %d %d: %s to %s", date, each->author, at.x, at.y, at.z,
                    before, after);
        json_object_set_new(row, "at", json_pack("[iii]", at.x, at.y, at.z));
    }
    if (job->found > job->wanted)
        vx_call_say(call, "and %zu earlier", job->found - job->wanted);
    return list;
}

static vx_err answer_with_summary(vx_call *call, inquiry *job) {
    VX_TRY(vx_call_search_journal(call, &job->search));
    json_t *authors = json_array();
    for (size_t i = 0; i < VX_MIN(job->shares.count, (size_t)MAX_AUTHORS); i++) {
        const size_t count = job->shares.items[i].count;
        if (i < AUTHORS_SAID)
            vx_call_say(call, "%s made %zu change%s", job->names[i], count, count == 1 ? "" : "s");
        json_array_append_new(
            authors, json_pack("{ss sI}", "who", job->names[i], "count", (json_int_t)count));
    }
    if (job->shares.count > AUTHORS_SAID)
        vx_call_say(call, "%zu more made fewer", job->shares.count - AUTHORS_SAID);
    if (!job->found)
        vx_call_say(call, "no such change is on record");
    return vx_call_answer(call, json_pack("{sI so so}", "total", (json_int_t)job->found, "authors",
                                          authors, "changes", list_changes(call, job, true)));
}

/* ---- The commands ---- */

/* Takes COUNT. */
static vx_err begin(vx_call *call, inquiry *job, vx_span span, vx_history_filter filter) {
    int64_t count = DEFAULT_COUNT;
    VX_TRY(vx_arg_int(call, 1, MAX_COUNT, &count));
    job->wanted = (size_t)count;
    job->span = span;
    job->search = (vx_journal_search){.visit = keep, .conclude = name_authors};
    vx_call_restart_search(call, &job->search, span.from_ms, filter);
    return VX_OK;
}

static const vx_span ALWAYS = {INT64_MIN, INT64_MAX};

/* Takes SPAN and COUNT, which are both optional. */
static vx_err begin_in_span(vx_call *call, inquiry *job, vx_history_filter filter) {
    const char *word = vx_arg_peek(call);
    vx_span span = ALWAYS;
    if (word && (word[strspn(word, "0123456789")] || vx_args_left(call) > 1))
        VX_TRY(vx_arg_span(call, &span));
    else
        call->arguments_left_out++;
    return begin(call, job, span, filter);
}

vx_err vx_command_history(vx_call *call) {
    inquiry *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->wanted) {
        vx_ivec3 at;
        VX_TRY(vx_arg_block_pos(call, &at));
        VX_TRY(begin(call, job, ALWAYS, (vx_history_filter){true, at, at, NULL, 0, {0}}));
    }
    VX_TRY(vx_call_search_journal(call, &job->search));
    if (!job->found)
        vx_call_say(call, "no change to that block is on record");
    return vx_call_answer(call, list_changes(call, job, false));
}

vx_err vx_command_history_box(vx_call *call) {
    inquiry *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->wanted) {
        vx_history_filter filter = {.has_box = true};
        VX_TRY(vx_arg_box(call, &filter.low, &filter.high));
        VX_TRY(begin_in_span(call, job, filter));
    }
    return answer_with_summary(call, job);
}

vx_err vx_command_history_player(vx_call *call) {
    vx_person *author = vx_call_memory(call, sizeof *author);
    if (!author->number)
        VX_TRY(vx_arg_author(call, author));
    inquiry *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->wanted)
        VX_TRY(begin_in_span(call, job,
                             (vx_history_filter){.author_count = 1, .authors = {author->number}}));
    return answer_with_summary(call, job);
}

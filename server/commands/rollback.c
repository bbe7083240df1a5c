/* Taking back a player's changes to blocks, and taking that back in turn. Both come from the
 * journal, so they work across restarts, and one that was cut short can be given again. */
#include <strings.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/commands/journal.h"
#include "server/commands/people.h"
#include "server/history/authors.h"
#include "server/history/reversal.h"
#include "world/field/emitters.h"

enum { CHUNKS_LOADING_AHEAD = 64, EFFORT_PER_STEP = 4096, EFFORT_OF_AN_EMITTER = 128 };

typedef struct rollback {
    vx_journal_search search;
    vx_reversal reversal;
    bool begun, dry;
    uint32_t number; /* 0 until it has changed something */
    size_t next, next_to_hold, chunks_held;
    size_t restored, kept, failed;
} rollback;

static void clean_up(void *memory) {
    rollback *job = memory;
    vx_journal_search_free(&job->search);
    vx_reversal_free(&job->reversal);
}

static vx_err note(void *memory, vx_moment moment, vx_block_change change) {
    return vx_reversal_note(&((rollback *)memory)->reversal, moment, change);
}

static void conclude(void *memory) {
    vx_reversal_finish(&((rollback *)memory)->reversal);
}

static vx_ivec3 chunk_of(const rollback *job, size_t index) {
    return vx_chunk_of_block(job->reversal.changes.items[index].at);
}

static bool ends_its_chunk(const rollback *job, size_t index) {
    return index + 1 == job->reversal.changes.count ||
           !vx_i3_equal(chunk_of(job, index), chunk_of(job, index + 1));
}

static void hold_ahead(vx_call *call, rollback *job) {
    for (;
         job->next_to_hold < job->reversal.changes.count && job->chunks_held < CHUNKS_LOADING_AHEAD;
         job->next_to_hold++)
        if (ends_its_chunk(job, job->next_to_hold)) {
            vx_call_hold_chunk(call, chunk_of(job, job->next_to_hold));
            job->chunks_held++;
        }
}

static bool emits(const vx_server *server, vx_block block) {
    return vx_block_type_of(server->types, block)->emission.kind != VX_EMITS_NOTHING;
}

/* Returns the effort that it took. */
static int restore(vx_call *call, rollback *job, vx_block_change change) {
    vx_server *server = call->server;
    vx_block present;
    VX_ASSERT(vx_world_block(server->world, change.at, &present));
    if (present != change.before) { /* it changed after the search */
        job->kept++;
        return 1;
    }
    if (!job->number) {
        job->number = ++server->rollbacks;
        vx_author_write(server, VX_AUTHOR_ROLLBACK + job->number, call->who);
    }
    if (!vx_block_valid(server->types, change.after) ||
        vx_fields_check_edit(server->world->fields, change.at, change.after) ||
        vx_world_set_block(server->world, change.at, change.after,
                           VX_AUTHOR_ROLLBACK + job->number)) {
        job->failed++;
        return 1;
    }
    job->restored++;
    return emits(server, present) || emits(server, change.after) ? EFFORT_OF_AN_EMITTER : 1;
}

static vx_err restore_all(vx_call *call, rollback *job) {
    const size_t count = job->reversal.changes.count;
    vx_call_progress(call, job->next, count);
    for (int effort = EFFORT_PER_STEP; job->next < count; job->next++) {
        if (effort <= 0 || call->server->saving.status.full)
            return vx_call_wait(call, "the disk");
        hold_ahead(call, job);
        const vx_err err = vx_loader_check(call->server->loader, chunk_of(job, job->next));
        if (err == VX_ERR_NOT_LOADED)
            return vx_call_wait(call, "a chunk to load");
        effort -= err ? 1 : restore(call, job, job->reversal.changes.items[job->next]);
        job->failed += err != VX_OK;
        if (ends_its_chunk(job, job->next)) {
            vx_call_release_chunk(call, chunk_of(job, job->next));
            job->chunks_held--;
        }
    }
    return VX_OK;
}

static vx_err carry_out(vx_call *call, rollback *job) {
    VX_TRY(vx_call_search_journal(call, &job->search));
    if (!job->dry)
        VX_TRY(restore_all(call, job));
    const size_t blocks = job->dry ? job->reversal.changes.count : job->restored;
    const size_t kept = job->kept + job->reversal.kept;
    vx_call_say(call, "%s %zu blocks", job->dry ? "would restore" : "restored", blocks);
    if (kept)
        vx_call_say(call, "%zu are left alone, since they have been worked on later", kept);
    if (job->failed)
        vx_call_say(call, "%zu cannot be changed: their chunk is damaged, or has too many fields",
                    job->failed);
    if (job->number)
        vx_call_say(call, "to take this back: undo-rollback %u", job->number);
    return vx_call_answer_when_durable(
        call, json_pack("{so sI sI sI sb}", "rollback",
                        job->number ? json_integer(job->number) : json_null(), "blocks",
                        (json_int_t)blocks, "kept", (json_int_t)kept, "failed",
                        (json_int_t)job->failed, "dry_run", job->dry));
}

/* Takes the box and the word dry-run, which are both optional. */
static vx_err begin(vx_call *call, rollback *job, vx_reversal_def def) {
    def.box = (vx_block_box){vx_i3(INT32_MIN, INT32_MIN, INT32_MIN),
                             vx_i3(INT32_MAX, INT32_MAX, INT32_MAX)};
    if (vx_args_left(call) >= 6)
        VX_TRY(vx_arg_box(call, &def.box.low, &def.box.high));
    const char *last = vx_arg_word(call);
    job->dry = last != NULL;
    if (last && (strcasecmp(last + strspn(last, "-"), "dry-run") != 0 || vx_args_left(call)))
        return vx_fail(VX_ERR_USAGE, "\"%.64s\" is out of place; usage: %s %s", last,
                       call->command->name, call->command->usage);
    job->reversal.def = def;
    job->search = (vx_journal_search){.visit = note, .conclude = conclude, .since_ms = def.from_ms};
    job->begun = true;
    return VX_OK;
}

/* 2h for the last two hours, or 3h..1h for what lies between two times ago. */
static vx_err arg_span(vx_call *call, vx_reversal_def *def) {
    char text[64];
    vx_text_copy(text, sizeof text, vx_arg_word(call));
    char *second = strstr(text, "..");
    if (second)
        *second = '\0';
    int64_t one, other = 0;
    if (vx_parse_duration(text, &one) || (second && vx_parse_duration(second + 2, &other)))
        return vx_context(VX_ERR_USAGE, "SPAN");
    const int64_t now_ms = call->server->now.unix_ms;
    def->from_ms = now_ms - VX_MAX(one, other);
    def->to_ms = VX_MIN(one, other) ? now_ms - VX_MIN(one, other) : INT64_MAX;
    return VX_OK;
}

vx_err vx_command_rollback(vx_call *call) {
    vx_person person = {0};
    VX_TRY(vx_arg_person(call, &person));
    rollback *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->begun) {
        vx_reversal_def def = {.author = person.number};
        if (!call->caller || person.online != call->caller)
            VX_TRY(vx_call_check_outranks(call, person.number, person.name));
        VX_TRY(arg_span(call, &def));
        VX_TRY(begin(call, job, def));
    }
    return carry_out(call, job);
}

vx_err vx_command_undo_rollback(vx_call *call) {
    rollback *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (!job->begun) {
        int64_t number = 0;
        VX_TRY(vx_arg_int(call, 1, INT32_MAX, &number));
        if (number > call->server->rollbacks)
            return vx_fail(VX_ERR_NOT_FOUND, "there have been only %u rollbacks",
                           call->server->rollbacks);
        VX_TRY(begin(call, job,
                     (vx_reversal_def){.author = VX_AUTHOR_ROLLBACK + (uint32_t)number,
                                       .to_ms = INT64_MAX}));
    }
    return carry_out(call, job);
}

/* Rolling back a player's, a mod's or everyone's changes to blocks, and undoing a rollback. Both
 * use the journal, so they work across restarts, and one that was interrupted can be run again. */
#include <strings.h>

#include "server/admin/commands/editing.h"
#include "server/admin/commands/history_arguments.h"
#include "server/command/journal.h"
#include "server/editor/editor.h"
#include "server/editor/reversal.h"
#include "server/game/saving.h"
#include "server/worlds/loading.h"
#include "world/field/emitters.h"

enum {
    CHUNKS_LOADING_AHEAD = 64,
    EFFORT_PER_STEP = 4096,
    EFFORT_OF_A_CHUNK = 16,
    EFFORT_OF_AN_EMITTER = 128,
    FILL_EFFORT_PER_CHANGE = 16,
    LOCK_STEPS = 64, /* after which a cancelled call's lock expires */
};

typedef struct rollback {
    vx_journal_search search;
    vx_reversal reversal;
    enum { NEW, WAITING, LOADING, SCANNING, FOLLOWING, RESTORING, DONE } stage;
    bool dry;
    size_t next_chunk, next_to_hold;
    unsigned next_block;
    size_t restored, kept, failed, overfull;
} rollback;

static void clean_up(void *memory) {
    rollback *job = memory;
    vx_journal_search_free(&job->search);
    vx_reversal_free(&job->reversal);
}

/* ---- On a worker ---- */

static vx_err load(void *memory, const vx_job_file *file) {
    (void)file;
    rollback *job = memory;
    return vx_reversal_begin(&job->reversal, job->search.store);
}

static vx_err note(void *memory, vx_moment moment, vx_block_change change) {
    rollback *job = memory;
    const vx_journal_entry entry = {change.author, change.at, moment.unix_ms,
                                    job->search.cursor.next_stamp};
    if (job->stage == SCANNING)
        vx_reversal_scan(&job->reversal, &entry);
    else
        vx_reversal_follow(&job->reversal, &entry, change.before, change.after,
                           job->search.cursor.note);
    return VX_OK;
}

static void conclude(void *memory) {
    rollback *job = memory;
    if (job->stage == SCANNING)
        vx_reversal_end_scan(&job->reversal);
    else
        vx_reversal_end_batch(&job->reversal);
}

/* ---- Changing the blocks ---- */

static void hold_ahead(vx_call *call, rollback *job) {
    const size_t end = VX_MIN(job->reversal.batch_end, job->next_chunk + CHUNKS_LOADING_AHEAD);
    for (; job->next_to_hold < end; job->next_to_hold++) {
        const vx_reversed_chunk *chunk = &job->reversal.chunks.items[job->next_to_hold];
        if (chunk->changes)
            vx_call_hold_chunk(call, chunk->pos);
    }
}

/* Returns the effort that it took. */
static int restore(vx_game *game, rollback *job, vx_ivec3 at, const vx_reversed_block *block) {
    vx_block present;
    VX_ASSERT(vx_world_block(game->world, at, &present));
    if (present != block->last) { /* it changed after the search */
        job->kept++;
        return 1;
    }
    if (!vx_block_valid(game->types, block->wanted) ||
        vx_fields_check_edit(game->world->fields, at, block->wanted) ||
        (block->replaced ? vx_world_renew_block : vx_world_swap_block)(
            game->world, at, block->wanted, VX_AUTHOR_ROLLBACK + job->reversal.order.number)) {
        job->failed++;
        return 1;
    }
    job->restored++;
    job->overfull += vx_block_data_paste(&game->active_blocks.data, at,
                                         vx_reversal_contents(&job->reversal, block), 0) != VX_OK;
    return vx_block_emits(game->types, present) || vx_block_emits(game->types, block->wanted)
               ? EFFORT_OF_AN_EMITTER
               : 1 + vx_effort_of_contents(game, at) / FILL_EFFORT_PER_CHANGE;
}

static vx_err restore_chunk(vx_call *call, rollback *job, const vx_reversed_chunk *chunk,
                            int *effort) {
    const vx_err err = vx_loader_check(call->game->loader, chunk->pos);
    if (err == VX_ERR_NOT_LOADED)
        return vx_call_wait(call, "a chunk to load");
    job->failed += err ? chunk->changes : 0;
    for (; !err && job->next_block < VX_CHUNK_VOLUME; job->next_block++) {
        const vx_reversed_block *block = &chunk->blocks[job->next_block];
        if (!vx_reversed_block_changes(block))
            continue;
        if (*effort <= 0 || call->game->common->saving.status.full)
            return vx_call_wait(call, "the disk");
        *effort -= restore(call->game, job, vx_block_at_index(chunk->pos, job->next_block), block);
    }
    job->next_block = 0;
    *effort -= EFFORT_OF_A_CHUNK;
    vx_call_release_chunk(call, chunk->pos);
    return VX_OK;
}

static vx_err restore_batch(vx_call *call, rollback *job) {
    const vx_reversal *reversal = &job->reversal;
    vx_call_progress(call, job->next_chunk, reversal->chunks.count);
    for (int effort = EFFORT_PER_STEP; job->next_chunk < reversal->batch_end; job->next_chunk++) {
        hold_ahead(call, job);
        const vx_reversed_chunk *chunk = &reversal->chunks.items[job->next_chunk];
        if (chunk->changes)
            VX_TRY(restore_chunk(call, job, chunk, &effort));
    }
    return VX_OK;
}

/* ---- The stages ---- */

/* Each rollback builds on those before it, so they run one at a time. */
static vx_err take_lock(vx_call *call, rollback *job) {
    if (vx_game_tick(call->game) < vx_call_editor(call)->rollback_locked_until) {
        call->steps_waited = 0;
        return vx_call_wait(call, "another rollback");
    }
    job->reversal.order.number = vx_call_editor(call)->rollbacks + 1;
    job->search = (vx_journal_search){.visit = note, .conclude = conclude};
    vx_call_restart_search(call, &job->search, 0, (vx_history_filter){0});
    job->stage = LOADING;
    return VX_OK;
}

static vx_err check_world(const vx_call *call, const vx_reversal *reversal) {
    uint32_t number;
    if (!vx_rollback_is_elsewhere(&reversal->rollbacks, reversal->order.author, &number))
        return VX_OK;
    const vx_world_entry *world = vx_worlds_numbered(call->commands->worlds, number);
    if (!world || world->record.stage != VX_WORLD_READY)
        return vx_fail(VX_ERR_NOT_FOUND, "that rollback was in a world that is gone");
    return vx_fail(VX_ERR_REFUSED, "that rollback was in the world %s; undo it there",
                   world->record.name);
}

static vx_err load_rollbacks(vx_call *call, rollback *job) {
    vx_rollback *order = &job->reversal.order;
    if (vx_game_tick(call->game) == job->search.asked_at_tick)
        return vx_call_wait(call, "the next step"); /* which journals the latest changes */
    if (!vx_call_has_offloaded(call) && order->author < VX_AUTHOR_ROLLBACK)
        order->end_stamp = vx_save_journal(call->game->save)->next_stamp;
    VX_TRY(vx_call_offload(call, load));
    VX_TRY(check_world(call, &job->reversal));
    vx_call_restart_search(call, &job->search, vx_reversal_scan_from_ms(&job->reversal),
                           vx_reversal_scan_filter(&job->reversal));
    job->stage = SCANNING;
    return VX_OK;
}

static void next_batch(vx_call *call, rollback *job) {
    job->stage = vx_reversal_next_batch(&job->reversal) ? FOLLOWING : DONE;
    vx_call_restart_search(call, &job->search, vx_reversal_batch_from_ms(&job->reversal),
                           vx_reversal_batch_filter(&job->reversal));
}

static vx_err check_may_take_back(const vx_call *call, uint32_t author, const char *name) {
    if (author >= VX_AUTHOR_MOD || author == call->caller.number)
        return VX_OK;
    if (author == VX_AUTHOR_SERVER && !vx_call_may(call, "server"))
        return vx_fail(VX_ERR_REFUSED, "the server's operator has built there in that time");
    return vx_call_check_outranks(call, author, name);
}

static vx_err scan(vx_call *call, rollback *job) {
    VX_TRY(vx_call_search_journal(call, &job->search));
    VX_MAP_EACH (each, &job->reversal.authors)
        VX_TRY(check_may_take_back(call, (uint32_t)each->key.low, "someone who built there"));
    if (job->reversal.takes_back_more && !job->dry) {
        VX_TRY(vx_saving_check_room(call->game));
        vx_call_editor(call)->rollbacks = job->reversal.order.number;
        vx_rollback_write(job->search.store, &job->reversal.order, call->caller.name);
    }
    next_batch(call, job);
    return VX_OK;
}

static vx_err advance(vx_call *call, rollback *job) {
    if (job->stage == LOADING)
        VX_TRY(load_rollbacks(call, job));
    if (job->stage == SCANNING)
        VX_TRY(scan(call, job));
    while (job->stage != DONE) {
        if (job->stage == FOLLOWING)
            VX_TRY(vx_call_search_journal(call, &job->search));
        job->stage = RESTORING;
        if (!job->dry)
            VX_TRY(restore_batch(call, job));
        next_batch(call, job);
    }
    return VX_OK;
}

static json_t *report(vx_call *call, const rollback *job) {
    const vx_reversal *reversal = &job->reversal;
    const size_t blocks = job->dry ? reversal->changes : job->restored;
    const size_t kept = job->kept + reversal->kept;
    const bool numbered = !job->dry && (reversal->takes_back_more || blocks);
    vx_call_say(call, "%s %zu blocks", job->dry ? "would restore" : "restored", blocks);
    if (kept)
        vx_call_say(call, "%zu are left alone, since they have been worked on later", kept);
    if (job->failed)
        vx_call_say(call, "%zu cannot be changed: their chunk is damaged, or has too many fields",
                    job->failed);
    vx_call_say_overfull(call, job->overfull);
    if (numbered)
        vx_call_say(call, "to take this back: undo-rollback %u", reversal->order.number);
    json_t *places = job->dry ? json_array() : NULL;
    for (size_t i = 0; places && i < reversal->sample.count; i++) {
        const vx_ivec3 at = reversal->sample.items[i];
        json_array_append_new(places, json_pack("[iii]", at.x, at.y, at.z));
    }
    return json_pack("{so sI sI sI sb so*}", "rollback",
                     numbered ? json_integer(reversal->order.number) : json_null(), "blocks",
                     (json_int_t)blocks, "kept", (json_int_t)kept, "failed",
                     (json_int_t)job->failed, "dry_run", job->dry, "places", places);
}

static vx_err carry_out(vx_call *call, rollback *job) {
    if (job->stage == WAITING)
        VX_TRY(take_lock(call, job));
    const vx_err err = advance(call, job);
    vx_call_editor(call)->rollback_locked_until =
        err == VX_ERR_BUSY ? vx_game_tick(call->game) + LOCK_STEPS : 0;
    return err;
}

static vx_err carry_out_and_answer(vx_call *call, rollback *job) {
    VX_TRY(carry_out(call, job));
    return vx_call_answer_when_durable(call, report(call, job));
}

/* ---- The commands ---- */

/* Takes the optional word dry-run. */
static vx_err begin_in_box(vx_call *call, rollback *job, vx_rollback order) {
    const char *last = vx_arg_word(call);
    job->dry = last != NULL;
    if (last && (strcasecmp(last + strspn(last, "-"), "dry-run") != 0 || vx_args_left(call)))
        return vx_fail(VX_ERR_USAGE, "\"%.64s\" is out of place; usage: %s %s", last,
                       call->command->name, call->command->usage);
    job->reversal.order = order;
    job->stage = WAITING;
    return VX_OK;
}

/* Takes an optional box before that. */
static vx_err begin(vx_call *call, rollback *job, vx_rollback order) {
    order.box = (vx_block_box){vx_i3(INT32_MIN, INT32_MIN, INT32_MIN),
                               vx_i3(INT32_MAX, INT32_MAX, INT32_MAX)};
    if (vx_args_left(call) >= 6)
        VX_TRY(vx_arg_box(call, &order.box.low, &order.box.high));
    return begin_in_box(call, job, order);
}

static vx_err arg_span(vx_call *call, vx_rollback *order) {
    vx_span span;
    VX_TRY(vx_arg_span(call, &span));
    order->from_ms = span.from_ms;
    order->to_ms = span.to_ms;
    return VX_OK;
}

static vx_err arg_author(vx_call *call, uint32_t *author) {
    vx_person person;
    VX_TRY(vx_arg_author(call, &person));
    *author = person.number;
    return check_may_take_back(call, person.number, person.name);
}

vx_err vx_command_rollback(vx_call *call) {
    uint32_t *author = vx_call_memory(call, sizeof *author);
    if (!*author)
        VX_TRY(arg_author(call, author));
    rollback *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (job->stage == NEW) {
        vx_rollback order = {.author = *author};
        VX_TRY(arg_span(call, &order));
        VX_TRY(begin(call, job, order));
    }
    return carry_out_and_answer(call, job);
}

vx_err vx_command_rollback_box(vx_call *call) {
    rollback *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (job->stage == NEW) {
        vx_rollback order = {.author = VX_EVERY_AUTHOR};
        VX_TRY(vx_arg_box(call, &order.box.low, &order.box.high));
        VX_TRY(arg_span(call, &order));
        VX_TRY(begin_in_box(call, job, order));
    }
    return carry_out_and_answer(call, job);
}

/* ---- In every world ---- */

typedef struct tour {
    vx_call_attachment attachment;
    vx_rollback order;
    bool dry;
    uint64_t next_world; /* the least number that is left */
    json_t *reports;
} tour;

static void end_tour(vx_call_attachment *attachment) {
    tour *self = VX_CONTAINER_OF(attachment, tour, attachment);
    json_decref(self->reports);
    free(self);
}

static vx_err begin_tour(vx_call *call) {
    uint32_t *author = vx_call_memory(call, sizeof *author);
    VX_TRY(arg_author(call, author));
    rollback first = {0};
    vx_rollback order = {.author = *author};
    VX_TRY(arg_span(call, &order));
    VX_TRY(begin(call, &first, order));
    tour *self = VX_NEW(tour);
    *self = (tour){{end_tour}, first.reversal.order, first.dry, .reports = json_array()};
    call->attachment = &self->attachment;
    vx_call_end_job(call);
    return VX_OK;
}

static vx_world_entry *next_world(const vx_worlds *worlds, uint64_t least) {
    VX_EACH (entry, &worlds->all)
        if ((*entry)->record.number >= least && (*entry)->record.stage == VX_WORLD_READY)
            return *entry;
    return NULL;
}

static vx_err visit(vx_call *call, tour *self, vx_world_entry *world) {
    const vx_err loading = vx_world_need(call->commands->worlds, world);
    if (loading == VX_ERR_NOT_LOADED)
        return vx_call_wait(call, "a world to load");
    if (loading) {
        vx_call_say(call, "%s is left out: %s", world->record.name, vx_error_message());
        json_array_append_new(self->reports, json_pack("{ss ss?}", "world", world->record.name,
                                                       "error", vx_error_name(loading)));
        return VX_OK;
    }
    rollback *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (job->stage == NEW) {
        vx_call_move_to(call, world->game);
        self->next_world = world->record.number;
        job->reversal.order = self->order;
        job->dry = self->dry;
        job->stage = WAITING;
    }
    VX_TRY(carry_out(call, job));
    if (job->reversal.changes || job->reversal.kept || job->reversal.takes_back_more) {
        vx_call_say(call, "in %s:", world->record.name);
        json_t *row = report(call, job);
        json_object_set_new(row, "world", json_string(world->record.name));
        json_array_append_new(self->reports, row);
    }
    vx_call_end_job(call);
    return VX_OK;
}

vx_err vx_command_rollback_all(vx_call *call) {
    if (!call->attachment)
        VX_TRY(begin_tour(call));
    tour *self = VX_CONTAINER_OF(call->attachment, tour, attachment);
    for (vx_world_entry *world; (world = next_world(call->commands->worlds, self->next_world));) {
        VX_TRY(visit(call, self, world));
        self->next_world = (uint64_t)world->record.number + 1;
        call->steps_waited = 0;
    }
    if (!json_array_size(self->reports))
        vx_call_say(call, "there is nothing to restore in any world");
    return vx_call_answer_when_durable(call, json_incref(self->reports));
}

/* ---- Undoing ---- */

vx_err vx_command_undo_rollback(vx_call *call) {
    rollback *job = vx_call_job_memory(call, sizeof *job, clean_up);
    if (job->stage == NEW) {
        int64_t number = 0;
        VX_TRY(vx_arg_int(call, 1, INT32_MAX, &number));
        if (number > vx_call_editor(call)->rollbacks)
            return vx_fail(VX_ERR_NOT_FOUND, "there have been only %u rollbacks",
                           vx_call_editor(call)->rollbacks);
        VX_TRY(begin(call, job,
                     (vx_rollback){.author = VX_AUTHOR_ROLLBACK + (uint32_t)number,
                                   .to_ms = INT64_MAX,
                                   .end_stamp = UINT64_MAX}));
    }
    return carry_out_and_answer(call, job);
}

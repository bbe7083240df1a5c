/* Commands that save and load level files. */
#include <strings.h>

#include "core/file.h"
#include "server/admin/commands/editing.h"
#include "server/assets/level_folder.h"
#include "server/command/job.h"
#include "server/command/rows.h"
#include "server/editor/placement.h"
#include "world/level/actor_store.h"
#include "world/level/level_file.h"

enum {
    DESCRIBED_AT_ONCE = 64,
    EFFORT_OF_AN_ACTOR = 6000,
    /* With more, freeing a file's tree is worth a worker. */
    MANY_ACTORS = 1024,
};

static void hold_box(vx_call *call, vx_level_box box) {
    vx_level_box chunks = vx_level_box_chunks(box);
    for (size_t i = 0; i < vx_level_box_volume(chunks); i++)
        vx_call_hold_chunk(call, vx_level_box_block(chunks, i));
}

static vx_err await_held_chunks(vx_call *call) {
    size_t loaded = 0;
    VX_EACH (chunk, &call->held) {
        vx_err err = vx_loader_check(call->game->loader, *chunk);
        if (err != VX_ERR_NOT_LOADED)
            VX_TRY(err);
        loaded += !err;
    }
    if (loaded == call->held.count)
        return VX_OK;
    vx_call_progress(call, loaded, call->held.count);
    return vx_call_wait(call, "chunks to load");
}

typedef struct saving {
    bool holding, captured;
    vx_level_box box;
    size_t actors, dormant;
    vx_level_capture capture;
    vx_level_contents contents;
} saving;

static void clean_up_saving(void *memory) {
    vx_level_capture_free(&((saving *)memory)->capture);
    vx_level_contents_free(&((saving *)memory)->contents);
}

static vx_err write_level(void *memory, const vx_job_file *file) {
    vx_writer text = {0};
    vx_level_capture *capture = &((saving *)memory)->capture;
    vx_level_contents_format(&((saving *)memory)->contents, &capture->contents);
    vx_err err = vx_level_capture_format(capture, &text);
    clean_up_saving(memory); /* here, and not on the loop */
    if (!err)
        err = file->path ? vx_level_folder_write(file->path, vx_writer_bytes(&text))
                         : vx_file_write_open(file->descriptor, file->name, vx_writer_bytes(&text));
    vx_writer_free(&text);
    return err;
}

static vx_err read_optional_box(vx_call *call, vx_level_box *box) {
    size_t left = call->word_count - call->next_word;
    if (left == 0)
        return VX_OK;
    if (left != 6 && (left != 1 || strcasecmp(vx_arg_peek(call), "selection") != 0))
        return vx_fail(VX_ERR_USAGE,
                       "a box takes six numbers: X1 Y1 Z1 X2 Y2 Z2, or the word \"selection\"");
    vx_ivec3 high;
    VX_TRY(vx_arg_box_or_selection(call, &box->low, &high));
    box->size = vx_i3_add(vx_i3_sub(high, box->low), vx_i3(1, 1, 1));
    return vx_level_box_check(*box);
}

static vx_err hold_stored_actors(vx_call *call) {
    const vx_actor_store *actor_store = call->game->actor_store;
    if (vx_actor_store_count(actor_store) > VX_LEVEL_MAX_ACTORS)
        return vx_fail(VX_ERR_LIMIT, "the world has %zu actors, and a file holds %d; name a box",
                       vx_actor_store_count(actor_store), VX_LEVEL_MAX_ACTORS);
    for (size_t slot = 0; slot < vx_actor_store_slots(actor_store); slot++) {
        const vx_actor *loaded;
        const vx_stored_actor *stored = vx_actor_store_at(actor_store, slot, &loaded);
        if (!stored)
            continue;
        vx_call_hold_chunk(call, (loaded ? loaded->motion.position : stored->position).chunk);
        if (call->held.count > VX_LEVEL_MAX_CHUNKS)
            return vx_fail(VX_ERR_LIMIT, "the actors are in more than %d chunks; name a box",
                           VX_LEVEL_MAX_CHUNKS);
    }
    return VX_OK;
}

static size_t count_left_out(const vx_actor_store *actor_store, vx_level_box box) {
    size_t count = 0;
    for (size_t slot = 0; slot < vx_actor_store_slots(actor_store); slot++) {
        const vx_actor *loaded;
        const vx_stored_actor *stored = vx_actor_store_at(actor_store, slot, &loaded);
        count += stored && !loaded &&
                 (!box.size.x || vx_level_box_holds(box, vx_pos_block(stored->position))) &&
                 vx_actor_store_is_dormant(actor_store, stored->id);
    }
    return count;
}

vx_err vx_command_level_save(vx_call *call) {
    saving *job = vx_call_job_memory(call, sizeof *job, clean_up_saving);
    if (!job->holding) {
        VX_TRY(vx_arg_file(call));
        VX_TRY(read_optional_box(call, &job->box));
    }
    const vx_level_box box = job->box;
    if (!job->holding) {
        if (!box.size.x)
            VX_TRY(vx_call_need_all_actors(call));
        job->holding = true;
        hold_box(call, box);
        if (!box.size.x)
            VX_TRY(hold_stored_actors(call));
    }
    if (!job->captured) {
        VX_TRY(await_held_chunks(call));
        job->captured = true;
        job->dormant = count_left_out(call->game->actor_store, box);
        VX_TRY(vx_level_capture_take(vx_game_level(call->game), box, &job->capture));
        VX_TRY(vx_level_contents_take(&job->contents, &call->game->active_blocks.data, box.low,
                                      box.size));
        job->actors = job->capture.actors.count;
    }
    while (!vx_call_has_offloaded(call) && job->capture.described < job->actors) {
        VX_TRY(vx_call_spend(call, (size_t)DESCRIBED_AT_ONCE * EFFORT_OF_AN_ACTOR));
        VX_TRY(vx_level_capture_describe(&job->capture, call->game->engine->factory,
                                         DESCRIBED_AT_ONCE));
    }
    VX_TRY(vx_call_offload(call, write_level));
    size_t actors = job->actors, blocks = vx_level_box_volume(box);
    vx_call_say(call, "saved %zu actors and %zu blocks", actors, blocks);
    if (job->dormant)
        vx_call_say(call, "left out %zu dormant actors", job->dormant);
    return vx_call_answer(call, json_pack("{sI sI sI}", "actors", (json_int_t)actors, "blocks",
                                          (json_int_t)blocks, "dormant", (json_int_t)job->dormant));
}

typedef struct loading {
    bool begun, moved, holding, placed;
    size_t actors, blocks; /* so far */
    vx_actor_id first_id;
    vx_ivec3 origin;
    vx_placement placement;
} loading;

static void clean_up_loading(void *memory) {
    vx_placement_free(&((loading *)memory)->placement);
}

static vx_err read_from_disk(const void *memory, const vx_job_file *file, vx_file *text) {
    (void)memory;
    return file->path ? vx_level_folder_read(file->path, VX_JSON_MAX_SIZE, text)
                      : vx_file_read_open(file->descriptor, file->name, VX_JSON_MAX_SIZE, text);
}

static vx_err read_level(void *memory, const vx_job_file *file) {
    loading *job = memory;
    vx_file text;
    VX_TRY(vx_job_read(file, read_from_disk, &text));
    vx_err err = vx_placement_parse(&job->placement, file->name, vx_file_bytes(&text),
                                    job->moved ? &job->origin : NULL);
    vx_file_free(&text);
    return err;
}

static vx_err free_plan(void *memory, const vx_job_file *file) {
    (void)file;
    vx_level_plan *plan = &((loading *)memory)->placement.plan;
    vx_level_plan_free(plan);
    *plan = (vx_level_plan){0};
    return VX_OK;
}

static vx_err answer_loaded(vx_call *call, const loading *job) {
    const size_t actors = job->actors, blocks = job->blocks;
    if (actors > MANY_ACTORS)
        VX_TRY(vx_call_offload(call, free_plan));
    json_t *ids = json_array();
    for (size_t i = 0; i < actors; i++)
        json_array_append_new(ids, json_integer((json_int_t)job->first_id + (json_int_t)i));
    vx_call_say(call, "loaded %zu actors and %zu blocks", actors, blocks);
    vx_call_say_overfull(call, job->placement.overfull);
    return vx_call_answer_when_durable(call, json_pack("{sI sI so}", "actors", (json_int_t)actors,
                                                       "blocks", (json_int_t)blocks, "ids", ids));
}

static void note_block(void *call, const vx_block_change *change) {
    vx_call_note_block(call, change);
}

static vx_err place_some(vx_call *call, loading *job) {
    vx_placement *placement = &job->placement;
    placement->author = vx_call_author(call);
    placement->user = call;
    placement->changed = note_block;
    vx_err err = vx_placement_step(call->game, placement);
    job->first_id = placement->plan.first_id;
    job->blocks = placement->blocks_placed;
    while (job->actors < placement->plan.spawned)
        vx_call_note_spawn(call, job->first_id + job->actors++);
    if (err && !placement->replaced.count)
        vx_call_forget_changes(call);
    return err;
}

vx_err vx_command_level_load(vx_call *call) {
    loading *job = vx_call_job_memory(call, sizeof *job, clean_up_loading);
    vx_placement *placement = &job->placement;
    if (job->placed)
        return answer_loaded(call, job);
    if (!job->begun) {
        job->begun = true;
        VX_TRY(vx_arg_file(call));
        size_t left = call->word_count - call->next_word;
        if (left != 0 && left != 3)
            return vx_fail(VX_ERR_USAGE, "a place takes three numbers: X Y Z");
        job->moved = left;
        VX_TRY(vx_arg_block_pos(call, &job->origin));
    }
    VX_TRY(vx_call_offload(call, read_level));
    if (!job->holding) {
        job->holding = true;
        hold_box(call, placement->plan.box);
    }
    VX_TRY(place_some(call, job));
    if (!placement->waiting_for) {
        job->placed = true;
        vx_call_renew_job(call);
        return answer_loaded(call, job);
    }
    if (placement->blocks_placed)
        vx_call_progress(call, placement->blocks_placed, vx_level_box_volume(placement->plan.box));
    else
        vx_call_progress(call, placement->chunks_loaded, call->held.count);
    return vx_call_wait(call, placement->waiting_for);
}

typedef struct listing {
    char *user_dir;
    vx_level_names names;
} listing;

static void clean_up_listing(void *memory) {
    listing *job = memory;
    free(job->user_dir);
    vx_array_free(&job->names);
}

static vx_err list_levels(void *memory, const vx_job_file *file) {
    (void)file;
    listing *job = memory;
    return vx_level_folder_list(job->user_dir, &job->names);
}

static vx_err gather_names(vx_call *call) {
    listing *job = vx_call_job_memory(call, sizeof *job, clean_up_listing);
    if (!job->user_dir)
        job->user_dir = vx_copy_string(call->game->assets->dirs->user);
    VX_TRY(vx_call_offload(call, list_levels));
    VX_EACH (name, &job->names)
        vx_call_add_row(call, name->text);
    return VX_OK;
}

static json_t *describe_name(vx_call *call, const void *name) {
    vx_call_say(call, "%s", (const char *)name);
    return json_pack("{ss}", "name", name);
}

vx_err vx_command_level_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_names,
                                     .row_size = VX_LEVEL_NAME_SIZE,
                                     .describe = describe_name,
                                     .effort = 2000,
                                     .if_empty = "the levels folder has none"};
    return vx_call_answer_rows(call, &rows);
}

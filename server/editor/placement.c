#include "server/editor/placement.h"

#include "server/accounts/authors.h"
#include "server/editor/editor.h"
#include "server/game/edits.h"
#include "world/field/emitters.h"

enum {
    ACTORS_PER_STEP = 512,
    /* A step's share of the blocks, where looking at one costs 1. */
    EFFORT_PER_STEP = 65536,
    EFFORT_OF_A_CHANGE = 16,
    EFFORT_OF_AN_EMITTER = 1024,
};

static vx_err wait_for(vx_placement *job, const char *what) {
    job->waiting_for = what;
    return VX_OK;
}

vx_err vx_placement_parse(vx_placement *job, const char *name, vx_bytes text,
                          const vx_ivec3 *origin) {
    VX_TRY(vx_level_plan_parse(name, text, origin, &job->plan));
    return vx_level_contents_parse(&job->contents, vx_json_get(job->plan.root, "blocks"),
                                   job->plan.box.size);
}

/* Everything that can be known before the world is touched. */
static vx_err prepare(vx_game *game, vx_placement *job) {
    vx_level *level = vx_game_level(game);
    vx_level_plan *plan = &job->plan;
    if (!job->blocks_resolved) {
        job->blocks_resolved = true;
        VX_TRY(vx_level_plan_resolve_blocks(plan, game->types));
        VX_TRY(vx_level_contents_check_items(&job->contents, &vx_game_items(game)->types));
    }
    VX_TRY(vx_level_plan_resolve_actors(plan, level, ACTORS_PER_STEP));
    if (plan->resolved < plan->actors.count)
        return wait_for(job, "the next step");
    const vx_level_box chunks = vx_level_box_chunks(plan->box);
    for (; job->chunks_loaded < vx_level_box_volume(chunks); job->chunks_loaded++) {
        vx_err err = vx_loader_check(game->loader, vx_level_box_block(chunks, job->chunks_loaded));
        if (err == VX_ERR_NOT_LOADED)
            return wait_for(job, "chunks to load");
        VX_TRY(err);
    }
    return vx_level_plan_check_room(plan, level);
}

static int effort_of_change(const vx_block_types *types, vx_block before, vx_block after) {
    bool emits = vx_block_emits(types, before) || vx_block_emits(types, after);
    return emits ? EFFORT_OF_AN_EMITTER : EFFORT_OF_A_CHANGE;
}

/* For a block that is the level's already: whether what it holds may not be. */
static bool must_renew(vx_game *game, const vx_placement *job, vx_ivec3 at, vx_block block) {
    return block != VX_AIR &&
           (vx_map_get(&job->contents.listed, vx_key_ivec3(vx_i3_sub(at, job->plan.box.low))) ||
            vx_block_data_holds(&game->active_blocks.data, at));
}

/* Last, when nothing can be refused any more, since taking a block back would spill its items. A
 * block that somebody has changed since gets nothing. */
static void place_some_contents(vx_game *game, vx_placement *job) {
    const vx_level_plan *plan = &job->plan;
    for (int effort = 0;
         job->contents_placed < job->contents.blocks.count && effort < EFFORT_PER_STEP;
         job->contents_placed++) {
        const vx_block_contents *contents = &job->contents.blocks.items[job->contents_placed];
        const vx_ivec3 within = contents->within, size = plan->box.size,
                       at = vx_i3_add(plan->box.low, within);
        const uint16_t cell = plan->cells[(within.y * size.z + within.z) * size.x + within.x];
        vx_block now;
        VX_ASSERT(vx_world_block(game->world, at, &now));
        vx_block_data *data = &game->active_blocks.data;
        if (now == plan->palette.items[cell] && now != VX_AIR && !vx_block_data_holds(data, at))
            job->overfull +=
                vx_block_data_paste(data, at, vx_writer_bytes(&contents->copy), 0) != VX_OK;
        effort += 1 + vx_effort_of_contents(game, at);
    }
}

static vx_err place_some_blocks(vx_game *game, vx_placement *job) {
    const vx_level_plan *plan = &job->plan;
    const size_t volume = vx_level_box_volume(plan->box);
    for (int effort = 0; job->blocks_placed < volume && effort < EFFORT_PER_STEP;
         job->blocks_placed++) {
        vx_ivec3 at = vx_level_box_block(plan->box, job->blocks_placed);
        vx_block before, after = plan->palette.items[plan->cells[job->blocks_placed]];
        VX_ASSERT(vx_world_block(game->world, at, &before));
        effort++;
        if (before == after && !must_renew(game, job, at, after))
            continue;
        effort += vx_effort_of_contents(game, at);
        VX_TRY(vx_context(before == after
                              ? vx_world_renew_block(game->world, at, after, job->author)
                              : vx_edit_block(game, at, after, job->author),
                          "%s", plan->root->file));
        vx_bytes removed = vx_world_last_removed(game->world);
        removed.data = removed.size ? vx_copy(removed.data, removed.size) : NULL;
        vx_array_push(&job->replaced,
                      (vx_replaced_block){(uint32_t)job->blocks_placed, before, removed});
        if (job->changed)
            job->changed(job->user, &(vx_block_change){at, before, after, job->author});
        effort += effort_of_change(game->types, before, after);
    }
    return VX_OK;
}

static void remove_some_actors(vx_game *game, vx_level_plan *plan) {
    vx_level *level = vx_game_level(game);
    for (int i = 0; i < ACTORS_PER_STEP && plan->spawned; i++) {
        const vx_actor_id id = plan->first_id + --plan->spawned;
        vx_actor *actor = vx_level_find(level, id);
        if (actor)
            vx_level_destroy_actor(level, actor);
        else
            vx_actor_store_erase(game->actor_store, id);
    }
}

/* Takes everything back, last first, and then fails. A block that somebody has changed since stays.
 */
static vx_err undo(vx_game *game, vx_placement *job) {
    const vx_level_plan *plan = &job->plan;
    vx_world *world = game->world;
    remove_some_actors(game, &job->plan);
    for (int effort = 0; job->replaced.count && effort < EFFORT_PER_STEP;) {
        vx_replaced_block last = job->replaced.items[--job->replaced.count];
        vx_ivec3 at = vx_level_box_block(plan->box, last.number);
        vx_block now;
        VX_ASSERT(vx_world_block(world, at, &now));
        vx_err err = VX_OK;
        if (now == plan->palette.items[plan->cells[last.number]]) {
            err = vx_world_set_block(world, at, last.before, job->author);
            if (!err)
                (void)vx_block_data_paste(&game->active_blocks.data, at, last.removed, 0);
        }
        free((void *)last.removed.data);
        VX_TRY(err);
        effort +=
            effort_of_change(world->types, now, last.before) + vx_effort_of_contents(game, at);
    }
    if (job->replaced.count || plan->spawned)
        return wait_for(job, "the next step");
    return vx_fail(job->failure, "%s; nothing was loaded", job->cause);
}

static vx_err spawn_actors(vx_level *level, vx_placement *job) {
    vx_level_lock(level); /* so that their first callbacks know the spawner */
    const size_t before = job->plan.spawned;
    const vx_err err = vx_level_plan_spawn(&job->plan, level, ACTORS_PER_STEP);
    for (size_t i = before; job->author < VX_AUTHOR_MOD && i < job->plan.spawned; i++) {
        vx_actor *actor = vx_level_find(level, job->plan.first_id + i);
        if (actor)
            actor->blame.spawner = job->author;
    }
    vx_level_unlock(level);
    return err;
}

vx_err vx_placement_step(vx_game *game, vx_placement *job) {
    job->waiting_for = NULL;
    if (job->failure)
        return undo(game, job);
    if (job->blocks_placed == 0 && job->plan.spawned == 0)
        VX_TRY(prepare(game, job));
    if (job->waiting_for)
        return VX_OK;
    if (game->common->saving.status.full)
        return wait_for(job, "the disk");

    job->failure = place_some_blocks(game, job);
    if (!job->failure && job->blocks_placed < vx_level_box_volume(job->plan.box))
        return wait_for(job, "the next step");
    if (!job->failure && !job->contents_placed)
        job->failure = spawn_actors(vx_game_level(game), job);
    if (!job->failure && job->plan.spawned < job->plan.actors.count)
        return wait_for(job, "the next step");
    if (!job->failure) {
        place_some_contents(game, job);
        return job->contents_placed < job->contents.blocks.count ? wait_for(job, "the next step")
                                                                 : VX_OK;
    }
    job->cause = vx_copy_string(vx_error_message());
    return undo(game, job);
}

void vx_placement_free(vx_placement *job) {
    vx_level_contents_free(&job->contents);
    vx_level_plan_free(&job->plan);
    VX_EACH (block, &job->replaced)
        free((void *)block->removed.data);
    vx_array_free(&job->replaced);
    free(job->cause);
}

#include "world/level/level.h"

#include <inttypes.h>

#include "world/level/builtin.h"
#include "world/level/component.h"
#include "world/level/prototype.h"

enum {
    /* Callbacks that keep spawning and destroying leave the rest to the next frame. */
    MAX_SETTLE_ROUNDS = 16,
    FINE_GRID = 0,
    COARSE_GRID = 1,
    FINE_SEARCH_RADIUS = 24,
};

vx_level *vx_level_create(vx_world *world, vx_factory *factory, size_t max_actors) {
    vx_level *level = VX_NEW(vx_level);
    level->world = world;
    level->factory = factory;
    level->max_actors = max_actors;
    factory->next_id = VX_MAX(factory->next_id, 1);
    vx_array_push(&factory->levels, level);
    level->grids[FINE_GRID] = (vx_actor_grid){.bits = 0, .which = FINE_GRID};
    level->grids[COARSE_GRID] = (vx_actor_grid){.bits = VX_REGION_BITS, .which = COARSE_GRID};
    return level;
}

void vx_level_destroy(vx_level *level) {
    if (!level)
        return;
    level->max_actors = 0; /* so that the last callbacks cannot refill it */
    while (level->by_id.count) {
        vx_level_lock(level);
        VX_EACH (actor, &level->actors)
            vx_level_destroy_actor(level, *actor);
        vx_level_unlock(level);
    }
    vx_components_free(level);
    for (int grid = 0; grid < VX_ACTOR_GRIDS; grid++)
        vx_actor_grid_free(&level->grids[grid]);
    VX_EACH (page, &level->pages)
        vx_array_push(&level->factory->spare_pages, *page);
    vx_array_remove_value(&level->factory->levels, level);
    vx_overlaps_free(&level->overlaps);
    vx_array_free(&level->surroundings);
    vx_array_free(&level->possessed);
    vx_array_free(&level->near_projectile);
    vx_array_free(&level->changed_at);
    vx_array_free(&level->animated_at);
    vx_array_free(&level->misfiled);
    vx_array_free(&level->started_sounds);
    vx_array_free(&level->pages);
    vx_array_free(&level->actors);
    vx_array_free(&level->free_slots);
    vx_array_free(&level->spawning);
    vx_array_free(&level->doomed);
    vx_array_free(&level->detaching);
    vx_map_free(&level->by_id);
    free(level);
}

static vx_actor *take_page(vx_factory *factory) {
    if (factory->spare_pages.count)
        return factory->spare_pages.items[--factory->spare_pages.count];
    vx_actor *page = vx_alloc_aligned(VX_ACTOR_PAGE, sizeof *page, _Alignof(vx_actor));
    for (uint32_t i = 0; i < VX_ACTOR_PAGE; i++)
        page[i].pool_slot = factory->pages_made * VX_ACTOR_PAGE + i;
    factory->pages_made++;
    return page;
}

static const vx_class *player_class(const vx_level *level) {
    return vx_map_get(&level->factory->classes, vx_key_string(VX_PLAYER_CLASS));
}

static vx_actor *take_slot(vx_level *level) {
    if (level->free_slots.count == 0) {
        vx_actor *page = take_page(level->factory);
        for (uint32_t i = VX_ACTOR_PAGE; i-- > 0;) {
            page[i].slot = (uint32_t)level->pages.count * VX_ACTOR_PAGE + i;
            vx_array_push(&level->free_slots, &page[i]);
            vx_array_push(&level->changed_at, 0);
            vx_array_push(&level->animated_at, 0);
        }
        vx_array_push(&level->pages, page);
    }
    return level->free_slots.items[--level->free_slots.count];
}

static void tell_watcher(vx_level *level, vx_actor *actor) {
    vx_level_note_change(level, actor);
    if (level->overlaps.watching)
        vx_overlaps_note_change(&level->overlaps, actor);
    if (level->watcher.changed)
        level->watcher.changed(level->watcher.user, actor);
}

static void file_actor(vx_level *level, vx_actor *actor) {
    actor->chunk = actor->motion.position.chunk;
    for (int grid = 0; grid < VX_ACTOR_GRIDS; grid++)
        vx_actor_grid_add(&level->grids[grid], actor);
}

static void unfile_actor(vx_level *level, const vx_actor *actor) {
    for (int grid = 0; grid < VX_ACTOR_GRIDS; grid++)
        vx_actor_grid_remove(&level->grids[grid], actor);
}

static void finish_spawn(vx_level *level, vx_actor *actor) {
    if (actor->state != VX_ACTOR_SPAWNING)
        return;
    actor->state = VX_ACTOR_ALIVE;
    actor->listed = true;
    vx_level_note_change(level, actor);
    actor->list_index = (uint32_t)level->actors.count;
    vx_array_push(&level->actors, actor);
    file_actor(level, actor);
}

static void finish_spawns(vx_level *level) {
    VX_EACH (actor, &level->spawning)
        finish_spawn(level, *actor);
    level->spawning.count = 0;
}

static void finish_destruction(vx_level *level, vx_actor *actor) {
    vx_components_remove_all(level, actor);
    if (actor->listed) {
        unfile_actor(level, actor);
        level->actors.items[level->actors.count - 1]->list_index = actor->list_index;
        vx_array_swap_remove(&level->actors, actor->list_index);
    }
    vx_map_remove(&level->by_id, vx_key_number(actor->id));
    actor->type->instances--;
    level->player_count -= actor->type == player_class(level);
    actor->id = 0;
    vx_level_note_change(level, actor);
    vx_array_push(&level->free_slots, actor);
}

/* Only those doomed so far: they have all left the queue of spawns, which later ones may not. */
static void finish_destructions(vx_level *level) {
    size_t count = level->doomed.count;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        finish_destruction(level, level->doomed.items[i]);
    level->doomed.count -= count;
    memmove(level->doomed.items, level->doomed.items + count,
            level->doomed.count * sizeof(vx_actor *));
}

static bool has_queued_work(const vx_level *level) {
    return level->spawning.count || level->doomed.count || level->detaching.count;
}

void vx_level_unlock(vx_level *level) {
    VX_ASSERT(level->locks > 0);
    for (int round = 0; level->locks == 1 && round < MAX_SETTLE_ROUNDS && has_queued_work(level);
         round++) {
        vx_components_finish_detachments(level);
        finish_spawns(level);
        finish_destructions(level);
    }
    level->locks--;
}

vx_spawn_def vx_spawn_def_at(vx_pos position) {
    return (vx_spawn_def){.motion = {.position = position, .up = VX_SIDE_POS_Y},
                          .look = vx_v3(0, 0, 1)};
}

size_t vx_level_room(const vx_level *level) {
    size_t counted = level->by_id.count - level->player_count;
    return level->max_actors - VX_MIN(counted, level->max_actors);
}

static vx_err check_spawn(const vx_level *level, const vx_class *type, const vx_spawn_def *def) {
    if (!vx_pos_valid(def->motion.position))
        return vx_fail(VX_ERR_INVALID, "the position is outside the world");
    if (!vx_v3_finite(def->motion.velocity) || !vx_v3_finite(def->look) ||
        def->motion.up >= VX_SIDE_COUNT)
        return vx_fail(VX_ERR_INVALID, "the velocity, look or up side is not valid");
    if (vx_level_room(level) == 0 && !def->beyond_cap &&
        (type != player_class(level) || level->max_actors == 0))
        return vx_fail(VX_ERR_LIMIT, "there are %zu actors already, which is the limit",
                       level->max_actors);
    if (def->id && vx_level_find(level, def->id))
        return vx_fail(VX_ERR_EXISTS, "actor %" PRIu64 " is here already", def->id);
    return VX_OK;
}

static vx_err construct(vx_level *level, vx_actor *actor, const vx_prototypes *own) {
    VX_EACH (prototype, &actor->type->components) {
        const void *data = own ? vx_prototypes_find(own, prototype->kind) : NULL;
        VX_TRY(vx_component_attach(level, actor, prototype->kind, data ? data : prototype->data));
    }
    for (size_t i = 0; own && i < own->count; i++)
        if (!vx_prototypes_find(&actor->type->components, own->items[i].kind))
            VX_TRY(vx_component_attach(level, actor, own->items[i].kind, own->items[i].data));
    return actor->type->construct ? actor->type->construct(level, actor) : VX_OK;
}

vx_err vx_level_spawn(vx_level *level, const char *class_name, const vx_spawn_def *def,
                      vx_actor_ref *spawned) {
    vx_class *type;
    VX_TRY(vx_factory_find_class(level->factory, class_name, &type));
    VX_TRY(vx_context(check_spawn(level, type, def), "cannot spawn %s", type->id.text));

    vx_actor *actor = take_slot(level);
    *actor = (vx_actor){.id = def->id ? def->id : level->factory->next_id,
                        .motion = def->motion,
                        .look = def->look,
                        .slot = actor->slot,
                        .life = actor->life + 1,
                        .persistent = !def->transient && !type->transient,
                        .type = type,
                        .level = level,
                        .pool_slot = actor->pool_slot};
    level->factory->next_id = VX_MAX(level->factory->next_id, actor->id + 1);
    type->instances++;
    level->player_count += type == player_class(level);
    vx_map_put(&level->by_id, vx_key_number(actor->id), actor);
    vx_array_push(&level->spawning, actor);
    tell_watcher(level, actor);

    vx_level_lock(level);
    vx_err err =
        vx_context(construct(level, actor, def->components), "cannot spawn %s", type->id.text);
    actor->stays_stored = err && def->id;
    if (err)
        vx_level_destroy_actor(level, actor);
    else if (spawned)
        *spawned = vx_actor_ref_of(actor);
    vx_level_unlock(level);
    return err;
}

void vx_level_destroy_actor(vx_level *level, vx_actor *actor) {
    if (actor->state == VX_ACTOR_DOOMED)
        return;
    vx_level_lock(level);
    actor->state = VX_ACTOR_DOOMED;
    vx_level_note_change(level, actor);
    vx_array_push(&level->doomed, actor);
    vx_level_unlock(level);
}

const vx_actor_grid *vx_level_grid(const vx_level *level, float radius) {
    return &level->grids[radius <= FINE_SEARCH_RADIUS ? FINE_GRID : COARSE_GRID];
}

void vx_level_search(const vx_level *level, vx_pos centre, float radius, vx_actor_list *found) {
    found->count = 0;
    if (!(radius >= 0))
        return;
    vx_actor_grid_search(vx_level_grid(level, radius), centre,
                         VX_MIN(radius, (float)VX_MAX_SEARCH_RADIUS), found);
}

void vx_level_in_chunk(const vx_level *level, vx_ivec3 chunk, vx_actor_list *found) {
    const vx_actor_list *cell = vx_map_get(&level->grids[FINE_GRID].cells, vx_key_ivec3(chunk));
    found->count = 0;
    for (size_t i = 0; cell && i < cell->count; i++)
        vx_array_push(found, cell->items[i]);
}

static void rebase_actor(vx_level *level, vx_actor *actor) {
    if (!actor->listed || !vx_actor_is_misfiled(actor))
        return;
    unfile_actor(level, actor);
    file_actor(level, actor);
}

void vx_actor_changed(vx_level *level, vx_actor *actor) {
    actor->revision++;
    tell_watcher(level, actor);
}

void vx_actor_revise(vx_level *level, vx_actor *actor) {
    actor->revision++;
    vx_level_note_change(level, actor);
}

void vx_level_warp(vx_level *level, vx_actor *actor, const vx_motion *motion) {
    actor->motion = *motion;
    actor->warps++;
    tell_watcher(level, actor);
    rebase_actor(level, actor);
}

void vx_level_note_move(vx_level *level, vx_actor *actor) {
    vx_level_note_change(level, actor);
    if (vx_actor_is_misfiled(actor))
        vx_array_push(&level->misfiled, vx_actor_ref_of(actor));
}

void vx_level_rebase(vx_level *level) {
    VX_EACH (ref, &level->misfiled)
        if (vx_actor_deref(*ref))
            rebase_actor(level, ref->actor);
    level->misfiled.count = 0;
}

/* Decorators' passes with chunks that they missed. The decorator is shown the chunk as it would be
 * without edits, and its changes go only to blocks that nobody has edited. They are ordinary edits
 * then, which commit with the record that the pass has been had. */
#include "core/log.h"
#include "core/text.h"
#include "world/field/emitters.h"
#include "world/storage/loader.h"
#include "world/storage/loader_state.h"

enum {
    /* Both double with each failure in a row. */
    FIRST_RETRY_STEPS = 2000 / VX_STEP_MS,
    LONGEST_RETRY_STEPS = 300000 / VX_STEP_MS,
    FIRST_PAUSE_STEPS = 1000 / VX_STEP_MS,
    LONGEST_PAUSE_STEPS = 60000 / VX_STEP_MS,
};

static vx_store *store_of(const vx_loader *loader) {
    return vx_source_store(loader->source);
}

static void remove_from(vx_chunk_set *set, unsigned index) {
    set->words[index / 64] &= ~(UINT64_C(1) << index % 64);
}

/* VX_REGION_CHUNKS if it is empty. */
static unsigned first_in(const vx_chunk_set *set) {
    for (unsigned i = 0; i < VX_COUNT(set->words); i++)
        if (set->words[i])
            return i * 64 + (unsigned)__builtin_ctzll(set->words[i]);
    return VX_REGION_CHUNKS;
}

static vx_missed_passes *missed_by(const vx_region *region, const char *mod) {
    VX_EACH (missed, &region->undecorated.mods)
        if (strcmp(missed->mod.text, mod) == 0)
            return missed;
    return NULL;
}

/* ---- When to try again ---- */

static vx_retry *retry_of(vx_loader *loader, const char *mod) {
    VX_EACH (retry, &loader->retries)
        if (strcmp(retry->mod.text, mod) == 0)
            return retry;
    vx_retry added = {0};
    vx_text_copy(added.mod.text, sizeof added.mod.text, mod);
    vx_array_push(&loader->retries, added);
    return &loader->retries.items[loader->retries.count - 1];
}

static uint32_t doubled(uint32_t steps, uint32_t first, uint32_t longest) {
    return steps ? VX_MIN(2 * steps, longest) : first;
}

static void plan_retry(vx_loader *loader, const char *mod) {
    vx_retry *retry = retry_of(loader, mod);
    if (retry->at)
        return;
    retry->interval = doubled(retry->interval, FIRST_RETRY_STEPS, LONGEST_RETRY_STEPS);
    retry->at = loader->step + retry->interval;
}

static void make_all_due(vx_loader *loader, const char *mod) {
    VX_MAP_EACH (entry, &loader->regions) {
        vx_missed_passes *missed = missed_by(entry->value, mod);
        if (missed)
            missed->due = missed->chunks;
    }
    retry_of(loader, mod)->at = 0;
    retry_of(loader, mod)->has_due = true;
}

void vx_loader_retry_decorator(vx_loader *loader, const char *mod) {
    vx_retry *retry = retry_of(loader, mod);
    *retry = (vx_retry){.mod = retry->mod};
    make_all_due(loader, mod);
}

static bool can_try(vx_loader *loader, const vx_decorating_mod *mod) {
    return mod->state == VX_DECORATOR_WORKS &&
           loader->step >= retry_of(loader, mod->name.text)->paused_until;
}

/* ---- What is owed ---- */

void vx_slot_miss_pass(vx_loader *loader, vx_slot *slot, const vx_decorating_mod *mod) {
    vx_region *region = vx_slot_region(slot);
    if (!missed_by(region, mod->name.text))
        vx_array_push(&region->undecorated.mods, (vx_missed_passes){.mod = mod->name});
    vx_chunk_set_add(&missed_by(region, mod->name.text)->chunks, slot->index);
    vx_undecorated_write(store_of(loader), region->pos, &region->undecorated);
    if (mod->state == VX_DECORATOR_WORKS)
        plan_retry(loader, mod->name.text);
}

bool vx_slot_make_due(vx_loader *loader, vx_slot *slot) {
    const vx_region *region = vx_slot_region(slot);
    VX_EACH (missed, &region->undecorated.mods)
        if (vx_chunk_set_has(&missed->chunks, slot->index)) {
            vx_chunk_set_add(&missed->due, slot->index);
            retry_of(loader, missed->mod.text)->has_due = true;
        }
    VX_EACH (mod, &loader->decorators) {
        const vx_missed_passes *missed = missed_by(region, mod->name.text);
        if (missed && vx_chunk_set_has(&missed->due, slot->index) && can_try(loader, mod))
            return true;
    }
    return false;
}

/* For one mod, or with NULL for all. */
static void settle(vx_loader *loader, vx_region *region, unsigned index, const char *mod) {
    vx_undecorated *undecorated = &region->undecorated;
    for (size_t i = undecorated->mods.count; i-- > 0;) {
        vx_missed_passes *missed = &undecorated->mods.items[i];
        if (mod && strcmp(missed->mod.text, mod) != 0)
            continue;
        remove_from(&missed->chunks, index);
        remove_from(&missed->due, index);
        if (first_in(&missed->chunks) == VX_REGION_CHUNKS)
            vx_array_swap_remove(&undecorated->mods, i);
    }
    if (!vx_undecorated_has(undecorated, index) && vx_chunk_set_has(&undecorated->edited, index)) {
        remove_from(&undecorated->edited, index);
        vx_edited_blocks_delete(store_of(loader), vx_chunk_at_index(region->pos, index));
    }
    vx_undecorated_write(store_of(loader), region->pos, undecorated);
}

/* ---- What has been edited ---- */

/* If it is not known what was built, the chunk gives up its passes. */
static bool read_edited(vx_loader *loader, vx_ivec3 chunk, vx_edited_blocks *edited) {
    vx_region *region = vx_region_at(loader, vx_region_of_chunk(chunk));
    *edited = (vx_edited_blocks){0};
    if (!vx_chunk_set_has(&region->undecorated.edited, vx_chunk_index(chunk)))
        return true;
    const vx_block_types *types = loader->def.world->types;
    if (!vx_edited_blocks_read(store_of(loader), chunk, types->all.count, edited)) {
        vx_voxels_follow_renames(&edited->originals, &types->successors);
        return true;
    }
    vx_log_error("chunk %d %d %d stays undecorated, as its list of edits cannot be read: %s",
                 chunk.x, chunk.y, chunk.z, vx_error_message());
    settle(loader, region, vx_chunk_index(chunk), NULL);
    return false;
}

/* NULL for a chunk that is owed no pass. */
static vx_edited_blocks *open_edited(vx_loader *loader, vx_map *open, vx_ivec3 chunk) {
    const vx_region *region = vx_region_at(loader, vx_region_of_chunk(chunk));
    if (!vx_undecorated_has(&region->undecorated, vx_chunk_index(chunk)))
        return NULL;
    vx_edited_blocks *edited = vx_map_get(open, vx_key_ivec3(chunk)), stored;
    if (!edited && read_edited(loader, chunk, &stored)) {
        edited = vx_copy(&stored, sizeof stored);
        vx_map_put(open, vx_key_ivec3(chunk), edited);
    }
    return edited;
}

static void close_edited(vx_loader *loader, vx_ivec3 chunk, vx_edited_blocks *edited) {
    vx_region *region = vx_region_at(loader, vx_region_of_chunk(chunk));
    vx_edited_blocks_write(store_of(loader), chunk, edited);
    if (!vx_chunk_set_has(&region->undecorated.edited, vx_chunk_index(chunk))) {
        vx_chunk_set_add(&region->undecorated.edited, vx_chunk_index(chunk));
        vx_undecorated_write(store_of(loader), region->pos, &region->undecorated);
    }
    vx_voxels_free(&edited->originals);
    free(edited);
}

void vx_loader_note_edits(vx_loader *loader) {
    const vx_world *world = loader->def.world;
    vx_map open = {0};
    for (; loader->changes_noted < world->changes.count; loader->changes_noted++) {
        const vx_block_change *change = &world->changes.items[loader->changes_noted];
        vx_edited_blocks *edited = open_edited(loader, &open, vx_chunk_of_block(change->at));
        const unsigned index = vx_block_index(change->at);
        if (!edited || vx_block_was_edited(edited, index))
            continue;
        edited->bits[index / 64] |= UINT64_C(1) << index % 64;
        vx_voxels_set(&edited->originals, index, change->before);
    }
    VX_MAP_EACH (entry, &open)
        close_edited(loader, vx_ivec3_of_key(entry->key), entry->value);
    vx_map_free(&open);
}

/* ---- A pass ---- */

static vx_voxels without_edits(const vx_voxels *present, const vx_edited_blocks *edited) {
    vx_voxels voxels = vx_voxels_copy(present);
    for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++)
        if (vx_block_was_edited(edited, index))
            vx_voxels_set(&voxels, index, vx_voxels_get(&edited->originals, index));
    return voxels;
}

/* The edits are read again, since the decorator may have added to them. */
static void apply(vx_loader *loader, const vx_decoration *pass) {
    vx_world *world = loader->def.world;
    vx_edited_blocks edited;
    vx_loader_note_edits(loader);
    if (!read_edited(loader, pass->chunk, &edited))
        return;
    const vx_voxels *present = &vx_world_chunk(world, pass->chunk)->voxels;
    for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++) {
        const vx_block block = vx_voxels_get(pass->voxels, index);
        const vx_ivec3 at = vx_block_at_index(pass->chunk, index);
        if (block != vx_voxels_get(present, index) && !vx_block_was_edited(&edited, index) &&
            !(world->fields && vx_fields_check_edit(world->fields, at, block)))
            VX_ASSERT(!vx_world_set_block(world, at, block, pass->author));
    }
    vx_voxels_free(&edited.originals);
    loader->changes_noted = world->changes.count; /* to other mods, this is terrain */
}

static void take_pass(vx_loader *loader, vx_slot *slot, const vx_decorating_mod *mod) {
    vx_region *region = vx_slot_region(slot);
    const vx_ivec3 pos = vx_slot_pos(slot);
    vx_edited_blocks edited;
    vx_loader_note_edits(loader);
    if (vx_loader_check(loader, pos) || vx_world_chunk(loader->def.world, pos)->read_only ||
        !vx_undecorated_has(&region->undecorated, slot->index) ||
        !read_edited(loader, pos, &edited))
        return;
    vx_voxels voxels = without_edits(&vx_world_chunk(loader->def.world, pos)->voxels, &edited);
    vx_voxels_free(&edited.originals);
    vx_decoration pass = vx_slot_decoration(loader, slot, &voxels);
    pass.late = true;
    const vx_decoration_result result = mod->decorate(mod->user, &pass);
    if (result == VX_DECORATION_CHANGED)
        apply(loader, &pass);
    vx_voxels_free(&voxels);
    vx_retry *retry = retry_of(loader, mod->name.text);
    if (result == VX_DECORATION_STOPPED) { /* each such try costs everyone a long step */
        retry->pause = doubled(retry->pause, FIRST_PAUSE_STEPS, LONGEST_PAUSE_STEPS);
        retry->paused_until = loader->step + retry->pause;
    }
    if (result == VX_DECORATION_STOPPED || result == VX_DECORATION_FAILED)
        plan_retry(loader, mod->name.text);
    else
        settle(loader, region, slot->index, mod->name.text);
}

/* Whether the chunk's pass was due. It no longer is. */
static bool take_due(const vx_region *region, unsigned index, const char *mod) {
    vx_missed_passes *missed = missed_by(region, mod);
    if (!missed || !vx_chunk_set_has(&missed->due, index))
        return false;
    remove_from(&missed->due, index);
    return true;
}

void vx_slot_take_late_passes(vx_loader *loader, vx_slot *slot) {
    VX_EACH (mod, &loader->decorators)
        if (can_try(loader, mod) && take_due(vx_slot_region(slot), slot->index, mod->name.text))
            take_pass(loader, slot, mod);
}

/* Those that are not loaded become due again when they arrive. */
static vx_slot *find_due(const vx_loader *loader, const char *mod) {
    VX_MAP_EACH (entry, &loader->regions) {
        const vx_region *region = entry->value;
        vx_missed_passes *missed = region->slots ? missed_by(region, mod) : NULL;
        for (unsigned index; missed && (index = first_in(&missed->due)) < VX_REGION_CHUNKS;) {
            vx_slot *slot = &region->slots->at[index];
            if (slot->state >= VX_SLOT_HELD && !slot->damaged)
                return slot;
            remove_from(&missed->due, index);
        }
    }
    return NULL;
}

vx_slot *vx_loader_next_late_pass(vx_loader *loader) {
    VX_EACH (mod, &loader->decorators) {
        if (!can_try(loader, mod))
            continue;
        vx_retry *retry = retry_of(loader, mod->name.text);
        if (!retry->has_due && retry->at && loader->step >= retry->at)
            make_all_due(loader, mod->name.text);
        vx_slot *slot = retry->has_due ? find_due(loader, mod->name.text) : NULL;
        if (slot)
            return slot;
        retry->has_due = false;
    }
    return NULL;
}

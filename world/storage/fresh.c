/* Generated chunks that wait for the decorator. The mark that a chunk has had its pass is in its
 * region's record, so it commits with the chunk and with whatever else the decorator did. */
#include "world/field/emitters.h"
#include "world/storage/loader.h"
#include "world/storage/loader_state.h"

typedef struct fresh_chunk {
    vx_voxels voxels;
    vx_chunk_form *form;     /* of those, or NULL */
    vx_conceal_rules *rules; /* that made it */
    vx_writer actors;
    bool is_new; /* or else it waits for a pass that it has missed */
} fresh_chunk;

void vx_loader_clear_decorators(vx_loader *loader) {
    loader->decorators.count = 0;
}

void vx_loader_add_decorator(vx_loader *loader, vx_decorating_mod mod) {
    vx_decorator_names *known = &loader->decorating_mods;
    size_t place = 0;
    while (place < known->count && strcmp(known->items[place].text, mod.name.text) != 0)
        place++;
    const size_t count = known->count;
    if (mod.state == VX_DECORATOR_WORKS && place == count)
        vx_array_push(known, mod.name);
    else if (mod.state == VX_DECORATOR_NONE && place < count)
        vx_array_swap_remove(known, place);
    if (known->count != count)
        vx_decorating_mods_write(vx_source_store(loader->source), known);
    if (mod.state != VX_DECORATOR_NONE)
        vx_array_push(&loader->decorators, mod);
}

static bool is_added(const vx_loader *loader, const vx_decorator_name *name) {
    VX_EACH (mod, &loader->decorators)
        if (strcmp(mod->name.text, name->text) == 0)
            return true;
    return false;
}

void vx_loader_finish_decorators(vx_loader *loader) {
    VX_EACH (name, &loader->decorating_mods)
        if (!is_added(loader, name))
            vx_array_push(&loader->decorators,
                          ((vx_decorating_mod){*name, .state = VX_DECORATOR_OFF}));
}

static bool is_wanted(const vx_loader *loader, const vx_voxels *voxels) {
    VX_EACH (mod, &loader->decorators)
        if (mod->state == VX_DECORATOR_WORKS && (mod->wants_empty || !vx_voxels_are_air(voxels)))
            return true;
    return false;
}

static void mark_decorated(vx_slot *slot) {
    vx_region_plan *plan = &vx_slot_region(slot)->plan;
    vx_chunk_set_add(&plan->decorated, slot->index);
    plan->recorded = false;
}

void vx_slot_arrive(vx_loader *loader, vx_slot *slot, vx_voxels voxels, vx_chunk_form *form,
                    vx_bytes actors) {
    vx_region *region = vx_slot_region(slot);
    vx_region_plan *plan = &region->plan;
    if (!plan->recorded) {
        /* Even into a full queue: terrain that anybody has seen must never change. */
        loader->explored_while_full += loader->store_full;
        plan->decorates = loader->decorators.count > 0;
        vx_source_record(loader->source, plan, region->pos);
    }
    const bool stored = vx_chunk_set_has(&plan->stored, slot->index);
    const bool generated = !stored && !slot->damaged;
    loader->stats.read += stored && !slot->damaged;
    loader->stats.generated += generated;
    bool is_new = generated && plan->decorates &&
                  !vx_chunk_set_has(&plan->unwritable, slot->index) &&
                  !vx_chunk_set_has(&plan->decorated, slot->index);
    if (is_new ? is_wanted(loader, &voxels) : !slot->damaged && vx_slot_make_due(loader, slot)) {
        fresh_chunk *fresh = VX_NEW(fresh_chunk);
        fresh->voxels = voxels;
        fresh->form = form;
        if (form)
            fresh->rules = vx_conceal_rules_retain(vx_concealment_rules(loader->def.concealment));
        fresh->is_new = is_new;
        vx_write_raw(&fresh->actors, actors.data, actors.size);
        vx_map_put(&loader->fresh, vx_key_ivec3(vx_slot_pos(slot)), fresh);
        slot->state = VX_SLOT_FRESH;
        vx_linked_list_append(&loader->fresh_queue, &slot->node);
        return;
    }
    if (is_new) {
        VX_EACH (mod, &loader->decorators)
            if (mod->state == VX_DECORATOR_OFF)
                vx_slot_miss_pass(loader, slot, mod);
        mark_decorated(slot);
        vx_source_record(loader->source, plan, region->pos);
    }
    vx_slot_install(loader, slot, voxels, form, actors);
}

static fresh_chunk *take(vx_loader *loader, vx_slot *slot) {
    vx_linked_list_remove(&slot->node);
    return vx_map_remove(&loader->fresh, vx_key_ivec3(vx_slot_pos(slot)));
}

static void free_fresh(fresh_chunk *fresh) {
    vx_voxels_free(&fresh->voxels);
    vx_chunk_form_destroy(fresh->form);
    vx_conceal_rules_release(fresh->rules);
    vx_writer_free(&fresh->actors);
    free(fresh);
}

void vx_slot_drop_fresh(vx_loader *loader, vx_slot *slot) {
    free_fresh(take(loader, slot));
}

/* Stores the chunk if any block differs. The scan knew only the generated emitters. */
static void keep_changes(vx_loader *loader, vx_slot *slot, const vx_voxels *generated,
                         vx_voxels *decorated) {
    const vx_ivec3 pos = vx_slot_pos(slot);
    vx_fields *fields = loader->def.world->fields;
    vx_block before[VX_CHUNK_VOLUME], after[VX_CHUNK_VOLUME];
    vx_voxels_unpack(generated, before);
    vx_voxels_unpack(decorated, after);
    const bool changed = memcmp(before, after, sizeof before) != 0;
    for (unsigned i = 0; fields && i < VX_CHUNK_VOLUME; i++)
        if (before[i] != after[i])
            vx_fields_apply(fields,
                            &(vx_block_change){vx_block_at_index(pos, i), before[i], after[i],
                                               VX_AUTHOR_SERVER},
                            1);
    const vx_bytes encoded = vx_voxels_encoded(decorated);
    if (changed)
        vx_source_write(loader->source, &vx_slot_region(slot)->plan, pos, decorated, encoded, 0);
}

vx_decoration vx_slot_decoration(const vx_loader *loader, vx_slot *slot, vx_voxels *voxels) {
    const vx_region *region = vx_slot_region(slot);
    vx_decoration pass = {vx_slot_pos(slot), region->plan.generator, .voxels = voxels,
                          .empty = vx_voxels_are_air(voxels)};
    for (int i = 0; i < 27; i++) {
        const vx_region *near = vx_region_at(
            loader, vx_i3_add(region->pos, vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1)));
        if (near && near->plan.recorded && !near->plan.decorates)
            pass.bare_regions |= 1u << i;
    }
    return pass;
}

/* Returns whether a decorator wrote to the chunk. */
static bool take_first_passes(vx_loader *loader, vx_slot *slot, vx_voxels *voxels) {
    vx_region *region = vx_slot_region(slot);
    mark_decorated(slot);
    vx_voxels generated =
        voxels->bits && !voxels->expanded ? vx_voxels_copy_shrunk(voxels) : vx_voxels_copy(voxels);
    vx_decoration pass = vx_slot_decoration(loader, slot, voxels);
    bool changed = false;
    VX_EACH (mod, &loader->decorators) {
        const vx_decoration_result result = mod->state == VX_DECORATOR_WORKS
                                                ? mod->decorate(mod->user, &pass)
                                                : VX_DECORATION_FAILED;
        changed |= result == VX_DECORATION_CHANGED;
        if (result == VX_DECORATION_FAILED || result == VX_DECORATION_STOPPED)
            vx_slot_miss_pass(loader, slot, mod);
    }
    if (changed)
        keep_changes(loader, slot, &generated, voxels);
    vx_voxels_free(&generated);
    vx_voxels_shrink(voxels);
    vx_source_record(loader->source, &region->plan, region->pos);
    return changed;
}

static void admit(vx_loader *loader, vx_slot *slot, fresh_chunk *fresh) {
    const bool changed = fresh->is_new && take_first_passes(loader, slot, &fresh->voxels);
    vx_chunk_form *form = NULL;
    if (fresh->form && !changed && fresh->rules == vx_concealment_rules(loader->def.concealment)) {
        form = fresh->form;
        fresh->form = NULL;
    }
    vx_slot_install(loader, slot, fresh->voxels, form, vx_writer_bytes(&fresh->actors));
    fresh->voxels = (vx_voxels){0};
    free_fresh(fresh);
}

bool vx_loader_decorate_next(vx_loader *loader) {
    if (loader->store_full)
        return false;
    const bool waits = !vx_linked_list_empty(&loader->fresh_queue);
    vx_slot *slot = waits ? vx_first_slot(&loader->fresh_queue) : vx_loader_next_late_pass(loader);
    if (!slot)
        return false;
    const vx_ivec3 pos = vx_slot_pos(slot);
    fresh_chunk *fresh = waits ? take(loader, slot) : NULL;
    if (fresh)
        slot->state = VX_SLOT_DECORATING;
    /* Held for the callbacks, which may themselves release the chunk. */
    vx_loader_hold(loader, pos, slot->priority);
    if (fresh)
        admit(loader, slot, fresh);
    vx_slot_take_late_passes(loader, slot);
    vx_loader_release(loader, pos);
    return true;
}

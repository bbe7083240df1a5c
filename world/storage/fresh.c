/* Generated chunks that wait for the decorator. The mark that a chunk has had its turn is in its
 * region's record, so it commits with the chunk and with whatever else the decorator did. */
#include "world/field/emitters.h"
#include "world/storage/loader_state.h"

typedef struct fresh_chunk {
    vx_voxels voxels;
    vx_writer actors;
} fresh_chunk;

void vx_loader_set_decorator(vx_loader *loader, vx_loader_decorator decorator) {
    loader->decorator = decorator;
}

static void mark_decorated(vx_slot *slot) {
    vx_region_plan *plan = &vx_slot_region(slot)->plan;
    vx_chunk_set_add(&plan->decorated, slot->index);
    plan->recorded = false;
}

void vx_slot_arrive(vx_loader *loader, vx_slot *slot, vx_voxels voxels, vx_bytes actors) {
    vx_region *region = vx_slot_region(slot);
    vx_region_plan *plan = &region->plan;
    if (!plan->recorded) {
        /* Even into a full queue: terrain that anybody has seen must never change. */
        loader->explored_while_full += loader->store_full;
        plan->decorates = loader->decorator.decorate;
        vx_source_record(loader->source, plan, region->pos);
    }
    const bool stored = vx_chunk_set_has(&plan->stored, slot->index);
    const bool generated = !stored && !slot->damaged;
    loader->stats.read += stored && !slot->damaged;
    loader->stats.generated += generated;
    bool is_new = generated && plan->decorates &&
                  !vx_chunk_set_has(&plan->unwritable, slot->index) &&
                  !vx_chunk_set_has(&plan->decorated, slot->index);
    if (is_new && loader->decorator.decorate &&
        (loader->decorator.wants_empty || !vx_voxels_are_air(&voxels))) {
        fresh_chunk *fresh = VX_NEW(fresh_chunk);
        fresh->voxels = voxels;
        vx_write_raw(&fresh->actors, actors.data, actors.size);
        vx_map_put(&loader->fresh, vx_key_ivec3(vx_slot_pos(slot)), fresh);
        slot->state = VX_SLOT_FRESH;
        vx_ring_append(&loader->fresh_queue, &slot->ring);
        return;
    }
    if (is_new) {
        mark_decorated(slot);
        vx_source_record(loader->source, plan, region->pos);
    }
    vx_slot_install(loader, slot, voxels, actors);
}

static fresh_chunk *take(vx_loader *loader, vx_slot *slot) {
    vx_ring_remove(&slot->ring);
    return vx_map_remove(&loader->fresh, vx_key_ivec3(vx_slot_pos(slot)));
}

static void free_fresh(fresh_chunk *fresh) {
    vx_voxels_free(&fresh->voxels);
    vx_writer_free(&fresh->actors);
    free(fresh);
}

void vx_slot_drop_fresh(vx_loader *loader, vx_slot *slot) {
    free_fresh(take(loader, slot));
}

/* Stores the chunk if any block differs. The survey knew only the generated emitters. */
static void keep_changes(vx_loader *loader, vx_slot *slot, const vx_voxels *generated,
                         const vx_voxels *decorated) {
    const vx_ivec3 pos = vx_slot_pos(slot);
    vx_fields *fields = loader->def.world->fields;
    bool changed = false;
    for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++) {
        vx_block before = vx_voxels_get(generated, index), after = vx_voxels_get(decorated, index);
        changed |= before != after;
        if (before != after && fields)
            vx_fields_apply(
                fields,
                &(vx_block_change){vx_block_at_index(pos, index), before, after, VX_AUTHOR_SERVER},
                1);
    }
    if (!changed)
        return;
    vx_writer encoded = {0};
    vx_voxels_encode(decorated, &encoded);
    vx_source_write(loader->source, &vx_slot_region(slot)->plan, pos, decorated,
                    vx_writer_bytes(&encoded), 0);
    vx_writer_free(&encoded);
}

bool vx_loader_decorate_next(vx_loader *loader) {
    if (vx_ring_empty(&loader->fresh_queue) || loader->store_full)
        return false;
    vx_slot *slot = vx_first_slot(&loader->fresh_queue);
    vx_region *region = vx_slot_region(slot);
    const vx_ivec3 pos = vx_slot_pos(slot);
    fresh_chunk *fresh = take(loader, slot);
    slot->state = VX_SLOT_DECORATING;
    /* Held for the callback, which may itself release the chunk. */
    vx_loader_hold(loader, pos, slot->priority);
    mark_decorated(slot);
    vx_voxels voxels = vx_voxels_copy(&fresh->voxels);
    const vx_loader_decorator *decorator = &loader->decorator;
    if (decorator->decorate && decorator->decorate(decorator->user, pos, &voxels))
        keep_changes(loader, slot, &fresh->voxels, &voxels);
    vx_source_record(loader->source, &region->plan, region->pos);
    vx_slot_install(loader, slot, voxels, vx_writer_bytes(&fresh->actors));
    free_fresh(fresh);
    vx_loader_release(loader, pos);
    return true;
}

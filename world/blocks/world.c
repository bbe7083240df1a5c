#include "world/blocks/world.h"

vx_world *vx_world_create(vx_block_types *types) {
    vx_world *world = VX_NEW(vx_world);
    world->types = types;
    return world;
}

void vx_world_destroy(vx_world *world) {
    if (!world)
        return;
    if (world->light)
        world->light->destroy(world->light);
    if (world->concealment)
        world->concealment->destroy(world->concealment);
    vx_chunk_table_free(&world->chunks);
    vx_array_free(&world->changes);
    vx_writer_free(&world->change_notes);
    vx_array_free(&world->touched);
    free(world);
}

static void touch(vx_world *world, vx_block_span span) {
    if (!world->lists_touched || world->touched.count == VX_MAX_TOUCHED)
        return;
    vx_block_span *last =
        world->touched.count ? &world->touched.items[world->touched.count - 1] : NULL;
    if (!last || !vx_i3_equal(vx_chunk_of_block(last->min), vx_chunk_of_block(span.min))) {
        vx_array_push(&world->touched, span);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        last->min.v[axis] = VX_MIN(last->min.v[axis], span.min.v[axis]);
        last->max.v[axis] = VX_MAX(last->max.v[axis], span.max.v[axis]);
    }
}

void vx_world_touch_chunk(vx_world *world, vx_ivec3 pos) {
    touch(world,
          (vx_block_span){vx_block_at_index(pos, 0), vx_block_at_index(pos, VX_CHUNK_VOLUME - 1)});
}

vx_chunk *vx_world_put_chunk(vx_world *world, vx_ivec3 pos, vx_voxels voxels) {
    vx_chunk *chunk = vx_world_chunk(world, pos);
    if (chunk) {
        vx_voxels_free(&chunk->voxels);
    } else {
        chunk = vx_chunk_table_add(&world->chunks, pos);
        world->chunk_epoch++;
    }
    chunk->voxels = voxels;
    vx_world_touch_chunk(world, pos);
    if (world->light)
        world->light->chunk_changed(world->light, pos);
    return chunk;
}

void vx_world_remove_chunk(vx_world *world, vx_ivec3 pos) {
    vx_chunk *chunk = vx_world_chunk(world, pos);
    if (!chunk)
        return;
    vx_chunk_table_remove(&world->chunks, chunk);
    world->chunk_epoch++;
    vx_world_touch_chunk(world, pos);
    if (world->light)
        world->light->chunk_changed(world->light, pos);
}

vx_err vx_chunk_check(const vx_chunk *chunk) {
    if (chunk->damaged)
        return vx_fail(VX_ERR_CORRUPT, "chunk %d %d %d is damaged; restore the world from a backup",
                       chunk->pos.x, chunk->pos.y, chunk->pos.z);
    return VX_OK;
}

/* For the latest change. */
static void add_note(vx_world *world, vx_ivec3 at, bool swapped) {
    vx_writer *notes = &world->change_notes, removed = {0};
    if (!swapped && world->keeper)
        world->keeper->replaced(world->keeper, at, &removed);
    if (swapped || (removed.size && notes->size < VX_MAX_CHANGE_NOTES)) {
        world->last_note = notes->size;
        vx_write_varint(notes, world->changes.count - 1);
        vx_write_bool(notes, swapped);
        vx_write_blob(notes, vx_writer_bytes(&removed));
    }
    if (removed.data)
        vx_writer_free(&removed);
}

vx_change_note vx_change_note_take(vx_reader *notes, size_t index) {
    vx_reader next = *notes;
    if (!vx_reader_left(&next) || vx_read_varint(&next, SIZE_MAX) != index)
        return (vx_change_note){0};
    vx_change_note note = {.swapped = vx_read_bool(&next)};
    note.removed = vx_read_blob(&next, next.size);
    *notes = next;
    return note;
}

vx_bytes vx_world_last_removed(const vx_world *world) {
    vx_reader notes = vx_reader_of(vx_writer_bytes(&world->change_notes));
    notes.at = VX_MIN(world->last_note, notes.size);
    return vx_change_note_take(&notes, world->changes.count - 1).removed;
}

typedef enum edit_kind { SET, RENEW, SWAP } edit_kind;

static vx_err edit(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author, edit_kind kind) {
    if (!vx_block_in_world(at))
        return vx_fail(VX_ERR_INVALID, "block %d %d %d is outside the world", at.x, at.y, at.z);
    if (!vx_block_valid(world->types, block))
        return vx_fail(VX_ERR_INVALID, "there is no block of type %u and orientation %u",
                       vx_block_type_number(block), vx_block_orientation(block));
    vx_chunk *chunk = vx_world_chunk(world, vx_chunk_of_block(at));
    if (!chunk)
        return vx_fail(VX_ERR_NOT_LOADED, "block %d %d %d is not loaded", at.x, at.y, at.z);
    VX_TRY(vx_chunk_check(chunk));
    if (chunk->read_only)
        return vx_fail(VX_ERR_CORRUPT,
                       "chunk %d %d %d cannot be saved until the damaged world is repaired",
                       chunk->pos.x, chunk->pos.y, chunk->pos.z);
    block = vx_block_successor(&world->types->successors, block);
    const unsigned index = vx_block_index(at);
    const vx_block before = vx_voxels_get(&chunk->voxels, index);
    if (before == block && kind != RENEW)
        return VX_OK;
    vx_voxels_set(&chunk->voxels, index, block);
    const vx_block_change change = {at, before, block, author};
    vx_array_push(&world->changes, change);
    add_note(world, at,
             kind == SWAP && vx_block_type_number(before) != VX_AIR &&
                 vx_block_type_number(block) != VX_AIR);
    touch(world, (vx_block_span){at, at});
    if (world->light)
        world->light->block_changed(world->light, &change);
    if (world->concealment)
        world->concealment->block_changed(world->concealment, &change);
    return VX_OK;
}

vx_err vx_world_set_block(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author) {
    return edit(world, at, block, author, SET);
}

vx_err vx_world_renew_block(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author) {
    return edit(world, at, block, author, RENEW);
}

vx_err vx_world_swap_block(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author) {
    return edit(world, at, block, author, SWAP);
}

void vx_world_shrink_some(vx_world *world) {
    vx_chunk_sweep_advance(&world->shrinking, &world->chunks);
    for (vx_chunk *chunk; (chunk = vx_chunk_sweep_next(&world->shrinking, &world->chunks));)
        vx_voxels_shrink(&chunk->voxels);
}

/* The worker builds the world in a store of its own, and then hands that over in slices. */
#include "world/storage/source.h"
#include "world/transfer/job.h"
#include "world/transfer/packing.h"

typedef struct fill {
    vx_world_job job;
    vx_writer recipe;
    size_t type_count;
    uint64_t tick;
    vx_level_box box;
    uint16_t *cells;
    vx_block *palette;
    vx_writer contents; /* for each block, an ivec3 within the box and a blob with its copy */
    vx_world_cursor cursor;
} fill;

static vx_block block_within(const fill *self, vx_ivec3 within) {
    const size_t row = (size_t)within.y * (size_t)self->box.size.z + (size_t)within.z;
    return self->palette[self->cells[row * (size_t)self->box.size.x + (size_t)within.x]];
}

static vx_err build_chunk(const fill *self, vx_source *source, vx_region_plan *plan,
                          vx_ivec3 chunk) {
    const vx_level_box box = self->box;
    const vx_ivec3 corner = vx_block_at_index(chunk, 0);
    vx_ivec3 low, end; /* of the box, within the chunk */
    bool covered = true;
    for (int axis = 0; axis < 3; axis++) {
        low.v[axis] = VX_MAX(box.low.v[axis] - corner.v[axis], 0);
        end.v[axis] = VX_MIN(box.low.v[axis] - corner.v[axis] + box.size.v[axis], VX_CHUNK_SIDE);
        covered &= end.v[axis] - low.v[axis] == VX_CHUNK_SIDE;
    }
    vx_voxels voxels = {0};
    if (!covered)
        VX_TRY(vx_source_read(source, plan, chunk, self->type_count, &voxels));
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_voxels_unpack(&voxels, blocks);
    vx_voxels_free(&voxels);
    const vx_ivec3 shift = vx_i3_sub(corner, box.low);
    for (vx_ivec3 at = low; at.y < end.y; at.y++)
        for (at.z = low.z; at.z < end.z; at.z++)
            for (at.x = low.x; at.x < end.x; at.x++)
                blocks[vx_block_index(at)] = block_within(self, vx_i3_add(at, shift));
    voxels = vx_voxels_of_blocks(blocks);
    vx_writer encoded = {0};
    vx_voxels_encode(&voxels, &encoded);
    vx_source_write(source, plan, chunk, &voxels, vx_writer_bytes(&encoded), 0);
    vx_writer_free(&encoded);
    vx_voxels_free(&voxels);
    return VX_OK;
}

static vx_err build_chunks(const fill *self, vx_source *source, vx_map *plans) {
    const vx_level_box chunks = vx_level_box_chunks(self->box);
    for (size_t i = 0; i < vx_level_box_volume(chunks); i++) {
        const vx_ivec3 chunk = vx_level_box_block(chunks, i), region = vx_region_of_chunk(chunk);
        vx_region_plan *plan = vx_map_get(plans, vx_key_ivec3(region));
        if (!plan) {
            plan = VX_NEW(vx_region_plan);
            vx_map_put(plans, vx_key_ivec3(region), plan);
            VX_TRY(vx_source_plan(source, region, plan));
            plan->decorates = true; /* the rest of it is unexplored */
        }
        VX_TRY(build_chunk(self, source, plan, chunk));
    }
    return VX_OK;
}

/* `chunks` has a vx_chunk_data for each, to hold them to the limits of vx_block_data_put(). */
static vx_err put_datum(const fill *self, vx_ivec3 at, vx_copied_datum copied, vx_map *chunks) {
    vx_datum datum = {.at = at, .kind = (uint8_t)copied.kind};
    memcpy(datum.name, copied.name, sizeof datum.name);
    uint8_t due[VX_MAX_VARINT_SIZE];
    if (copied.kind == VX_DATUM_TIMER) {
        const uint64_t left = VX_MIN(vx_datum_due(copied.value), VX_MAX_STORED_COUNT);
        copied.value = (vx_bytes){due, (size_t)(vx_put_varint(due, self->tick + left) - due)};
    }
    const vx_key place = vx_key_ivec3(vx_chunk_of_block(at));
    if (!vx_map_get(chunks, place))
        vx_map_put(chunks, place, VX_NEW(vx_chunk_data));
    vx_chunk_data *used = vx_map_get(chunks, place);
    used->bytes += copied.kind < VX_DATUM_INVENTORY ? copied.value.size + VX_DATUM_OVERHEAD : 0;
    used->texts += copied.kind == VX_DATUM_TEXT;
    if (used->bytes > VX_MAX_CHUNK_DATA || used->texts > VX_MAX_CHUNK_TEXTS)
        return vx_fail(VX_ERR_LIMIT,
                       "the blocks of the chunk around %d %d %d hold %d bytes and %d texts at most",
                       at.x, at.y, at.z, VX_MAX_CHUNK_DATA, VX_MAX_CHUNK_TEXTS);
    const vx_datum_key key = vx_datum_key_of(&datum);
    vx_store_put(self->cursor.store, VX_TABLE_BLOCK_DATA, (vx_bytes){key.data, key.size},
                 copied.value);
    return VX_OK;
}

static vx_err build_contents(const fill *self, vx_map *chunks) {
    for (vx_reader list = vx_reader_of(vx_writer_bytes(&self->contents)); vx_reader_left(&list);) {
        const vx_ivec3 within = vx_read_ivec3(&list), at = vx_i3_add(self->box.low, within);
        vx_reader copy = vx_reader_of(vx_read_blob(&list, SIZE_MAX));
        if (copy.size && vx_block_type_number(block_within(self, within)) == VX_AIR)
            return vx_fail(VX_ERR_REFUSED, "block %d %d %d is air, which holds nothing", at.x, at.y,
                           at.z);
        for (vx_copied_datum copied; vx_copy_next(&copy, &copied);)
            VX_TRY(put_datum(self, at, copied, chunks));
    }
    return VX_OK;
}

static void free_values(vx_map *map) {
    VX_MAP_EACH (entry, map)
        free(entry->value);
    vx_map_free(map);
}

static vx_err build(fill *self) {
    self->cursor = (vx_world_cursor){.store = vx_store_create_empty(), .tables = vx_world_tables()};
    if (!self->cells)
        return VX_OK;
    vx_source *source;
    VX_TRY(vx_source_create(self->cursor.store, vx_writer_bytes(&self->recipe), self->type_count,
                            &source));
    vx_map plans = {0}, chunks = {0};
    vx_err err = build_chunks(self, source, &plans);
    if (!err)
        err = build_contents(self, &chunks);
    free_values(&plans);
    free_values(&chunks);
    vx_source_release(source);
    return err;
}

static vx_err add_record(void *slice, vx_table table, const vx_record *record) {
    vx_slice_add(slice, table, record->key, record->value);
    return VX_OK;
}

static vx_err read_slice(vx_world_job *job) {
    fill *self = (fill *)job;
    if (!self->cursor.store)
        VX_TRY(build(self));
    VX_TRY(vx_world_cursor_advance(&self->cursor, add_record, &job->slice));
    job->ended = vx_world_cursor_ended(&self->cursor);
    return VX_OK;
}

static void destroy(vx_world_job *job) {
    fill *self = (fill *)job;
    if (self->cursor.store)
        vx_store_release(self->cursor.store);
    vx_writer_free(&self->recipe);
    vx_writer_free(&self->contents);
    free(self->cells);
    free(self->palette);
    free(self);
}

vx_world_job *vx_world_fill_start(const vx_world_job_host *host, uint32_t to, vx_bytes recipe,
                                  const vx_level_plan *plan, const vx_level_contents *contents) {
    static const vx_world_job_kind kind = {.read = read_slice, .destroy = destroy};
    fill *self = VX_NEW(fill);
    vx_world_job_init(&self->job, &kind, host, to);
    vx_write_raw(&self->recipe, recipe.data, recipe.size);
    self->type_count = host->types->all.count;
    self->tick = vx_save_settings_of(host->root)->tick;
    if (!plan->cells)
        return &self->job;
    self->box = plan->box;
    self->cells = vx_copy(plan->cells, vx_level_box_volume(plan->box) * sizeof *plan->cells);
    self->palette = vx_copy(plan->palette.items, plan->palette.count * sizeof *self->palette);
    VX_EACH (block, &contents->blocks) {
        vx_write_ivec3(&self->contents, block->within);
        vx_write_blob(&self->contents, vx_writer_bytes(&block->copy));
    }
    return &self->job;
}

#include "core/compress.h"
#include "world/field/sum.h"

enum { CELL_FORMAT = 1, HAS_LATTICE = 1 << 0, HAS_BLOCKS = 1 << 1 };
enum { BLOCKS_PLAIN_SIZE = VX_CHUNK_VOLUME * 3 * 4, MAX_VALUE_SIZE = 5 /* as a varint */ };

static vx_field_cell *allocate(bool with_blocks, bool with_lattice) {
    size_t blocks = with_blocks ? VX_CHUNK_VOLUME : 0;
    size_t points = with_lattice ? VX_FIELD_LATTICE_POINTS : 0;
    vx_field_cell *cell = vx_alloc(1, sizeof *cell + (blocks + points) * sizeof(vx_ivec3));
    cell->lattice = with_lattice ? cell->storage : NULL;
    cell->blocks = with_blocks ? cell->storage + points : NULL;
    return cell;
}

vx_field_cell *vx_field_cell_create(vx_ivec3 uniform, const vx_ivec3 *blocks,
                                    const vx_ivec3 *lattice) {
    vx_field_cell *cell = allocate(blocks, lattice);
    if (blocks)
        memcpy(cell->blocks, blocks, VX_CHUNK_VOLUME * sizeof *blocks);
    else
        cell->uniform = uniform;
    if (lattice)
        memcpy(cell->lattice, lattice, VX_FIELD_LATTICE_POINTS * sizeof *lattice);
    return cell;
}

/* In order of rising `index`, since each also writes a spare lane. */
static inline void put_value(vx_field_patch *patch, size_t index, vx_ivec3 value) {
    const vx_f4 lanes = vx_i4_to_f4(vx_i4_of(value));
    memcpy(&patch->values[3 * index], &lanes, sizeof lanes);
}

static inline void cut_patch(const vx_field_cell *cell, vx_ivec3 offset, vx_field_patch *patch) {
    enum { ROW = VX_FIELD_LATTICE_SIDE, LAYER = ROW * ROW };
    const vx_ivec3 block = vx_i3_shift_down(offset, VX_UNIT_BITS);
    patch->side_bits = cell->blocks ? 0 : cell->lattice ? VX_FIELD_LATTICE_BITS : VX_CHUNK_BITS;
    patch->has_lattice = cell->lattice != NULL;
    put_value(patch, 0, cell->blocks ? cell->blocks[vx_block_index(block)] : cell->uniform);
    if (!cell->lattice)
        return;
    const vx_ivec3 at = vx_i3_shift_down(block, VX_FIELD_LATTICE_BITS);
    const vx_ivec3 *first = &cell->lattice[at.x + at.y * ROW + at.z * LAYER];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++)
        put_value(patch, 1 + i, first[(i & 1) + (i >> 1 & 1) * ROW + (i >> 2) * LAYER]);
}

bool vx_field_patch_at(const vx_world *world, vx_pos pos, vx_field_patch *patch) {
    const vx_chunk *chunk = vx_world_chunk(world, pos.chunk);
    if (!chunk || !chunk->field)
        return false;
    cut_patch(chunk->field, pos.offset, patch);
    return true;
}

vx_vec3 vx_field_cell_sample(const vx_field_cell *cell, vx_ivec3 offset) {
    vx_field_patch patch;
    cut_patch(cell, offset, &patch);
    return vx_f4_to_v3(vx_field_patch_sample(&patch, vx_i4_of(offset)));
}

/* Differences and sums wrap around, so every value survives the trip. */
static void write_lattice(vx_writer *writer, const vx_ivec3 *lattice) {
    vx_ivec3 previous = vx_i3(0, 0, 0);
    uint8_t *out = vx_write_space(writer, (size_t)VX_FIELD_LATTICE_POINTS * 3 * MAX_VALUE_SIZE);
    for (int i = 0; i < VX_FIELD_LATTICE_POINTS; i++) {
        const vx_ivec3 change = vx_field_add(lattice[i], previous, -1);
        for (int axis = 0; axis < 3; axis++)
            out = vx_put_varint(out, vx_zigzag(change.v[axis]));
        previous = lattice[i];
    }
    writer->size = (size_t)(out - writer->data);
}

static void read_lattice(vx_reader *reader, vx_ivec3 *lattice) {
    vx_ivec3 previous = vx_i3(0, 0, 0);
    for (int i = 0; i < VX_FIELD_LATTICE_POINTS; i++)
        previous = lattice[i] = vx_field_add(previous, vx_read_ivec3(reader), 1);
}

static void write_blocks(vx_writer *writer, const vx_ivec3 *blocks) {
    vx_writer plain = {0};
    for (int i = 0; i < VX_CHUNK_VOLUME; i++)
        for (int axis = 0; axis < 3; axis++)
            vx_write_i32(&plain, blocks[i].v[axis]);
    size_t blob = vx_write_begin_blob(writer);
    vx_compress(writer, vx_writer_bytes(&plain));
    vx_write_end_blob(writer, blob);
    vx_writer_free(&plain);
}

static vx_err read_blocks(vx_bytes frame, vx_ivec3 *blocks) {
    vx_writer plain = {0};
    vx_err err = vx_decompress(&plain, frame, BLOCKS_PLAIN_SIZE);
    if (!err) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&plain));
        for (int i = 0; i < VX_CHUNK_VOLUME; i++)
            for (int axis = 0; axis < 3; axis++)
                blocks[i].v[axis] = vx_read_i32(&reader);
        err = vx_reader_check(&reader);
    }
    vx_writer_free(&plain);
    return err;
}

void vx_field_cell_encode(const vx_field_cell *cell, vx_writer *writer) {
    vx_write_u8(writer, CELL_FORMAT);
    vx_write_u8(writer, (cell->lattice ? HAS_LATTICE : 0) | (cell->blocks ? HAS_BLOCKS : 0));
    if (cell->lattice)
        write_lattice(writer, cell->lattice);
    if (cell->blocks)
        write_blocks(writer, cell->blocks);
    else
        vx_write_ivec3(writer, cell->uniform);
}

static vx_err read_parts(vx_reader *reader, vx_field_cell *cell) {
    if (cell->lattice)
        read_lattice(reader, cell->lattice);
    if (!cell->blocks) {
        cell->uniform = vx_read_ivec3(reader);
        return vx_reader_check(reader);
    }
    vx_bytes frame = vx_read_blob(reader, VX_FIELD_CELL_MAX_ENCODED);
    VX_TRY(vx_reader_check(reader));
    return read_blocks(frame, cell->blocks);
}

vx_err vx_field_cell_decode(vx_bytes bytes, vx_field_cell **cell) {
    vx_reader reader = vx_reader_of(bytes);
    unsigned format = vx_read_u8(&reader);
    unsigned parts = vx_read_u8(&reader);
    VX_TRY(vx_context(vx_reader_check(&reader), "field cell"));
    if (format != CELL_FORMAT)
        return vx_fail(VX_ERR_VERSION, "field cell: format %u, but only %d is known", format,
                       CELL_FORMAT);
    vx_field_cell *decoded = allocate(parts & HAS_BLOCKS, parts & HAS_LATTICE);
    vx_err err = vx_context(read_parts(&reader, decoded), "field cell");
    if (err)
        free(decoded);
    else
        *cell = decoded;
    return err;
}

#include "world/light/compute.h"

enum {
    SIDE = 3 * VX_CHUNK_SIDE,
    FIRST = VX_CHUNK_SIDE - 1, /* the wanted blocks, on each axis */
    LAST = 2 * VX_CHUNK_SIDE,
    WALL = VX_MAX_LIGHT << 4,
};

/* Coordinates in the grid. */
typedef struct spot {
    uint8_t x, y, z;
} spot;

struct vx_light_scratch {
    /* The traits of the 27 chunks' blocks, with the level so far in place of the emission. */
    uint8_t grid[SIDE][SIDE][SIDE];
    VX_ARRAY(spot) fronts[VX_MAX_LIGHT + 1]; /* by level: blocks that have yet to pass it on */
};

vx_light_traits *vx_light_table_create(const vx_block_types *types) {
    vx_light_traits *table = vx_alloc(types->all.count, sizeof *table);
    for (size_t i = 0; i < types->all.count; i++) {
        const vx_block_type *type = types->all.items[i];
        table[i] = (vx_light_traits)(type->light_blocked << 4 | type->light_emitted);
    }
    return table;
}

vx_light_scratch *vx_light_scratch_create(void) {
    return VX_NEW(vx_light_scratch);
}

void vx_light_scratch_destroy(vx_light_scratch *scratch) {
    if (!scratch)
        return;
    for (size_t i = 0; i < VX_COUNT(scratch->fronts); i++)
        vx_array_free(&scratch->fronts[i]);
    free(scratch);
}

static bool may_emit(const vx_light_traits *table, const vx_voxels *voxels) {
    if (!voxels)
        return false;
    if (voxels->bits == 0)
        return vx_light_emitted(table[vx_block_type_number(voxels->uniform)]);
    for (size_t i = 0; i < voxels->palette_count; i++)
        if (vx_light_emitted(table[vx_block_type_number(voxels->palette[i])]))
            return true;
    return false;
}

static inline int gap(int coordinate) {
    return VX_MAX(FIRST - coordinate, 0) + VX_MAX(coordinate - LAST, 0);
}

/* Light that cannot get to a wanted block goes no further. So it never leaves the grid either. */
static inline void enqueue(vx_light_scratch *scratch, int x, int y, int z, int level) {
    if (level > gap(x) + gap(y) + gap(z))
        vx_array_push(&scratch->fronts[level], (spot){(uint8_t)x, (uint8_t)y, (uint8_t)z});
}

static void fill_row(const vx_light_traits *table, const vx_voxels *voxels, unsigned first,
                     uint8_t row[VX_CHUNK_SIDE]) {
    if (!voxels || voxels->bits == 0) {
        memset(row, voxels ? table[vx_block_type_number(voxels->uniform)] : WALL, VX_CHUNK_SIDE);
        return;
    }
    uint8_t traits[VX_CHUNK_SIDE]; /* apart from the grid, so that nothing is read again */
    const uint8_t *indices = vx_voxels_indices(voxels);
    for (unsigned x = 0; x < VX_CHUNK_SIDE; x++) {
        const vx_block block = voxels->palette[vx_index_at(indices, voxels->bits, first + x)];
        traits[x] = table[vx_block_type_number(block)];
    }
    memcpy(row, traits, sizeof traits);
}

static void lay_out(const vx_light_traits *table, const vx_voxels *voxels, vx_ivec3 offset,
                    vx_light_scratch *scratch) {
    const vx_ivec3 low = vx_i3_scale(vx_i3_add(offset, vx_i3(1, 1, 1)), VX_CHUNK_SIDE);
    const bool emits = may_emit(table, voxels);
    for (int z = low.z; z < low.z + VX_CHUNK_SIDE; z++) {
        for (int y = low.y; y < low.y + VX_CHUNK_SIDE; y++) {
            uint8_t *row = scratch->grid[z][y];
            const bool in_reach = gap(y) + gap(z) <= VX_LIGHT_REACH;
            fill_row(table, in_reach ? voxels : NULL, vx_block_index(vx_i3(0, y, z)), row + low.x);
            for (int x = low.x; emits && in_reach && x < low.x + VX_CHUNK_SIDE; x++)
                if (vx_light_emitted(row[x]))
                    enqueue(scratch, x, y, z, vx_light_emitted(row[x]));
        }
    }
}

static inline void shine_on(vx_light_scratch *scratch, int x, int y, int z, int source) {
    uint8_t *block = &scratch->grid[z][y][x];
    const int level = source - vx_light_loss(*block);
    if (level <= (*block & VX_MAX_LIGHT))
        return;
    *block = (uint8_t)((*block & WALL) | level);
    enqueue(scratch, x, y, z, level);
}

/* Brightest first, so a block is raised only once. */
static void spread(vx_light_scratch *scratch) {
    for (int level = VX_MAX_LIGHT; level > 1; level--) {
        VX_EACH (at, &scratch->fronts[level]) {
            const int x = at->x, y = at->y, z = at->z;
            shine_on(scratch, x - 1, y, z, level);
            shine_on(scratch, x + 1, y, z, level);
            shine_on(scratch, x, y - 1, z, level);
            shine_on(scratch, x, y + 1, z, level);
            shine_on(scratch, x, y, z - 1, level);
            shine_on(scratch, x, y, z + 1, level);
        }
    }
}

static bool read_out(const vx_light_scratch *scratch, uint8_t *levels) {
    unsigned any = 0;
    for (int z = FIRST; z <= LAST; z++)
        for (int y = FIRST; y <= LAST; y++)
            for (int x = FIRST; x <= LAST; x++)
                any |= *levels++ = scratch->grid[z][y][x] & VX_MAX_LIGHT;
    return any;
}

bool vx_light_compute(const vx_light_traits *table, const vx_voxels *const around[VX_LIGHT_CHUNKS],
                      vx_light_scratch *scratch, uint8_t levels[VX_LIGHT_VOLUME]) {
    bool emitter_near = false;
    for (int i = 0; i < VX_LIGHT_CHUNKS && !emitter_near; i++)
        emitter_near = may_emit(table, around[i]);
    if (!emitter_near) {
        memset(levels, 0, VX_LIGHT_VOLUME);
        return false;
    }
    for (size_t i = 0; i < VX_COUNT(scratch->fronts); i++)
        scratch->fronts[i].count = 0;
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++)
        lay_out(table, around[i], vx_light_chunk_offset(i), scratch);
    spread(scratch);
    return read_out(scratch, levels);
}

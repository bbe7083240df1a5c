#include "view/render/starlight.h"

enum {
    SIDE = 3 * VX_CHUNK_SIDE,
    OPEN_RADIUS = 5, /* a block with no wall this near on any axis is in an open space */
    LIT_STEPS = 6,   /* from there, through what is no wall */
    FADING_STEPS = 4,
    FIRST = VX_CHUNK_SIDE - 1, /* the wanted blocks, on each axis */
    LAST = 2 * VX_CHUNK_SIDE,
};

_Static_assert(OPEN_RADIUS + LIT_STEPS + FADING_STEPS <= FIRST,
               "neighbouring chunks must agree on the blocks between them");

/* A bit for each block of the 27 chunks: bit x of rows[z][y]. */
typedef struct grid {
    uint64_t rows[SIDE][SIDE];
} grid;

static void mark_walls(const vx_block_looks *looks, const vx_voxels *voxels, vx_ivec3 low,
                       grid *walls) {
    const bool uniform = voxels->bits == 0;
    if (uniform && !vx_block_is_wall(looks, voxels->uniform))
        return;
    vx_block blocks[VX_CHUNK_VOLUME];
    if (!uniform)
        vx_voxels_unpack(voxels, blocks);
    for (int z = 0; z < VX_CHUNK_SIDE; z++)
        for (int y = 0; y < VX_CHUNK_SIDE; y++) {
            const vx_block *row = &blocks[vx_block_index(vx_i3(0, y, z))];
            uint64_t bits = uniform ? (1 << VX_CHUNK_SIDE) - 1 : 0;
            for (int x = 0; !uniform && x < VX_CHUNK_SIDE; x++)
                bits |= (uint64_t)vx_block_is_wall(looks, row[x]) << x;
            walls->rows[low.z + z][low.y + y] |= bits << low.x;
        }
}

/* Spreads the set by a block along each axis in turn, but not into `barred`. Only the rows within
 * `margin` of the wanted blocks are right afterwards. */
static void grow(grid *set, const grid *barred, int margin) {
    const int low = FIRST - margin, high = LAST + margin;
    grid flat;
    for (int z = low - 1; z <= high + 1; z++) {
        uint64_t wide[SIDE];
        for (int y = low - 1; y <= high + 1; y++) {
            const uint64_t row = set->rows[z][y];
            wide[y] = (row | row << 1 | row >> 1) & ~barred->rows[z][y];
        }
        for (int y = low; y <= high; y++)
            flat.rows[z][y] = (wide[y - 1] | wide[y] | wide[y + 1]) & ~barred->rows[z][y];
    }
    for (int z = low; z <= high; z++)
        for (int y = low; y <= high; y++)
            set->rows[z][y] =
                (flat.rows[z - 1][y] | flat.rows[z][y] | flat.rows[z + 1][y]) & ~barred->rows[z][y];
}

static void add_exposure(const grid *lit, uint8_t *exposure) {
    for (int z = FIRST; z <= LAST; z++)
        for (int y = FIRST; y <= LAST; y++)
            for (int x = FIRST; x <= LAST; x++)
                *exposure++ += lit->rows[z][y] >> x & 1 ? 255 / (FADING_STEPS + 1) : 0;
}

void vx_starlight_compute(const vx_block_looks *looks,
                          const vx_voxels *const around[VX_LIGHT_CHUNKS],
                          uint8_t exposure[VX_LIGHT_VOLUME]) {
    static const grid nothing;
    grid walls = {0};
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_ivec3 place = vx_i3_add(vx_light_chunk_offset(i), vx_i3(1, 1, 1));
        if (around[i])
            mark_walls(looks, around[i], vx_i3_scale(place, VX_CHUNK_SIDE), &walls);
    }
    grid lit = walls;
    int left = OPEN_RADIUS + LIT_STEPS + FADING_STEPS;
    while (left > LIT_STEPS + FADING_STEPS)
        grow(&lit, &nothing, --left);
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            lit.rows[z][y] = ~lit.rows[z][y];
    memset(exposure, 0, VX_LIGHT_VOLUME);
    while (left > 0) {
        grow(&lit, &walls, --left);
        if (left <= FADING_STEPS)
            add_exposure(&lit, exposure);
    }
}

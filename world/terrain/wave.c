#include "world/terrain/wave.h"

#include "world/terrain/planetoids.h"

static vx_wave_cell draw(const vx_recipe *recipe, unsigned salt, vx_ivec3 cell) {
    vx_wave_cell result;
    for (int corner = 0; corner < 8; corner++) {
        vx_ivec3 side = vx_i3(corner & 1, corner >> 1 & 1, corner >> 2);
        uint64_t bits = vx_terrain_hash(recipe, salt, vx_i3_add(cell, side));
        result.value[corner] = (float)(int16_t)(bits >> 48) * (0.7f / 32768);
        for (int axis = 0; axis < 3; axis++) {
            result.slope[corner][axis] = (float)(int16_t)(bits >> 16 * axis) * (1.25f / 32768);
            result.value[corner] -= result.slope[corner][axis] * (float)side.v[axis];
        }
    }
    return result;
}

/* A chunk shares most cells with the thread's previous one, and with the columns probed round it.
 */
const vx_wave_cell *vx_wave_cell_at(const vx_recipe *recipe, unsigned salt, vx_ivec3 cell) {
    static _Thread_local struct known_cell {
        uint64_t seed;
        unsigned salt; /* never 0 for a wave */
        vx_ivec3 at;
        vx_wave_cell cell;
    } recent[128];
    const unsigned parity = (unsigned)((cell.x & 1) | (cell.y & 1) << 1 | (cell.z & 1) << 2);
    struct known_cell *known = &recent[(salt * 24 + parity) % VX_COUNT(recent)];
    if (known->salt != salt || known->seed != recipe->seed || !vx_i3_equal(known->at, cell))
        *known = (struct known_cell){recipe->seed, salt, cell, draw(recipe, salt, cell)};
    return &known->cell;
}

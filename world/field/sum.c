#include "world/field/sum.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

/* Halves round away from zero, so that mirrored emitters cancel exactly. */
vx_ivec3 vx_field_units(vx_vec3 acceleration) {
    vx_ivec3 units;
    for (int axis = 0; axis < 3; axis++) {
        float exact = acceleration.v[axis] * VX_FIELD_UNITS;
        units.v[axis] = (int32_t)(exact + copysignf(0.5f, exact));
    }
    return units;
}

/* `toward` leads from the point to the emitter's centre, in metres. */
static vx_ivec3 radial_pull(const vx_emission *emission, vx_vec3 toward) {
    float distance = vx_v3_length(toward);
    float reach = (float)emission->reach, full_reach = (float)emission->full_reach;
    if (distance == 0 || distance >= reach)
        return vx_i3(0, 0, 0);
    float share = distance <= full_reach ? 1 : (reach - distance) / (reach - full_reach);
    return vx_field_units(vx_v3_scale(toward, emission->strength * share / distance));
}

typedef float floats __attribute__((vector_size(16)));
typedef int32_t wholes __attribute__((vector_size(16)));
typedef uint32_t sums __attribute__((vector_size(16), aligned(4), may_alias));

enum { LANES = sizeof(floats) / sizeof(float), SPACING = 1 << VX_FIELD_LATTICE_BITS };

static inline floats square_roots(floats values) {
#ifdef __SSE2__
    return _mm_sqrt_ps(values);
#else
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = sqrtf(values[lane]);
    return values;
#endif
}

/* Whether every point of the lattice is out of reach, with a metre to spare for rounding. */
static bool misses_lattice(const vx_emission *emission, vx_ivec3 at) {
    vx_ivec3 gap;
    for (int axis = 0; axis < 3; axis++)
        gap.v[axis] = at.v[axis] - VX_CLAMP(at.v[axis], 0, VX_CHUNK_SIDE);
    return vx_i3_length_squared(gap) > (int64_t)(emission->reach + 1) * (emission->reach + 1);
}

/* radial_pull() for four points at a time, bit for bit. No point is at the centre of a block. */
static void add_to_lattice(vx_field_sum *sum, const vx_emission *emission, vx_ivec3 at, int sign) {
    if (misses_lattice(emission, at))
        return;
    const vx_vec3 centre = vx_v3_add(vx_i3_to_v3(at), vx_v3(0.5f, 0.5f, 0.5f));
    const float reach = (float)emission->reach, full_reach = (float)emission->full_reach;
    const float fade = reach > full_reach ? reach - full_reach : 1, strength = emission->strength;
    const wholes one = (wholes)(floats){1, 1, 1, 1}, half = (wholes)((floats)one / 2);
    for (int point = 0; point < VX_FIELD_PADDED_POINTS; point += LANES) {
        floats toward[3];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            memcpy(&toward[axis], &sum->places[axis][point], sizeof(floats));
            toward[axis] = centre.v[axis] - toward[axis];
        }
        const floats distance =
            square_roots(toward[0] * toward[0] + toward[1] * toward[1] + toward[2] * toward[2]);
        const wholes full = distance <= full_reach, reached = distance < reach;
        const floats share = (floats)((one & full) | ((wholes)((reach - distance) / fade) & ~full));
        const floats scale = strength * share / distance;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            const wholes exact = (wholes)(toward[axis] * scale * (float)VX_FIELD_UNITS) & reached;
            const floats rounded = (floats)exact + (floats)(half | (exact & INT32_MIN));
            const sums pull = (sums) __builtin_convertvector(rounded, wholes);
            sums *total = (sums *)&sum->lattice[axis][point];
            *total = sign > 0 ? *total + pull : *total - pull;
        }
    }
}

/* The part of the emitter's extent that lies in the chunk, counted from the chunk's first block. */
static vx_field_extent clip(const vx_field_sum *sum, vx_field_extent extent) {
    for (int axis = 0; axis < 3; axis++) {
        extent.min.v[axis] = VX_MAX(extent.min.v[axis] - sum->origin.v[axis], 0);
        extent.max.v[axis] = VX_MIN(extent.max.v[axis] - sum->origin.v[axis], VX_CHUNK_SIDE - 1);
    }
    return extent;
}

static void choose_pattern(vx_field_pattern *pattern, const vx_emission *emission) {
    const vx_emission *had = &pattern->emission;
    if (had->strength != emission->strength || had->reach != emission->reach ||
        had->full_reach != emission->full_reach) {
        pattern->emission = *emission;
        memset(pattern->known, 0, sizeof pattern->known);
    }
}

/* The pull on the block that is `offset` from the emitter, and on those after it along x. */
static const vx_ivec3 *pattern_from(vx_field_pattern *pattern, vx_ivec3 offset) {
    int y = offset.y + VX_FIELD_SHORT_REACH;
    int z = offset.z + VX_FIELD_SHORT_REACH;
    vx_ivec3 *middle = &pattern->pulls[z][y][VX_FIELD_SHORT_REACH];
    if (!pattern->known[z][y])
        for (int x = -pattern->emission.reach; x <= pattern->emission.reach; x++)
            middle[x] =
                radial_pull(&pattern->emission, vx_i3_to_v3(vx_i3(-x, -offset.y, -offset.z)));
    pattern->known[z][y] = true;
    return middle + offset.x;
}

/* vx_field_add() along a row, four numbers to an instruction. */
static void add_row(vx_ivec3 *row, const vx_ivec3 *terms, int count, int sign) {
    _Static_assert(4 * sizeof *row == 3 * sizeof(sums), "four blocks fill three vectors");
    int done = count / 4 * 4;
    sums *to = (sums *)row;
    const sums *from = (const sums *)terms;
    for (int i = 0; i < done / 4 * 3; i++)
        to[i] = sign > 0 ? to[i] + from[i] : to[i] - from[i];
    for (; done < count; done++)
        row[done] = vx_field_add(row[done], terms[done], sign);
}

static void add_to_blocks(vx_field_sum *sum, const vx_emission *emission, vx_emitter emitter,
                          vx_field_extent part, int sign) {
    bool radial = emission->kind == VX_EMITS_RADIAL;
    vx_ivec3 at = vx_i3_sub(emitter.at, sum->origin);
    vx_ivec3 pull = vx_orientation_apply(vx_block_orientation(emitter.block),
                                         vx_field_units(emission->acceleration));
    if (!radial &&
        vx_coordinates_within(vx_i3_sub(part.max, part.min), VX_CHUNK_SIDE - 1, VX_CHUNK_SIDE)) {
        sum->uniform = vx_field_add(sum->uniform, pull, sign);
        return;
    }
    if (!sum->has_blocks)
        memset(sum->blocks, 0, sizeof sum->blocks);
    sum->has_blocks = true;
    vx_field_pattern *pattern =
        &sum->patterns[vx_block_type_number(emitter.block) % VX_COUNT(sum->patterns)];
    if (radial)
        choose_pattern(pattern, emission);
    vx_ivec3 even[VX_CHUNK_SIDE];
    for (int x = 0; x < VX_CHUNK_SIDE; x++)
        even[x] = pull;
    for (int z = part.min.z; z <= part.max.z; z++)
        for (int y = part.min.y; y <= part.max.y; y++) {
            vx_ivec3 first = vx_i3(part.min.x, y, z);
            add_row(&sum->blocks[vx_block_index(first)],
                    radial ? pattern_from(pattern, vx_i3_sub(first, at)) : even,
                    part.max.x - part.min.x + 1, sign);
        }
}

void vx_field_sum_add(vx_field_sum *sum, const vx_block_types *types, vx_emitter emitter,
                      int sign) {
    const vx_emission *emission = &vx_block_type_of(types, emitter.block)->emission;
    if (emission->kind == VX_EMITS_RADIAL && emission->reach > VX_FIELD_SHORT_REACH)
        add_to_lattice(sum, emission, vx_i3_sub(emitter.at, sum->origin), sign);
    else if (emission->kind != VX_EMITS_NOTHING)
        add_to_blocks(sum, emission, emitter, clip(sum, vx_emitter_extent(types, emitter)), sign);
}

static void place_points(vx_field_sum *sum) {
    for (int point = 0; point < VX_FIELD_LATTICE_POINTS; point++)
        for (int axis = 0, rest = point; axis < 3; axis++, rest /= VX_FIELD_LATTICE_SIDE)
            sum->places[axis][point] = (float)(rest % VX_FIELD_LATTICE_SIDE * SPACING);
}

void vx_field_sum_begin(vx_field_sum *sum, vx_ivec3 chunk, const vx_field_cell *cell) {
    sum->origin = vx_i3_scale(chunk, VX_CHUNK_SIDE);
    sum->uniform = cell ? cell->uniform : vx_i3(0, 0, 0);
    sum->has_blocks = cell && cell->blocks;
    if (sum->has_blocks)
        memcpy(sum->blocks, cell->blocks, sizeof sum->blocks);
    memset(sum->lattice, 0, sizeof sum->lattice);
    for (int point = 0; cell && cell->lattice && point < VX_FIELD_LATTICE_POINTS; point++)
        for (int axis = 0; axis < 3; axis++)
            sum->lattice[axis][point] = cell->lattice[point].v[axis];
    if (sum->places[0][1] == 0)
        place_points(sum);
}

static bool all_equal(const vx_ivec3 *values, size_t count, vx_ivec3 value) {
    for (size_t i = 0; i < count; i++)
        if (!vx_i3_equal(values[i], value))
            return false;
    return true;
}

vx_field_cell *vx_field_sum_finish(vx_field_sum *sum) {
    vx_ivec3 points[VX_FIELD_LATTICE_POINTS];
    for (int i = 0; i < VX_FIELD_LATTICE_POINTS; i++)
        points[i] = vx_i3(sum->lattice[0][i], sum->lattice[1][i], sum->lattice[2][i]);
    const vx_ivec3 *lattice =
        all_equal(points, VX_FIELD_LATTICE_POINTS, vx_i3(0, 0, 0)) ? NULL : points;
    if (!sum->has_blocks)
        return vx_field_cell_create(sum->uniform, NULL, lattice);
    for (int i = 0; i < VX_CHUNK_VOLUME; i++)
        sum->blocks[i] = vx_field_add(sum->blocks[i], sum->uniform, 1);
    bool even = all_equal(sum->blocks, VX_CHUNK_VOLUME, sum->blocks[0]);
    return vx_field_cell_create(sum->blocks[0], even ? NULL : sum->blocks, lattice);
}

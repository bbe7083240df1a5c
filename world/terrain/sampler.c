#include "world/terrain/sampler.h"

static vx_ivec3 cell_of(const vx_recipe *recipe, vx_ivec3 chunk) {
    return recipe->layout == VX_LAYOUT_BODIES ? vx_cell_of_chunk(recipe, chunk) : vx_i3(0, 0, 0);
}

void vx_sampler_init(vx_sampler *sampler, const vx_recipe *recipe, vx_ivec3 chunk) {
    sampler->recipe = recipe;
    sampler->cell = cell_of(recipe, chunk);
    sampler->sampled = sampler->has_other = false;
    sampler->columns[0].axis = sampler->columns[1].axis = -1;
    vx_site_focus_cell(&sampler->site, recipe, sampler->cell);
    vx_site_scan(&sampler->site, recipe, chunk);
}

const vx_lattice *vx_sampler_sample_chunk(vx_sampler *sampler) {
    vx_kernel_in_use()->sample(sampler->recipe, &sampler->site, &sampler->lattice);
    sampler->sampled = true;
    return &sampler->lattice;
}

/* Brings a cell into the focus of the other site. True if it was there already. */
static bool focus_other(vx_sampler *sampler, vx_ivec3 cell) {
    if (sampler->has_other && vx_i3_equal(cell, sampler->other_cell))
        return true;
    vx_site_focus_cell(&sampler->other, sampler->recipe, cell);
    sampler->other_cell = cell;
    sampler->other.chunk = sampler->site.chunk; /* which stands for none */
    sampler->has_other = true;
    return false;
}

const vx_planetoids *vx_sampler_planetoids(vx_sampler *sampler, vx_ivec3 chunk) {
    const vx_ivec3 cell = cell_of(sampler->recipe, chunk);
    if (vx_i3_equal(cell, sampler->cell))
        return &sampler->site.around;
    focus_other(sampler, cell);
    return &sampler->other.around;
}

static const vx_site *site_of(vx_sampler *sampler, vx_ivec3 chunk) {
    if (vx_i3_equal(chunk, sampler->site.chunk))
        return &sampler->site;
    if (!focus_other(sampler, cell_of(sampler->recipe, chunk)) ||
        !vx_i3_equal(chunk, sampler->other.chunk))
        vx_site_scan(&sampler->other, sampler->recipe, chunk);
    return &sampler->other;
}

/* The eight lattice points round a block. */
typedef struct cell_view {
    const vx_lattice *lattice;
    int first, strides[3];
} cell_view;

static void sample_column(vx_sampler *sampler, vx_column *column) {
    /* Offsets along the column, and along the two axes that follow its own. */
    static const int32_t pattern[3][VX_PROBE_POINTS] = {
        {0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12, 16, 16, 16, 16},
        {0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4},
        {0, 0, 4, 4, 0, 0, 4, 4, 0, 0, 4, 4, 0, 0, 4, 4, 0, 0, 4, 4}};
    vx_probe probe;
    probe.only_solidity = !column->complete;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t *steps = pattern[(axis + 3 - column->axis) % 3],
                      first = column->key.v[axis] & 15;
        for (int i = 0; i < VX_PROBE_POINTS; i++)
            probe.offsets[axis][i] = first + steps[i];
    }
    vx_kernel_in_use()->probe(sampler->recipe, site_of(sampler, vx_chunk_of_block(column->key)),
                              &probe, &column->lattice);
}

/* Indexing a vector by a variable would go through memory, and stall. */
static inline int32_t along(vx_ivec3 vector, int axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

static inline cell_view view_in_column(vx_sampler *sampler, vx_ivec3 block, int axis,
                                       bool complete) {
    const vx_ivec3 key = vx_i3(block.x & -(axis == 0 ? VX_CHUNK_SIDE : VX_LATTICE_STEP),
                               block.y & -(axis == 1 ? VX_CHUNK_SIDE : VX_LATTICE_STEP),
                               block.z & -(axis == 2 ? VX_CHUNK_SIDE : VX_LATTICE_STEP));
    vx_column *column = &sampler->columns[along(block, axis) >> VX_CHUNK_BITS & 1];
    if (column->axis != axis || !vx_i3_equal(column->key, key) || complete > column->complete) {
        column->key = key;
        column->axis = axis;
        column->complete = complete;
        sample_column(sampler, column);
    }
    static const int strides[] = {1, 2, 4, 1, 2};
    return (cell_view){&column->lattice,
                       along(block, axis) & 12,
                       {strides[2 - axis], strides[3 - axis], strides[4 - axis]}};
}

static inline cell_view view_of(vx_sampler *sampler, vx_ivec3 block, int axis, bool complete) {
    enum { ROW = VX_LATTICE_SIDE, LAYER = ROW * ROW };
    if (!sampler->sampled || !vx_i3_equal(vx_chunk_of_block(block), sampler->site.chunk))
        return view_in_column(sampler, block, axis, complete);
    const int first = (block.x >> 2 & 3) + (block.y >> 2 & 3) * ROW + (block.z >> 2 & 3) * LAYER;
    return (cell_view){&sampler->lattice, first, {1, ROW, LAYER}};
}

/* The same sums in the same order as the kernel's. */
static inline __attribute__((always_inline)) int level_in(const cell_view *view, int channel,
                                                          vx_ivec3 block) {
    const int16_t *levels = &view->lattice->levels[channel][view->first];
    int planes[2];
#pragma GCC unroll 2
    for (int z = 0; z < 2; z++) {
        int lines[2];
#pragma GCC unroll 2
        for (int y = 0; y < 2; y++) {
            const int point = z * view->strides[2] + y * view->strides[1];
            lines[y] =
                vx_level_between(levels[point], levels[point + view->strides[0]], block.x & 3);
        }
        planes[z] = vx_level_between(lines[0], lines[1], block.y & 3);
    }
    return vx_level_between(planes[0], planes[1], block.z & 3);
}

int vx_sampler_solidity(vx_sampler *sampler, vx_ivec3 block, int axis) {
    const cell_view view = view_of(sampler, block, axis, false);
    return level_in(&view, VX_SOLIDITY, block);
}

vx_column_scan vx_sampler_scan(vx_sampler *sampler, vx_ivec3 block, int axis, int low, int high) {
    const vx_ivec3 step = vx_i3(axis == 0, axis == 1, axis == 2);
    block = vx_i3_sub(block, vx_i3_scale(step, along(block, axis) & 15));
    cell_view view = view_of(sampler, block, axis, false);
    const vx_ivec3 strides = vx_i3(view.strides[0], view.strides[1], view.strides[2]);
    const int next = along(strides, axis), u = axis == 0 ? strides.y : strides.x,
              v = axis == 2 ? strides.y : strides.z;
    const int16_t *levels = &view.lattice->levels[VX_SOLIDITY][view.first];
    int least[VX_LATTICE_SIDE], most[VX_LATTICE_SIDE];
    for (int i = 0; i < VX_LATTICE_SIDE; i++) {
        const int16_t *square = &levels[(ptrdiff_t)i * next];
        least[i] = VX_MIN(VX_MIN(square[0], square[u]), VX_MIN(square[v], square[u + v]));
        most[i] = VX_MAX(VX_MAX(square[0], square[u]), VX_MAX(square[v], square[u + v]));
    }
    vx_column_scan scan = {0};
    for (int cell = 0; cell < VX_LATTICE_SIDE - 1; cell++, view.first += next) {
        if (VX_MIN(least[cell], least[cell + 1]) > high)
            scan.over |= 0xfu << cell * VX_LATTICE_STEP;
        else if (VX_MAX(most[cell], most[cell + 1]) >= low)
#pragma GCC unroll 4
            for (int i = 0; i < VX_LATTICE_STEP; i++) {
                const int level =
                    level_in(&view, VX_SOLIDITY, vx_i3_add(block, vx_i3_scale(step, i)));
                scan.over |= (unsigned)(level > high) << (cell * VX_LATTICE_STEP + i);
                scan.within |= (unsigned)(level >= low) << (cell * VX_LATTICE_STEP + i);
            }
    }
    scan.within &= ~scan.over;
    return scan;
}

static bool is_hollow(const cell_view *view, vx_ivec3 block) {
    return view->lattice->has_caves &&
           abs(level_in(view, VX_CAVE_A, block)) + abs(level_in(view, VX_CAVE_B, block)) <
               level_in(view, VX_CAVE_WIDTH, block);
}

bool vx_sampler_in_cave(vx_sampler *sampler, vx_ivec3 block, int axis) {
    const cell_view view = view_of(sampler, block, axis, true);
    return is_hollow(&view, block);
}

/* One lane of the kernel's random_at(). */
static uint32_t random_at(uint64_t key, unsigned index) {
    uint32_t bits = (uint16_t)((index ^ (uint16_t)key) * 0x9e37u);
    bits = (uint16_t)(((bits ^ bits >> 8) + (uint16_t)(key >> 16)) * 0x88b5u);
    bits = (uint16_t)(((bits ^ bits >> 7) + (uint16_t)(key >> 32)) * 0xdb2du);
    return bits ^ bits >> 9;
}

/* As the kernel chooses, except that this need not round weights whose sum passes 16 bits. */
static uint16_t type_at(const vx_recipe *recipe, const vx_levels *levels, vx_ivec3 block) {
    const vx_rule *fitting[VX_MAX_RULES];
    size_t count = 0;
    uint64_t total = 0;
    const int16_t solidity = levels->min[VX_SOLIDITY];
    VX_EACH (rule, &recipe->rules)
        if (rule->levels.min[VX_SOLIDITY] <= solidity && vx_levels_overlap(&rule->levels, levels)) {
            fitting[count++] = rule;
            total += rule->weight;
        }
    const uint64_t key = vx_terrain_hash(recipe, VX_SALT_CHOICE, vx_chunk_of_block(block));
    uint64_t point = random_at(key, vx_block_index(block)) * total >> 16;
    for (size_t i = 0; i < count; point -= fitting[i++]->weight)
        if (point < fitting[i]->weight)
            return fitting[i]->type;
    return VX_AIR;
}

vx_sample vx_sampler_at(vx_sampler *sampler, vx_ivec3 block, int axis) {
    const cell_view view = view_of(sampler, block, axis, true);
    vx_sample sample;
    for (int field = 0; field < VX_NOISE_FIELDS; field++)
        sample.levels.min[field] = sample.levels.max[field] =
            (int16_t)level_in(&view, field, block);
    sample.type =
        is_hollow(&view, block) ? VX_AIR : type_at(sampler->recipe, &sample.levels, block);
    return sample;
}

#include "world/conceal/form.h"

#include "world/blocks/choices.h"

enum { SIDE = VX_CHUNK_SIDE, ROWS = SIDE * SIDE };

/* A bit for each block, by z and y, and then x from the lowest bit up. */
typedef struct block_set {
    uint16_t rows[SIDE][SIDE];
} block_set;

/* The chunk with a byte for each block, if its palette leaves room for the stand-ins. */
typedef struct workpiece {
    const vx_conceal_rules *rules;
    const vx_voxels *voxels;
    unsigned count; /* of the palette; 0 if there is no room */
    vx_block palette[VX_MAX_CHOICES];
    uint8_t choices[VX_CHUNK_VOLUME];
} workpiece;

static void unpack(workpiece *work) {
    const vx_voxels *voxels = work->voxels;
    if (voxels->bits == 0) {
        work->count = 1;
        work->palette[0] = voxels->uniform;
    } else if (voxels->bits <= 8 && voxels->palette_count <= VX_MAX_CHOICES / 2) {
        work->count = voxels->palette_count;
        memcpy(work->palette, voxels->palette, work->count * sizeof(vx_block));
        vx_choices_unpack(vx_voxels_indices(voxels), voxels->bits, work->choices);
    }
}

/* The blocks whose entry in `types` is `wanted`. */
static void select_blocks(const workpiece *work, const bool *types, bool wanted, block_set *set) {
    uint8_t table[VX_MAX_CHOICES] = {0}, bits[VX_CHUNK_VOLUME / 8] = {0};
    for (unsigned i = 0; i < work->count; i++)
        table[i] = types[vx_block_type_number(work->palette[i])] == wanted;
    if (work->count)
        vx_choices_pack(work->choices, work->count, table, 1, bits);
    for (unsigned i = 0; !work->count && i < VX_CHUNK_VOLUME; i++)
        if (types[vx_block_type_number(vx_voxels_get(work->voxels, i))] == wanted)
            bits[i / 8] |= (uint8_t)(1u << i % 8);
    for (size_t row = 0; row < ROWS; row++)
        set->rows[row / SIDE][row % SIDE] = (uint16_t)(bits[2 * row] | bits[2 * row + 1] << 8);
}

/* Of a row of 16 blocks, a bit for each four. */
static unsigned quarters_of(unsigned row) {
    return (row & 0xf ? 1u : 0) | (row & 0xf0 ? 2u : 0) | (row & 0xf00 ? 4u : 0) |
           (row & 0xf000 ? 8u : 0);
}

static void summarise(const block_set *set, vx_face_mask faces[VX_SIDE_COUNT]) {
    for (int v = 0; v < SIDE; v++) {
        unsigned highest_x = 0, lowest_x = 0;
        for (int y = 0; y < SIDE; y++) {
            highest_x |= (unsigned)(set->rows[v][y] >> (SIDE - 1)) << y;
            lowest_x |= (set->rows[v][y] & 1u) << y;
        }
        const unsigned lines[VX_SIDE_COUNT] = {highest_x,
                                               lowest_x,
                                               set->rows[v][SIDE - 1],
                                               set->rows[v][0],
                                               set->rows[SIDE - 1][v],
                                               set->rows[0][v]};
        for (int side = 0; side < VX_SIDE_COUNT; side++)
            faces[side] |= (vx_face_mask)(quarters_of(lines[side]) << v / 4 * 4);
    }
}

static unsigned beside_open(const block_set *open, int z, int y) {
    const unsigned row = open->rows[z][y];
    return row << 1 | row >> 1 | (y > 0 ? open->rows[z][y - 1] : 0) |
           (y < SIDE - 1 ? open->rows[z][y + 1] : 0) | (z > 0 ? open->rows[z - 1][y] : 0) |
           (z < SIDE - 1 ? open->rows[z + 1][y] : 0);
}

/* Lists the indices of those that no open block touches, and returns how many there are. */
static size_t list_hidden(const block_set *concealed, const block_set *open,
                          uint16_t hidden[VX_CHUNK_VOLUME]) {
    size_t count = 0;
    for (int row = 0; row < ROWS; row++) {
        const int z = row / SIDE, y = row % SIDE;
        for (unsigned rest = concealed->rows[z][y] & ~beside_open(open, z, y); rest;
             rest &= rest - 1)
            hidden[count++] = (uint16_t)(row * SIDE + __builtin_ctz(rest));
    }
    return count;
}

static vx_voxels replace_choices(workpiece *work, const uint16_t *hidden, size_t hidden_count) {
    uint8_t stand_ins[VX_MAX_CHOICES] = {0};
    unsigned count = work->count;
    for (unsigned i = 0; i < work->count; i++)
        if (vx_is_concealed(work->rules, work->palette[i])) {
            stand_ins[i] = (uint8_t)count;
            work->palette[count++] = vx_stand_in(work->rules, work->palette[i]);
        }
    for (size_t i = 0; i < hidden_count; i++)
        work->choices[hidden[i]] = stand_ins[work->choices[hidden[i]]];
    return vx_voxels_pack(work->palette, count, work->choices);
}

static vx_voxels replace_blocks(const workpiece *work, const uint16_t *hidden,
                                size_t hidden_count) {
    vx_voxels copy = vx_voxels_copy(work->voxels);
    for (size_t i = 0; i < hidden_count; i++)
        vx_voxels_set(&copy, hidden[i], vx_stand_in(work->rules, vx_voxels_get(&copy, hidden[i])));
    return copy;
}

static void conceal(workpiece *work, const block_set *open, vx_chunk_form *form) {
    block_set concealed;
    uint16_t hidden[VX_CHUNK_VOLUME];
    select_blocks(work, work->rules->concealed, true, &concealed);
    summarise(&concealed, form->concealed);
    const size_t count = list_hidden(&concealed, open, hidden);
    form->differs = true;
    form->voxels =
        work->count ? replace_choices(work, hidden, count) : replace_blocks(work, hidden, count);
    if (form->voxels.bits) {
        vx_voxels_encoded(&form->voxels);
        vx_voxels_shrink(&form->voxels);
    }
}

vx_chunk_form *vx_chunk_form_create(const vx_conceal_rules *rules, const vx_voxels *voxels) {
    const bool conceals = vx_voxels_may_hold(voxels, rules->concealed);
    if (voxels->bits == 0 && !conceals)
        return NULL;
    vx_chunk_form *form = VX_NEW(vx_chunk_form);
    workpiece work = {.rules = rules, .voxels = voxels};
    unpack(&work);
    block_set open;
    select_blocks(&work, rules->covers, false, &open);
    summarise(&open, form->open);
    if (conceals)
        conceal(&work, &open, form);
    return form;
}

void vx_chunk_form_destroy(vx_chunk_form *form) {
    if (form)
        vx_voxels_free(&form->voxels);
    free(form);
}

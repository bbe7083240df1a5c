#include "world/conceal/form.h"

#include <endian.h>

#include "world/blocks/choices.h"

/* A bit for each block, in the order of their indices. A word has four rows of x, and a layer of z
 * has four words. */
enum { WORDS = VX_CHUNK_VOLUME / 64, LAYER = 4 };

typedef struct block_set {
    uint64_t words[WORDS];
} block_set;

#define LOWEST_X UINT64_C(0x0001000100010001)
#define HIGHEST_X (LOWEST_X << 15)

/* The blocks whose entry in `types` is `wanted`. */
static void select_blocks(const vx_voxels *voxels, const bool *types, bool wanted, block_set *set) {
    if (voxels->bits == 0) {
        memset(set, types[vx_block_type_number(voxels->uniform)] == wanted ? 0xff : 0, sizeof *set);
        return;
    }
    *set = (block_set){0};
    if (voxels->bits == 16) {
        for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
            if (types[vx_block_type_number(vx_voxels_get(voxels, i))] == wanted)
                set->words[i / 64] |= (uint64_t)1 << i % 64;
        return;
    }
    uint8_t table[VX_MAX_CHOICES] = {0}, any = 0;
    for (unsigned i = 0; i < voxels->palette_count; i++) {
        table[i] = types[vx_block_type_number(voxels->palette[i])] == wanted;
        any |= table[i];
    }
    if (any)
        vx_choices_select(vx_voxels_indices(voxels), voxels->bits, voxels->palette_count, table,
                          (uint8_t *)set->words);
    for (size_t i = 0; i < WORDS; i++)
        set->words[i] = le64toh(set->words[i]);
}

/* Of the lowest row, a bit for each four blocks. */
static unsigned quarters_of(uint64_t row) {
    return (row & 0xf ? 1u : 0) | (row & 0xf0 ? 2u : 0) | (row & 0xf00 ? 4u : 0) |
           (row & 0xf000 ? 8u : 0);
}

static uint64_t merge_rows(uint64_t word) {
    return word | word >> 16 | word >> 32 | word >> 48;
}

static void summarise(const block_set *set, vx_face_mask faces[VX_SIDE_COUNT]) {
    for (size_t v = 0; v < 4; v++) {
        const uint64_t *layers = &set->words[v * 4 * LAYER];
        uint64_t merged[LAYER] = {0};
        for (size_t i = 0; i < (size_t)4 * LAYER; i++)
            merged[i % LAYER] |= layers[i];
        unsigned highest_x = 0, lowest_x = 0;
        for (unsigned u = 0; u < LAYER; u++) {
            highest_x |= (merged[u] & HIGHEST_X ? 1u : 0) << u;
            lowest_x |= (merged[u] & LOWEST_X ? 1u : 0) << u;
        }
        const unsigned lines[VX_SIDE_COUNT] = {
            highest_x,
            lowest_x,
            quarters_of(merged[LAYER - 1] >> 48),
            quarters_of(merged[0]),
            quarters_of(merge_rows(set->words[WORDS - LAYER + v])),
            quarters_of(merge_rows(set->words[v]))};
        for (int side = 0; side < VX_SIDE_COUNT; side++)
            faces[side] |= (vx_face_mask)(lines[side] << v * 4);
    }
}

static uint64_t beside_open(const block_set *open, unsigned i) {
    const uint64_t *words = open->words, word = words[i];
    return (word << 1 & ~LOWEST_X) | (word >> 1 & ~HIGHEST_X) | word << 16 | word >> 16 |
           (i % LAYER > 0 ? words[i - 1] >> 48 : 0) |
           (i % LAYER < LAYER - 1 ? words[i + 1] << 48 : 0) | (i >= LAYER ? words[i - LAYER] : 0) |
           (i < WORDS - LAYER ? words[i + LAYER] : 0);
}

/* The indices of the concealed blocks that no open block touches, ascending. */
typedef struct hidden_list {
    size_t count;
    uint16_t indices[VX_CHUNK_VOLUME];
} hidden_list;

static void list_hidden(const block_set *concealed, const block_set *open, hidden_list *hidden) {
    size_t count = 0;
    for (unsigned i = 0; i < WORDS; i++) {
        if (!concealed->words[i])
            continue;
        for (uint64_t rest = concealed->words[i] & ~beside_open(open, i); rest; rest &= rest - 1)
            hidden->indices[count++] = (uint16_t)(i * 64 + (unsigned)__builtin_ctzll(rest));
    }
    hidden->count = count;
}

/* For a palette that leaves room for the stand-ins among the choices. */
static vx_voxels replace_choices(const vx_conceal_rules *rules, const vx_voxels *real,
                                 const hidden_list *hidden) {
    vx_block palette[VX_MAX_CHOICES];
    uint8_t choices[VX_CHUNK_VOLUME], stand_ins[VX_MAX_CHOICES] = {0};
    unsigned count = real->palette_count;
    memcpy(palette, real->palette, count * sizeof *palette);
    for (unsigned i = 0; i < real->palette_count; i++)
        if (vx_is_concealed(rules, real->palette[i])) {
            stand_ins[i] = (uint8_t)count;
            palette[count++] = vx_stand_in(rules, real->palette[i]);
        }
    vx_choices_unpack(vx_voxels_indices(real), real->bits, choices);
    for (size_t i = 0; i < hidden->count; i++)
        choices[hidden->indices[i]] = stand_ins[choices[hidden->indices[i]]];
    return vx_voxels_pack(palette, count, choices);
}

static vx_voxels replace_hidden(const vx_conceal_rules *rules, const vx_voxels *real,
                                const hidden_list *hidden) {
    if (real->bits == 0)
        return (vx_voxels){.uniform =
                               hidden->count ? vx_stand_in(rules, real->uniform) : real->uniform};
    if (real->bits <= 8 && real->palette_count <= VX_MAX_CHOICES / 2)
        return replace_choices(rules, real, hidden);
    vx_voxels copy = vx_voxels_copy(real);
    for (size_t i = 0; i < hidden->count; i++)
        vx_voxels_set(&copy, hidden->indices[i],
                      vx_stand_in(rules, vx_voxels_get(&copy, hidden->indices[i])));
    return copy;
}

static vx_voxels conceal(vx_chunk_form *form, const vx_conceal_rules *rules, const vx_voxels *real,
                         const block_set *open, hidden_list *hidden) {
    block_set concealed;
    select_blocks(real, rules->concealed, true, &concealed);
    summarise(&concealed, form->concealed);
    list_hidden(&concealed, open, hidden);
    return replace_hidden(rules, real, hidden);
}

vx_chunk_form *vx_chunk_form_create(const vx_conceal_rules *rules, vx_voxels *voxels) {
    const bool differs = vx_voxels_may_hold(voxels, rules->concealed);
    if (voxels->bits == 0 && !differs)
        return NULL;
    vx_chunk_form *form = VX_NEW(vx_chunk_form);
    form->differs = differs;
    block_set open;
    select_blocks(voxels, rules->covers, false, &open);
    summarise(&open, form->open);
    if (!differs)
        return form;
    hidden_list hidden;
    vx_voxels shown = conceal(form, rules, voxels, &open, &hidden);
    if (vx_voxels_keep_as_patch(voxels, &shown, hidden.indices, hidden.count)) {
        vx_voxels_free(&shown);
        return form;
    }
    if (shown.bits) {
        vx_voxels_encoded(&shown);
        vx_voxels_shrink(&shown);
    }
    form->voxels = vx_copy(&shown, sizeof shown);
    return form;
}

void vx_chunk_form_fill(vx_chunk_form *form, const vx_conceal_rules *rules, const vx_voxels *real) {
    block_set open;
    hidden_list hidden;
    select_blocks(real, rules->covers, false, &open);
    const vx_voxels shown = conceal(form, rules, real, &open, &hidden);
    form->voxels = vx_copy(&shown, sizeof shown);
}

void vx_chunk_form_destroy(vx_chunk_form *form) {
    if (form && form->voxels) {
        vx_voxels_free(form->voxels);
        free(form->voxels);
    }
    free(form);
}

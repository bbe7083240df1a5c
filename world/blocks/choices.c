#include "world/blocks/choices.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

/* A byte shuffle looks up 16 values at once, so choices are taken in groups of 16. With many
 * groups a plain loop is as fast. */
enum { GROUP = 16, MAX_VECTOR_CHOICES = 8 * GROUP, LANES = 32 };

static bool vectors_pay(unsigned count) {
    return count <= MAX_VECTOR_CHOICES && __builtin_cpu_supports("avx2");
}

AVX2 static __m256i load(const uint8_t *bytes) {
    return _mm256_loadu_si256((const void *)bytes);
}

AVX2 static __m256i load_table(const uint8_t table[GROUP]) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

/* Shuffle indices. Choices outside the group get the top bit, for which a shuffle gives zero. */
AVX2 static __m256i within_group(const uint8_t *choices, unsigned first) {
    __m256i relative = _mm256_xor_si256(load(choices), _mm256_set1_epi8((char)first));
    return _mm256_adds_epu8(relative, _mm256_set1_epi8(0x80 - GROUP));
}

AVX2 static void mark_eight(__m256i seen, bool used[8]) {
    for (int bit = 0; bit < 8; bit++)
        used[bit] = !_mm256_testz_si256(seen, _mm256_set1_epi8((char)(1 << bit)));
}

AVX2 static void mark_vectors(const uint8_t *choices, unsigned count, bool *used) {
    static const uint8_t bit_of[8 + GROUP] = {[8] = 1, 2, 4, 8, 16, 32, 64, 128};
    const __m256i low_bits = load_table(bit_of + 8), high_bits = load_table(bit_of);
    for (unsigned first = 0; first < count; first += GROUP) {
        __m256i low = _mm256_setzero_si256(), high = low;
        for (unsigned i = 0; i < VX_CHUNK_VOLUME; i += LANES) {
            __m256i index = within_group(choices + i, first);
            low = _mm256_or_si256(low, _mm256_shuffle_epi8(low_bits, index));
            high = _mm256_or_si256(high, _mm256_shuffle_epi8(high_bits, index));
        }
        mark_eight(low, used + first);
        mark_eight(high, used + first + 8);
    }
}

/* From a byte for each value of `bits`. Each round joins neighbours into one of twice the width. */
AVX2 static void join_values(__m256i *values, size_t vectors, unsigned bits, uint8_t *packed) {
    for (unsigned width = bits; width < 8; width *= 2) {
        const __m256i weights = _mm256_set1_epi16((short)(1 | 0x100 << width));
        vectors /= 2;
        for (size_t i = 0; i < vectors; i++) {
            __m256i joined = _mm256_packus_epi16(_mm256_maddubs_epi16(values[2 * i], weights),
                                                 _mm256_maddubs_epi16(values[2 * i + 1], weights));
            values[i] = _mm256_permute4x64_epi64(joined, _MM_SHUFFLE(3, 1, 2, 0));
        }
    }
    memcpy(packed, values, vectors * LANES);
}

AVX2 static void pack_vectors(const uint8_t *choices, unsigned count, const uint8_t *table,
                              unsigned bits, uint8_t *packed) {
    __m256i values[VX_CHUNK_VOLUME / LANES];
    const size_t vectors = VX_CHUNK_VOLUME / LANES;
    __m256i group = load_table(table);
    for (size_t i = 0; i < vectors; i++)
        values[i] = _mm256_shuffle_epi8(group, within_group(choices + i * LANES, 0));
    for (unsigned first = GROUP; first < count; first += GROUP) {
        group = load_table(table + first);
        for (size_t i = 0; i < vectors; i++)
            values[i] |= _mm256_shuffle_epi8(group, within_group(choices + i * LANES, first));
    }
    join_values(values, vectors, bits, packed);
}

/* A half of a byte selects `width` bits. */
AVX2 static void select_vectors(const uint8_t *packed, size_t size, const uint8_t by_half[GROUP],
                                unsigned width, uint8_t *selected) {
    __m256i values[VX_CHUNK_VOLUME / 2 / LANES];
    const __m256i low = load_table(by_half), high = _mm256_slli_epi16(low, (int)width),
                  half = _mm256_set1_epi8(GROUP - 1);
    for (size_t i = 0; i < size / LANES; i++) {
        const __m256i bytes = load(packed + i * LANES);
        values[i] = _mm256_shuffle_epi8(low, bytes & half) |
                    _mm256_shuffle_epi8(high, _mm256_srli_epi16(bytes, 4) & half);
    }
    join_values(values, size / LANES, 2 * width, selected);
}
#endif

void vx_choices_mark(const uint8_t choices[VX_CHUNK_VOLUME], unsigned count,
                     bool used[VX_MAX_CHOICES]) {
#ifdef __x86_64__
    if (vectors_pay(count)) {
        mark_vectors(choices, count, used);
        return;
    }
#endif
    (void)count;
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i++)
        used[choices[i]] = true;
}

void vx_choices_pack(const uint8_t choices[VX_CHUNK_VOLUME], unsigned count,
                     const uint8_t table[VX_MAX_CHOICES], unsigned bits, uint8_t *packed) {
#ifdef __x86_64__
    if (vectors_pay(count)) {
        pack_vectors(choices, count, table, bits, packed);
        return;
    }
#endif
    (void)count;
    for (unsigned i = 0; i < VX_CHUNK_VOLUME;) {
        unsigned byte = 0;
        for (unsigned shift = 0; shift < 8; shift += bits)
            byte |= (unsigned)table[choices[i++]] << shift;
        *packed++ = (uint8_t)byte;
    }
}

#ifdef __x86_64__
/* One shuffle looks up both halves of each byte as they are packed. */
static void select_by_halves(const uint8_t *packed, unsigned bits, const uint8_t *table,
                             uint8_t *selected) {
    uint8_t by_half[GROUP] = {0};
    for (unsigned half = 0; half < GROUP; half++)
        for (unsigned i = 0; i < 4 / bits; i++)
            by_half[half] |= (uint8_t)(table[half >> i * bits & ((1u << bits) - 1)] << i);
    select_vectors(packed, (size_t)VX_CHUNK_VOLUME / 8 * bits, by_half, 4 / bits, selected);
}
#endif

void vx_choices_select(const uint8_t *packed, unsigned bits, unsigned count,
                       const uint8_t table[VX_MAX_CHOICES], uint8_t selected[VX_CHUNK_VOLUME / 8]) {
#ifdef __x86_64__
    if (bits < 8 && vectors_pay(count)) {
        select_by_halves(packed, bits, table, selected);
        return;
    }
#endif
    uint8_t choices[VX_CHUNK_VOLUME];
    vx_choices_unpack(packed, bits, choices);
    vx_choices_pack(choices, count, table, 1, selected);
}

/* The fixed length lets compilers use vectors. */
enum { SPLIT_RUN = VX_CHUNK_VOLUME / 8 };

static void split_bytes(const uint8_t *restrict bytes, unsigned width, uint8_t *restrict halves) {
    const uint8_t mask = (uint8_t)((1u << width) - 1);
    for (size_t i = 0; i < SPLIT_RUN; i++) {
        halves[2 * i] = bytes[i] & mask;
        halves[2 * i + 1] = (uint8_t)(bytes[i] >> width);
    }
}

/* Into values of `width`, from bytes that hold two each. */
static void split_all(const uint8_t *bytes, size_t size, unsigned width, uint8_t *halves) {
    for (size_t i = 0; i < size; i += SPLIT_RUN)
        split_bytes(bytes + i, width, halves + 2 * i);
}

void vx_choices_unpack(const uint8_t *packed, unsigned bits, uint8_t choices[VX_CHUNK_VOLUME]) {
    const size_t size = (size_t)VX_CHUNK_VOLUME / 8 * bits;
    uint8_t between[VX_CHUNK_VOLUME / 2];
    if (bits == 8) {
        memcpy(choices, packed, size);
    } else if (bits == 4) {
        split_all(packed, size, 4, choices);
    } else if (bits == 2) {
        split_all(packed, size, 4, between);
        split_all(between, 2 * size, 2, choices);
    } else {
        split_all(packed, size, 4, choices);
        split_all(choices, 2 * size, 2, between);
        split_all(between, 4 * size, 1, choices);
    }
}

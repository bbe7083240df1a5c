/* Vectors of one path's width. Its source file first defines VECTOR_BYTES, and TARGET as the
 * attribute that allows its instructions; it may define SQUARE_ROOT and MULTIPLY_HIGH as well.
 * Each lane is computed alone, by operations that are exactly defined, so the width changes no bit.
 */
#pragma once

#include "world/terrain/kernel.h"

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#define TARGET
#endif

#define KERNEL static inline TARGET
#define VECTOR_OF(bytes) __attribute__((vector_size(bytes), may_alias))

typedef float floats VECTOR_OF(VECTOR_BYTES);
typedef int32_t ints VECTOR_OF(VECTOR_BYTES);
typedef uint32_t uints VECTOR_OF(VECTOR_BYTES);
typedef int16_t shorts VECTOR_OF(VECTOR_BYTES);
typedef uint16_t words VECTOR_OF(VECTOR_BYTES);
typedef uint64_t quads VECTOR_OF(VECTOR_BYTES);
typedef int16_t narrowed_ints VECTOR_OF(VECTOR_BYTES / 2);
typedef uint8_t narrowed_words VECTOR_OF(VECTOR_BYTES / 2);

enum { FLOAT_LANES = VECTOR_BYTES / 4, WORD_LANES = VECTOR_BYTES / 2 };

KERNEL floats all_floats(float value) {
    return value - (floats){0};
}

KERNEL words all_pairs(uint32_t pair) {
    return (words)((uints){0} + pair);
}

KERNEL floats pick(ints mask, floats yes, floats no) {
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
}

KERNEL floats lesser(floats a, floats b) {
    return pick(a < b, a, b);
}

KERNEL floats greater(floats a, floats b) {
    return pick(a > b, a, b);
}

KERNEL floats clamp(floats value, float low, float high) {
    return lesser(greater(value, all_floats(low)), all_floats(high));
}

KERNEL floats square_root(floats value) {
#ifdef SQUARE_ROOT
    return SQUARE_ROOT(value);
#else
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        value[lane] = sqrtf(value[lane]);
    return value;
#endif
}

/* The upper 16 bits of each product. */
KERNEL words multiply_high(words a, words b) {
#ifdef MULTIPLY_HIGH
    return MULTIPLY_HIGH(a, b);
#else
    uints even = ((uints)a & 0xffff) * ((uints)b & 0xffff),
          odd = ((uints)a >> 16) * ((uints)b >> 16);
    return (words)(even >> 16 | (odd & 0xffff0000));
#endif
}

KERNEL words magnitude(words value) {
    words sign = (words)((shorts)value >> 15);
    return (value ^ sign) - sign;
}

KERNEL bool any_lane(shorts mask) {
    uint64_t bits = 0;
    for (int i = 0; i < VECTOR_BYTES / 8; i++)
        bits |= ((quads)mask)[i];
    return bits != 0;
}

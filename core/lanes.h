/* x, y, z and a spare lane, so that one instruction works on all three. Each lane gets the bits
 * that vec.h would give it. A comparison gives -1 in the lanes where it holds. */
#pragma once

#include "core/vec.h"

typedef float vx_f4 __attribute__((vector_size(16)));
typedef int32_t vx_i4 __attribute__((vector_size(16)));
typedef uint32_t vx_u4 __attribute__((vector_size(16))); /* for sums that wrap */

static inline vx_f4 vx_f4_of(vx_vec3 a) {
    return (vx_f4){a.x, a.y, a.z, 0};
}

static inline vx_i4 vx_i4_of(vx_ivec3 a) {
    return (vx_i4){a.x, a.y, a.z, 0};
}

static inline vx_vec3 vx_f4_to_v3(vx_f4 a) {
    return vx_v3(a[0], a[1], a[2]);
}

static inline vx_ivec3 vx_i4_to_i3(vx_i4 a) {
    return vx_i3(a[0], a[1], a[2]);
}

static inline vx_f4 vx_i4_to_f4(vx_i4 a) {
    return __builtin_convertvector(a, vx_f4);
}

/* Rounds toward zero. */
static inline vx_i4 vx_f4_to_i4(vx_f4 a) {
    return __builtin_convertvector(a, vx_i4);
}

static inline float vx_f4_dot(vx_f4 a, vx_f4 b) {
    const vx_f4 products = a * b;
    return products[0] + products[1] + products[2];
}

/* -1 in one lane, and 0 in the others. */
static inline vx_i4 vx_i4_axis(int axis) {
    static const vx_i4 masks[3] = {{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}};
    return masks[axis];
}

static inline vx_i4 vx_i4_select(vx_i4 mask, vx_i4 where_set, vx_i4 elsewhere) {
    return (where_set & mask) | (elsewhere & ~mask);
}

/* Whether x, y or z has one of these bits. */
static inline bool vx_i4_any(vx_i4 a, int32_t bits) {
    typedef uint64_t halves __attribute__((vector_size(16)));
    const halves found = (halves)(a & (vx_i4){bits, bits, bits, 0});
    return (found[0] | found[1]) != 0;
}

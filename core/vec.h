/* Vectors. Only operations that IEEE 754 defines exactly, so every machine gets the same bits. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef union vx_vec3 {
    struct {
        float x, y, z;
    };
    float v[3];
} vx_vec3;

typedef union vx_ivec3 {
    struct {
        int32_t x, y, z;
    };
    int32_t v[3];
} vx_ivec3;

static inline vx_vec3 vx_v3(float x, float y, float z) {
    return (vx_vec3){{x, y, z}};
}

static inline vx_vec3 vx_v3_add(vx_vec3 a, vx_vec3 b) {
    return vx_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline vx_vec3 vx_v3_sub(vx_vec3 a, vx_vec3 b) {
    return vx_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline vx_vec3 vx_v3_scale(vx_vec3 a, float factor) {
    return vx_v3(a.x * factor, a.y * factor, a.z * factor);
}

static inline float vx_v3_dot(vx_vec3 a, vx_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vx_vec3 vx_v3_cross(vx_vec3 a, vx_vec3 b) {
    return vx_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float vx_v3_length(vx_vec3 a) {
    return sqrtf(vx_v3_dot(a, a));
}

/* Zero for a vector too short to have a direction. */
static inline vx_vec3 vx_v3_unit(vx_vec3 a) {
    float length = vx_v3_length(a);
    return length > 1e-6f ? vx_v3_scale(a, 1 / length) : vx_v3(0, 0, 0);
}

static inline bool vx_v3_finite(vx_vec3 a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline vx_ivec3 vx_i3(int32_t x, int32_t y, int32_t z) {
    return (vx_ivec3){{x, y, z}};
}

static inline vx_ivec3 vx_i3_add(vx_ivec3 a, vx_ivec3 b) {
    return vx_i3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline vx_ivec3 vx_i3_sub(vx_ivec3 a, vx_ivec3 b) {
    return vx_i3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline vx_ivec3 vx_i3_scale(vx_ivec3 a, int32_t factor) {
    return vx_i3(a.x * factor, a.y * factor, a.z * factor);
}

/* Divides by 2^bits, rounding down. */
static inline vx_ivec3 vx_i3_shift_down(vx_ivec3 a, int bits) {
    return vx_i3(a.x >> bits, a.y >> bits, a.z >> bits);
}

static inline bool vx_i3_equal(vx_ivec3 a, vx_ivec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline int64_t vx_i3_length_squared(vx_ivec3 a) {
    return (int64_t)a.x * a.x + (int64_t)a.y * a.y + (int64_t)a.z * a.z;
}

static inline vx_vec3 vx_i3_to_v3(vx_ivec3 a) {
    return vx_v3((float)a.x, (float)a.y, (float)a.z);
}

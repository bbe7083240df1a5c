/* Seeded, repeatable randomness (SplitMix64). Not for secrets. */
#pragma once

#include <stdint.h>

typedef struct vx_random {
    uint64_t state; /* any value is a good seed */
} vx_random;

static inline uint64_t vx_mix64(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

static inline uint64_t vx_random_next(vx_random *random) {
    return vx_mix64(random->state += 0x9e3779b97f4a7c15u);
}

static inline uint32_t vx_random_below(vx_random *random, uint32_t bound) {
    return (uint32_t)(((vx_random_next(random) >> 32) * bound) >> 32);
}

static inline float vx_random_between(vx_random *random, float low, float high) {
    return low + (high - low) * ((float)(vx_random_next(random) >> 40) * 0x1p-24f);
}

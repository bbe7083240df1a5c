/* The kernel in 256-bit vectors. */
#include "world/terrain/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2")))
#define SQUARE_ROOT(value) _mm256_sqrt_ps(value)
#define MULTIPLY_HIGH(a, b) ((words)_mm256_mulhi_epu16((__m256i)(a), (__m256i)(b)))

#include "world/terrain/kernel_choose.h"
#include "world/terrain/kernel_sample.h"

const vx_kernel vx_kernel_avx2 = {sample, probe, choose};
#endif

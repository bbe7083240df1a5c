/* The kernel in 512-bit vectors. */
#include "world/terrain/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#define SQUARE_ROOT(value) _mm512_sqrt_ps(value)
#define MULTIPLY_HIGH(a, b) ((words)_mm512_mulhi_epu16((__m512i)(a), (__m512i)(b)))

#include "world/terrain/kernel_choose.h"
#include "world/terrain/kernel_sample.h"

const vx_kernel vx_kernel_avx512 = {sample, probe, choose};
#endif

/* The kernel in 128-bit vectors, which the compiler maps to whatever the processor always has. */
#include "world/terrain/kernel_choose.h"
#include "world/terrain/kernel_sample.h"

const vx_kernel vx_kernel_portable = {sample, probe, choose};

/* Which build of the kernel runs. All give the same bits, so it may change at any moment. */
#include <stdatomic.h>

#include "world/terrain/generator.h"
#include "world/terrain/kernel.h"

enum { PORTABLE, AVX2, AVX512, PATHS, AUTOMATIC = PATHS };

const char *const vx_vector_path_names[] = {"portable", "avx2", "avx512", NULL};

static atomic_int forced = AUTOMATIC;

/* NULL if this processor cannot run it. */
static const vx_kernel *kernel_of(int path) {
#ifdef __x86_64__
    if (path == AVX2 && __builtin_cpu_supports("avx2"))
        return &vx_kernel_avx2;
    if (path == AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &vx_kernel_avx512;
#endif
    return path == PORTABLE ? &vx_kernel_portable : NULL;
}

static int path_in_use(void) {
    int path = atomic_load(&forced);
    while (!kernel_of(path))
        path--;
    return path;
}

const vx_kernel *vx_kernel_in_use(void) {
    return kernel_of(path_in_use());
}

const char *vx_vector_path(void) {
    return vx_vector_path_names[path_in_use()];
}

vx_err vx_vector_path_force(const char *name) {
    int path = 0;
    while (path < PATHS && strcasecmp(name, vx_vector_path_names[path]) != 0)
        path++;
    if (path == AUTOMATIC && strcasecmp(name, "auto") != 0)
        return vx_fail(VX_ERR_INVALID,
                       "\"%s\" is no vector path; use auto, portable, avx2 or avx512", name);
    if (path != AUTOMATIC && !kernel_of(path))
        return vx_fail(VX_ERR_REFUSED, "this processor cannot run the %s vector path", name);
    atomic_store(&forced, path);
    return VX_OK;
}

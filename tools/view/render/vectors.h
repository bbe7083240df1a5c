/* Eight pixels at a time, in the compilers' generic vectors. Tests use sign bits, as comparisons of
 * vectors wider than the processor's are taken apart lane by lane. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "view/render/lanes.h"

typedef float floats __attribute__((vector_size(4 * VX_FILL_LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * VX_FILL_LANES), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * VX_FILL_LANES)));
typedef uint64_t longs __attribute__((vector_size(4 * VX_FILL_LANES)));

#define INLINE static inline __attribute__((always_inline))
#define TO_INTS(x) __builtin_convertvector(x, ints)
#define TO_FLOATS(x) __builtin_convertvector(x, floats)
#define NEGATIVE(x) (-(ints)((words)(x) >> 31)) /* all ones in the lanes whose sign is set */
#define AT_LEAST_0(x) ((ints)(x) & ~NEGATIVE(x))
#define PLANE_AT(plane, px, py) ((plane).x * (px) + ((plane).y * (py) + (plane).z))
/* From one 0xRRGGBB to another by a weight of 0 to 256. All three are unsigned, or `words`. */
#define VX_MIX(from, to, weight)                                                               \
    (((((from)&0xff00ff) * (256 - (weight)) + ((to)&0xff00ff) * (weight)) & 0xff00ff00) >> 8 | \
     ((((from)&0xff00) * (256 - (weight)) + ((to)&0xff00) * (weight)) & 0xff0000) >> 8)

INLINE bool any(const ints *mask) {
    const longs halves = (longs)*mask;
    return halves[0] | halves[1] | halves[2] | halves[3];
}

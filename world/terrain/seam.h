/* Where regions of different recipes meet. */
#pragma once

#include <stddef.h>

#include "core/vec.h"

/* A neighbouring region that was explored before this one. Of two neighbours with different
 * recipes, the later has the higher rank. */
typedef struct vx_elder {
    vx_ivec3 offset; /* in regions */
    uint32_t rank;
    uint64_t recipe;                      /* its hash */
    const struct vx_generator *generator; /* one for each recipe; NULL after damage */
} vx_elder;

/* A region's neighbours of lower rank. It finishes the structures that they have begun, and begins
 * none that they would have to finish, so a change of recipe cuts none in two. NULL is none. */
typedef struct vx_seam {
    size_t count;
    vx_elder elders[26];
} vx_seam;

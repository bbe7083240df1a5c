/* Where in memory a body's surroundings are. A step follows a chain of pointers, from the world's
 * map to a chunk to its blocks and its field; with the addresses noted, all can be fetched at once.
 */
#pragma once

#include "world/physics/physics.h"

/* All zeroes at the start. */
typedef struct vx_prefetch_list {
    uint32_t stamp, count;
    const void *lines[23];
} vx_prefetch_list;

/* After a step. It costs next to nothing while the body stays among the same blocks. `tick` has
 * them renewed now and then, since chunks move in memory. */
void vx_prefetch_list_update(vx_prefetch_list *list, const vx_world *world,
                             const vx_physique *physique, const vx_motion *motion, uint64_t tick);

static inline void vx_prefetch_list_fetch(const vx_prefetch_list *list) {
    for (uint32_t i = 0; i < list->count; i++)
        vx_prefetch(list->lines[i]);
}

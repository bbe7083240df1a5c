#include "view/render/block_looks.h"

vx_block_looks *vx_block_looks_create(const vx_block_types *types) {
    vx_block_looks *looks = vx_alloc(1, sizeof *looks + types->all.count * sizeof(vx_block_look));
    atomic_init(&looks->references, 1);
    looks->light = vx_light_table_create(types);
    for (size_t i = 0; i < types->all.count; i++)
        looks->types[i] = (vx_block_look){types->all.items[i]->shapes[0], types->flags[i]};
    return looks;
}

vx_block_looks *vx_block_looks_retain(vx_block_looks *looks) {
    atomic_fetch_add(&looks->references, 1);
    return looks;
}

void vx_block_looks_release(vx_block_looks *looks) {
    if (!looks || atomic_fetch_sub(&looks->references, 1) > 1)
        return;
    free(looks->light);
    free(looks);
}

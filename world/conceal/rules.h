/* What concealing needs to know of the block types. It never changes, so workers may read it. */
#pragma once

#include <stdatomic.h>

#include "world/blocks/block.h"

/* The arrays are by type number. */
typedef struct vx_conceal_rules {
    atomic_int references;
    size_t type_count;
    bool any; /* type is concealed */
    bool *concealed;
    bool *covers;
    /* For a concealed type, its stand-in's number, with all bits of the orientation set if that
     * must be kept. */
    vx_block *stand_ins;
} vx_conceal_rules;

/* Unless `enabled`, no type is concealed. */
vx_conceal_rules *vx_conceal_rules_create(const vx_block_types *types, bool enabled);
/* Any thread. Both accept NULL. */
vx_conceal_rules *vx_conceal_rules_retain(vx_conceal_rules *rules);
void vx_conceal_rules_release(vx_conceal_rules *rules);

static inline bool vx_is_concealed(const vx_conceal_rules *rules, vx_block block) {
    return rules->concealed[vx_block_type_number(block)];
}

static inline bool vx_covers(const vx_conceal_rules *rules, vx_block block) {
    return rules->covers[vx_block_type_number(block)];
}

/* For a block of a concealed type. */
static inline vx_block vx_stand_in(const vx_conceal_rules *rules, vx_block block) {
    return rules->stand_ins[vx_block_type_number(block)] & (block | UINT16_MAX);
}

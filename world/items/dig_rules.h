/* How long each type of block takes to dig, and what it gives. These keys of voxels.json are kept
 * apart from the block types, since they name items and one mod may change another's. */
#pragma once

#include "world/items/item_types.h"

enum {
    VX_MAX_DIG_SECONDS = 3600,
    VX_MAX_DIG_LEVEL = 255,
    VX_MAX_BLOCK_DROPS = 16,
    VX_MAX_DROP_COUNT = 1000,
};

typedef struct vx_block_drop {
    vx_id item; /* its mod need not be loaded */
    int min, max;
    float chance;
} vx_block_drop;

typedef struct vx_dig_rule {
    float hardness; /* seconds by hand */
    int level;
    VX_ARRAY(vx_block_drop) drops;
} vx_dig_rule;

/* By block type, with one for each that was known when they were loaded. */
typedef VX_ARRAY(vx_dig_rule) vx_dig_rules;

struct vx_item_sources;

/* `rules` is empty. Free it after a failure too. */
vx_err vx_dig_rules_load(vx_dig_rules *rules, const vx_item_types *items,
                         const struct vx_item_sources *sources);
void vx_dig_rules_free(vx_dig_rules *rules);

/* For a type that some mod defines. */
static inline const vx_dig_rule *vx_dig_rule_of(const vx_dig_rules *rules, vx_block block) {
    VX_ASSERT(vx_block_type_number(block) < rules->count);
    return &rules->items[vx_block_type_number(block)];
}

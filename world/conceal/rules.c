#include "world/conceal/rules.h"

#include "world/blocks/stand_in.h"

/* Loading a mod has checked this, but the stand-in's own mod may have gone or changed since. A
 * missing type has lost its light and its field, so those are not compared. */
static bool find_stand_in(const vx_block_types *types, const vx_block_type *type,
                          uint16_t *number) {
    if (!type->concealed_as.text[0] || vx_block_types_find(types, type->concealed_as.text, number))
        return false;
    const vx_block_type *stand_in = types->all.items[*number];
    return type->flags & VX_BLOCK_MISSING
               ? vx_block_type_covers(stand_in) && !stand_in->concealed_as.text[0]
               : vx_stand_in_check(type, stand_in) == VX_OK;
}

vx_conceal_rules *vx_conceal_rules_create(const vx_block_types *types, bool enabled) {
    vx_conceal_rules *rules = VX_NEW(vx_conceal_rules);
    atomic_init(&rules->references, 1);
    rules->type_count = types->all.count;
    rules->concealed = vx_alloc(rules->type_count, sizeof *rules->concealed);
    rules->covers = vx_alloc(rules->type_count, sizeof *rules->covers);
    rules->stand_ins = vx_alloc(rules->type_count, sizeof *rules->stand_ins);
    for (size_t i = 0; i < rules->type_count; i++) {
        const vx_block_type *type = types->all.items[i];
        uint16_t stand_in;
        rules->covers[i] = vx_block_type_covers(type);
        if (!enabled || !find_stand_in(types, type, &stand_in))
            continue;
        rules->any = rules->concealed[i] = true;
        /* A turned block would stand out among generated ones, but a box field turns with it. */
        rules->stand_ins[i] =
            vx_block_make(stand_in, type->emission.kind == VX_EMITS_BOX ? UINT16_MAX : 0);
    }
    return rules;
}

vx_conceal_rules *vx_conceal_rules_retain(vx_conceal_rules *rules) {
    if (rules)
        atomic_fetch_add(&rules->references, 1);
    return rules;
}

void vx_conceal_rules_release(vx_conceal_rules *rules) {
    if (!rules || atomic_fetch_sub(&rules->references, 1) > 1)
        return;
    free(rules->concealed);
    free(rules->covers);
    free(rules->stand_ins);
    free(rules);
}

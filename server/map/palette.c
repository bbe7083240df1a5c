#include "server/map/palette.h"

#include "world/conceal/rules.h"

typedef struct entry {
    vx_id id, textures[VX_SIDE_COUNT];
    bool known[VX_SIDE_COUNT];
    vx_colour colours[VX_SIDE_COUNT];
} entry;

struct vx_palette {
    atomic_int references;
    vx_vfs *vfs;
    vx_conceal_rules *rules;
    entry *types;
};

vx_palette *vx_palette_create(const vx_block_types *types, vx_vfs *vfs) {
    vx_palette *palette = VX_NEW(vx_palette);
    *palette = (vx_palette){1, vx_vfs_retain(vfs), vx_conceal_rules_create(types, true),
                            vx_alloc(types->all.count, sizeof(entry))};
    for (size_t i = 0; i < types->all.count; i++) {
        palette->types[i].id = types->all.items[i]->id;
        memcpy(palette->types[i].textures, types->all.items[i]->textures,
               sizeof palette->types[i].textures);
    }
    return palette;
}

vx_palette *vx_palette_retain(vx_palette *palette) {
    atomic_fetch_add(&palette->references, 1);
    return palette;
}

void vx_palette_release(vx_palette *palette) {
    if (!palette || atomic_fetch_sub(&palette->references, 1) > 1)
        return;
    vx_vfs_release(palette->vfs);
    vx_conceal_rules_release(palette->rules);
    free(palette->types);
    free(palette);
}

vx_colour vx_palette_colour(vx_palette *palette, vx_block block, vx_side side, bool conceals) {
    if (vx_block_type_number(block) >= palette->rules->type_count)
        return (vx_colour){0}; /* of a mod that was loaded since; the tile is then drawn again */
    if (conceals && vx_is_concealed(palette->rules, block))
        block = vx_stand_in(palette->rules, block);
    entry *type = &palette->types[vx_block_type_number(block)];
    if (!type->known[side])
        type->colours[side] = vx_block_colour(palette->vfs, &type->id, &type->textures[side]);
    type->known[side] = true;
    return type->colours[side];
}

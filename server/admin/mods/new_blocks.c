#include "server/admin/mods/new_blocks.h"

#include "server/replication/replication.h"

/* `before` is NULL for a new type. Players who are still arriving get the whole table later. */
static void announce(vx_replication *replication, uint32_t number, const vx_block_type *before,
                     const vx_block_type *after) {
    vx_writer *both = vx_replication_scratch(replication);
    vx_block_type_write(both, after);
    const size_t size = both->size;
    if (before)
        vx_block_type_write(both, before);
    if (both->size == 2 * size && memcmp(both->data, both->data + size, size) == 0)
        return;
    vx_replication_send_block_type(replication, number, (vx_bytes){both->data, size});
}

void vx_new_blocks_take(vx_replication *replication, const vx_block_types *types, const char *mod) {
    vx_game *game = replication->worlds->main;
    bool fields_changed = false;
    for (uint32_t number = 0; number < types->all.count; number++) {
        const vx_block_type *after = types->all.items[number];
        if (!vx_id_belongs_to(&after->id, mod))
            continue;
        const vx_block_type *before =
            number < game->types->all.count ? game->types->all.items[number] : NULL;
        fields_changed |=
            !vx_emission_equal(before ? &before->emission : &(vx_emission){0}, &after->emission);
        announce(replication, number, before, after);
        VX_ASSERT(vx_block_types_define(game->types, after, NULL) == VX_OK);
    }
    if (fields_changed)
        VX_EACH (each, &game->common->games)
            vx_loader_follow_fields((*each)->loader);
}

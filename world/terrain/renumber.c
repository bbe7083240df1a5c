#include "world/terrain/renumber.h"

#include "world/terrain/recipe.h"

vx_err vx_recipe_renumber(vx_bytes bytes, uint16_t (*renumber)(void *user, uint16_t type),
                          void *user, vx_writer *out) {
    vx_recipe recipe = {0};
    vx_err err = vx_recipe_read(bytes, &recipe);
    if (!err) {
        VX_EACH (size, &recipe.sizes)
            size->core = renumber(user, size->core);
        VX_EACH (fixture, &recipe.fixtures)
            fixture->type = renumber(user, fixture->type);
        VX_EACH (rule, &recipe.rules)
            rule->type = renumber(user, rule->type);
        VX_EACH (shape, &recipe.structures.shapes)
            VX_EACH (entry, &shape->palette)
                entry->block = vx_block_make(renumber(user, vx_block_type_number(entry->block)),
                                             vx_block_orientation(entry->block));
        VX_EACH (scatter, &recipe.structures.scatters)
            VX_EACH (type, &scatter->ground)
                *type = renumber(user, *type);
        err = vx_recipe_check(&recipe);
    }
    if (!err)
        vx_recipe_write(&recipe, out);
    vx_recipe_free(&recipe);
    return err;
}

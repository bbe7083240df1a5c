#include "world/terrain/surface.h"

#include "world/terrain/chunk.h"
#include "world/terrain/scatter.h"

/* NULL on a plane. */
static const vx_planetoid *nearest_body(const vx_sampler *sampler, vx_ivec3 block) {
    const vx_planetoids *all = &sampler->site.around;
    const vx_planetoid *nearest = NULL;
    float least = 0;
    for (size_t i = 0; i < all->count; i++) {
        const vx_planetoid *body = &all->items[i];
        const float height =
            vx_v3_length(vx_i3_to_v3(vx_i3_sub(block, body->centre))) - (float)body->radius;
        if (!nearest || height < least) {
            nearest = body;
            least = height;
        }
    }
    return nearest;
}

static vx_side up_on(const vx_planetoid *body, vx_ivec3 block) {
    if (!body)
        return VX_SIDE_POS_Y;
    const vx_ivec3 offset = vx_i3_sub(block, body->centre);
    int longest = 1;
    for (int axis = 0; axis < 3; axis++)
        if (abs(offset.v[axis]) > abs(offset.v[longest]))
            longest = axis;
    return (vx_side)(2 * longest + (offset.v[longest] < 0));
}

vx_side vx_generator_up(const vx_generator *generator, vx_ivec3 block) {
    vx_sampler sampler;
    vx_sampler_init(&sampler, &generator->recipe, vx_chunk_of_block(block));
    return up_on(nearest_body(&sampler, block), block);
}

static vx_spot spot_at(vx_sampler *sampler, vx_ivec3 at, unsigned orientation) {
    const vx_ivec3 up = vx_orientation_apply(orientation, vx_i3(0, 1, 0));
    const vx_sample ground = vx_sampler_at(sampler, vx_i3_sub(at, up), up.x ? 0 : up.y ? 1 : 2);
    const vx_biome *biome = vx_recipe_biome(sampler->recipe, &ground.levels);
    return (vx_spot){at, orientation, ground.type, biome ? &biome->id : NULL};
}

bool vx_generator_surface(const vx_generator *generator, vx_ivec3 block, vx_spot *spot) {
    vx_sampler sampler;
    vx_sampler_init(&sampler, &generator->recipe, vx_chunk_of_block(block));
    const vx_planetoid *body = nearest_body(&sampler, block);
    const vx_side up = up_on(body, block);
    const int axis = (int)up / 2;
    const int32_t relief = (int32_t)generator->recipe.relief + 2;
    int32_t top = relief, bottom = -relief;
    if (body) {
        block.v[axis] = body->centre.v[axis];
        const float aside = (float)vx_i3_length_squared(vx_i3_sub(block, body->centre));
        const float outer = (float)(body->radius + relief);
        top = (int32_t)sqrtf(VX_MAX(outer * outer - aside, 0));
        bottom = 1;
    } else {
        block.y = 0;
    }
    for (int32_t height = top; height >= bottom; height--) {
        const vx_ivec3 at = vx_i3_add(block, vx_i3_scale(vx_side_normal(up), height));
        if (vx_block_in_world(at) && vx_is_on_surface(&sampler, at, up)) {
            *spot = spot_at(&sampler, at, vx_upright(up));
            return spot->ground != VX_AIR;
        }
    }
    return false;
}

bool vx_generator_height(const vx_generator *generator, const vx_spot *spot, vx_ivec3 offset,
                         int32_t *height) {
    const vx_ivec3 up = vx_orientation_apply(spot->orientation, vx_i3(0, 1, 0));
    const int axis = up.x ? 0 : up.y ? 1 : 2;
    vx_ivec3 at = vx_i3_add(spot->at, vx_orientation_apply(spot->orientation, offset));
    vx_sampler sampler;
    vx_sampler_init(&sampler, &generator->recipe, vx_chunk_of_block(at));
    const bool buried = vx_sampler_solidity(&sampler, at, axis) >= 0;
    for (int32_t steps = 1; steps <= 2 * VX_MAX_SPOT_REACH; steps++) {
        at = vx_i3_add(at, vx_i3_scale(up, buried ? 1 : -1));
        *height = buried ? steps : 1 - steps;
        if ((vx_sampler_solidity(&sampler, at, axis) >= 0) != buried)
            return true;
    }
    return false;
}

static bool reaches_any(const vx_placement *placement, vx_ivec3 chunk, uint32_t regions) {
    for (int i = 0; regions >> i; i++)
        if (regions >> i & 1 &&
            vx_placement_touches(placement, vx_i3_add(vx_region_of_chunk(chunk),
                                                      vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1))))
            return true;
    return false;
}

void vx_generator_spots(const vx_generator *generator, const vx_spot_grid *grid, vx_ivec3 chunk,
                        uint32_t closed_regions, vx_spots *spots) {
    vx_variant variant = {.weight = 1, .extent = {grid->across, grid->below, grid->above}};
    vx_scatter scatter = {.salt = grid->salt,
                          .spacing = grid->spacing,
                          .chance = (int32_t)(grid->chance * VX_CERTAIN),
                          .clearing = VX_DEFAULT_CLEARING,
                          .slope = VX_ANY_SLOPE,
                          .turns = true,
                          .variants = {&variant, 1, 1},
                          .extent = variant.extent,
                          .total_weight = 1};
    scatter.apart = vx_default_apart(&scatter);
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        scatter.levels.min[field] = -VX_LEVEL_LIMIT;
        scatter.levels.max[field] = VX_LEVEL_LIMIT;
    }
    vx_sampler sampler;
    vx_sampler_init(&sampler, &generator->recipe, chunk);
    vx_placements found;
    vx_placements_init(&found);
    vx_scatter_find(&sampler, &scatter, 1, &found);
    VX_EACH (placement, &found)
        if (!reaches_any(placement, chunk, closed_regions))
            vx_array_push(spots, spot_at(&sampler, placement->root, placement->orientation));
    vx_placements_free(&found);
}

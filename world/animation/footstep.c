#include "world/animation/footstep.h"

#include "world/components/body.h"
#include "world/sound/sound.h"

static vx_block block_at(const vx_world *world, vx_ivec3 at) {
    vx_block block;
    return vx_world_block(world, at, &block) ? block : VX_AIR;
}

static const vx_block_type *if_solid(const vx_world *world, vx_block block) {
    return vx_block_flags(world->types, block) & VX_BLOCK_SOLID
               ? vx_block_type_of(world->types, block)
               : NULL;
}

static vx_pos sole_of(const vx_actor *actor) {
    vx_ivec3 down =
        vx_i3_scale(vx_side_normal((vx_side)actor->motion.up), -VX_UNITS_PER_BLOCK / 32);
    return vx_pos_move_units(actor->motion.position, down);
}

/* Under the middle of the feet, or at a ledge under one of their corners. */
static const vx_block_type *ground_of(const vx_level *level, const vx_actor *actor,
                                      vx_block under_middle) {
    const vx_block_type *ground = if_solid(level->world, under_middle);
    const vx_body *body = ground ? NULL : vx_body_of(level, actor);
    int axis = actor->motion.up / 2;
    for (int corner = 0; body && !ground && corner < 4; corner++) {
        vx_vec3 aside = vx_v3(0, 0, 0);
        aside.v[(axis + 1) % 3] = body->physique.width * (corner & 1 ? 0.499f : -0.499f);
        aside.v[(axis + 2) % 3] = body->physique.width * (corner & 2 ? 0.499f : -0.499f);
        const vx_ivec3 at = vx_pos_block(vx_pos_move(sole_of(actor), aside));
        ground = if_solid(level->world, block_at(level->world, at));
    }
    return ground;
}

static void play(vx_level *level, const vx_actor *actor, vx_block under_middle) {
    const vx_block_type *ground = ground_of(level, actor, under_middle);
    if (!ground)
        return;
    vx_sound_def def = vx_sound_from(&ground->sounds[VX_SOUND_STEP], actor);
    def.pitch = vx_sound_varied_pitch(level, actor->id);
    def.range = VX_FOOTSTEP_RANGE;
    def.may_be_lost = true;
    vx_sound_play(level, &def);
}

void vx_footsteps_add(vx_footsteps *footsteps, vx_level *level, const vx_actor *actor) {
    if (!actor->motion.grounded)
        return;
    footsteps->actors[footsteps->count++] = actor;
    if (footsteps->count == VX_COUNT(footsteps->actors))
        vx_footsteps_play(footsteps, level);
}

void vx_footsteps_play(vx_footsteps *footsteps, vx_level *level) {
    enum { MOST = VX_COUNT(footsteps->actors) };
    const size_t count = footsteps->count;
    vx_ivec3 places[MOST];
    const vx_chunk *chunks[MOST];
    vx_block blocks[MOST];
    for (size_t i = 0; i < count; i++)
        places[i] = vx_pos_block(sole_of(footsteps->actors[i]));
    for (size_t i = 0; i < count; i++)
        chunks[i] = vx_world_chunk(level->world, vx_chunk_of_block(places[i]));
    for (size_t i = 0; i < count; i++)
        blocks[i] =
            chunks[i] ? vx_voxels_get(&chunks[i]->voxels, vx_block_index(places[i])) : VX_AIR;
    for (size_t i = 0; i < count; i++)
        play(level, footsteps->actors[i], blocks[i]);
    footsteps->count = 0;
}

#include "world/animation/footstep.h"

#include "world/components/body.h"
#include "world/sound/sound.h"

static const vx_block_type *solid_at(const vx_world *world, vx_pos point) {
    vx_block block;
    if (!vx_world_block(world, vx_pos_block(point), &block) ||
        !(vx_block_flags(world->types, block) & VX_BLOCK_SOLID))
        return NULL;
    return vx_block_type_of(world->types, block);
}

/* Under the middle of the feet, or at a ledge under one of their corners. */
static const vx_block_type *ground_of(const vx_level *level, const vx_actor *actor) {
    vx_ivec3 down =
        vx_i3_scale(vx_side_normal((vx_side)actor->motion.up), -VX_UNITS_PER_BLOCK / 32);
    vx_pos sole = vx_pos_move_units(actor->motion.position, down);
    const vx_block_type *ground = solid_at(level->world, sole);
    const vx_body *body = ground ? NULL : vx_body_of(level, actor);
    int axis = actor->motion.up / 2;
    for (int corner = 0; body && !ground && corner < 4; corner++) {
        vx_vec3 aside = vx_v3(0, 0, 0);
        aside.v[(axis + 1) % 3] = body->physique.width * (corner & 1 ? 0.499f : -0.499f);
        aside.v[(axis + 2) % 3] = body->physique.width * (corner & 2 ? 0.499f : -0.499f);
        ground = solid_at(level->world, vx_pos_move(sole, aside));
    }
    return ground;
}

void vx_sound_footstep(vx_level *level, const vx_actor *actor) {
    const vx_block_type *ground = actor->motion.grounded ? ground_of(level, actor) : NULL;
    if (!ground)
        return;
    vx_sound_def def = vx_sound_from(&ground->sounds[VX_SOUND_STEP], actor);
    def.pitch = vx_sound_varied_pitch(level, actor->id);
    def.range = VX_FOOTSTEP_RANGE;
    def.may_be_lost = true;
    vx_sound_play(level, &def);
}

#include "world/level/blame.h"

void vx_blame_interaction(vx_level *level, vx_actor *actor, uint32_t player) {
    if (!player || actor->possessed)
        return;
    const bool is_news = vx_blame_instigator(level, actor) != player;
    actor->blame.instigator = player;
    actor->instigator_until = level->tick + VX_BLAME_INSTIGATOR_STEPS;
    if (is_news && actor->state != VX_ACTOR_DOOMED)
        vx_actor_changed(level, actor);
}

void vx_blame_change(vx_level *level, vx_actor *actor, uint32_t player) {
    if (vx_blame_player(level, actor) != player)
        vx_blame_interaction(level, actor, player);
}

void vx_blame_restore(const vx_level *level, vx_actor *actor, vx_blame blame) {
    actor->blame = blame;
    actor->instigator_until = level->tick + VX_BLAME_INSTIGATOR_STEPS;
}

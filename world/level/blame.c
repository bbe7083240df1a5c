#include "world/level/blame.h"

void vx_blame_touch(vx_level *level, vx_actor *actor, uint32_t player) {
    if (!player || actor->possessed)
        return;
    const bool is_news = vx_blame_toucher(level, actor) != player;
    actor->blame.toucher = player;
    actor->touch_ends = level->tick + VX_BLAME_TOUCH_STEPS;
    if (is_news && actor->state != VX_ACTOR_DOOMED)
        vx_actor_changed(level, actor);
}

void vx_blame_change(vx_level *level, vx_actor *actor, uint32_t player) {
    if (vx_blame_player(level, actor) != player)
        vx_blame_touch(level, actor, player);
}

void vx_blame_restore(const vx_level *level, vx_actor *actor, vx_blame blame) {
    actor->blame = blame;
    actor->touch_ends = level->tick + VX_BLAME_TOUCH_STEPS;
}

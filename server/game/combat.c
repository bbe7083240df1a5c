#include "server/game/combat.h"

#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/movement.h"
#include "server/game/presence.h"
#include "server/game/protection.h"
#include "world/blocks/ray.h"
#include "world/components/damage.h"

/* Players in the spawn's protection can neither be hit nor hit others. */
vx_err vx_combat_check_pvp(const vx_game *game, const vx_actor *attacker, const vx_actor *target) {
    if (!*game->settings->pvp)
        return vx_fail(VX_ERR_REFUSED, "players cannot hit each other here");
    if (target->possessed && (vx_spawn_protects(game, vx_pos_block(target->motion.position)) ||
                              vx_spawn_protects(game, vx_pos_block(attacker->motion.position))))
        return vx_fail(VX_ERR_REFUSED, "players cannot hit each other near the spawn");
    return VX_OK;
}

static vx_err may_hurt(vx_level *level, vx_blow *blow) {
    vx_game *game = level->host;
    if (blow->victim->possessed && blow->attacker && blow->attacker->possessed &&
        strcmp(blow->cause, VX_CAUSE_PROJECTILE) == 0)
        VX_TRY(vx_combat_check_pvp(game, blow->attacker, blow->victim));
    vx_event event = {VX_ON_DAMAGE, blow->victim, blow->attacker, .text = blow->cause,
                      .number = blow->damage};
    VX_TRY(vx_events_ask(game, &event));
    blow->damage = (float)event.number;
    return VX_OK;
}

static void knock_back_player(vx_level *level, vx_actor *actor, vx_vec3 velocity) {
    vx_avatar *avatar = vx_avatar_of_actor(level->host, actor);
    if (avatar)
        vx_avatar_knock_back(level->host, avatar, velocity);
}

static void on_impact(vx_level *level, vx_actor *projectile, vx_actor *target,
                      const vx_ray_hit *block) {
    vx_event event = {VX_ON_IMPACT, projectile, target, .point = projectile->motion.position,
                      .has_optional = block != NULL};
    if (block) {
        event.at = block->at;
        event.normal = vx_side_normal(block->side);
    }
    vx_events_tell(level->host, event);
}

void vx_combat_watch_level(vx_game *game) {
    vx_game_level(game)->on_impact = on_impact;
    vx_game_level(game)->may_hurt = may_hurt;
    vx_game_level(game)->knock_back_player = knock_back_player;
}

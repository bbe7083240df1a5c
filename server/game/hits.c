#include "server/game/hits.h"

#include "server/game/combat.h"
#include "server/game/events.h"
#include "server/game/game.h"
#include "server/game/presence.h"
#include "world/blocks/ray.h"
#include "world/components/body.h"
#include "world/components/damage.h"
#include "world/components/health.h"
#include "world/level/blame.h"

enum { TOUCH_BURST = 3 };

/* The same message in every case, so that trying ids reveals nothing about actors out of sight. */
static vx_err out_of_reach(void) {
    return vx_fail(VX_ERR_REFUSED, "that actor is not within reach and sight");
}

static bool in_sight(const vx_world *world, vx_pos eye, vx_vec3 point) {
    return vx_world_ray(world, eye, point, VX_BLOCK_SOLID, NULL) == VX_RAY_CLEAR;
}

/* `centre` is from the eye. */
static bool can_reach(const vx_world *world, vx_pos eye, vx_vec3 centre, vx_vec3 half,
                      float reach) {
    /* Points are taken a little inside the box, which may lie flush against a block. */
    vx_vec3 nearest, inner = vx_v3_scale(half, 0.9f), inner_nearest;
    for (int axis = 0; axis < 3; axis++) {
        float middle = centre.v[axis];
        nearest.v[axis] = VX_CLAMP(0, middle - half.v[axis], middle + half.v[axis]);
        inner_nearest.v[axis] = VX_CLAMP(0, middle - inner.v[axis], middle + inner.v[axis]);
    }
    if (vx_v3_length(nearest) > reach)
        return false;
    bool seen = in_sight(world, eye, inner_nearest) || in_sight(world, eye, centre);
    for (int corner = 0; corner < 8 && !seen; corner++) {
        vx_vec3 point = centre;
        for (int axis = 0; axis < 3; axis++)
            point.v[axis] += corner >> axis & 1 ? inner.v[axis] : -inner.v[axis];
        seen = in_sight(world, eye, point);
    }
    return seen;
}

vx_err vx_avatar_begin_touch(vx_game *game, vx_avatar *avatar, vx_pos *eye) {
    if (!vx_allowance_take(&avatar->hit_rate, vx_game_ms(game), 1000000 / VX_TOUCHES_PER_SECOND,
                           TOUCH_BURST))
        return vx_fail(VX_ERR_LIMIT, "too fast; the limit is %d a second", VX_TOUCHES_PER_SECOND);
    if (game->engine->state != VX_GAME_PLAYING)
        return vx_fail(VX_ERR_REFUSED, "the game is not running");
    return vx_avatar_eye(game, avatar, eye);
}

static vx_err find_target(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick,
                          vx_actor **target) {
    const vx_level *level = vx_game_level(game);
    vx_pos eye;
    VX_TRY(vx_avatar_begin_touch(game, avatar, &eye));
    *target = vx_level_find(level, id);
    if (!*target || (*target)->state != VX_ACTOR_ALIVE || (*target)->hidden ||
        id == avatar->actor.id)
        return out_of_reach();

    vx_motion seen = vx_rewind_motion(&game->rewind, level, *target, tick);
    const vx_body *body = vx_body_of(level, *target);
    const vx_physique bodiless = {.width = 0.5f, .height = 0.5f};
    const vx_physique *physique = body ? &body->physique : &bodiless;
    return can_reach(game->world, eye, vx_pos_delta(eye, vx_motion_centre(physique, &seen)),
                     vx_motion_half_size(physique, &seen), (float)*game->settings->touch_reach)
               ? VX_OK
               : out_of_reach();
}

static vx_err hit(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick) {
    vx_actor *target;
    VX_TRY(find_target(game, avatar, id, tick, &target));
    if (target->type == avatar->actor.actor->type)
        VX_TRY(vx_combat_check_pvp(game, avatar->actor.actor, target));
    vx_blame_interaction(vx_game_level(game), target, avatar->identity.number);
    const vx_item_type *tool = vx_held_tool(&avatar->belongings);
    const bool armed = tool && tool->damage > 0;
    vx_event event = {VX_ON_HIT, avatar->actor.actor, target,
                      .number = armed ? (double)tool->damage : *game->settings->hit_damage};
    VX_TRY(vx_events_ask(game, &event));
    const bool wears = armed && vx_health_can_hurt(vx_game_level(game), target);
    VX_TRY(vx_damage_deal(vx_game_level(game), (vx_blow){target, avatar->actor.actor, "hit",
                                                         .damage = (float)event.number}));
    if (wears && vx_held_tool(&avatar->belongings) == tool)
        vx_inventory_wear(avatar->belongings.main, avatar->belongings.held_slot);
    return VX_OK;
}

static vx_err use(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick) {
    vx_actor *target;
    VX_TRY(find_target(game, avatar, id, tick, &target));
    vx_blame_interaction(vx_game_level(game), target, avatar->identity.number);
    VX_TRY(vx_events_ask(game, &(vx_event){VX_ON_USE, avatar->actor.actor, .other = target}));
    vx_components_use(vx_game_level(game), target, avatar->actor.actor);
    return VX_OK;
}

vx_err vx_avatar_hit(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick) {
    vx_level_lock(vx_game_level(game)); /* a mod may destroy the target */
    return vx_events_unlock(game, hit(game, avatar, id, tick));
}

vx_err vx_avatar_use(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick) {
    vx_level_lock(vx_game_level(game)); /* a mod may destroy the target */
    return vx_events_unlock(game, use(game, avatar, id, tick));
}

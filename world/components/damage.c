#include "world/components/damage.h"

#include "core/log.h"
#include "core/text.h"
#include "world/components/health.h"

#define KNOCK_LIFT 0.6f /* of the speed along the ground */

static bool knocks(const vx_blow *blow) {
    return vx_v3_dot(blow->knock_back, blow->knock_back) > 0;
}

static vx_err check_nesting(vx_level *level) {
    vx_blow_nesting *nesting = &level->blow_nesting;
    nesting->count = nesting->depth ? nesting->count + 1 : 0;
    if (nesting->depth < VX_MAX_DAMAGE_DEPTH && nesting->count <= VX_MAX_NESTED_BLOWS)
        return VX_OK;
    if (!nesting->reported)
        vx_log_warning("handlers of the event damage keep dealing more; what is over %d deep, or "
                       "over %d blows in answer to one, is dropped",
                       VX_MAX_DAMAGE_DEPTH, VX_MAX_NESTED_BLOWS);
    nesting->reported = true;
    return vx_fail(VX_ERR_LIMIT, "the damage has led to too much more");
}

static vx_err deal(vx_level *level, vx_blow *blow) {
    VX_TRY(check_nesting(level));
    const uint8_t warps = blow->victim->warps;
    const bool watching = level->overlaps.watching;
    level->blow_nesting.depth++;
    level->overlaps.watching = true;
    const vx_err err = level->may_hurt ? level->may_hurt(level, blow) : VX_OK;
    level->overlaps.watching = watching;
    level->blow_nesting.depth--;
    VX_TRY(err);
    vx_health_hurt(level, blow->victim, blow->damage, blow->attacker);
    if (knocks(blow) && blow->victim->warps == warps)
        vx_knock_back(level, blow->victim, blow->knock_back);
    return VX_OK;
}

vx_err vx_damage_deal(vx_level *level, vx_blow blow) {
    if (!(blow.damage > 0 || knocks(&blow)) || !vx_health_can_hurt(level, blow.victim))
        return VX_OK;
    blow.damage = VX_MIN(blow.damage, (float)VX_MAX_DAMAGE);
    vx_level_lock(level);
    const vx_err err = deal(level, &blow);
    char reason[VX_ERROR_MESSAGE_SIZE]; /* the unlock may run mods, which replace the message */
    vx_text_copy(reason, sizeof reason, err ? vx_error_message() : "");
    vx_level_unlock(level);
    return err ? vx_fail(err, "%s", reason) : VX_OK;
}

void vx_damage_deal_all(vx_level *level, vx_blows *blows) {
    VX_EACH (blow, blows)
        (void)vx_damage_deal(level, *blow); /* there is nobody to tell of a refusal */
    blows->count = 0;
}

void vx_damage_list_falls(const vx_level *level, const vx_stepper *stepper, vx_blows *blows) {
    VX_EACH (landing, &stepper->landings) {
        const vx_health *health = vx_health_of(level, landing->actor);
        if (health && health->fall_damage > 0 && landing->speed > health->safe_speed)
            vx_array_push(blows, (vx_blow){landing->actor, .cause = "fall",
                                           .damage = (landing->speed - health->safe_speed) *
                                                     health->fall_damage});
    }
}

void vx_knock_back(vx_level *level, vx_actor *actor, vx_vec3 velocity) {
    if (actor->hidden || vx_v3_dot(velocity, velocity) == 0)
        return;
    if (actor->possessed && level->knock_back_player) {
        level->knock_back_player(level, actor, velocity);
        return;
    }
    actor->motion.velocity = vx_speed_limited(vx_v3_add(actor->motion.velocity, velocity));
    vx_level_note_change(level, actor);
}

vx_vec3 vx_knock_back_along(const vx_actor *victim, vx_vec3 direction, float speed) {
    const vx_vec3 up = vx_i3_to_v3(vx_side_normal(victim->motion.up));
    direction.v[victim->motion.up / 2] = 0;
    return vx_v3_scale(vx_v3_add(vx_v3_unit(direction), vx_v3_scale(up, KNOCK_LIFT)), speed);
}

#include "server/replication/self.h"

#include "server/game/game.h"

static void send_physique(vx_viewer *viewer, uint64_t after_step, vx_physique physique,
                          vx_vec3 knock_back) {
    if (viewer->sent_flying) /* which overrides the gait */
        physique = vx_physique_flying(&physique);
    vx_write_physique(vx_viewer_outbox(viewer),
                      &(vx_physique_packet){after_step, physique.width, physique.height,
                                            physique.walk_speed, physique.jump_speed,
                                            physique.step_height, physique.steering,
                                            physique.floats});
    if (viewer->features & VX_FEATURE_INFLUENCES &&
        (physique.field_strength != 1 || vx_v3_dot(knock_back, knock_back) > 0))
        vx_write_influence(vx_viewer_outbox(viewer),
                           &(vx_influence_packet){after_step, physique.field_strength, knock_back});
}

static bool same_physique(const vx_physique *a, const vx_physique *b) {
    return a->width == b->width && a->height == b->height && a->walk_speed == b->walk_speed &&
           a->jump_speed == b->jump_speed && a->step_height == b->step_height &&
           a->steering == b->steering && a->floats == b->floats;
}

void vx_self_send_gait(vx_viewer *viewer, vx_inputs *inputs, const vx_physique *body) {
    /* This packet cancels the plans sent before, so they follow it again. */
    const bool anew =
        !same_physique(body, &viewer->sent_physique) || inputs->flying != viewer->sent_flying;
    viewer->sent_physique = *body;
    viewer->sent_flying = inputs->flying;
    if (anew)
        send_physique(viewer, inputs->step, vx_gait_apply(inputs->gait, *body), vx_v3(0, 0, 0));
    for (unsigned i = 0; i < inputs->plan_count; i++) {
        vx_gait_plan *plan = &inputs->plans[i];
        if (anew || !plan->announced)
            send_physique(viewer, plan->after_step, vx_gait_apply(plan->gait, *body),
                          plan->knock_back);
        plan->announced = true;
    }
}

void vx_self_send_look(vx_viewer *viewer, const vx_avatar *avatar) {
    if (viewer->looks_sent != avatar->looks_imposed)
        vx_write_look(vx_viewer_outbox(viewer), &(vx_look_packet){avatar->actor.actor->look});
    viewer->looks_sent = avatar->looks_imposed;
}

vx_self_packet vx_self_state(const vx_viewer *viewer, const vx_avatar *avatar, const vx_body *body,
                             bool game_is_playing) {
    const vx_actor *actor = avatar->actor.actor;
    const vx_motion *motion = &actor->motion;
    const bool frozen = !game_is_playing && !avatar->inputs.flying;
    const bool held = !body || body->waiting || body->carried || avatar->inputs.held || frozen;
    return (vx_self_packet){
        .step = avatar->inputs.step,
        .lead = avatar->input_lead,
        .chunk = motion->position.chunk,
        .offset = motion->position.offset,
        .velocity = motion->velocity,
        .up = motion->up,
        .flags = (motion->grounded ? VX_SELF_GROUNDED : 0) | (held ? VX_SELF_HELD : 0),
        .warps = (uint8_t)(actor->warps + viewer->moves.warp_offset),
    };
}

void vx_self_write_state(vx_writer *out, const vx_viewer *viewer, const vx_avatar *avatar,
                         const vx_body *body) {
    if (viewer->moves.under_way && viewer->features & VX_FEATURE_WORLDS)
        return;
    vx_self_packet self =
        viewer->moves.under_way
            ? viewer->moves.self
            : vx_self_state(viewer, avatar, body, avatar->game->engine->state == VX_GAME_PLAYING);
    self.step = avatar->inputs.step;
    self.lead = avatar->input_lead;
    vx_write_self(out, &self);
}

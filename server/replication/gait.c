#include "server/replication/gait.h"

#include "server/state.h"

enum {
    SPARE_STEPS = 6,       /* for the wait until the next message, and for jitter */
    MAX_NOTICE_STEPS = 40, /* so a client that feigns delay gains little */
};

static void send(vx_connection *client, uint64_t after_step, vx_physique physique) {
    if (client->inputs.flying) /* which overrides the gait */
        physique = vx_physique_flying(&physique);
    vx_write_physique(vx_connection_outbox(client),
                      &(vx_physique_packet){after_step, physique.width, physique.height,
                                            physique.walk_speed, physique.jump_speed,
                                            physique.step_height, physique.steering,
                                            physique.floats});
}

uint64_t vx_step_heard_by(const vx_server *server, const vx_connection *client) {
    uint64_t tick = vx_server_tick(server);
    uint64_t round_trip = vx_tape_observe(
        server->def.tape, VX_VALUE_ROUND_TRIP,
        vx_transport_status(server->def.transport, client->peer).round_trip_ms / VX_STEP_MS);
    /* Until its inputs come, a client is taken to aim them where the protocol advises. */
    uint64_t heard_by = VX_MAX(client->newest_input, tick + 2) + round_trip + SPARE_STEPS;
    return VX_MIN(heard_by, tick + MAX_NOTICE_STEPS);
}

void vx_gait_request(const vx_server *server, vx_connection *client, vx_gait gait) {
    vx_inputs_plan_gait(&client->inputs, vx_step_heard_by(server, client), gait);
}

static bool same_physique(const vx_physique *a, const vx_physique *b) {
    return a->width == b->width && a->height == b->height && a->walk_speed == b->walk_speed &&
           a->jump_speed == b->jump_speed && a->step_height == b->step_height &&
           a->steering == b->steering && a->floats == b->floats;
}

void vx_gait_send(vx_connection *client, const vx_physique *body) {
    vx_inputs *inputs = &client->inputs;
    /* This packet cancels the plans sent before, so they follow it again. */
    bool anew =
        !same_physique(body, &client->sent_physique) || inputs->flying != client->sent_flying;
    client->sent_physique = *body;
    client->sent_flying = inputs->flying;
    if (anew)
        send(client, inputs->step, vx_gait_apply(inputs->gait, *body));
    for (unsigned i = 0; i < inputs->plan_count; i++) {
        vx_gait_plan *plan = &inputs->plans[i];
        if (anew || !plan->announced)
            send(client, plan->after_step, vx_gait_apply(plan->gait, *body));
        plan->announced = true;
    }
}

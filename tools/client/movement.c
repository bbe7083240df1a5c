/* The player: inputs go out, and the server's account of them comes back. */
#include "client/state.h"
#include "proto/input_runs.h"
#include "world/field/field.h"
#include "world/light/light.h"

enum {
    /* The server drops inputs that are 250 ms late and takes empty ones instead. Steps missed in a
     * stall are therefore taken empty here too, and only the last few follow the controls. */
    FRESH_STEPS = 6,
    /* Unconfirmed steps beyond the round trip, after which the client waits for the server. */
    SPARE_STEPS = 28,
};

static vx_vec3 vector_of(const float values[3]) {
    vx_vec3 vector = vx_v3(values[0], values[1], values[2]);
    return vx_v3_finite(vector) ? vector : vx_v3(0, 0, 0);
}

static vx_input_packet read_controls(vx_client *client) {
    if (client->def.on_step)
        client->def.on_step(client->def.user, client);
    vx_vec3 move = vector_of(client->controls.move);
    vx_input_packet input = {
        .move = vx_direction_of(vx_v3_length(move) > 1 ? vx_v3_unit(move) : move),
        .look = vx_direction_of(vx_v3_unit(vector_of(client->controls.look))),
        .buttons = client->controls.jump || client->jump_waiting ? VX_BUTTON_JUMP : 0};
    client->jump_waiting = false;
    return input;
}

static void take_step(vx_client *client, vx_input_packet input) {
    vx_prediction_step(&client->prediction, input);
    vx_light_step(client->world);
    client->stats.steps++;
    client->stats.steps_blind += !vx_prediction_sighted(&client->prediction);
}

/* A batch ends with the step that the client's next snapshot will show, so no input waits for a
 * later message than it must. While no steps are taken, the last is repeated at the same rate. */
static bool is_batch_due(const vx_client *client, bool waiting) {
    const uint64_t step = client->prediction.step;
    const uint64_t past_snapshot = (step - client->actors.latest_tick) % VX_STEPS_PER_SNAPSHOT;
    return step > client->sent_step + past_snapshot ||
           (waiting &&
            client->now_ms - client->sent_ms >= (uint64_t)VX_STEPS_PER_SNAPSHOT * VX_STEP_MS);
}

static void send_inputs(vx_client *client) {
    const vx_prediction *prediction = &client->prediction;
    vx_input_packet inputs[VX_MAX_BATCHED_INPUTS];
    size_t count = VX_MIN(prediction->step - prediction->confirmed_step, VX_COUNT(inputs));
    for (size_t i = 0; i < count; i++)
        inputs[i] = vx_prediction_record(prediction, prediction->step - i)->input;
    vx_writer *outbox = vx_link_outbox(client->link, VX_CHANNEL_STATE);
    if (client->batches && count)
        vx_write_input_runs(outbox, inputs, count);
    else
        while (count)
            vx_write_input(outbox, &inputs[--count]);
    client->pace.round_trip_ms =
        vx_transport_status(client->hub->transport, client->peer).round_trip_ms;
    client->inputs_unflushed = true;
    client->sent_step = prediction->step;
    client->sent_ms = client->now_ms;
    if (client->actors.understood)
        vx_write_ack(outbox, &(vx_ack_packet){.snapshot = client->actors.understood});
}

/* A replay that moves a real prediction is a correction, unless the server meant a jump or a halt.
 */
static void reconcile(vx_client *client, bool expected) {
    vx_prediction *prediction = &client->prediction;
    if (!prediction->outdated)
        return;
    bool sighted = prediction->enabled && vx_prediction_sighted(prediction);
    vx_motion before = *vx_prediction_motion(prediction);
    vx_prediction_replay(prediction);
    const vx_motion *after = vx_prediction_motion(prediction);
    if (expected || !sighted || vx_motion_equal(&before, after))
        return;
    float distance = vx_v3_length(vx_pos_delta(before.position, after->position));
    client->stats.corrections++;
    client->stats.largest_correction = VX_MAX(client->stats.largest_correction, distance);
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_CORRECTED, .distance = distance});
}

/* Being held is no obstacle, or nobody could enter a paused game. */
static void notice_arrival(vx_client *client) {
    const vx_prediction *prediction = &client->prediction;
    if ((client->phase != VX_CLIENT_ARRIVING && client->move != VX_MOVE_LANDING) ||
        client->move == VX_MOVE_UNPLACED || !prediction->placed)
        return;
    vx_motion trial = prediction->confirmed;
    if (prediction->enabled
            ? !vx_physics_step(client->world, &prediction->physique, (vx_intent){0}, &trial)
            : !vx_world_chunk(client->world, trial.position.chunk))
        return;
    client->move = VX_MOVE_OVER;
    if (client->phase == VX_CLIENT_ARRIVING) {
        client->phase = VX_CLIENT_PLAYING;
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_READY});
    }
}

void vx_client_take_steps(vx_client *client) {
    reconcile(client, false);
    notice_arrival(client);
    uint32_t due = vx_pace_steps_due(&client->pace, client->now_ms);
    if (due == 0 || client->phase == VX_CLIENT_CLOSED)
        return;
    uint64_t allowed =
        VX_MIN(client->pace.round_trip_ms / VX_STEP_MS + SPARE_STEPS, VX_PREDICTED_STEPS - 1);
    const vx_prediction *prediction = &client->prediction;
    uint64_t overdue = vx_pace_overdue_step(&client->pace, client->actors.latest_tick);
    if (overdue > prediction->step + due)
        due = (uint32_t)VX_MIN(overdue - prediction->step, VX_PREDICTED_STEPS);
    uint32_t taken = 0;
    for (; taken < due && prediction->step - prediction->confirmed_step < allowed; taken++) {
        bool steered = client->phase == VX_CLIENT_PLAYING && client->move == VX_MOVE_OVER &&
                       due - taken <= FRESH_STEPS;
        take_step(client, steered ? read_controls(client) : (vx_input_packet){0});
    }
    if (taken == due)
        vx_pace_took(&client->pace, client->now_ms, taken);
    else
        vx_pace_wait(&client->pace, client->now_ms);
    if (client->phase != VX_CLIENT_CLOSED &&
        (!client->batches || is_batch_due(client, taken < due)))
        send_inputs(client);
}

/* The server has gone on without this client's inputs. False if it is too far on to follow. */
static bool catch_up(vx_client *client, uint64_t step) {
    vx_prediction *prediction = &client->prediction;
    if (step <= prediction->step)
        return true;
    vx_pace_took(&client->pace, client->now_ms, step - prediction->step);
    if (step - prediction->confirmed_step >= VX_PREDICTED_STEPS) {
        client->stats.steps += step - prediction->step;
        client->stats.steps_blind += step - prediction->step;
        prediction->step = step;
        prediction->steps[step % VX_PREDICTED_STEPS].blind = true;
        return false;
    }
    while (prediction->step < step)
        take_step(client, (vx_input_packet){0});
    return true;
}

vx_err vx_client_on_self(vx_client *client, const vx_packet *packet) {
    const vx_self_packet *self = &packet->self;
    vx_prediction *prediction = &client->prediction;
    if (client->snapshot_stale || self->step < prediction->confirmed_step)
        return VX_OK;
    vx_motion motion = {.position = {self->chunk, self->offset},
                        .velocity = self->velocity,
                        .up = self->up,
                        .grounded = self->flags & VX_SELF_GROUNDED};
    if (!vx_pos_valid(motion.position))
        return vx_fail(VX_ERR_INVALID, "the position is outside the world");

    if (client->move == VX_MOVE_UNPLACED)
        client->move = VX_MOVE_LANDING;
    bool held = self->flags & VX_SELF_HELD;
    bool first = !prediction->placed;
    bool warped = !first && self->warps != prediction->warps;
    if (!first && !warped)
        client->stats.distance_moved +=
            vx_v3_length(vx_pos_delta(prediction->confirmed.position, motion.position));
    if (catch_up(client, self->step) && !vx_prediction_record(prediction, self->step)->blind)
        client->stats.steps_checked += self->step - prediction->confirmed_step;
    bool hold_changed = held != prediction->held;
    prediction->outdated |= hold_changed;
    prediction->held = held;
    prediction->warps = self->warps;
    vx_prediction_confirm(prediction, self->step, &motion);
    reconcile(client, first || warped || hold_changed);
    if (self->step < client->actors.latest_tick)
        vx_pace_note_miss(&client->pace, client->now_ms);
    vx_pace_hear(&client->pace, client->now_ms, self->lead);
    if (warped)
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_WARPED});
    return VX_OK;
}

vx_err vx_client_on_physique(vx_client *client, const vx_packet *packet) {
    const vx_physique_packet *sent = &packet->physique;
    vx_physique physique = {.width = sent->width,
                            .height = sent->height,
                            .walk_speed = sent->walk_speed,
                            .jump_speed = sent->jump_speed,
                            .step_height = sent->step_height,
                            .steering = sent->steering,
                            .field_strength = 1,
                            .floats = sent->floats};
    VX_TRY(vx_physique_check(&physique));
    vx_prediction_plan_physique(&client->prediction,
                                (vx_timed_physique){sent->after_step, .physique = physique});
    return VX_OK;
}

vx_err vx_client_on_influence(vx_client *client, const vx_packet *packet) {
    const vx_influence_packet *sent = &packet->influence;
    vx_timed_physique plan = {sent->after_step,
                              *vx_prediction_physique(&client->prediction, sent->after_step + 1),
                              sent->knock_back};
    plan.physique.field_strength = sent->field_strength;
    VX_TRY(vx_physique_check(&plan.physique));
    if (vx_v3_length(plan.knock_back) > VX_MAX_SPEED + 1) /* with room for rounding */
        return vx_fail(VX_ERR_INVALID, "the knock-back is over %d m/s", VX_MAX_SPEED);
    vx_prediction_plan_physique(&client->prediction, plan);
    return VX_OK;
}

void vx_client_steer(vx_client *client, const vx_controls *controls) {
    client->controls = *controls;
    client->jump_waiting |= controls->jump;
}

const vx_motion *vx_client_motion(const vx_client *client) {
    return client->prediction.placed ? vx_prediction_motion(&client->prediction) : NULL;
}

/* Other actors are shown a little in the past, so a rider is too, or it would run ahead of its
 * seat. */
static void keep_in_seat(const vx_client *client, vx_client_player *player) {
    const char *text = vx_client_property(client, client->actor, "base:rider.carrier");
    const uint64_t id = text ? strtoull(text, NULL, 10) : 0;
    size_t cursor = 0;
    for (vx_client_actor other; id && vx_client_next_actor(client, &cursor, &other);)
        for (int axis = 0; other.id == id && axis < 3; axis++) {
            player->feet[axis] += other.feet[axis] - other.newest[axis];
            player->eye[axis] += other.feet[axis] - other.newest[axis];
        }
}

bool vx_client_get_player(const vx_client *client, vx_client_player *player) {
    const vx_motion *motion = vx_client_motion(client);
    if (!motion)
        return false;
    const vx_prediction *prediction = &client->prediction;
    *player = (vx_client_player){.actor = client->actor,
                                 .step = prediction->step,
                                 .confirmed_step = prediction->confirmed_step,
                                 .grounded = motion->grounded,
                                 .reach = client->reach,
                                 .flying = prediction->physique.floats};
    vx_pos eye = vx_motion_eye(&prediction->physique, motion);
    vx_vec3 field;
    if (!vx_prediction_field_at(prediction, vx_motion_centre(&prediction->physique, motion),
                                &field))
        field = vx_v3(0, 0, 0);
    for (int axis = 0; axis < 3; axis++) {
        player->feet[axis] = vx_pos_metres(motion->position, axis);
        player->eye[axis] = vx_pos_metres(eye, axis);
        player->velocity[axis] = motion->velocity.v[axis];
        player->first_look[axis] = client->first_look.v[axis];
        player->field[axis] = field.v[axis] * prediction->physique.field_strength;
        player->up[axis] = vx_side_normal(motion->up).v[axis];
    }
    if (prediction->held)
        keep_in_seat(client, player);
    return true;
}

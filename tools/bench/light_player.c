#include "light_player.h"

#include <sodium.h>
#include <stdio.h>

#include "proto/input_runs.h"
#include "proto/memory_transport.h"
#include "world/field/field.h"
#include "world/physics/physics.h"

enum {
    STEPS_PER_EDIT = 125,
    STEPS_PER_IDLE_MESSAGE = 64,
    FEATURES =
        VX_FEATURE_DELTAS | VX_FEATURE_ANIMATION | VX_FEATURE_PREDICTION | VX_FEATURE_BATCHES,
};

vx_err vx_light_player_connect(vx_light_player *player, vx_light_crowd *crowd, uint32_t number,
                               uint64_t now_ms) {
    *player = (vx_light_player){
        .crowd = crowd,
        .number = number,
        .transport = vx_memory_client_create(crowd->server, (vx_network_conditions){0})};
    player->member.walker.random.state = vx_mix64(1) + number;
    return vx_transport_connect(player->transport, crowd->server->address, now_ms, &(vx_peer){0});
}

void vx_light_player_close(vx_light_player *player) {
    vx_link_destroy(player->link);
    vx_transport_destroy(player->transport);
}

/* ---- Receiving ---- */

static vx_pos position_in(const vx_self_packet *self) {
    return (vx_pos){self->chunk, self->offset};
}

static void take_self(vx_light_player *player, const vx_self_packet *self) {
    if (player->placed && self->warps == player->self.warps)
        player->crowd->metres_moved +=
            vx_v3_length(vx_pos_delta(position_in(&player->self), position_in(self)));
    player->crowd->joined += !player->placed;
    player->placed = true;
    player->self = *self;
}

static vx_err take_packet(vx_light_player *player, const vx_packet *packet) {
    vx_light_crowd *crowd = player->crowd;
    switch (packet->kind) {
    case VX_PACKET_GOODBYE:
        return vx_fail(VX_ERR_REFUSED, "%s", packet->goodbye.reason);
    case VX_PACKET_JOIN:
        player->reach = packet->join.reach;
        break;
    case VX_PACKET_SELF:
        take_self(player, &packet->self);
        break;
    case VX_PACKET_SNAPSHOT:
        player->snapshot = packet->snapshot.number;
        player->snapshot_tick = packet->snapshot.tick;
        crowd->snapshots++;
        break;
    case VX_PACKET_ACTOR_ENTER:
        crowd->in_view++;
        break;
    case VX_PACKET_ACTOR_LEAVE:
        crowd->in_view--;
        break;
    case VX_PACKET_VERDICT:
        crowd->edits_accepted += packet->verdict.accepted;
        break;
    case VX_PACKET_CHUNK:
    case VX_PACKET_UNIFORM_CHUNKS:
        crowd->terrain_bytes += packet->size;
        break;
    default:
        break;
    }
    return VX_OK;
}

static void log_in(vx_light_player *player) {
    vx_login_packet login = {.features = FEATURES};
    snprintf(login.name, sizeof login.name, "bot-%u", player->number + 1);
    vx_write_login(vx_link_outbox(player->link, VX_CHANNEL_MAIN), &login);
    player->logged_in = true;
}

static vx_err take_message(vx_light_player *player, const vx_transport_event *event) {
    VX_TRY(vx_link_receive(player->link, event->channel, event->message));
    if (vx_link_handshake_due(player->link))
        VX_TRY(vx_link_handshake(player->link));
    if (!player->logged_in && vx_link_ready(player->link))
        log_in(player);
    vx_channel channel;
    for (vx_bytes plain; vx_link_next(player->link, &channel, &plain);)
        for (vx_reader reader = vx_reader_of(plain); vx_reader_left(&reader);) {
            vx_packet packet;
            VX_TRY(vx_read_packet(&reader, VX_FROM_SERVER, channel, &packet));
            VX_TRY(take_packet(player, &packet));
        }
    return VX_OK;
}

static vx_err shake_hands(vx_light_player *player, vx_peer peer) {
    vx_keypair keys;
    crypto_generichash(keys.secret, sizeof keys.secret, (const uint8_t *)&player->number,
                       sizeof player->number, NULL, 0);
    if (crypto_scalarmult_base(keys.public_key.bytes, keys.secret))
        return vx_fail(VX_ERR_INVALID, "no key can be made from its number");
    player->link = vx_link_create(player->transport, peer, VX_LINK_CLIENT, &keys);
    return VX_OK;
}

static vx_err receive(vx_light_player *player, uint64_t now_ms) {
    char reason[VX_CLOSE_TEXT_SIZE];
    for (vx_transport_event event; vx_transport_poll(player->transport, now_ms, &event);) {
        if (event.kind == VX_TRANSPORT_DISCONNECT)
            return vx_fail(VX_ERR_REFUSED, "%s", vx_close_text(event.reason, reason));
        VX_TRY(event.kind == VX_TRANSPORT_CONNECT ? shake_hands(player, event.peer)
                                                  : take_message(player, &event));
    }
    return VX_OK;
}

/* ---- Playing ---- */

static vx_client_player describe(const vx_light_player *player) {
    const vx_self_packet *self = &player->self;
    const vx_motion motion = {.position = position_in(self), .up = self->up};
    const vx_physique physique = vx_player_physique();
    const vx_pos eye = vx_motion_eye(&physique, &motion);
    vx_vec3 field;
    if (!vx_field_at(player->crowd->world, vx_motion_centre(&physique, &motion), &field))
        field = vx_v3(0, 0, 0);
    vx_client_player seen = {.grounded = self->flags & VX_SELF_GROUNDED};
    for (int axis = 0; axis < 3; axis++) {
        seen.feet[axis] = vx_pos_metres(motion.position, axis);
        seen.eye[axis] = vx_pos_metres(eye, axis);
        seen.velocity[axis] = self->velocity.v[axis];
        seen.field[axis] = field.v[axis];
        seen.up[axis] = vx_side_normal(motion.up).v[axis];
    }
    return seen;
}

static bool holds(const vx_light_player *player, vx_ivec3 at, vx_block wanted) {
    vx_block found = VX_AIR;
    return vx_world_block(player->crowd->world, at, &found) && found == wanted;
}

/* As in the scenario `build`: takes its last block away if that is at hand, and otherwise places
 * one overhead. */
static void edit(vx_light_player *player, const vx_client_player *seen) {
    vx_swarm_member *member = &player->member;
    vx_writer *outbox = vx_link_outbox(player->link, VX_CHANNEL_MAIN);
    const vx_block block = player->crowd->building_block;
    vx_ivec3 at = vx_i3(member->block[0], member->block[1], member->block[2]);
    const double middle[3] = {at.x + 0.5, at.y + 0.5, at.z + 0.5};
    if (member->placed && holds(player, at, block) &&
        vx_v3_length(vx_way_between(seen->eye, middle)) < player->reach - 1) {
        vx_write_remove(outbox, &(vx_remove_packet){++member->request, at});
        member->placed = false;
        return;
    }
    const vx_vec3 upward = vx_upward(seen), aside = vx_v3_cross(upward, member->walker.heading);
    const vx_vec3 offset =
        vx_v3_add(vx_v3_scale(upward, 2.5f),
                  vx_v3_scale(aside, vx_random_between(&member->walker.random, -2, 2)));
    for (int axis = 0; axis < 3; axis++)
        at.v[axis] = member->block[axis] = (int32_t)floor(seen->eye[axis] + offset.v[axis]);
    member->placed = holds(player, at, VX_AIR);
    if (member->placed)
        vx_write_place(outbox, &(vx_place_packet){++member->request, at, block});
}

static void set_out(vx_light_player *player, const vx_client_player *seen, uint64_t step) {
    vx_swarm_member *member = &player->member;
    memcpy(member->home, seen->feet, sizeof member->home);
    member->edit_phase = vx_random_below(&member->walker.random, STEPS_PER_EDIT);
    vx_walker_turn(&member->walker, seen,
                   vx_random_between(&member->walker.random, 0, 2 * (float)M_PI));
    player->first_input = step;
}

static void take_step(vx_light_player *player, uint64_t step) {
    const vx_client_player seen = describe(player);
    if (!player->first_input)
        set_out(player, &seen, step);
    if (step % STEPS_PER_EDIT == player->member.edit_phase)
        edit(player, &seen);
    const vx_controls controls = vx_roam_scenario.steer(&player->member, &seen);
    const vx_vec3 move = vx_v3(controls.move[0], controls.move[1], controls.move[2]);
    player->inputs[step % VX_LIGHT_INPUTS] =
        (vx_input_packet){.step = step,
                          .move = vx_direction_of(move),
                          .look = vx_direction_of(vx_v3_unit(move)),
                          .buttons = controls.jump ? VX_BUTTON_JUMP : 0};
    player->last_input = step;
}

/* Every input that is not confirmed, as the client library does. */
static void send_inputs(vx_light_player *player) {
    vx_writer *outbox = vx_link_outbox(player->link, VX_CHANNEL_STATE);
    vx_input_packet inputs[VX_LIGHT_INPUTS];
    size_t count = 0;
    for (uint64_t step = player->last_input;
         step > player->self.step && step >= player->first_input && count < VX_LIGHT_INPUTS; step--)
        inputs[count++] = player->inputs[step % VX_LIGHT_INPUTS];
    if (count)
        vx_write_input_runs(outbox, inputs, count);
    vx_write_ack(outbox, &(vx_ack_packet){player->snapshot});
}

static vx_err play(vx_light_player *player, uint64_t tick, uint64_t now_ms) {
    VX_TRY(receive(player, now_ms));
    if (player->placed && player->crowd->roaming) {
        take_step(player, tick + 1);
        /* Just in time for the step that its next snapshot shows. */
        if ((tick + 1 - player->snapshot_tick) % VX_STEPS_PER_SNAPSHOT == 0)
            send_inputs(player);
    } else if (player->placed && (tick + player->number) % STEPS_PER_IDLE_MESSAGE == 0) {
        send_inputs(player);
    }
    return player->link ? vx_link_flush(player->link) : VX_OK;
}

vx_err vx_light_player_step(vx_light_player *player, uint64_t tick, uint64_t now_ms) {
    const vx_err err = play(player, tick, now_ms);
    return err ? vx_context(err, "player %u", player->number + 1) : VX_OK;
}

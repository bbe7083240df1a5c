#include "server/game/movement.h"

#include "server/game/game.h"

enum {
    SPARE_STEPS = 6,       /* for the wait until the next message, and for jitter */
    KNOCK_SPARE_STEPS = 3, /* less for jitter, since a knock-back should follow its blow closely */
    MAX_NOTICE_STEPS = 40, /* so a client that feigns delay gains little */
};

void vx_avatar_input(const vx_game *game, vx_avatar *avatar, vx_input input) {
    if (input.step > avatar->newest_input) {
        const int64_t lead = (int64_t)input.step - (int64_t)vx_game_tick(game) - 1;
        avatar->newest_input = input.step;
        avatar->input_lead = (int32_t)VX_CLAMP(lead, INT32_MIN, INT32_MAX);
    }
    if (input.step <= avatar->look_held_until)
        input.look = vx_v3(0, 0, 0);
    vx_inputs_offer(&avatar->inputs, &input);
}

/* The player's last step whose input may be sent before the client hears what it is told now. */
static uint64_t step_heard_by(const vx_game *game, const vx_avatar *avatar, uint64_t spare) {
    const uint32_t round_trip_ms = avatar->round_trip_ms ? *avatar->round_trip_ms : 0;
    const uint64_t tick = vx_game_tick(game);
    const uint64_t round_trip =
        vx_tape_observe(game->tape, VX_VALUE_ROUND_TRIP, round_trip_ms / VX_STEP_MS);
    /* Until its inputs come, a client is taken to aim them where the protocol advises. */
    const uint64_t heard_by = VX_MAX(avatar->newest_input, tick + 2) + round_trip + spare;
    return VX_MIN(heard_by, tick + MAX_NOTICE_STEPS);
}

void vx_avatar_set_gait(const vx_game *game, vx_avatar *avatar, vx_gait gait) {
    vx_inputs_plan_gait(&avatar->inputs, step_heard_by(game, avatar, SPARE_STEPS), gait);
}

/* A player who joins in mid-air must not fall first. Their client hears of it with the join. */
static void set_gait_soon(const vx_game *game, vx_avatar *avatar, vx_gait gait) {
    if (!avatar->newest_input && avatar->inputs.step == vx_game_tick(game))
        vx_inputs_plan_gait(&avatar->inputs, avatar->inputs.step, gait);
    else
        vx_avatar_set_gait(game, avatar, gait);
}

void vx_avatar_set_flying(const vx_game *game, vx_avatar *avatar, bool flying) {
    vx_gait gait = vx_inputs_latest_gait(&avatar->inputs);
    if (gait.flying == flying)
        return;
    gait.flying = flying;
    set_gait_soon(game, avatar, gait);
}

void vx_avatar_set_field_strength(const vx_game *game, vx_avatar *avatar, float factor) {
    vx_gait gait = vx_inputs_latest_gait(&avatar->inputs);
    if ((gait.field.set ? gait.field.value : 1) == factor)
        return;
    gait.field = (vx_override){true, factor};
    set_gait_soon(game, avatar, gait);
}

void vx_avatar_knock_back(const vx_game *game, vx_avatar *avatar, vx_vec3 velocity) {
    vx_inputs_plan_knock_back(&avatar->inputs, step_heard_by(game, avatar, KNOCK_SPARE_STEPS),
                              velocity, avatar->actor.actor->warps);
}

void vx_avatar_force_look(const vx_game *game, vx_avatar *avatar) {
    avatar->looks_imposed++;
    /* Inputs from before the client hears of it would turn the player back. */
    avatar->look_held_until = step_heard_by(game, avatar, SPARE_STEPS);
    for (size_t i = 0; i < VX_COUNT(avatar->inputs.queue); i++)
        avatar->inputs.queue[i].look = vx_v3(0, 0, 0);
}

void vx_avatar_write_movement_digest(const vx_avatar *avatar, vx_writer *out) {
    const vx_gait gait = vx_inputs_latest_gait(&avatar->inputs);
    if (gait.flying)
        vx_write_bool(out, true);
    if (gait.field.set)
        vx_write_f32(out, gait.field.value);
    if (avatar->record.has_respawn) {
        vx_write_ivec3(out, avatar->record.respawn.chunk);
        vx_write_ivec3(out, avatar->record.respawn.offset);
    }
}

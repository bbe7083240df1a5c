#include "server/game/movement.h"

#include "server/game/game.h"

enum {
    SPARE_STEPS = 6,       /* for the wait until the next message, and for jitter */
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
static uint64_t step_heard_by(const vx_game *game, const vx_avatar *avatar,
                              uint32_t round_trip_ms) {
    const uint64_t tick = vx_game_tick(game);
    const uint64_t round_trip =
        vx_tape_observe(game->tape, VX_VALUE_ROUND_TRIP, round_trip_ms / VX_STEP_MS);
    /* Until its inputs come, a client is taken to aim them where the protocol advises. */
    const uint64_t heard_by = VX_MAX(avatar->newest_input, tick + 2) + round_trip + SPARE_STEPS;
    return VX_MIN(heard_by, tick + MAX_NOTICE_STEPS);
}

void vx_avatar_set_gait(const vx_game *game, vx_avatar *avatar, vx_gait gait,
                        uint32_t round_trip_ms) {
    vx_inputs_plan_gait(&avatar->inputs, step_heard_by(game, avatar, round_trip_ms), gait);
}

void vx_avatar_force_look(const vx_game *game, vx_avatar *avatar, uint32_t round_trip_ms) {
    avatar->looks_imposed++;
    /* Inputs from before the client hears of it would turn the player back. */
    avatar->look_held_until = step_heard_by(game, avatar, round_trip_ms);
    for (size_t i = 0; i < VX_COUNT(avatar->inputs.queue); i++)
        avatar->inputs.queue[i].look = vx_v3(0, 0, 0);
}

/* Commands that start, stop and pause the game. */
#include "server/admin/commands/table.h"
#include "server/command/command.h"

static vx_err answer_state(vx_call *call) {
    const char *state = vx_game_state_name(call->game->engine->state);
    vx_call_say(call, "%s", state);
    return vx_call_answer(call, json_pack("{ss}", "game", state));
}

vx_err vx_command_game_start(vx_call *call) {
    vx_engine_start(call->game->engine);
    return answer_state(call);
}

vx_err vx_command_game_stop(vx_call *call) {
    vx_engine_stop(call->game->engine);
    return answer_state(call);
}

vx_err vx_command_game_pause(vx_call *call) {
    VX_TRY(vx_engine_pause(call->game->engine, true));
    return answer_state(call);
}

vx_err vx_command_game_resume(vx_call *call) {
    VX_TRY(vx_engine_pause(call->game->engine, false));
    return answer_state(call);
}

vx_err vx_command_pause(vx_call *call) {
    return vx_command_game_pause(call);
}

vx_err vx_command_resume(vx_call *call) {
    return vx_command_game_resume(call);
}

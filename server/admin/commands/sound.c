#include "world/sound/sound.h"
#include "server/admin/commands/table.h"
#include "server/command/command.h"

vx_err vx_command_sound(vx_call *call) {
    vx_level *level = vx_game_level(call->game);
    const vx_sound *sound;
    vx_pos position;
    double volume = 1, pitch = 1, range = VX_DEFAULT_SOUND_RANGE;
    VX_TRY(vx_sound_look_up(level, vx_arg_word(call), &sound));
    VX_TRY(vx_arg_pos(call, &position));
    VX_TRY(vx_arg_float(call, 0, VX_MAX_SOUND_VOLUME, &volume));
    VX_TRY(vx_arg_float(call, VX_MIN_SOUND_PITCH, VX_MAX_SOUND_PITCH, &pitch));
    VX_TRY(vx_arg_float(call, 0, VX_MAX_SOUND_RANGE, &range));
    vx_sound_def def = vx_sound_at(&sound->id, position);
    def.volume = (float)volume;
    def.pitch = (float)pitch;
    def.range = (float)range;
    if (!vx_sound_play(level, &def))
        return vx_fail(VX_ERR_BUSY, "this step has %d sounds already", VX_MAX_SOUNDS_PER_FRAME);
    double seconds = (double)sound->frames / sound->rate / pitch;
    vx_call_say(call, "playing %s for %.2f s", sound->id.text, seconds);
    return vx_call_answer(call, json_pack("{ss sf}", "id", sound->id.text, "seconds", seconds));
}

/* Commands that show the light, biome and field at a place. */
#include "server/admin/commands/table.h"
#include "server/command/command.h"
#include "world/field/field.h"
#include "world/light/light.h"

vx_err vx_command_light(vx_call *call) {
    vx_ivec3 at;
    VX_TRY(vx_arg_block_pos(call, &at));
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++)
        vx_call_hold_chunk(call, vx_i3_add(vx_chunk_of_block(at), vx_light_chunk_offset(i)));
    VX_TRY(vx_call_need_chunk(call, vx_chunk_of_block(at)));
    if (!vx_light_is_known(call->game->world, at))
        return vx_call_wait(call, "the chunks around the block");
    int level = vx_light_at(call->game->world, at);
    vx_call_say(call, "%d", level);
    return vx_call_answer(call,
                          json_pack("{s[iii] si}", "position", at.x, at.y, at.z, "light", level));
}

vx_err vx_command_biome(vx_call *call) {
    vx_ivec3 at;
    VX_TRY(vx_arg_block_pos(call, &at));
    VX_TRY(vx_call_need_chunk(call, vx_chunk_of_block(at)));
    const vx_id *biome = vx_loader_biome(call->game->loader, at);
    vx_call_say(call, "%s", biome ? biome->text : "none");
    return vx_call_answer(call, json_pack("{s[iii] ss?}", "position", at.x, at.y, at.z, "biome",
                                          biome ? biome->text : NULL));
}

vx_err vx_command_field(vx_call *call) {
    vx_ivec3 at;
    vx_vec3 pull;
    VX_TRY(vx_arg_block_pos(call, &at));
    VX_TRY(vx_call_need_chunk(call, vx_chunk_of_block(at)));
    if (!vx_field_at(call->game->world, vx_pos_of_block_centre(at), &pull))
        return vx_call_wait(call, "the regions around the block");
    const double x = pull.x, y = pull.y, z = pull.z;
    vx_call_say(call, "%.3f %.3f %.3f", x, y, z);
    return vx_call_answer(
        call, json_pack("{s[iii] s[fff]}", "position", at.x, at.y, at.z, "field", x, y, z));
}

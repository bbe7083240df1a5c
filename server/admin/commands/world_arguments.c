#include "server/admin/commands/world_arguments.h"

vx_err vx_arg_world(vx_call *call, vx_world_entry **entry) {
    return vx_worlds_find(call->commands->worlds, vx_arg_word(call), entry);
}

vx_err vx_arg_optional_pos(vx_call *call, bool *given, vx_pos *position) {
    *given = vx_args_left(call) > 0;
    if (*given && vx_args_left(call) != 3)
        return vx_fail(VX_ERR_USAGE, "a position takes three numbers: X Y Z");
    return vx_arg_pos(call, position);
}

json_t *vx_world_json(const vx_world_entry *entry) {
    const vx_world_record *record = &entry->record;
    return json_pack(
        "{ss ss sI sb ss? ss? sb so? sb sb}", "name", record->name, "terrain", record->terrain.text,
        "players", (json_int_t)(entry->game ? entry->game->players.count : 0), "loaded",
        entry->game != NULL, "group", record->group[0] ? record->group : NULL, "mode",
        record->mode ? vx_mode_names[record->mode - 1] : NULL, "locked", record->locked,
        "spawn_radius", record->spawn_radius < 0 ? NULL : json_integer(record->spawn_radius),
        "temporary", record->temporary, "ready", record->stage == VX_WORLD_READY);
}

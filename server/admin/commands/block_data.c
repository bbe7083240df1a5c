/* The command that shows what a block holds. */
#include "core/number.h"
#include "server/admin/commands/table.h"
#include "server/game/game.h"
#include "world/block_data/copy_json.h"

static void say_stacks(vx_call *call, const char *name, const json_t *stacks) {
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        vx_call_say(call, "inventory %s, slot %d: %d %s", name,
                    (int)json_integer_value(json_object_get(stack, "slot")),
                    (int)json_integer_value(json_object_get(stack, "count")),
                    json_string_value(json_object_get(stack, "item")));
    }
}

static void say_group(vx_call *call, const char *group, json_t *members) {
    const char *name;
    json_t *value;
    json_object_foreach (members, name, value) {
        char *text = vx_json_format(value, 0);
        if (strcmp(group, "inventories") == 0)
            say_stacks(call, name, value);
        else
            vx_call_say(call, "%s %s: %s", group, name, text);
        free(text);
    }
}

static json_t *list_damaged(vx_call *call, vx_ivec3 at) {
    json_t *list = json_array();
    for (const vx_datum *datum = vx_block_data_first(&call->game->active_blocks.data, at); datum;
         datum = datum->next)
        if (vx_datum_check_sound(datum)) {
            json_array_append_new(list, json_string(vx_error_message()));
            vx_call_say(call, "%s", vx_error_message());
        }
    return list;
}

vx_err vx_command_block_data(vx_call *call) {
    vx_ivec3 at;
    vx_block block;
    VX_TRY(vx_arg_block_pos(call, &at));
    VX_TRY(vx_call_read_block(call, at, &block));
    const char *id = vx_block_type_of(call->game->types, block)->id.text, *group;
    vx_writer copy = {0};
    vx_block_data_copy(&call->game->active_blocks.data, at, true, &copy);
    json_t *answer = json_object(), *members;
    vx_copy_to_json(vx_writer_bytes(&copy), &call->game->types->renames.items, answer);
    vx_call_say(call, "%s%s", id, copy.size ? "" : " holds nothing");
    vx_writer_free(&copy);
    json_object_foreach (answer, group, members)
        say_group(call, group, members);
    json_object_update_new(answer, json_pack("{s[iii] ss so}", "position", at.x, at.y, at.z, "id",
                                             id, "damaged", list_damaged(call, at)));
    return vx_call_answer(call, answer);
}

#include "server/admin/commands/table.h"
#include "server/editor/editor.h"

typedef struct built_in {
    vx_command command;
    const vx_command_parts *parts;
} built_in;

static const vx_command_parts *parts_of(const vx_call *call) {
    return VX_CONTAINER_OF(call->command, built_in, command)->parts;
}

#define RUN(function, needs, ...)                                                \
    static vx_err run_##function(vx_call *call) {                                \
        return vx_command_##function(call VX_ARGUMENTS_##needs(parts_of(call))); \
    }
VX_COMMANDS(RUN)

#define HEADING(title) {.command.group = (title)},
#define ROW(function, needs, name, permission, usage, help, more, json)           \
    {.command = {run_##function, name, permission, usage, help, .built_in = true, \
                 .details = (more), .keys = (json)}},
static const built_in table[] = {VX_COMMAND_GROUPS(HEADING, ROW)};

struct vx_built_ins {
    vx_command_parts parts;
    built_in all[VX_COUNT(table)];
};

vx_built_ins *vx_built_ins_add(vx_commands *commands, const vx_command_parts *parts) {
    vx_built_ins *built_ins = VX_NEW(vx_built_ins);
    built_ins->parts = *parts;
    const char *group = NULL;
    for (size_t i = 0; i < VX_COUNT(table); i++) {
        if (!table[i].command.run) {
            group = table[i].command.group;
            continue;
        }
        built_ins->all[i] = (built_in){table[i].command, &built_ins->parts};
        built_ins->all[i].command.group = group;
        vx_command_add(commands, &built_ins->all[i].command);
    }
    return built_ins;
}

struct vx_editor *vx_call_editor(const vx_call *call) {
    return parts_of(call)->editor;
}

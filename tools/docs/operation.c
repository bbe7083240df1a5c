/* The tables of docs/reference/settings.md and commands.md. */
#include <ctype.h>

#include "regions.h"
#include "server/admin/commands/table.h"
#include "server/settings/settings.h"

void vx_doc_settings(vx_writer *out) {
    vx_doc_print(out, "| Setting | Default | Values | Applied by | Meaning |\n"
                      "| --- | --- | --- | --- | --- |\n");
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const vx_setting *setting = &vx_server_settings[i];
        char allowed[VX_CONFIG_MAX_STRING];
        vx_doc_print(out, "| `%s` | ", setting->key);
        if (setting->initial && setting->initial[0]) {
            vx_doc_print(out, "`");
            vx_doc_cell(out, setting->initial);
            vx_doc_print(out, "`");
        } else {
            vx_doc_print(out, "empty");
        }
        vx_doc_print(out, " | %s | %s | ", vx_setting_allowed(setting, allowed, sizeof allowed),
                     setting->live ? "reload" : "restart");
        vx_doc_cell(out, setting->help);
        vx_doc_print(out, ". |\n");
    }
}

#define GROUP(title) {.group = (title)},
#define COMMAND(function, needs, name, permission, usage, help, details, json) \
    {NULL, name, permission, usage, help, details, json},
static const struct {
    const char *group, *name, *permission, *usage, *help, *details, *json;
} commands[] = {VX_COMMAND_GROUPS(GROUP, COMMAND)};

void vx_doc_commands(vx_writer *out) {
    for (size_t i = 0; i < VX_COUNT(commands); i++) {
        if (!commands[i].group)
            continue;
        vx_doc_print(out, "- [%s](#", commands[i].group);
        for (const char *letter = commands[i].group; *letter; letter++)
            vx_write_u8(out, *letter == ' ' ? '-' : (uint8_t)tolower(*letter));
        vx_doc_print(out, ")\n");
    }
    for (size_t i = 0; i < VX_COUNT(commands); i++) {
        if (commands[i].group) {
            vx_doc_print(out,
                         "\n## %s\n\n| Command | Does | Permission | With `--json` |\n"
                         "| --- | --- | --- | --- |\n",
                         commands[i].group);
            continue;
        }
        vx_doc_print(out, "| `%s%s", commands[i].name, commands[i].usage[0] ? " " : "");
        vx_doc_cell(out, commands[i].usage);
        vx_doc_print(out, "` | ");
        vx_doc_cell(out, commands[i].help);
        vx_doc_print(out, commands[i].details[0] ? ". " : ".");
        vx_doc_cell(out, commands[i].details);
        vx_doc_print(out, " | %s | ", commands[i].permission);
        vx_doc_cell(out, commands[i].json);
        vx_doc_print(out, " |\n");
    }
}

/* The tables of the metrics, the permissions, voxel-world and voxel-view. */
#include "core/config.h"
#include "proto/packets.h"
#include "regions.h"
#include "server/accounts/permissions.h"
#include "server/admin/metric_table.h"
#include "server/stats/timing.h"
#include "tools/view/tables.h"
#include "tools/world/tables.h"

/* `cells` ends with NULL. */
static void write_row(vx_writer *out, const char *const *cells) {
    for (; *cells; cells++) {
        vx_doc_print(out, "| ");
        vx_doc_cell(out, *cells);
        vx_doc_print(out, " ");
    }
    vx_doc_print(out, "|\n");
}

#define ROW(...) write_row(out, (const char *const[]){__VA_ARGS__, NULL});
/* A row whose first cell is code. */
#define NAMED_ROW(name, ...)            \
    vx_doc_print(out, "| `%s` ", name); \
    ROW(__VA_ARGS__)

void vx_doc_metrics(vx_writer *out) {
    vx_doc_print(out, "| Name | Type | Labels | Meaning |\n| --- | --- | --- | --- |\n");
#define METRIC(code, name, type, labels, help) NAMED_ROW(name, type, labels, help)
    VX_METRICS(METRIC)
}

void vx_doc_phases(vx_writer *out) {
    vx_doc_print(out, "| Phase | Covers |\n| --- | --- |\n");
#define PHASE(code, name, help) NAMED_ROW(name, help)
    VX_PHASES(PHASE)
}

void vx_doc_permissions(vx_writer *out) {
    vx_doc_print(out,
                 "| Permission | Lowest role that has it | Allows one to |\n| --- | --- | --- |\n");
#define PERMISSION(name, role, help) NAMED_ROW(name, "`" role "`", help)
    VX_PERMISSIONS(PERMISSION)
}

/* `value` is NULL for a flag. */
static void write_option(vx_writer *out, const char *name, const char *value, const char *help) {
    vx_doc_print(out, "| `--%s%s%s` ", name, value ? " " : "", value ? value : "");
    ROW(help)
}

#define OPTION(name, value, help) write_option(out, name, value, help);
static const char options_heading[] = "| Option | Meaning (default) |\n| --- | --- |\n";

void vx_doc_world_commands(vx_writer *out) {
    vx_doc_print(out, "| Command | Does | With `--json` |\n| --- | --- | --- |\n");
#define COMMAND(function, name, argument, own, help, json) \
    ROW(sizeof(argument) > 1 ? "`" name " " argument "`" : "`" name "`", help, json)
    VX_WORLD_COMMANDS(COMMAND)
}

void vx_doc_world_options(vx_writer *out) {
    vx_doc_print(out, "%s", options_heading);
    VX_WORLD_OPTIONS(OPTION)
}

void vx_doc_view_options(vx_writer *out) {
    vx_doc_print(out, "%s", options_heading);
    VX_VIEW_OPTIONS(OPTION)
}

void vx_doc_view_preferences(vx_writer *out) {
    char allowed[VX_CONFIG_MAX_STRING];
    vx_doc_print(out, "| Preference | Default | Values | Meaning |\n| --- | --- | --- | --- |\n");
#define PREFERENCE(key, type, initial, least, most, checker, help)                               \
    NAMED_ROW(key, sizeof(initial) > 1 ? "`" initial "`" : "empty",                              \
              vx_setting_allowed(                                                                \
                  &(vx_setting){key, VX_SETTING_##type, initial, .min = (least), .max = (most)}, \
                  allowed, sizeof allowed),                                                      \
              help)
    VX_PREFS(PREFERENCE)
}

void vx_doc_view_keys(vx_writer *out) {
    vx_doc_print(out, "| Key | Preference | Does |\n| --- | --- | --- |\n");
#define KEY(code, name, initial, help) ROW(initial, "`keys." name "`", help)
    VX_ACTIONS(KEY)
}

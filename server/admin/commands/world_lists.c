/* Commands that list and show worlds. */
#include <inttypes.h>
#include <stdio.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/admin/commands/world_arguments.h"
#include "server/command/rows.h"
#include "server/worlds/loading.h"
#include "world/level/describe.h"

enum { EFFORT_OF_A_LOOK = 30, EFFORT_OF_A_ROW = 8000, NAME_COLUMNS = 16, TERRAIN_COLUMNS = 16 };

typedef struct row {
    uint32_t number;
    char name[VX_WORLD_NAME_SIZE];
} row;

static vx_err gather_if(vx_call *call, bool (*is_listed)(const vx_world_entry *entry)) {
    const vx_worlds *worlds = call->commands->worlds;
    VX_TRY(vx_call_spend(call, EFFORT_OF_A_LOOK * worlds->all.count));
    VX_EACH (entry, &worlds->all) {
        row listed = {.number = (*entry)->record.number};
        memcpy(listed.name, (*entry)->record.name, sizeof listed.name);
        if (is_listed(*entry))
            vx_call_add_row(call, &listed);
    }
    return VX_OK;
}

static const vx_world_entry *entry_of(const vx_call *call, const row *listed) {
    return vx_worlds_numbered(call->commands->worlds, listed->number);
}

/* Chat has no columns. */
static int width(const vx_call *call, int columns) {
    return vx_call_in_chat(call) ? 0 : columns;
}

/* ---- Those that have a name ---- */

static vx_err gather_named(vx_call *call) {
    return gather_if(call, vx_world_has_its_name);
}

static int main_first_then_by_name(const void *left, const void *right) {
    const char *a = ((const row *)left)->name, *b = ((const row *)right)->name;
    const int order = (strcmp(b, VX_MAIN_WORLD) == 0) - (strcmp(a, VX_MAIN_WORLD) == 0);
    return order ? order : strcmp(a, b);
}

static json_t *describe_named(vx_call *call, const void *listed) {
    const vx_world_entry *entry = entry_of(call, listed);
    if (!entry || !vx_world_has_its_name(entry))
        return NULL;
    const vx_world_record *record = &entry->record;
    char state[32] = "unloaded";
    if (record->stage == VX_WORLD_MAKING)
        vx_text_copy(state, sizeof state, "being made");
    else if (entry->game)
        snprintf(state, sizeof state, "%zu player%s", entry->game->players.count,
                 entry->game->players.count == 1 ? "" : "s");
    vx_call_say(call, "%-*s %-*s %s, %s%s%s%s%s%s", width(call, NAME_COLUMNS), record->name,
                width(call, TERRAIN_COLUMNS), record->terrain.text, state,
                record->group[0] ? "group " : "its own group", record->group,
                record->mode ? ", " : "", record->mode ? vx_mode_names[record->mode - 1] : "",
                record->locked ? ", locked" : "", record->temporary ? ", temporary" : "");
    return vx_world_json(entry);
}

vx_err vx_command_world_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_named,
                                     .row_size = sizeof(row),
                                     .compare = main_first_then_by_name,
                                     .describe = describe_named,
                                     .effort = EFFORT_OF_A_ROW};
    vx_call_leave_world(call);
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_world_info(vx_call *call) {
    vx_worlds *worlds = call->commands->worlds;
    vx_world_entry *entry = vx_world_entry_of(call->game);
    if (vx_args_left(call)) {
        vx_call_leave_world(call);
        VX_TRY(vx_arg_world(call, &entry));
    }
    const vx_err err = vx_world_need(worlds, entry);
    if (err == VX_ERR_NOT_LOADED)
        return vx_call_wait(call, "the world to load");
    json_t *json = vx_world_json(entry);
    char text[VX_ERROR_MESSAGE_SIZE];
    if (err) {
        vx_text_escape(text, sizeof text, vx_error_message());
        json_object_set_new(json, "error", json_string(text));
    } else {
        const vx_game *game = entry->game;
        json_object_set_new(json, "spawn", vx_pos_json(vx_save_settings_of(game->save)->spawn));
        json_object_set_new(json, "game", json_string(vx_game_state_name(game->engine->state)));
    }
    json_object_set_new(json, "number", json_integer(entry->record.number));
    if (!vx_call_by_player(call)) { /* as text, since not every reader of JSON has 64 bits */
        snprintf(text, sizeof text, "%" PRId64, (int64_t)entry->record.seed);
        json_object_set_new(json, "seed", json_string(text));
    }
    vx_call_say_fields(call, json);
    return vx_call_answer(call, json);
}

/* ---- Those that are set aside ---- */

static bool is_aside(const vx_world_entry *entry) {
    return entry->record.stage == VX_WORLD_SET_ASIDE || entry->record.stage == VX_WORLD_DAMAGED;
}

static vx_err gather_aside(vx_call *call) {
    return gather_if(call, is_aside);
}

static json_t *describe_aside(vx_call *call, const void *listed) {
    const vx_world_entry *entry = entry_of(call, listed);
    if (!entry || !is_aside(entry))
        return NULL;
    const vx_world_record *record = &entry->record;
    const bool damaged = record->stage == VX_WORLD_DAMAGED;
    char since[VX_DATE_TEXT_SIZE];
    vx_date_text(record->unix_ms, since);
    vx_call_say(call, "%-*u %-*s %-*s %s", width(call, 5), record->number,
                width(call, NAME_COLUMNS), record->name, width(call, TERRAIN_COLUMNS),
                record->terrain.text, damaged ? "its record is damaged" : since);
    return json_pack("{sI ss ss ss? sb}", "number", (json_int_t)record->number, "name",
                     record->name, "terrain", record->terrain.text, "since", damaged ? NULL : since,
                     "damaged", damaged);
}

vx_err vx_command_world_deleted(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_aside,
                                     .row_size = sizeof(row),
                                     .describe = describe_aside,
                                     .effort = EFFORT_OF_A_ROW,
                                     .if_empty = "no world is set aside"};
    vx_call_leave_world(call);
    return vx_call_answer_rows(call, &rows);
}

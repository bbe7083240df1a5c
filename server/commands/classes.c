/* Adding and removing classes while the server runs. */
#include "server/commands/job.h"
#include "world/level/class_file.h"

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

typedef struct class_row {
    const char *name; /* first, for by_name() */
    const vx_class *type;
    size_t unloaded;
} class_row;

static class_row *row_of(vx_map *rows, const char *name) {
    class_row *row = vx_map_get(rows, vx_key_string(name));
    if (!row) {
        row = vx_copy(&(class_row){.name = name}, sizeof *row);
        vx_map_put(rows, vx_key_string(name), row);
    }
    return row;
}

static json_t *describe_class(vx_call *call, const class_row *row) {
    size_t loaded = row->type ? row->type->instances : 0;
    vx_call_say(call, "%-24s %zu loaded, %zu unloaded%s", row->name, loaded, row->unloaded,
                row->type ? "" : " (the class is missing)");
    return json_pack("{ss sb sI sI}", "class", row->name, "missing", !row->type, "loaded",
                     (json_int_t)loaded, "unloaded", (json_int_t)row->unloaded);
}

vx_err vx_command_class_list(vx_call *call) {
    VX_TRY(vx_call_need_all_actors(call));
    const vx_level *level = vx_server_level(call->server);
    vx_map rows = {0};
    VX_MAP_EACH (entry, &level->factory->classes) {
        const vx_class *type = entry->value;
        row_of(&rows, type->id.text)->type = type;
    }
    VX_MAP_EACH (entry, vx_keeper_index(call->server->keeper)) {
        const vx_stored_actor *stored = entry->value;
        if (!vx_level_find(level, stored->id))
            row_of(&rows, stored->class_name)->unloaded++;
    }
    class_row *sorted = vx_alloc(rows.count, sizeof *sorted);
    size_t count = 0;
    VX_MAP_EACH (entry, &rows) {
        sorted[count++] = *(class_row *)entry->value;
        free(entry->value);
    }
    qsort(sorted, count, sizeof *sorted, by_name);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, describe_class(call, &sorted[i]));
    free(sorted);
    vx_map_free(&rows);
    return vx_call_answer(call, list);
}

vx_err vx_command_class_add(vx_call *call) {
    vx_id id;
    VX_TRY(vx_id_parse(vx_arg_word(call), "base", &id));
    VX_TRY(vx_call_record_mods(call));
    VX_TRY(vx_class_load(vx_server_level(call->server), &id));
    size_t woken = vx_keeper_wake(call->server->keeper);
    vx_call_say(call, "added %s; dormant actors woken: %zu", id.text, woken);
    return vx_call_answer(call, json_pack("{ss sI}", "class", id.text, "woken", (json_int_t)woken));
}

vx_err vx_command_class_remove(vx_call *call) {
    vx_id id;
    VX_TRY(vx_id_parse(vx_arg_word(call), "base", &id));
    VX_TRY(vx_keeper_remove_class(call->server->keeper, id.text));
    vx_call_say(call, "removed %s; its saved actors are dormant until it is added again", id.text);
    return vx_call_answer(call, json_pack("{ss}", "class", id.text));
}

/* Adding and removing classes while the server runs. */
#include "server/game/classes.h"
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"
#include "server/command/rows.h"
#include "world/items/dropped.h"
#include "world/level/class_file.h"

enum { EFFORT_OF_A_LOOK = 100, EFFORT_OF_A_ROW = 4000 };

typedef struct class_row {
    vx_id id;
    bool present;
    size_t loaded, unloaded;
} class_row;

typedef struct tally {
    size_t slot;
    vx_map rows; /* by name */
} tally;

static void clean_up(void *memory) {
    tally *counted = memory;
    VX_MAP_EACH (entry, &counted->rows)
        free(entry->value);
    vx_map_free(&counted->rows);
}

static class_row *row_of(vx_map *rows, const char *name) {
    class_row *row = vx_map_get(rows, vx_key_string(name));
    if (!row) {
        row = VX_NEW(class_row);
        vx_text_copy(row->id.text, sizeof row->id.text, name);
        vx_map_put(rows, vx_key_string(name), row);
    }
    return row;
}

static vx_err gather_classes(vx_call *call) {
    tally *counted = vx_call_job_memory(call, sizeof *counted, clean_up);
    const vx_actor_store *actor_store = call->game->actor_store;
    VX_TRY(vx_call_need_all_actors(call));
    for (; counted->slot < vx_actor_store_slots(actor_store); counted->slot++) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_A_LOOK));
        const vx_actor *loaded;
        const vx_stored_actor *stored = vx_actor_store_at(actor_store, counted->slot, &loaded);
        if (stored && !loaded)
            row_of(&counted->rows, stored->class_name)->unloaded++;
    }
    VX_MAP_EACH (entry, &call->game->engine->factory->classes) {
        const vx_class *type = entry->value;
        class_row *row = row_of(&counted->rows, type->id.text);
        row->present = true;
        row->loaded = type->instances;
    }
    VX_MAP_EACH (entry, &counted->rows)
        vx_call_add_row(call, entry->value);
    return VX_OK;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const class_row *)a)->id.text, ((const class_row *)b)->id.text);
}

static json_t *describe_class(vx_call *call, const void *each) {
    const class_row *row = each;
    vx_call_say(call, "%-24s %zu loaded, %zu unloaded%s", row->id.text, row->loaded, row->unloaded,
                row->present ? "" : " (the class is missing)");
    return json_pack("{ss sb sI sI}", "class", row->id.text, "missing", !row->present, "loaded",
                     (json_int_t)row->loaded, "unloaded", (json_int_t)row->unloaded);
}

vx_err vx_command_class_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_classes,
                                     .row_size = sizeof(class_row),
                                     .compare = by_name,
                                     .describe = describe_class,
                                     .effort = EFFORT_OF_A_ROW};
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_class_add(vx_call *call) {
    bool *added = vx_call_memory(call, sizeof *added);
    vx_id id;
    VX_TRY(vx_id_parse(vx_arg_word(call), "base", &id));
    if (!*added) {
        VX_TRY(vx_call_record_mods(call));
        VX_TRY(vx_class_load(vx_game_level(call->game), &id));
        vx_common_wake_actors(call->game->common);
        *added = true;
    }
    size_t woken;
    if (!vx_common_has_woken(call->game->common, &woken))
        return vx_call_wait_a_step(call);
    vx_call_say(call, "added %s; dormant actors woken: %zu", id.text, woken);
    return vx_call_answer(call, json_pack("{ss sI}", "class", id.text, "woken", (json_int_t)woken));
}

static bool has_name(const void *name, const vx_class *type) {
    return strcmp(type->id.text, name) == 0;
}

vx_err vx_command_class_remove(vx_call *call) {
    vx_id id;
    VX_TRY(vx_id_parse(vx_arg_word(call), "base", &id));
    if (strcmp(id.text, VX_ITEM_CLASS) == 0)
        return vx_fail(VX_ERR_REFUSED, "dropped items need the class %s", VX_ITEM_CLASS);
    if (!vx_common_drain(call->game->common, has_name, id.text,
                         vx_call_memory(call, sizeof(vx_draining))))
        return vx_call_wait_a_step(call);
    VX_TRY(vx_common_remove_class(call->game->common, id.text));
    vx_call_say(call, "removed %s; its saved actors are dormant until it is added again", id.text);
    return vx_call_answer(call, json_pack("{ss}", "class", id.text));
}

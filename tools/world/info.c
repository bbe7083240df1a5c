#include <inttypes.h>
#include <time.h>

#include "core/number.h"
#include "reading.h"
#include "world/storage/record.h"

static void answer_count(vx_tool *tool, const char *name, uint64_t count) {
    vx_tool_answer(tool, name, json_integer((json_int_t)count));
}

static void describe_backup(vx_tool *tool, const vx_backup_summary *summary) {
    char made[sizeof "YYYY-MM-DDTHH:MM:SSZ"] = "";
    struct tm date;
    if (!gmtime_r(&(time_t){summary->unix_ms / 1000}, &date) ||
        !strftime(made, sizeof made, "%FT%TZ", &date))
        made[0] = '\0';
    vx_tool_answer(tool, "made", json_string(made));
    vx_tool_answer(tool, "release", vx_tool_text(summary->release));
    answer_count(tool, "backup_bytes", summary->bytes);
    vx_tool_answer(tool, "has_settings", json_boolean(summary->settings_bytes > 0));
    answer_count(tool, "files", summary->files);
}

static vx_err describe_settings(vx_tool *tool, vx_opened *world) {
    vx_world_record record;
    VX_TRY(vx_opened_choose_by_option(world, tool, &record));
    const vx_save_settings *settings = vx_save_settings_of(world->chosen);
    vx_ivec3 spawn = vx_pos_block(settings->spawn);
    answer_count(tool, "format", VX_STORE_FORMAT);
    vx_tool_answer(tool, "world", json_string(record.name));
    vx_tool_answer(tool, "terrain", json_string(settings->terrain.text));
    vx_tool_answer(tool, "seed", json_sprintf("%" PRIu64, settings->seed));
    answer_count(tool, "tick", vx_save_settings_of(world->save)->tick);
    vx_tool_answer(tool, "spawn", json_pack("[iii]", spawn.x, spawn.y, spawn.z));
    answer_count(tool, "block_types", world->types->all.count);
    return VX_OK;
}

static vx_err describe_worlds(vx_tool *tool, const vx_opened *world) {
    static const char *const stages[] = {"ready", "making", "set-aside", "purging", "damaged"};
    vx_world_records records = {0};
    const vx_err err = vx_world_records_read(vx_save_store(world->save), &records);
    json_t *list = json_array();
    VX_EACH (record, &records)
        json_array_append_new(
            list, json_pack("{ss ss ss so ss}", "name", record->name, "state",
                            record->temporary ? "temporary" : stages[record->stage], "terrain",
                            record->terrain.text, "seed", json_sprintf("%" PRIu64, record->seed),
                            "group", record->group));
    vx_tool_answer(tool, "worlds", list);
    vx_array_free(&records);
    return err;
}

static void say_worlds(const vx_tool *tool) {
    size_t index;
    json_t *world;
    json_array_foreach (json_object_get(tool->answer, "worlds"), index, world)
        vx_tool_say(tool, "worlds.%s %s %s", json_string_value(json_object_get(world, "name")),
                    json_string_value(json_object_get(world, "state")),
                    json_string_value(json_object_get(world, "terrain")));
}

typedef struct free_space {
    const vx_pages *pages;
    uint64_t count;
} free_space;

static vx_err count_page(void *user, size_t page, uint64_t commit) {
    (void)page, (void)commit;
    ((free_space *)user)->count++;
    return VX_OK;
}

static vx_err count_pages(void *user, vx_bytes key, vx_bytes value) {
    return vx_pages_list_free(((free_space *)user)->pages, key, value, count_page, user);
}

static vx_err describe_file(vx_tool *tool, const vx_pages *pages) {
    free_space space = {.pages = pages};
    VX_TRY(vx_pages_walk(pages, pages->free_list,
                         &(vx_page_walk){.user = &space, .record = count_pages}));
    answer_count(tool, "file_bytes", pages->page_count * pages->page_size);
    answer_count(tool, "free_bytes", space.count * pages->page_size);
    json_t *tables = json_object();
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        json_object_set_new(tables, vx_table_name(table),
                            json_integer((json_int_t)pages->tables[table].records));
    vx_tool_answer(tool, "tables", tables);
    return VX_OK;
}

static void say_members(const vx_tool *tool, const char *prefix, json_t *object) {
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        char *dumped = vx_json_format(value, 0);
        if (!json_is_object(value) && strcmp(name, "worlds") != 0)
            vx_tool_say(tool, "%s%s %s", prefix, name,
                        json_is_string(value) ? json_string_value(value) : dumped);
        free(dumped);
    }
}

vx_err vx_tool_info(vx_tool *tool) {
    vx_snapshot *snapshot;
    vx_backup_summary summary = {0};
    VX_TRY(tool->file ? vx_read_backup(tool, &snapshot, &summary) : vx_read_world(tool, &snapshot));
    if (tool->file)
        describe_backup(tool, &summary);
    vx_opened world;
    vx_err err = vx_opened_open(tool->file ? tool->file : tool->world_dir, snapshot, &world);
    if (!err)
        err = describe_settings(tool, &world);
    if (!err)
        err = describe_file(tool, &snapshot->pages);
    if (!err)
        err = describe_worlds(tool, &world);
    vx_opened_close(&world);
    err = vx_snapshot_check(snapshot, err);
    vx_snapshot_close(snapshot);
    VX_TRY(err);
    say_members(tool, "", tool->answer);
    say_members(tool, "tables.", json_object_get(tool->answer, "tables"));
    say_worlds(tool);
    return VX_OK;
}

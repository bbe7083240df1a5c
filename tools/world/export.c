/* export: one world as a file, from the latest commit. It needs no server. */
#include <inttypes.h>
#include <unistd.h>

#include "core/file.h"
#include "reading.h"
#include "world/transfer/world_file.h"

static vx_err go_on(void *user, uint64_t records) {
    (void)user, (void)records;
    return vx_tool_interrupted();
}

static vx_err write_file(const char *path, vx_store *store, const vx_world_record *record,
                         vx_world_file_summary *summary) {
    char *temporary;
    const vx_world_file file = {vx_file_open_temporary(path, 0600, &temporary), path, go_on, NULL};
    vx_err err = file.descriptor < 0 ? vx_file_fail("write", path)
                                     : vx_world_export(&file, store, record, summary);
    if (!err)
        err = vx_file_publish(file.descriptor, temporary, path);
    if (err && file.descriptor >= 0)
        unlink(temporary);
    if (file.descriptor >= 0)
        close(file.descriptor);
    free(temporary);
    return err;
}

static vx_err export_world(vx_tool *tool, vx_opened *world) {
    if (vx_save_is_new(world->save))
        return vx_fail(VX_ERR_NOT_FOUND, "the world in %s is not saved yet", tool->user_dir);
    vx_world_record record;
    vx_world_file_summary summary;
    VX_TRY(vx_opened_choose_by_option(world, tool, &record));
    VX_TRY(write_file(tool->file, vx_save_store(world->chosen), &record, &summary));
    vx_tool_answer(tool, "file", vx_tool_text(tool->file));
    vx_tool_answer(tool, "world", json_string(record.name));
    vx_tool_answer(tool, "records", json_integer((json_int_t)summary.records));
    vx_tool_answer(tool, "bytes", json_integer((json_int_t)summary.bytes));
    vx_tool_say(tool, "exported the world %s to %s: %" PRIu64 " records in %" PRIu64 " bytes",
                record.name, tool->file, summary.records, summary.bytes);
    return VX_OK;
}

vx_err vx_tool_export(vx_tool *tool) {
    VX_TRY(vx_file_check_replaceable(tool->file, VX_WORLD_FILE));
    vx_tool_defer_signals();
    vx_snapshot *snapshot;
    VX_TRY(vx_read_world(tool, &snapshot));
    vx_opened world;
    vx_err err = vx_opened_open(tool->world_dir, snapshot, &world);
    if (!err)
        err = export_world(tool, &world);
    vx_opened_close(&world);
    if (err)
        err = vx_snapshot_check(snapshot, err);
    vx_snapshot_close(snapshot);
    return err;
}

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "inspect.h"
#include "reading.h"
#include "server/replay/replay.h"

static vx_err report(vx_tool *tool, const vx_inspection *found) {
    size_t count = found->findings.count;
    vx_tool_answer(tool, "records", json_integer((json_int_t)found->records));
    vx_tool_answer(tool, "damaged", json_integer((json_int_t)count));
    vx_findings_show(&found->findings, tool, "problems");
    if (count > 0)
        return vx_fail(VX_ERR_CORRUPT, "%s has %zu problem%s; %s",
                       tool->file ? tool->file : tool->world_dir, count, count > 1 ? "s" : "",
                       tool->file ? "after restoring it, run `voxel-world repair`"
                                  : VX_REPAIR_ADVICE);
    return VX_OK;
}

/* A recording begins as a backup. */
static vx_err check_recording(vx_tool *tool, uint64_t backup_bytes) {
    const int descriptor = open(tool->file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    vx_replay_summary summary = {0};
    vx_err err = lseek(descriptor, (off_t)backup_bytes, SEEK_SET) < 0
                     ? VX_OK
                     : vx_replay_verify(descriptor, tool->file, &summary);
    if (descriptor >= 0)
        close(descriptor);
    if (err || !summary.release[0])
        return err;
    vx_tool_answer(tool, "recorded_steps", json_integer((json_int_t)summary.steps));
    vx_tool_say(tool, "it is a recording of %" PRIu64 " steps", summary.steps);
    return VX_OK;
}

vx_err vx_tool_check(vx_tool *tool) {
    vx_snapshot *snapshot;
    vx_backup_summary backup = {0};
    VX_TRY(tool->file ? vx_read_backup(tool, &snapshot, &backup) : vx_read_world(tool, &snapshot));
    vx_inspection found;
    vx_err err = vx_inspect(snapshot, &found);
    vx_snapshot_close(snapshot);
    vx_findings_name_worlds(&found.findings, &found.worlds);
    if (!err)
        err = report(tool, &found);
    vx_inspection_free(&found);
    VX_TRY(err);
    if (tool->file)
        VX_TRY(check_recording(tool, backup.bytes));
    vx_tool_say(tool, "ok: %" PRIu64 " record%s, and no damage", found.records,
                found.records == 1 ? "" : "s");
    return VX_OK;
}

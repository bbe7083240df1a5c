#include <inttypes.h>

#include "core/file.h"
#include "inspect.h"
#include "reading.h"
#include "rewrite.h"

static vx_err check_room(const vx_tool *tool) {
    vx_err err = vx_world_folder_check(tool);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    if (!vx_args_has(tool->args, "force"))
        return vx_fail(VX_ERR_EXISTS,
                       "%s has a world already; --force sets it aside and restores in its place",
                       tool->user_dir);
    /* Whatever else is wrong with it is a reason to restore. */
    vx_snapshot *snapshot = NULL;
    err = vx_snapshot_open(tool->world_dir, (vx_pin){0}, &snapshot);
    vx_snapshot_close(snapshot);
    return err == VX_ERR_VERSION ? err : VX_OK;
}

static vx_err swap_key(vx_rewrite *rewrite, const char *path, vx_bytes key) {
    vx_file old;
    vx_err err = vx_file_read(path, VX_BACKUP_MAX_KEY_FILE, &old);
    bool same = !err && vx_bytes_equal(vx_file_bytes(&old), key);
    if (!err && !same)
        err = vx_rewrite_keep(rewrite, VX_SERVER_KEY_FILE, vx_file_bytes(&old));
    vx_file_free(&old);
    return err && err != VX_ERR_NOT_FOUND ? err : vx_rewrite_put(rewrite, path, key);
}

static vx_err install_key(vx_rewrite *rewrite) {
    char *unpacked = vx_format("%s/" VX_SERVER_KEY_FILE, rewrite->scratch_user_dir);
    char *path = vx_format("%s/" VX_SERVER_KEY_FILE, rewrite->tool->user_dir);
    vx_err err = VX_OK;
    if (vx_file_exists(unpacked)) {
        vx_file key;
        err = vx_file_read(unpacked, VX_BACKUP_MAX_KEY_FILE, &key);
        if (!err)
            err = swap_key(rewrite, path, vx_file_bytes(&key));
        vx_file_free(&key);
    }
    free(unpacked);
    free(path);
    return err;
}

/* A backup holds the damaged records that its world had. Only one that cannot start is refused. */
static vx_err check_unpacked(const vx_tool *tool, const char *directory, vx_inspection *found) {
    vx_snapshot *snapshot;
    VX_TRY(vx_snapshot_open(directory, (vx_pin){0}, &snapshot));
    vx_opened world;
    vx_err err = vx_opened_open(tool->file, snapshot, &world);
    vx_opened_close(&world);
    if (!err)
        err = vx_inspect(snapshot, found);
    vx_snapshot_close(snapshot);
    return err;
}

static vx_err restore(vx_tool *tool, vx_rewrite *rewrite, vx_inspection *found) {
    VX_TRY(check_room(tool)); /* again, now that nobody else can make one */
    vx_backup_summary summary;
    VX_TRY(vx_unpack_backup(tool, rewrite->scratch_user_dir, &summary));
    VX_TRY(check_unpacked(tool, rewrite->scratch_world_dir, found));
    VX_TRY(vx_rewrite_keep_database(rewrite));
    VX_TRY(install_key(rewrite));
    VX_TRY(vx_rewrite_install(rewrite));

    vx_tool_answer(tool, "records", json_integer((json_int_t)summary.records));
    vx_tool_answer(tool, "set_aside", rewrite->kept ? vx_tool_text(rewrite->kept) : json_null());
    vx_tool_say(tool, "restored %" PRIu64 " records to %s", summary.records, tool->world_dir);
    if (rewrite->kept)
        vx_tool_say(tool, "what was there is kept in %s", rewrite->kept);
    vx_findings_show(&found->findings, tool, "problems");
    if (found->findings.count > 0)
        vx_tool_say(tool,
                    "the world had this damage when it was backed up; run `voxel-world repair`");
    return VX_OK;
}

vx_err vx_tool_restore(vx_tool *tool) {
    VX_TRY(check_room(tool));
    if (!vx_file_exists(tool->file))
        return vx_file_fail("read", tool->file);
    vx_rewrite rewrite;
    vx_inspection found = {0};
    vx_err err = vx_rewrite_begin(tool, &rewrite);
    if (!err)
        err = restore(tool, &rewrite, &found);
    vx_findings_free(&found.findings);
    vx_rewrite_end(&rewrite);
    return err;
}

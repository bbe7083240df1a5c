/* backup: needs no server, and writes nothing to the world's disk but a date, in place. */
#include <stdio.h>

#include "core/progress.h"
#include "reading.h"
#include "server/backup/last_backup.h"
#include "server/remote/attachment.h"
#include "server_setup.h"

static vx_err write_backup(vx_tool *tool, const vx_backup_source *source, vx_attachment *target,
                           vx_backup_summary *summary) {
    vx_snapshot *snapshot;
    VX_TRY(vx_read_world(tool, &snapshot));
    vx_progress progress = vx_progress_begin("backup", 0);
    const vx_backup_file file = {target->descriptor, tool->file, vx_show_progress, &progress};
    vx_err err = vx_backup_make(source, snapshot, &file, vx_tool_now_ms(), summary);
    if (!err)
        err = vx_backup_read_back(&file, summary);
    vx_progress_end(&progress);
    return err ? err : vx_attachment_publish(target);
}

static void report(vx_tool *tool, const vx_backup_source *source,
                   const vx_backup_summary *summary) {
    json_object_update_new(tool->answer, vx_backup_json(tool->file, summary));
    vx_tool_answer(tool, "unsaved", json_false());
    vx_tool_answer(tool, "settings", vx_tool_text(source->config_path));
    char *sentence = vx_backup_sentence(tool->file, summary);
    vx_tool_say(tool, "%s", sentence);
    free(sentence);
    vx_tool_say(tool, "the settings are from %s, and the mods from %s", source->config_path,
                source->dirs.mods);
    if (!summary->damaged && vx_last_backup_write(tool->user_dir, summary->unix_ms))
        fprintf(stderr, "voxel-world: the date of this backup is not noted: %s\n",
                vx_error_message());
}

vx_err vx_tool_backup(vx_tool *tool) {
    VX_TRY(vx_world_folder_check(tool));
    vx_tool_defer_signals();
    vx_backup_source source;
    vx_attachment target = {.descriptor = -1};
    vx_backup_summary summary = {0};
    vx_err err = vx_server_setup_find(tool, vx_args_string(tool->args, "config", NULL), &source);
    if (!err)
        err = vx_attachment_open((const char *[]){"backup", tool->file}, 2, &target);
    if (!err)
        err = write_backup(tool, &source, &target, &summary);
    if (!err)
        report(tool, &source, &summary);
    vx_attachment_close(&target);
    vx_backup_source_free(&source);
    return err;
}

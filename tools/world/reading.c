#include "reading.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/file.h"
#include "core/progress.h"
#include "core/text.h"
#include "lease.h"
#include "world/storage/folder.h"
#include "world/storage/record.h"

vx_err vx_world_folder_check(const vx_tool *tool) {
    vx_err err = vx_folder_check_marker(tool->world_dir);
    if (err != VX_ERR_NOT_FOUND)
        return err;
    char *file = vx_format("%s/" VX_DATA_FILE, tool->world_dir);
    bool exists = vx_file_exists(file);
    free(file);
    return exists ? VX_OK : vx_fail(VX_ERR_NOT_FOUND, "there is no world in %s", tool->user_dir);
}

vx_err vx_read_world(const vx_tool *tool, vx_snapshot **snapshot) {
    VX_TRY(vx_world_folder_check(tool));
    return vx_snapshot_open(tool->world_dir, vx_lease_take(tool->world_dir), snapshot);
}

vx_err vx_show_progress(void *user, uint64_t records_done, uint64_t records) {
    vx_progress *progress = user;
    progress->total = records;
    vx_progress_update(progress, records_done);
    return vx_tool_interrupted();
}

vx_err vx_unpack_backup(const vx_tool *tool, vx_unpacker *unpack, const char *user_dir,
                        vx_backup_summary *summary) {
    vx_progress progress = vx_progress_begin("unpacking", 0);
    vx_backup_file file = {open(tool->file, O_RDONLY | O_CLOEXEC), tool->file, vx_show_progress,
                           &progress};
    if (file.descriptor < 0)
        return vx_file_fail("read", tool->file);
    vx_err err = unpack(&file, user_dir, summary);
    close(file.descriptor);
    vx_progress_end(&progress);
    return err;
}

char *vx_scratch_pattern(void) {
    const char *chosen = getenv("TMPDIR");
    /* Not /tmp, which is often memory. */
    return vx_format("%s/voxel-world-XXXXXX", chosen && chosen[0] ? chosen : "/var/tmp");
}

vx_err vx_read_backup(const vx_tool *tool, vx_snapshot **snapshot, vx_backup_summary *summary) {
    char *scratch = vx_scratch_pattern();
    vx_tool_defer_signals();
    vx_err err = mkdtemp(scratch) ? VX_OK : vx_file_fail("create the folder", scratch);
    if (!err) {
        char *directory = vx_format("%s/world", scratch);
        err = vx_unpack_backup(tool, vx_backup_unpack, scratch, summary);
        if (!err)
            err = vx_context(vx_snapshot_open(directory, (vx_pin){0}, snapshot), "%s", tool->file);
        free(directory);
        vx_file_remove_tree(scratch);
    }
    free(scratch);
    return err;
}

vx_err vx_opened_open(const char *directory, const vx_snapshot *snapshot, vx_opened *world) {
    *world = (vx_opened){.types = vx_block_types_create()};
    vx_save_def def = vx_save_def_default();
    def.store.directory = directory;
    def.store.snapshot = snapshot;
    def.store.threadless = true;
    def.types = world->types;
    VX_TRY(vx_save_open(&def, &world->save));
    world->chosen = world->save;
    return VX_OK;
}

static void close_chosen(vx_opened *world) {
    if (world->chosen)
        vx_save_close_world(world->chosen);
    world->chosen = NULL;
}

vx_err vx_opened_choose(vx_opened *world, const vx_world_record *record) {
    close_chosen(world);
    return vx_context(vx_save_open_world(world->save, record->number, record->seed,
                                         &record->terrain, &world->chosen),
                      "world %s", record->name);
}

static vx_err find_world(const vx_world_records *records, const char *name,
                         vx_world_record *record) {
    const vx_world_record *found = vx_world_records_find(records, name ? name : VX_MAIN_WORLD);
    vx_nearest nearest = {.word = name ? name : VX_MAIN_WORLD};
    VX_EACH (each, records)
        if (!found && each->stage == VX_WORLD_READY) {
            found = name ? NULL : each;
            vx_nearest_offer(&nearest, each->name);
        }
    if (!found)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no world %s%s%s", nearest.word,
                       nearest.best ? "; the nearest is " : "", nearest.best ? nearest.best : "");
    *record = *found;
    return VX_OK;
}

vx_err vx_opened_choose_by_option(vx_opened *world, const vx_tool *tool, vx_world_record *record) {
    vx_world_records records = {0};
    vx_err err = vx_world_records_read(vx_save_store(world->save), &records);
    if (!err)
        err = find_world(&records, vx_args_string(tool->args, "world", NULL), record);
    vx_array_free(&records);
    return err ? err : vx_opened_choose(world, record);
}

vx_err vx_opened_commit(vx_opened *world) {
    close_chosen(world);
    vx_save *save = world->save;
    world->save = NULL;
    return vx_save_close(save);
}

void vx_opened_close(vx_opened *world) {
    close_chosen(world);
    if (world->save)
        vx_save_abandon(world->save);
    if (world->types)
        vx_block_types_destroy(world->types);
    *world = (vx_opened){0};
}

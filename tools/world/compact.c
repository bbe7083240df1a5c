#include <inttypes.h>
#include <sys/stat.h>

#include "core/progress.h"
#include "reading.h"
#include "rewrite.h"
#include "world/storage/builder.h"
#include "world/storage/record.h"

typedef struct copy {
    vx_builder *builder;
    vx_table table;
    vx_progress progress;
    uint64_t done;
} copy;

static vx_err copy_record(void *user, vx_bytes key, vx_bytes sealed) {
    copy *self = user;
    vx_progress_update(&self->progress, ++self->done);
    VX_TRY(vx_tool_interrupted());
    if (vx_record_open(self->table, key, sealed).damage == VX_ERR_VERSION)
        return VX_ERR_VERSION;
    return vx_builder_add(self->builder, self->table, key, sealed);
}

static vx_err copy_all(const vx_snapshot *snapshot, const char *directory) {
    copy self = {.progress = vx_progress_begin("compacting", vx_snapshot_record_count(snapshot))};
    VX_TRY(vx_builder_open(directory, &self.builder));
    vx_err err = VX_OK;
    for (; self.table < VX_TABLE_COUNT && !err; self.table++)
        err = vx_pages_walk(&snapshot->pages, snapshot->pages.tables[self.table],
                            &(vx_page_walk){.user = &self, .record = copy_record});
    vx_progress_end(&self.progress);
    return vx_builder_finish(self.builder, err);
}

static int64_t database_size(const char *directory) {
    char *file = vx_format("%s/" VX_DATA_FILE, directory);
    struct stat info;
    int64_t size = stat(file, &info) == 0 ? info.st_size : 0;
    free(file);
    return size;
}

static vx_err compact(vx_tool *tool, const vx_rewrite *rewrite) {
    int64_t before = database_size(tool->world_dir);
    vx_snapshot *snapshot;
    VX_TRY(vx_snapshot_open(tool->world_dir, (vx_pin){0}, &snapshot));
    vx_err err = copy_all(snapshot, rewrite->scratch_world_dir);
    vx_snapshot_close(snapshot);
    VX_TRY(err);
    VX_TRY(vx_rewrite_install(rewrite));
    int64_t after = database_size(tool->world_dir);
    vx_tool_answer(tool, "bytes_before", json_integer(before));
    vx_tool_answer(tool, "bytes_after", json_integer(after));
    vx_tool_say(tool, "compacted from %" PRId64 " to %" PRId64 " bytes", before, after);
    return VX_OK;
}

vx_err vx_tool_compact(vx_tool *tool) {
    VX_TRY(vx_world_folder_check(tool));
    vx_rewrite rewrite;
    vx_err err = vx_rewrite_begin(tool, &rewrite);
    if (!err)
        err = compact(tool, &rewrite);
    vx_rewrite_end(&rewrite);
    return err;
}

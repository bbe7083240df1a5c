#include "world/storage/snapshot.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/file.h"
#include "world/storage/record.h"

static vx_err start(vx_snapshot *snapshot) {
    vx_pages *pages = &snapshot->pages;
    pages->path = snapshot->file;
    pages->descriptor = open(snapshot->file, O_RDONLY | O_CLOEXEC);
    if (pages->descriptor < 0 && vx_file_fail("read", snapshot->file) != VX_ERR_NOT_FOUND)
        return VX_ERR_IO;
    if (pages->descriptor < 0 || lseek(pages->descriptor, 0, SEEK_END) == 0)
        return vx_fail(VX_ERR_CORRUPT, "%s is missing or empty; " VX_RESTORE_ADVICE, pages->path);
    VX_TRY(vx_pages_read_headers(pages));
    vx_err err = vx_pages_read_directory(pages);
    if (!err)
        err = vx_pages_check_format(pages);
    return err ? vx_snapshot_check(snapshot, err) : VX_OK;
}

vx_err vx_snapshot_open(const char *directory, vx_pin pin, vx_snapshot **snapshot) {
    vx_snapshot *opened = VX_NEW(vx_snapshot);
    opened->file = vx_format("%s/" VX_DATA_FILE, directory);
    opened->pin = pin;
    vx_err err = start(opened);
    if (err)
        vx_snapshot_close(opened);
    else
        *snapshot = opened;
    return err;
}

void vx_snapshot_close(vx_snapshot *snapshot) {
    if (!snapshot)
        return;
    if (snapshot->pin.release)
        snapshot->pin.release(snapshot->pin.user);
    if (snapshot->pages.descriptor >= 0)
        close(snapshot->pages.descriptor);
    free(snapshot->file);
    free(snapshot);
}

vx_err vx_snapshot_check(const vx_snapshot *snapshot, vx_err outcome) {
    if (snapshot->pin.held && snapshot->pin.held(snapshot->pin.user))
        return outcome;
    vx_pages now = snapshot->pages;
    VX_TRY(vx_pages_read_headers(&now));
    if (now.commit == snapshot->pages.commit)
        return outcome;
    return vx_fail(VX_ERR_BUSY, "the server changed %s faster than it was read; try again",
                   snapshot->file);
}

uint64_t vx_snapshot_record_count(const vx_snapshot *snapshot) {
    uint64_t count = 0;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        count += snapshot->pages.tables[table].records;
    return count;
}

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
    VX_TRY(vx_pages_read_directory(pages));
    vx_writer format = {0};
    vx_err err = vx_snapshot_get(snapshot, VX_TABLE_META, VX_FORMAT_KEY, &format);
    err = vx_format_record_check(pages->path, err, vx_writer_bytes(&format));
    vx_writer_free(&format);
    return err;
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

vx_err vx_snapshot_check(const vx_snapshot *snapshot) {
    if (snapshot->pin.held && snapshot->pin.held(snapshot->pin.user))
        return VX_OK;
    vx_pages now = snapshot->pages;
    VX_TRY(vx_pages_read_headers(&now));
    if (now.commit == snapshot->pages.commit)
        return VX_OK;
    return vx_fail(VX_ERR_BUSY, "the server changed %s faster than it was read; try again",
                   snapshot->file);
}

uint64_t vx_snapshot_record_count(const vx_snapshot *snapshot) {
    uint64_t count = 0;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        count += snapshot->pages.tables[table].records;
    return count;
}

typedef struct scan {
    vx_table table;
    vx_record_visitor *visit;
    void *user;
} scan;

static vx_err open_record(void *user, vx_bytes key, vx_bytes sealed) {
    const scan *self = user;
    vx_record record = vx_record_open(self->table, key, sealed);
    return self->visit(self->user, &record);
}

vx_err vx_snapshot_scan(const vx_snapshot *snapshot, vx_table table, vx_key_range range,
                        vx_record_visitor *visit, void *user) {
    scan self = {table, visit, user};
    return vx_pages_walk(&snapshot->pages, snapshot->pages.tables[table],
                         &(vx_page_walk){.range = range, .user = &self, .record = open_record});
}

typedef struct lookup {
    vx_bytes key;
    vx_writer *value;
    bool found;
} lookup;

static vx_err copy_match(void *user, const vx_record *record) {
    lookup *self = user;
    if (record->key.size != self->key.size)
        return VX_OK;
    VX_TRY(record->damage);
    self->found = true;
    vx_write_raw(self->value, record->value.data, record->value.size);
    return VX_OK;
}

vx_err vx_snapshot_get(const vx_snapshot *snapshot, vx_table table, vx_bytes key,
                       vx_writer *value) {
    lookup self = {.key = key, .value = value};
    value->size = 0;
    VX_TRY(vx_snapshot_scan(snapshot, table, (vx_key_range){key, key.size}, copy_match, &self));
    return self.found ? VX_OK
                      : vx_fail(VX_ERR_NOT_FOUND, "no such record in \"%s\"", vx_table_name(table));
}

#include "world/storage/spare.h"

#include "core/file.h"
#include "world/storage/keys.h"
#include "world/storage/record.h"

enum { SPARE_FORMAT = 1 };

static vx_err append(void *user, vx_bytes key, vx_bytes sealed) {
    vx_write_blob(user, key);
    vx_write_blob(user, sealed);
    return VX_OK;
}

static vx_err copy(const vx_pages *pages, const char *name, vx_writer *content) {
    vx_bytes key = vx_text_bytes(name);
    vx_page_walk walk = {.range = {key, key.size}, .user = content, .record = append};
    return vx_pages_walk(pages, pages->tables[VX_TABLE_META], &walk);
}

vx_err vx_spare_write(const char *directory, const vx_pages *pages) {
    char *path = vx_format("%s/" VX_SPARE_FILE, directory);
    vx_writer content = {0};
    vx_write_u8(&content, SPARE_FORMAT);
    vx_err err = copy(pages, VX_SETTINGS_RECORD, &content);
    if (!err)
        err = copy(pages, VX_BLOCK_TABLE_RECORD, &content);
    if (!err && content.size > 1)
        err = vx_file_write(path, vx_writer_bytes(&content), 0660);
    vx_writer_free(&content);
    free(path);
    return err;
}

vx_err vx_spare_read(const char *directory,
                     vx_err (*record)(void *user, vx_bytes key, vx_bytes sealed), void *user) {
    char *path = vx_format("%s/" VX_SPARE_FILE, directory);
    vx_file file;
    vx_err err = vx_file_read(path, VX_SPARE_MAX_SIZE, &file);
    free(path);
    VX_TRY(err);
    vx_reader reader = vx_reader_of(vx_file_bytes(&file));
    if (vx_read_u8(&reader) != SPARE_FORMAT)
        vx_reader_reject(&reader, "the spare has an unknown format");
    while (!err && !reader.failure && vx_reader_left(&reader) > 0) {
        vx_bytes key = vx_read_blob(&reader, VX_STORE_MAX_KEY);
        vx_bytes sealed = vx_read_blob(&reader, VX_SPARE_MAX_SIZE);
        if (!reader.failure)
            err = record(user, key, sealed);
    }
    if (!err)
        err = vx_reader_check(&reader);
    vx_file_free(&file);
    return err;
}

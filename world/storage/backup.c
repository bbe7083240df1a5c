#include "world/storage/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"
#include "world/storage/builder.h"
#include "world/storage/keys.h"
#include "world/storage/parts.h"
#include "world/storage/record.h"

enum {
    RECORD_BYTES_PER_PART = 1 << 20,
    FILE_BYTES_PER_PART = 1 << 20,
    MAX_SETTINGS_SIZE = 1 << 20,
    MAX_PART_SIZE = VX_STORE_MAX_RECORD + 4 * RECORD_BYTES_PER_PART,
};

enum { PART_START = 1, PART_RECORDS, PART_END, PART_SETTINGS, PART_FILE };

typedef struct stream {
    const vx_backup_file *file;
    vx_backup_summary *summary;
    vx_parts parts;
    uint64_t expected;
    vx_writer records;
    vx_table table;
    vx_builder *builder; /* NULL when only verifying */
    vx_writer key_file;
    const char *files_dir; /* NULL unless the settings and the files are unpacked */
    char last_name[VX_BACKUP_MAX_NAME + 1];
    uint64_t last_size; /* of that file so far */
} stream;

static stream begin(const vx_backup_file *file, vx_backup_summary *summary) {
    return (stream){
        .file = file,
        .summary = summary,
        .parts = {.descriptor = file->descriptor, .name = file->name, .what = "backup"}};
}

static vx_err finish(stream *self, vx_err err) {
    self->summary->bytes = self->parts.bytes;
    vx_parts_free(&self->parts);
    vx_writer_free(&self->records);
    vx_writer_free(&self->key_file);
    return err;
}

static vx_err report_progress(const stream *self) {
    const vx_backup_file *file = self->file;
    return file->progress ? file->progress(file->user, self->summary->records, self->expected)
                          : VX_OK;
}

/* No part of it can lead out of the folder that it begins with. */
static vx_err check_name(vx_bytes bytes, char name[VX_BACKUP_MAX_NAME + 1]) {
    static const char *const folders[] = {VX_BACKUP_FOLDERS};
    if (bytes.size > VX_BACKUP_MAX_NAME)
        return vx_fail(VX_ERR_LIMIT, "a file's name is longer than %d bytes", VX_BACKUP_MAX_NAME);
    memcpy(name, bytes.data, bytes.size);
    name[bytes.size] = '\0';
    const size_t first = strcspn(name, "/");
    bool in_place = false;
    for (size_t i = 0; i < VX_COUNT(folders); i++)
        in_place |= vx_bytes_equal((vx_bytes){bytes.data, first}, vx_text_bytes(folders[i]));
    int depth = 0;
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++, depth++)
        in_place &= slash[1] != '\0' && slash[1] != '/' && slash[1] != '.';
    if (in_place && depth > 0 && depth <= VX_BACKUP_MAX_DEPTH && strlen(name) == bytes.size)
        return VX_OK;
    char shown[256];
    return vx_fail(VX_ERR_INVALID, "a file is out of place: %s",
                   vx_text_escape(shown, sizeof shown, name));
}

static vx_err count_record(stream *self, const vx_record *record) {
    if (record->damage == VX_ERR_VERSION)
        return VX_ERR_VERSION;
    vx_backup_summary *summary = self->summary;
    if (record->damage && summary->damaged++ == 0)
        vx_text_copy(summary->first_damage, sizeof summary->first_damage, vx_error_message());
    summary->records++;
    return report_progress(self);
}

/* Sends what is gathered in `records`. */
static vx_err write_part(stream *self, uint8_t kind) {
    vx_err err = vx_parts_write(&self->parts, kind, vx_writer_bytes(&self->records));
    self->records.size = 0;
    return err;
}

static vx_err write_record(void *user, vx_bytes key, vx_bytes sealed) {
    stream *self = user;
    if (self->records.size == 0)
        vx_write_string(&self->records, vx_table_name(self->table));
    vx_write_blob(&self->records, key);
    vx_write_blob(&self->records, sealed);
    vx_record record = vx_record_open(self->table, key, sealed);
    VX_TRY(count_record(self, &record));
    return self->records.size < RECORD_BYTES_PER_PART ? VX_OK : write_part(self, PART_RECORDS);
}

static vx_err write_tables(stream *self, const vx_pages *pages) {
    for (self->table = 0; self->table < VX_TABLE_COUNT; self->table++) {
        VX_TRY(vx_pages_walk(pages, pages->tables[self->table],
                             &(vx_page_walk){.user = self, .record = write_record}));
        if (self->records.size > 0)
            VX_TRY(write_part(self, PART_RECORDS));
    }
    return VX_OK;
}

/* Up to the size that it has now, so a file that keeps growing cannot hold the backup up. */
static vx_err write_pieces(stream *self, const vx_backup_entry *entry, int descriptor) {
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return vx_file_fail("read", entry->path);
    VX_TRY(check_name(vx_text_bytes(entry->name), self->last_name));
    self->summary->files++;
    off_t offset = 0;
    do {
        vx_write_blob(&self->records, vx_text_bytes(entry->name));
        vx_write_varint(&self->records, (uint64_t)offset);
        const size_t wanted = (size_t)VX_MIN(info.st_size - offset, FILE_BYTES_PER_PART);
        const ssize_t got =
            pread(descriptor, vx_write_space(&self->records, wanted), wanted, offset);
        if (got < 0)
            return vx_file_fail("read", entry->path);
        if (got == 0 && wanted > 0)
            return vx_fail(VX_ERR_BUSY, "%s was changed while it was read; try again", entry->path);
        self->records.size -= wanted - (size_t)got;
        offset += got;
        VX_TRY(write_part(self, PART_FILE));
        VX_TRY(report_progress(self));
    } while (offset < info.st_size);
    return VX_OK;
}

static vx_err write_file(stream *self, const vx_backup_entry *entry) {
    const int descriptor = open(entry->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? VX_OK : vx_file_fail("read", entry->path);
    const vx_err err = write_pieces(self, entry, descriptor);
    close(descriptor);
    return err;
}

static vx_err write_all(stream *self, const vx_snapshot *snapshot, const vx_backup_extras *extras) {
    VX_TRY(vx_parts_write_preamble(&self->parts, VX_BACKUP_FORMAT));
    vx_write_varint(&self->records, VX_STORE_FORMAT);
    vx_write_string(&self->records, self->summary->release);
    vx_write_svarint(&self->records, self->summary->unix_ms);
    vx_write_varint(&self->records, self->expected);
    vx_write_blob(&self->records, extras->key_file);
    VX_TRY(write_part(self, PART_START));
    VX_TRY(vx_snapshot_check(snapshot, write_tables(self, &snapshot->pages)));
    self->summary->settings_bytes = extras->settings.size;
    if (extras->settings.size > 0)
        VX_TRY(vx_parts_write(&self->parts, PART_SETTINGS, extras->settings));
    VX_EACH (entry, &extras->files)
        VX_TRY(write_file(self, entry));
    vx_write_varint(&self->records, self->summary->records);
    return write_part(self, PART_END);
}

vx_err vx_backup_write(const vx_backup_file *file, const vx_snapshot *snapshot,
                       const vx_backup_extras *extras, int64_t unix_ms,
                       vx_backup_summary *summary) {
    *summary = (vx_backup_summary){.unix_ms = unix_ms, .release = VX_VERSION};
    stream self = begin(file, summary);
    self.expected = vx_snapshot_record_count(snapshot);
    return finish(&self, write_all(&self, snapshot, extras ? extras : &(vx_backup_extras){0}));
}

static vx_err read_start(stream *self, vx_reader *reader) {
    VX_TRY(vx_format_check(vx_read_varint(reader, UINT32_MAX)));
    vx_read_string(reader, self->summary->release, sizeof self->summary->release);
    self->summary->unix_ms = vx_read_svarint(reader);
    self->expected = vx_read_varint(reader, UINT64_MAX);
    vx_bytes key_file = vx_read_blob(reader, VX_BACKUP_MAX_KEY_FILE);
    vx_write_raw(&self->key_file, key_file.data, key_file.size);
    return vx_reader_check(reader);
}

static vx_err read_records(stream *self, vx_reader *reader) {
    vx_table table = vx_table_find(vx_read_blob(reader, VX_STORE_MAX_KEY));
    VX_TRY(vx_reader_check(reader));
    if (table == VX_TABLE_COUNT)
        return vx_fail(VX_ERR_VERSION, "the backup has an unknown table; use a newer release");
    while (vx_reader_left(reader) > 0) {
        vx_bytes key = vx_read_blob(reader, VX_STORE_MAX_KEY);
        vx_bytes sealed = vx_read_blob(reader, VX_STORE_MAX_RECORD);
        if (key.size == 0)
            vx_reader_reject(reader, "a record has no key");
        VX_TRY(vx_reader_check(reader));
        vx_record record = vx_record_open(table, key, sealed);
        VX_TRY(count_record(self, &record));
        if (self->builder)
            VX_TRY(vx_builder_add(self->builder, table, key, sealed));
    }
    return VX_OK;
}

static vx_err read_settings(stream *self, vx_bytes text) {
    if (self->summary->settings_bytes > 0 || text.size == 0 || text.size > MAX_SETTINGS_SIZE)
        return vx_fail(VX_ERR_CORRUPT, "its settings are empty, too large or there twice");
    self->summary->settings_bytes = text.size;
    if (!self->files_dir)
        return VX_OK;
    char *path = vx_format("%s/" VX_SETTINGS_FILE, self->files_dir);
    const vx_err err = vx_file_create(path, text, 0640);
    free(path);
    return err;
}

static vx_err unpack_piece(char *path, bool is_first, vx_bytes piece) {
    if (is_first) {
        char *slash = strrchr(path, '/');
        *slash = '\0';
        VX_TRY(vx_file_make_dirs(path));
        *slash = '/';
    }
    const int how = is_first ? O_CREAT | O_EXCL : O_APPEND;
    const int descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC | how, 0640);
    if (descriptor < 0)
        return vx_file_fail("write", path);
    const vx_err err = vx_file_write_open(descriptor, path, piece);
    close(descriptor);
    return err;
}

static vx_err read_piece(stream *self, vx_reader *reader) {
    const vx_bytes name = vx_read_blob(reader, VX_BACKUP_MAX_NAME);
    const uint64_t offset = vx_read_varint(reader, INT64_MAX);
    VX_TRY(vx_reader_check(reader));
    const vx_bytes piece = vx_read_raw(reader, vx_reader_left(reader));
    if (offset > 0 &&
        (offset != self->last_size || !vx_bytes_equal(name, vx_text_bytes(self->last_name))))
        return vx_fail(VX_ERR_CORRUPT, "the pieces of a file are out of order");
    if (offset == 0 && ++self->summary->files > VX_BACKUP_MAX_FILES)
        return vx_fail(VX_ERR_LIMIT, "it has over %d files", VX_BACKUP_MAX_FILES);
    VX_TRY(check_name(name, self->last_name));
    self->last_size = offset + piece.size;
    VX_TRY(report_progress(self));
    if (!self->files_dir)
        return VX_OK;
    char *path = vx_format("%s/%s", self->files_dir, self->last_name);
    const vx_err err = unpack_piece(path, offset == 0, piece);
    free(path);
    return err;
}

static vx_err read_parts(stream *self) {
    for (bool started = false;; started = true) {
        uint8_t kind;
        self->records.size = 0;
        VX_TRY(vx_parts_read(&self->parts, MAX_PART_SIZE, &kind, &self->records));
        vx_reader reader = vx_reader_of(vx_writer_bytes(&self->records));
        if (started == (kind == PART_START))
            return vx_fail(VX_ERR_CORRUPT, "the parts of the backup are out of order");
        if (kind == PART_START)
            VX_TRY(read_start(self, &reader));
        if (kind == PART_RECORDS)
            VX_TRY(read_records(self, &reader));
        if (kind == PART_SETTINGS)
            VX_TRY(read_settings(self, vx_writer_bytes(&self->records)));
        if (kind == PART_FILE)
            VX_TRY(read_piece(self, &reader));
        if (kind == PART_END)
            return vx_read_varint(&reader, UINT64_MAX) == self->summary->records
                       ? vx_reader_check(&reader)
                       : vx_fail(VX_ERR_CORRUPT, "the backup lacks some of its records");
    }
}

static vx_err read_all(stream *self) {
    *self->summary = (vx_backup_summary){0};
    vx_err err = vx_parts_read_preamble(&self->parts, VX_BACKUP_FORMAT);
    return vx_context(err ? err : read_parts(self), "%s", self->file->name);
}

vx_err vx_backup_verify(const vx_backup_file *file, vx_backup_summary *summary) {
    stream self = begin(file, summary);
    return finish(&self, read_all(&self));
}

static vx_err unpack(const vx_backup_file *file, const char *user_dir, bool with_files,
                     vx_backup_summary *summary) {
    stream self = begin(file, summary);
    self.files_dir = with_files ? user_dir : NULL;
    char *directory = vx_format("%s/world", user_dir);
    char *key_path = vx_format("%s/" VX_SERVER_KEY_FILE, user_dir);
    vx_err err = vx_builder_open(directory, &self.builder);
    if (!err) {
        err = read_all(&self);
        if (!err && self.key_file.size > 0)
            err = vx_file_create(key_path, vx_writer_bytes(&self.key_file), 0600);
        err = vx_builder_finish(self.builder, err);
    }
    free(key_path);
    free(directory);
    return finish(&self, err);
}

vx_err vx_backup_unpack(const vx_backup_file *file, const char *user_dir,
                        vx_backup_summary *summary) {
    return unpack(file, user_dir, false, summary);
}

vx_err vx_backup_unpack_all(const vx_backup_file *file, const char *user_dir,
                            vx_backup_summary *summary) {
    return unpack(file, user_dir, true, summary);
}

static bool has_sequel(int descriptor, const char *name) {
    vx_parts parts = {.descriptor = descriptor, .name = name, .what = "backup"};
    vx_err err = vx_parts_read_preamble(&parts, UINT32_MAX);
    uint8_t kind = PART_START, next;
    while (!err && kind != PART_END)
        err = vx_parts_skip(&parts, &kind);
    vx_parts_free(&parts);
    return !err && read(descriptor, &next, 1) == 1;
}

vx_err vx_backup_check_replaceable(const char *path) {
    VX_TRY(
        vx_file_check_replaceable(path, (vx_output_kind){"a backup", "voxeld backup\r\n", NULL}));
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return VX_OK;
    const bool is_recording = has_sequel(descriptor, path);
    close(descriptor);
    return is_recording
               ? vx_fail(VX_ERR_EXISTS, "%s is a recording; name another file, or remove it", path)
               : VX_OK;
}

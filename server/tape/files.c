#include "server/tape/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/vfs.h"

typedef enum change_kind { REMOVED, WRITTEN, LINKED } change_kind;

/* ---- Packing: a name, a kind, a hash and the content of each file. A link's content is the name
 * of its target. ---- */

static void pack_entry(const char *name, change_kind kind, vx_bytes content, vx_writer *packed) {
    vx_write_blob(packed, vx_text_bytes(name));
    vx_write_u8(packed, (uint8_t)kind);
    vx_write_u64(packed, vx_key_bytes(content.data, content.size).low + kind);
    vx_write_blob(packed, content);
}

static vx_err pack_file(const char *path, const char *name, vx_writer *packed) {
    const size_t room = VX_PACKED_MAX_BYTES - VX_MIN(packed->size, VX_PACKED_MAX_BYTES);
    vx_file file;
    vx_err err = vx_file_read(path, room, &file);
    if (err == VX_ERR_LIMIT)
        return vx_fail(err, "with %s the mods have over %d MiB, which is too much to record", path,
                       VX_PACKED_MAX_BYTES >> 20);
    if (err) /* then the server cannot read it either */
        return VX_OK;
    pack_entry(name, WRITTEN, vx_file_bytes(&file), packed);
    vx_file_free(&file);
    return VX_OK;
}

typedef struct mount {
    const char *real, *name;
} mount;

static bool is_in_place(const char *name) {
    static const char *const folders[] = {VX_PACKED_USER "/game/", VX_PACKED_DATA "/game/",
                                          VX_PACKED_MODS "/"};
    for (size_t i = 0; i < VX_COUNT(folders); i++)
        if (strncmp(name, folders[i], strlen(folders[i])) == 0)
            return !strstr(name, "/.");
    return false;
}

/* A link that the server refuses is packed as one to itself. False if its target is not packed, as
 * a hidden file is not; then the link stands in for it. */
static bool pack_link(const mount *in, const char *real, const char *name, vx_writer *packed) {
    const size_t size = strlen(in->real);
    const bool inside =
        real && strncmp(real, in->real, size) == 0 && (!real[size] || real[size] == '/');
    char *target = inside ? vx_format("%s%s", in->name, real + size) : vx_copy_string(name);
    const bool done = !inside || is_in_place(target);
    if (done && is_in_place(name))
        pack_entry(name, LINKED, vx_text_bytes(target), packed);
    free(target);
    return done;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static vx_err pack(const mount *in, const char *path, const char *name, int depth,
                   vx_writer *packed) {
    struct stat info;
    if (depth > VX_PACKED_MAX_DEPTH || lstat(path, &info) != 0)
        return VX_OK;
    char *real = realpath(path, NULL);
    const bool wanted =
        !(S_ISLNK(info.st_mode) && pack_link(in, real, name, packed)) && stat(path, &info) == 0;
    vx_err err = wanted && S_ISREG(info.st_mode) ? pack_file(path, name, packed) : VX_OK;
    vx_vfs_listing listing = {0};
    if (wanted && S_ISDIR(info.st_mode))
        (void)vx_vfs_list_host(path, &listing);
    free(real);
    VX_EACH (entry, &listing) {
        char *child = vx_format("%s/%s", path, entry->name),
             *child_name = vx_format("%s/%s", name, entry->name);
        if (!err && entry->name[0] != '.')
            err = pack(in, child, child_name, depth + 1, packed);
        free(child);
        free(child_name);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

static vx_err pack_game(const char *directory, const char *packed_folder, vx_writer *packed) {
    char *real = realpath(directory, NULL);
    if (!real)
        return VX_OK;
    char *path = vx_format("%s/game", real), *name = vx_format("%s/game", packed_folder);
    vx_err err = pack(&(mount){real, packed_folder}, path, name, 0, packed);
    free(name);
    free(path);
    free(real);
    return err;
}

static vx_err pack_mod(const char *directory, const char *entry, vx_writer *packed) {
    char *path = vx_format("%s/%s", directory, entry), *real = realpath(path, NULL);
    char *name = vx_format(VX_PACKED_MODS "/%s", entry);
    vx_err err =
        real && entry[0] != '.' ? pack(&(mount){real, name}, real, name, 0, packed) : VX_OK;
    free(name);
    free(real);
    free(path);
    return err;
}

vx_err vx_files_pack(const vx_dirs *dirs, vx_writer *packed) {
    VX_TRY(pack_game(dirs->user, VX_PACKED_USER, packed));
    VX_TRY(pack_game(dirs->data, VX_PACKED_DATA, packed));
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list_host(dirs->mods, &listing);
    VX_EACH (entry, &listing) {
        if (!err && (entry->is_dir || vx_vfs_entry_is_zip(entry)))
            err = pack_mod(dirs->mods, entry->name, packed);
    }
    vx_vfs_listing_free(&listing);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

/* ---- Changes ---- */

typedef struct known_file {
    uint64_t hash;
    char name[];
} known_file;

static void write_change(vx_writer *changes, change_kind kind, const char *name, vx_bytes content) {
    vx_write_u8(changes, (uint8_t)kind);
    vx_write_blob(changes, vx_text_bytes(name));
    vx_write_blob(changes, content);
}

/* Removals come first, since a folder may take the place of a file. */
void vx_files_write_changes(vx_known_files *known, vx_bytes packed, vx_writer *changes) {
    vx_known_files now = {0};
    vx_writer written = {0};
    for (vx_reader reader = vx_reader_of(packed); vx_reader_left(&reader);) {
        const vx_bytes name = vx_read_blob(&reader, SIZE_MAX);
        known_file *file = vx_alloc(1, sizeof *file + name.size + 1);
        memcpy(file->name, name.data, name.size);
        const change_kind kind = vx_read_u8(&reader);
        file->hash = vx_read_u64(&reader);
        const vx_bytes content = vx_read_blob(&reader, SIZE_MAX);
        known_file *before = vx_map_remove(&known->by_name, vx_key_string(file->name));
        if (!before || before->hash != file->hash)
            write_change(&written, kind, file->name, content);
        free(before);
        vx_map_put(&now.by_name, vx_key_string(file->name), file);
    }
    VX_MAP_EACH (gone, &known->by_name)
        write_change(changes, REMOVED, ((const known_file *)gone->value)->name, (vx_bytes){0});
    vx_write_raw(changes, written.data, written.size);
    vx_writer_free(&written);
    vx_known_files_free(known);
    *known = now;
}

void vx_known_files_free(vx_known_files *known) {
    VX_MAP_EACH (entry, &known->by_name)
        free(entry->value);
    vx_map_free(&known->by_name);
}

/* ---- Unpacking ---- */

/* Folders that it leaves empty go too, up to those at the root. */
static void remove_file(char *path, const char *name) {
    unlink(path);
    for (char *slash; (slash = strrchr(path, '/')) > strchr(name, '/');) {
        *slash = '\0';
        rmdir(path);
    }
}

static vx_err make_folders_for(char *path) {
    char *slash = strrchr(path, '/');
    *slash = '\0';
    vx_err err = vx_file_make_dirs(path);
    *slash = '/';
    return err;
}

/* Its target is in place too, so nothing is written elsewhere through it. */
static vx_err write_link(char *path, const char *root, vx_bytes content) {
    VX_TRY(make_folders_for(path));
    char *real_root = realpath(root, NULL);
    if (!real_root)
        return vx_file_fail("write", path);
    char *target = vx_format("%s/%.*s", real_root, (int)content.size, (const char *)content.data);
    unlink(path);
    vx_err err = VX_OK;
    if (!is_in_place(target + strlen(real_root) + 1))
        err = vx_fail(VX_ERR_INVALID, "it has a link out of place: %s", path);
    else if (symlink(target, path) != 0)
        err = vx_file_fail("write", path);
    free(target);
    free(real_root);
    return err;
}

static vx_err write_file(char *path, const char *root, vx_bytes content) {
    VX_TRY(make_folders_for(path));
    char *temporary = vx_format("%s/unpacking", root);
    const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    vx_err err = descriptor < 0 ? vx_file_fail("write", temporary)
                                : vx_file_write_open(descriptor, path, content);
    if (descriptor >= 0)
        close(descriptor);
    if (!err && rename(temporary, path) != 0)
        err = vx_file_fail("write", path);
    free(temporary);
    return err;
}

static vx_err make_change(vx_reader *reader, const char *root) {
    const uint8_t kind = vx_read_u8(reader);
    const vx_bytes packed_name = vx_read_blob(reader, PATH_MAX);
    const vx_bytes content = vx_read_blob(reader, VX_PACKED_MAX_BYTES);
    VX_TRY(vx_reader_check(reader));
    char *path = vx_format("%s/%.*s", root, (int)packed_name.size, (const char *)packed_name.data);
    const char *name = path + strlen(root) + 1;
    vx_err err = VX_OK;
    if (!is_in_place(name))
        err = vx_fail(VX_ERR_INVALID, "it has a file out of place: %s", name);
    else if (kind == REMOVED)
        remove_file(path, name);
    else if (kind == WRITTEN)
        err = write_file(path, root, content);
    else if (kind == LINKED)
        err = write_link(path, root, content);
    free(path);
    return err;
}

vx_err vx_files_unpack(vx_bytes changes, const char *root) {
    for (vx_reader reader = vx_reader_of(changes); vx_reader_left(&reader);)
        VX_TRY(make_change(&reader, root));
    return VX_OK;
}

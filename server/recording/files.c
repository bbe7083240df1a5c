#include "server/recording/files.h"

#include <fcntl.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/vfs.h"

typedef enum entry_kind { ENTRY_REPLACED, ENTRY_FILE } entry_kind;

static void write_entry(vx_writer *packed, entry_kind kind, const char *name, vx_bytes content) {
    vx_write_u8(packed, (uint8_t)kind);
    vx_write_blob(packed, (vx_bytes){(const uint8_t *)name, strlen(name)});
    vx_write_blob(packed, content);
}

static vx_err pack_file(const char *path, const char *name, vx_writer *packed) {
    vx_file file;
    vx_err err =
        vx_file_read(path, VX_PACKED_MAX_BYTES - VX_MIN(packed->size, VX_PACKED_MAX_BYTES), &file);
    if (err == VX_ERR_LIMIT)
        return vx_fail(err, "with %s the mods have over %d MiB, which is too much to record", path,
                       VX_PACKED_MAX_BYTES >> 20);
    if (err) /* then the server cannot read it either */
        return VX_OK;
    write_entry(packed, ENTRY_FILE, name, vx_file_bytes(&file));
    vx_file_free(&file);
    return VX_OK;
}

/* Like the server, it follows a symbolic link only at the top. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static vx_err pack(const char *path, const char *name, int depth, vx_writer *packed) {
    struct stat info;
    if ((depth ? lstat : stat)(path, &info) != 0 || depth > VX_PACKED_MAX_DEPTH)
        return VX_OK;
    if (S_ISREG(info.st_mode))
        return pack_file(path, name, packed);
    vx_vfs_listing listing = {0};
    if (!S_ISDIR(info.st_mode) || vx_vfs_list_host(path, &listing))
        return VX_OK;
    vx_err err = VX_OK;
    VX_EACH (entry, &listing) {
        if (err || entry->name[0] == '.')
            continue;
        char *inner_path = vx_format("%s/%s", path, entry->name);
        char *inner_name = vx_format("%s/%s", name, entry->name);
        err = pack(inner_path, inner_name, depth + 1, packed);
        free(inner_path);
        free(inner_name);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

static vx_err pack_as(const char *folder, const char *entry, const char *packed_folder,
                      vx_writer *packed) {
    char *path = vx_format("%s/%s", folder, entry);
    char *name = vx_format("%s/%s", packed_folder, entry);
    write_entry(packed, ENTRY_REPLACED, name, (vx_bytes){0});
    vx_err err = pack(path, name, 0, packed);
    free(path);
    free(name);
    return err;
}

vx_err vx_files_pack_mod(const vx_dirs *dirs, const char *mod_path, const char *mods,
                         vx_writer *packed) {
    VX_TRY(pack_as(dirs->user, "game", VX_PACKED_USER, packed));
    return mod_path ? pack_as(dirs->mods, strrchr(mod_path, '/') + 1, mods, packed)
                    : pack_as(dirs->data, "game", VX_PACKED_DATA, packed);
}

vx_err vx_files_pack_game(const vx_dirs *dirs, vx_writer *packed) {
    VX_TRY(vx_files_pack_mod(dirs, NULL, NULL, packed));
    vx_vfs_listing listing = {0};
    vx_err err = vx_vfs_list_host(dirs->mods, &listing);
    VX_EACH (entry, &listing) {
        const char *extension = strrchr(entry->name, '.');
        const bool may_be_mod = entry->is_dir || (extension && strcasecmp(extension, ".zip") == 0);
        if (!err && may_be_mod && entry->name[0] != '.')
            err = pack_as(dirs->mods, entry->name, VX_PACKED_MODS, packed);
    }
    vx_vfs_listing_free(&listing);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

/* It must stay under the root, and in the user directory away from the world and the modules. */
static bool is_safe(const char *name) {
    static const char game[] = VX_PACKED_USER "/game";
    const size_t length = sizeof game - 1;
    if (name[0] == '.' || name[0] == '/' || strstr(name, "/.") || !strchr(name, '/'))
        return false;
    return strncmp(name, VX_PACKED_USER "/", sizeof VX_PACKED_USER) != 0 ||
           (strncmp(name, game, length) == 0 && (!name[length] || name[length] == '/'));
}

static vx_err unpack_file(char *path, vx_bytes content) {
    char *slash = strrchr(path, '/');
    *slash = '\0';
    VX_TRY(vx_file_make_dirs(path));
    *slash = '/';
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return vx_file_fail("write", path);
    vx_err err = vx_file_write_open(descriptor, path, content);
    close(descriptor);
    return err;
}

static vx_err unpack_entry(vx_reader *reader, const char *root) {
    const uint8_t kind = vx_read_u8(reader);
    const vx_bytes name = vx_read_blob(reader, PATH_MAX);
    const vx_bytes content = vx_read_blob(reader, VX_PACKED_MAX_BYTES);
    VX_TRY(vx_reader_check(reader));
    char *path = vx_format("%s/%.*s", root, (int)name.size, (const char *)name.data);
    vx_err err = VX_OK;
    if (!is_safe(path + strlen(root) + 1))
        err = vx_fail(VX_ERR_INVALID, "it has a file out of place: %s", path + strlen(root) + 1);
    else if (kind == ENTRY_REPLACED)
        vx_file_remove_tree(path);
    else if (kind == ENTRY_FILE)
        err = unpack_file(path, content);
    free(path);
    return err;
}

vx_err vx_files_unpack(vx_bytes packed, const char *root) {
    for (vx_reader reader = vx_reader_of(packed); vx_reader_left(&reader);)
        VX_TRY(unpack_entry(&reader, root));
    return VX_OK;
}

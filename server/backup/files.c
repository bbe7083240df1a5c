#include "server/backup/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>

#include "server/settings/module_names.h"

typedef struct walk {
    char *root; /* without links */
    vx_backup_entries *files;
    struct stat above[VX_BACKUP_MAX_DEPTH];
    size_t depth, folders;
} walk;

static bool stays_inside(const char *root, const char *path) {
    char *real = realpath(path, NULL);
    const size_t length = strlen(root);
    const bool inside = real && strncmp(real, root, length) == 0 && real[length] == '/';
    free(real);
    return inside;
}

static bool is_above(const walk *self, const struct stat *folder) {
    for (size_t i = 0; i < self->depth; i++)
        if (self->above[i].st_dev == folder->st_dev && self->above[i].st_ino == folder->st_ino)
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static vx_err visit(walk *self, const char *path, const char *name) {
    struct stat info;
    if (lstat(path, &info) != 0)
        return errno == ENOENT ? VX_OK : vx_file_fail("read", path);
    if (S_ISLNK(info.st_mode) && (!stays_inside(self->root, path) || stat(path, &info) != 0))
        return VX_OK;
    if (self->files->count + self->folders >= VX_BACKUP_MAX_FILES)
        return vx_fail(VX_ERR_LIMIT, "with %s there are over %d files to back up", path,
                       VX_BACKUP_MAX_FILES);
    if (S_ISREG(info.st_mode))
        vx_array_push(self->files, ((vx_backup_entry){vx_copy_string(name), vx_copy_string(path)}));
    if (!S_ISDIR(info.st_mode) || is_above(self, &info))
        return VX_OK;
    if (self->depth == VX_BACKUP_MAX_DEPTH - 1)
        return vx_fail(VX_ERR_LIMIT, "%s is too many folders deep to back up", path);
    self->above[self->depth++] = info;
    self->folders++;
    vx_vfs_listing listing;
    vx_err err = vx_vfs_list_host(path, &listing);
    VX_EACH (entry, &listing) {
        if (err || entry->name[0] == '.' || fnmatch(VX_TEMPORARY_PATTERN, entry->name, 0) == 0)
            continue;
        char *inner_path = vx_format("%s/%s", path, entry->name);
        char *inner_name = vx_format("%s/%s", name, entry->name);
        err = visit(self, inner_path, inner_name);
        free(inner_path);
        free(inner_name);
    }
    vx_vfs_listing_free(&listing);
    self->depth--;
    return err;
}

vx_err vx_backup_files_add(const char *path, const char *name, vx_backup_entries *files) {
    walk self = {.root = realpath(path, NULL), .files = files};
    if (!self.root)
        return errno == ENOENT ? VX_OK : vx_file_fail("read", path);
    const vx_err err = visit(&self, self.root, name);
    free(self.root);
    return err;
}

void vx_backup_files_free(vx_backup_entries *files) {
    VX_EACH (file, files) {
        free(file->name);
        free(file->path);
    }
    vx_array_free(files);
}

bool vx_backup_files_equal(const char *path, const char *other_path) {
    FILE *one = fopen(path, "rbe"), *other = fopen(other_path, "rbe");
    bool equal = one && other;
    for (uint8_t a[16384], b[sizeof a]; equal && !feof(one);) {
        const vx_bytes left = {a, fread(a, 1, sizeof a, one)};
        const vx_bytes right = {b, fread(b, 1, sizeof b, other)};
        equal = !ferror(one) && !ferror(other) && vx_bytes_equal(left, right);
    }
    if (one)
        fclose(one);
    if (other)
        fclose(other);
    return equal;
}

static vx_err add_from(const char *directory, const char *entry, const char *name,
                       vx_backup_entries *files) {
    char *path = vx_format("%s/%s", directory, entry);
    const vx_err err = vx_backup_files_add(path, name, files);
    free(path);
    return err;
}

bool vx_backup_files_is_mod(const vx_vfs_entry *entry) {
    return entry->name[0] != '.' && (entry->is_dir || vx_vfs_entry_is_zip(entry));
}

static vx_err add_mods(const char *directory, vx_backup_entries *files) {
    vx_vfs_listing listing;
    vx_err err = vx_vfs_list_host(directory, &listing);
    VX_EACH (entry, &listing) {
        if (err || !vx_backup_files_is_mod(entry))
            continue;
        char *name = vx_format("mods/%s", entry->name);
        err = add_from(directory, entry->name, name, files);
        free(name);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

static bool is_listed(const vx_backup_entries *files, const char *name) {
    VX_EACH (file, files)
        if (strcmp(file->name, name) == 0)
            return true;
    return false;
}

/* What --data-dir changes. In the user directory's game folder it has the same effect. */
static vx_err add_changed_data(const vx_dirs *dirs, vx_backup_entries *files) {
    vx_dirs installed;
    const bool is_installed = vx_dirs_resolve(dirs->user, NULL, NULL, &installed) == VX_OK;
    vx_backup_entries data = {0};
    vx_err err = VX_OK;
    if (!is_installed || strcmp(installed.data, dirs->data) != 0)
        err = add_from(dirs->data, "game", "game", &data);
    VX_EACH (file, &data) {
        char *original = is_installed ? vx_format("%s/%s", installed.data, file->name) : NULL;
        if (!is_listed(files, file->name) &&
            !(original && vx_backup_files_equal(file->path, original))) {
            vx_array_push(files, *file);
            *file = (vx_backup_entry){0};
        }
        free(original);
    }
    vx_backup_files_free(&data);
    vx_dirs_free(&installed);
    return err;
}

/* Their folder may be one that other programs share, so only those that the settings name. */
static vx_err add_modules(const vx_dirs *dirs, const vx_config *config, vx_backup_entries *files) {
    vx_module_names names;
    vx_module_names_read(config, &names);
    vx_err err = VX_OK;
    for (size_t i = 0; i < names.count && !err; i++) {
        char *path = vx_module_path(config, dirs, names.items[i]);
        char *name = vx_format("modules/%s.so", names.items[i]);
        err = vx_backup_files_add(path, name, files);
        free(path);
        free(name);
    }
    return err;
}

vx_err vx_backup_files_list(const vx_dirs *dirs, const vx_config *config,
                            vx_backup_entries *files) {
    VX_TRY(add_from(dirs->user, "game", "game", files));
    VX_TRY(add_changed_data(dirs, files));
    VX_TRY(add_mods(dirs->mods, files));
    VX_TRY(add_from(dirs->user, "levels", "levels", files));
    return add_modules(dirs, config, files);
}

#include "client/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/array.h"

enum {
    NAME_LENGTH = 2 * VX_HASH_SIZE,
    DISK_BLOCK = 4096,
    TRIMS_PER_FILL = 8, /* a trim leaves room for what may be written before the next */
};

typedef struct shelved {
    char *name;
    uint64_t size;
    struct timespec used;
} shelved;

static uint64_t size_on_disk(uint64_t size) {
    return (size / DISK_BLOCK + 1) * DISK_BLOCK;
}

static int newest_first(const void *a, const void *b) {
    const struct timespec *x = &((const shelved *)a)->used, *y = &((const shelved *)b)->used;
    if (x->tv_sec != y->tv_sec)
        return x->tv_sec < y->tv_sec ? 1 : -1;
    return (x->tv_nsec < y->tv_nsec) - (x->tv_nsec > y->tv_nsec);
}

/* Temporary files that a crash left behind start with a hash too, and so go in their turn. */
static void trim(vx_disk_cache *disk_cache) {
    disk_cache->written = 0;
    DIR *folder = opendir(disk_cache->folder);
    if (!folder)
        return;
    VX_ARRAY(shelved) files = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strspn(entry->d_name, "0123456789abcdef") == NAME_LENGTH &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            vx_array_push(&files,
                          (shelved){vx_copy_string(entry->d_name),
                                    size_on_disk((uint64_t)status.st_size), status.st_mtim});
    }
    if (files.count > 1)
        qsort(files.items, files.count, sizeof(shelved), newest_first);
    uint64_t total = disk_cache->max_bytes / TRIMS_PER_FILL;
    VX_EACH (file, &files) {
        total += file->size;
        if (total > disk_cache->max_bytes)
            unlinkat(dirfd(folder), file->name, 0);
        free(file->name);
    }
    vx_array_free(&files);
    closedir(folder);
}

vx_disk_cache vx_disk_cache_open(const char *user_dir, uint64_t max_bytes) {
    vx_disk_cache disk_cache = {.folder = vx_format("%s/cache/content", user_dir),
                                .max_bytes = max_bytes};
    if (vx_file_make_dirs(disk_cache.folder))
        vx_disk_cache_close(&disk_cache);
    else
        trim(&disk_cache);
    return disk_cache;
}

void vx_disk_cache_close(vx_disk_cache *disk_cache) {
    free(disk_cache->folder);
    *disk_cache = (vx_disk_cache){0};
}

static char *path_of(const vx_disk_cache *disk_cache, const vx_hash *name) {
    char hex[NAME_LENGTH + 1];
    sodium_bin2hex(hex, sizeof hex, name->bytes, sizeof name->bytes);
    return vx_format("%s/%s", disk_cache->folder, hex);
}

int vx_disk_cache_take(const vx_disk_cache *disk_cache, const vx_hash *name) {
    if (!disk_cache->folder)
        return -1;
    char *path = path_of(disk_cache, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    free(path);
    if (descriptor >= 0)
        futimens(descriptor, NULL);
    return descriptor;
}

bool vx_disk_cache_read(const vx_disk_cache *disk_cache, const vx_hash *name, size_t max_size,
                        vx_file *file) {
    *file = (vx_file){0};
    int descriptor = vx_disk_cache_take(disk_cache, name);
    if (descriptor < 0)
        return false;
    vx_err err = vx_file_read_open(descriptor, disk_cache->folder, max_size, file);
    close(descriptor);
    return !err;
}

void vx_disk_cache_put(vx_disk_cache *disk_cache, const vx_hash *name, vx_bytes data) {
    if (!disk_cache->folder)
        return;
    char *path = path_of(disk_cache, name), *temporary;
    int descriptor = vx_file_open_temporary(path, 0666, &temporary);
    if (descriptor >= 0) {
        if (vx_file_write_open(descriptor, path, data) || rename(temporary, path) != 0)
            unlink(temporary);
        close(descriptor);
    }
    free(temporary);
    free(path);
    disk_cache->written += size_on_disk(data.size);
    if (disk_cache->written > disk_cache->max_bytes / TRIMS_PER_FILL)
        trim(disk_cache);
}

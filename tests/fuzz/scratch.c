#include "fuzz/scratch.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

static char *root;
static VX_ARRAY(char *) paths;

static void remove_root(void) {
    vx_file_remove_tree(root);
}

static void make_root(void) {
    /* In memory if it can be, because a world syncs often. */
    const char *parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
    root = vx_format("%s/voxeld-fuzz.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : parent);
    VX_ASSERT(mkdtemp(root) && atexit(remove_root) == 0);
}

static char *remember(const char *name) {
    VX_EACH (path, &paths)
        if (strcmp(*path + strlen(root) + 1, name) == 0)
            return *path;
    vx_array_push(&paths, vx_format("%s/%s", root, name));
    return paths.items[paths.count - 1];
}

const char *fuzz_path(const char *name) {
    if (!root)
        make_root();
    char *path = remember(name), *slash = strrchr(path, '/');
    *slash = '\0';
    if (!vx_file_is_dir(path))
        FUZZ_OK(vx_file_make_dirs(path));
    *slash = '/';
    return path;
}

const char *fuzz_write_file(const char *name, vx_bytes content) {
    const char *path = fuzz_path(name);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    VX_ASSERT(file >= 0);
    VX_ASSERT(!content.size || write(file, content.data, content.size) == (ssize_t)content.size);
    close(file);
    return path;
}

int fuzz_open(vx_bytes content) {
    const int file = memfd_create("input", MFD_CLOEXEC);
    VX_ASSERT(file >= 0);
    VX_ASSERT(!content.size ||
              pwrite(file, content.data, content.size, 0) == (ssize_t)content.size);
    return file;
}

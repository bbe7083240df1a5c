#include "fixture.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    int descriptor, original;
    char text[8192];
} capture;

test_disk test_disk_create(void) {
    test_disk disk = {.user = test_scratch_dir(), .data = test_scratch_dir()};
    vx_dirs dirs;
    assert_ok(vx_dirs_resolve(disk.user, disk.data, NULL, &dirs));
    assert_ok(vx_vfs_create(&dirs, &disk.vfs));
    vx_dirs_free(&dirs);
    return disk;
}

const char *test_path(const char *directory, const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return path;
}

void test_capture_begin(int descriptor) {
    fflush(NULL);
    capture.descriptor = descriptor;
    capture.original = dup(descriptor);
    int file = memfd_create("capture", 0);
    assert_int_equal(dup2(file, descriptor), descriptor);
    close(file);
}

const char *test_capture_end(void) {
    fflush(NULL);
    ssize_t size = pread(capture.descriptor, capture.text, sizeof capture.text - 1, 0);
    dup2(capture.original, capture.descriptor);
    close(capture.original);
    capture.text[VX_MAX(size, 0)] = '\0';
    return capture.text;
}

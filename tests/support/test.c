#include "support/test.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/array.h"

static VX_ARRAY(char *) scratch_dirs;

void test_check_ok(vx_err err, const char *file, int line) {
    if (err) {
        print_error("failed: %s\n", vx_error_message());
        _fail(file, line);
    }
}

void test_check_fails(vx_err err, vx_err code, const char *words, const char *file, int line) {
    if (err != code || !strstr(vx_error_message(), words)) {
        print_error("expected %s with \"%s\", got %s: %s\n", vx_error_name(code), words,
                    vx_error_name(err), err ? vx_error_message() : "");
        _fail(file, line);
    }
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch_dirs(void) {
    VX_EACH (dir, &scratch_dirs) {
        nftw(*dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
        free(*dir);
    }
    vx_array_free(&scratch_dirs);
}

const char *test_scratch_dir(void) {
    const char *parent = getenv("TMPDIR");
    char *path = vx_format("%s/voxeld-test.XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));
    if (scratch_dirs.count == 0)
        assert_int_equal(atexit(remove_scratch_dirs), 0);
    vx_array_push(&scratch_dirs, path);
    return path;
}

void test_write_file(const char *directory, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

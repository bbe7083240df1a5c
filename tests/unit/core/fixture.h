/* What the tests of core share. */
#pragma once

#include "core/vfs.h"
#include "support/test.h"

/* A string literal's bytes, inner NULs included. */
#define BYTES(literal) ((vx_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* A VFS on two new, empty directories. */
typedef struct test_disk {
    const char *user, *data;
    vx_vfs *vfs;
} test_disk;

test_disk test_disk_create(void);
/* The result lasts until the next call. */
const char *test_path(const char *directory, const char *name);

/* What is written to `descriptor` between these two is returned, and lasts until the next use. */
void test_capture_begin(int descriptor);
const char *test_capture_end(void);

/* The content cache on disk: a folder of files, each named by its hash. Nothing in it is trusted,
 * and nothing is synced, because a hash exposes what a crash has spoilt. Several clients may share
 * it. A failure only means that a file is fetched again. */
#pragma once

#include "core/file.h"
#include "proto/content.h"

/* All zeroes is a shelf that keeps nothing. */
typedef struct vx_shelf {
    char *folder;
    uint64_t max_bytes;
    uint64_t written; /* since it was last trimmed */
} vx_shelf;

/* Whenever it is full, the files that have gone unused longest are deleted. */
vx_shelf vx_shelf_open(const char *user_dir, uint64_t max_bytes);
void vx_shelf_close(vx_shelf *shelf);

/* A descriptor for the caller to read, verify and close, or -1. It counts as a use. */
int vx_shelf_take(const vx_shelf *shelf, const vx_hash *name);
/* The whole file, unverified. False if there is none that small. */
bool vx_shelf_read(const vx_shelf *shelf, const vx_hash *name, size_t max_size, vx_file *file);
/* Atomic. */
void vx_shelf_put(vx_shelf *shelf, const vx_hash *name, vx_bytes data);

/* The content cache on disk: a folder of files, each named by its hash. Nothing in it is trusted,
 * and nothing is synced, because a hash exposes what a crash has spoilt. Several clients may share
 * it. A failure only means that a file is fetched again. */
#pragma once

#include "core/file.h"
#include "proto/content.h"

/* All zeroes is a disk cache that keeps nothing. */
typedef struct vx_disk_cache {
    char *folder;
    uint64_t max_bytes;
    uint64_t written; /* since it was last trimmed */
} vx_disk_cache;

/* Whenever it is full, the files that have gone unused longest are deleted. */
vx_disk_cache vx_disk_cache_open(const char *user_dir, uint64_t max_bytes);
void vx_disk_cache_close(vx_disk_cache *disk_cache);

/* A descriptor for the caller to read, verify and close, or -1. It counts as a use. */
int vx_disk_cache_take(const vx_disk_cache *disk_cache, const vx_hash *name);
/* The whole file, unverified. False if there is none that small. */
bool vx_disk_cache_read(const vx_disk_cache *disk_cache, const vx_hash *name, size_t max_size,
                        vx_file *file);
/* Atomic. */
void vx_disk_cache_put(vx_disk_cache *disk_cache, const vx_hash *name, vx_bytes data);

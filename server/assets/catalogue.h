/* The mods' textures, models, animations and sounds, by name and by hash. It holds none of their
 * bytes. Main thread. */
#pragma once

#include "core/pool.h"
#include "core/resource.h"
#include "core/vfs.h"
#include "proto/content.h"

enum { VX_PIECE_SIZE = 4096 };

typedef struct vx_content_file {
    vx_file_kind kind;
    vx_id id;
    char *path; /* in the virtual filesystem; NULL once it is removed */
    uint32_t size;
    vx_hash hash;
    uint64_t *checksums; /* of each piece, to notice an edit without hashing all of it again */
    uint32_t revision;   /* the catalogue's, when this last changed */
} vx_content_file;

/* All zeroes but for `vfs` and `pool` is empty. */
typedef struct vx_catalogue {
    vx_vfs *vfs;
    vx_pool *pool;
    VX_ARRAY(vx_content_file *) files; /* only grows, so that a listing can resume at an index */
    vx_map by_name, by_hash;
    uint32_t revision;
    VX_ARRAY(struct vx_scan *) scans; /* under way */
} vx_catalogue;

/* Reads and hashes the mod's files on the pool. Clients then hear of each that is new, changed or
 * gone; all are gone if the mod is no longer mounted. A file that cannot be offered is logged and
 * left out. It fails only if the pool is full. */
vx_err vx_content_rescan(vx_catalogue *catalogue, const char *mod);
void vx_catalogue_free(vx_catalogue *catalogue);

/* NULL if no file has that hash now. */
const vx_content_file *vx_catalogue_find(const vx_catalogue *catalogue, const vx_hash *hash);
/* Whether there is known to be no such file. That depends on timing, so only log it. */
bool vx_catalogue_lacks(const vx_catalogue *catalogue, vx_file_kind kind, const vx_id *id);

/* Decodes a texture or a sound. Any thread. */
vx_err vx_content_check_format(vx_file_kind kind, const vx_file *file);
/* Fails for the mod's first texture or sound that is bad, whether or not anything uses it. */
vx_err vx_content_check(const vx_vfs *vfs, const char *mod);

/* The identifier of a file that vx_content_walk() has found. Any thread. */
vx_err vx_content_id(const char *mod, const char *name, vx_id *id);
/* vx_vfs_walk() over one kind of a mod's files. Any thread. */
vx_err vx_content_walk(const vx_vfs *vfs, const char *mod, vx_file_kind kind, vx_vfs_visitor *visit,
                       void *user);

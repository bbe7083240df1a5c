/* Reads LMDB's file without LMDB. The library trusts its pages, and a bad one gets it a signal or a
 * wrong answer. This checks every page that it reads, and needs no map. Any thread. */
#pragma once

#include "world/storage/batch.h"

typedef struct vx_tree {
    size_t root, records;
    unsigned depth; /* 0 for one that is empty or absent */
    bool numbered;  /* its keys are numbers in the machine's byte order */
} vx_tree;

/* One commit of the file. */
typedef struct vx_pages {
    int descriptor;
    const char *path;
    size_t page_size, page_count;
    uint64_t commit;
    uint64_t reading; /* no other reading of headers, in any file, has this number */
    vx_tree free_list, directory, tables[VX_TABLE_COUNT];
} vx_pages;

/* Both start from `descriptor` and `path`. The first finds the latest commit, and the second its
 * tables: VX_ERR_VERSION if there is one that only a newer release has. */
vx_err vx_pages_read_headers(vx_pages *pages);
vx_err vx_pages_read_directory(vx_pages *pages);

typedef struct vx_page_walk {
    vx_key_range range; /* all zeroes is everything */
    void *user;
    bool keys_only; /* long values are checked but not read, and `sealed` means nothing */
    /* Each may be NULL. `sealed` is the value in its envelope. */
    vx_err (*record)(void *user, vx_bytes key, vx_bytes sealed);
    /* Told of each sound run of pages. VX_ERR_CORRUPT makes it count as damaged. */
    vx_err (*pages)(void *user, size_t first, size_t count);
    /* Told that the keys from `low` to before `high` cannot be reached, with the cause as the error
     * message. An empty key is an open end. Without it, damage ends the walk. */
    vx_err (*lost)(void *user, vx_bytes low, vx_bytes high);
} vx_page_walk;

/* In the order of the keys. */
vx_err vx_pages_walk(const vx_pages *pages, vx_tree tree, const vx_page_walk *walk);
/* As those of the store. */
vx_err vx_pages_get(const vx_pages *pages, vx_table table, vx_bytes key, vx_writer *value);
vx_err vx_pages_scan(const vx_pages *pages, vx_table table, vx_key_range range,
                     vx_record_visitor *visit, void *user);
/* VX_ERR_VERSION for a world from a newer release, and VX_ERR_CORRUPT if it does not say. */
vx_err vx_pages_check_format(const vx_pages *pages);

/* Visits the pages that a record of the free list names. */
vx_err vx_pages_list_free(const vx_pages *pages, vx_bytes key, vx_bytes value,
                          vx_err (*visit)(void *user, size_t page, uint64_t commit), void *user);

/* Checks the free list and, if `whole`, that every page in use is sound and has one owner. */
vx_err vx_pages_verify(const vx_pages *pages, bool whole);

/* Checks the pages that LMDB may touch for these writes, which are in the order of their keys. */
vx_err vx_pages_check_writes(const vx_pages *pages, vx_tree tree, const vx_pending_list *writes);

/* For salvage. Visits whatever looks like a record in a page, however damaged the rest of it is.
 * Only a checksum can tell whether it is one. */
vx_err vx_pages_salvage(const vx_pages *pages, size_t page,
                        vx_err (*record)(void *user, vx_bytes key, vx_bytes sealed), void *user);
/* Takes the tables from a page, if it is a whole directory of this or an earlier commit. */
bool vx_pages_try_directory(vx_pages *pages, size_t page);

/* One commit of a world, to be read at leisure while the server goes on writing. It takes no lock
 * and survives any damage to the file. One thread at a time. */
#pragma once

#include "world/storage/pages.h"

/* Keeps the writer from reusing the pages of the commits from now on. The file grows meanwhile, so
 * a pin that is held for too long is taken away. All zeroes is none. */
typedef struct vx_pin {
    bool (*held)(void *user);
    void (*release)(void *user);
    void *user;
} vx_pin;

struct vx_snapshot {
    vx_pages pages;
    char *file;
    vx_pin pin;
};

/* Takes over `pin`, which a world that nobody writes does not need. */
vx_err vx_snapshot_open(const char *directory, vx_pin pin, vx_snapshot **snapshot);
/* Accepts NULL. */
void vx_snapshot_close(vx_snapshot *snapshot);

/* Returns `outcome`, that of reading it, or VX_ERR_BUSY if the writer may have overtaken it: reused
 * pages look like damage, or like other data. What was read counts only after this passes. */
vx_err vx_snapshot_check(const vx_snapshot *snapshot, vx_err outcome);

uint64_t vx_snapshot_record_count(const vx_snapshot *snapshot);

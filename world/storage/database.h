/* The LMDB file of a world. One thread writes at a time, and any number read. */
#pragma once

#include "world/storage/batch.h"

typedef struct vx_database vx_database;

#define VX_RESTORE_ADVICE "restore the world from a backup"

/* VX_ERR_VERSION for a format that this release is too old for. */
vx_err vx_database_check_format(uint64_t format);

/* Only with `may_create` does a missing or empty file become a new database. */
vx_err vx_database_open(const char *directory, size_t map_bytes, bool may_create,
                        vx_database **database);
/* Waits for the reads under way. Later ones fail with VX_ERR_CANCELLED. */
void vx_database_close(vx_database *database);
/* After the close, once no thread can still try to read. */
void vx_database_destroy(vx_database *database);

/* One synced transaction. After a failure the same batch can be written again. */
vx_err vx_database_write(vx_database *database, const vx_batch *batch, vx_disk disk);

/* Appends to `value`. */
vx_err vx_database_get(vx_database *database, vx_table table, vx_bytes key, vx_writer *value);
vx_err vx_database_scan(vx_database *database, vx_table table, vx_key_range range,
                        vx_record_visitor *visit, void *user);

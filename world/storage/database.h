/* The LMDB file of a world. One thread writes at a time, and any number read. LMDB does the
 * writing and keeps the readers' pages from being reused; the reading is done by pages.h. */
#pragma once

#include "world/storage/pages.h"

typedef struct vx_database vx_database;

#define VX_READERS_FILE "lock.mdb"

enum { VX_DATABASE_MAX_READERS = 512 };

/* With `is_new` the directory must be empty. Without it, a missing or empty file is damage. */
vx_err vx_database_open(const char *directory, size_t map_bytes, bool is_new,
                        vx_database **database);
/* Waits for the reads under way. Later ones fail with VX_ERR_CANCELLED. */
void vx_database_close(vx_database *database);
/* After the close, once no thread can still try to read. */
void vx_database_destroy(vx_database *database);

/* One synced transaction. After a failure the same batch can be written again. */
vx_err vx_database_write(vx_database *database, const vx_batch *batch, vx_disk disk);

/* Keeps the pages of this and later commits as they are, for a snapshot. The pin is taken away when
 * the file has grown by its own size and 1 GiB, or is closed. The database must outlive it. */
typedef struct vx_database_pin vx_database_pin;
typedef enum vx_pin_use { VX_PIN_BACKUP, VX_PIN_WORLD } vx_pin_use;
vx_err vx_database_pin_take(vx_database *database, vx_pin_use use, vx_database_pin **pin);
bool vx_database_pin_held(vx_database *database, const vx_database_pin *pin);
void vx_database_pin_release(vx_database *database, vx_database_pin *pin);

/* Lends `read` the latest commit. The file may grow meanwhile, so it must not take long. */
vx_err vx_database_read(vx_database *database, vx_err (*read)(void *user, const vx_pages *pages),
                        void *user);
/* Replaces the content of `value`. */
vx_err vx_database_get(vx_database *database, vx_table table, vx_bytes key, vx_writer *value);
vx_err vx_database_scan(vx_database *database, vx_table table, vx_key_range range,
                        vx_record_visitor *visit, void *user);

/* Tables of versioned, checksummed records. The main thread gathers writes into batches, and one
 * storage thread makes each batch durable, whole or not at all. */
#pragma once

#include "world/storage/tables.h"

vx_store_def vx_store_def_default(void);

/* VX_ERR_BUSY if the world is open elsewhere, _VERSION if it is from a newer release, and _CORRUPT
 * if its database is lost or damaged. None of them changes the database. */
vx_err vx_store_open(const vx_store_def *def, vx_store **store);
/* Waits for the committed batches, drops the open one, unlocks the world and releases the opener's
 * reference. An error means that the disk refused batches, none of which was reported durable.
 * After VX_ERR_TIMEOUT the world stays locked until the disk answers. */
vx_err vx_store_close(vx_store *view);
/* Any thread. A reference keeps reads safe: after the close they fail with VX_ERR_CANCELLED. */
vx_store *vx_store_retain(vx_store *store);
void vx_store_release(vx_store *view);
/* Any thread. A retained view in which the tables that each world has for itself (place.h) are
 * those of world `number`. The other tables, and all but the reading and writing of records, are
 * the whole database's. The store as it is opened is the view of world 0. */
vx_store *vx_store_of_world(vx_store *any, uint32_t number);

/* Writing is for the main thread. It copies, never fails and never waits for the disk. */

/* A key has 1 to VX_STORE_MAX_KEY bytes, with the prefix of its world. */
void vx_store_put(vx_store *store, vx_table table, vx_bytes key, vx_bytes value);
void vx_store_delete(vx_store *store, vx_table table, vx_bytes key);
/* A deletion that only frees space, so that it is left out where a bad page would fail the commit.
 */
void vx_store_discard(vx_store *store, vx_table table, vx_bytes key);
/* Lets the records before `key` go, a few with each transaction from the open batch's on. */
void vx_store_expire(vx_store *store, vx_table table, vx_bytes key);
/* Whether the open batch holds anything. */
bool vx_store_changed(const vx_store *store);
/* Closes the open batch. Everything written so far is safe once `durable` reaches the number
 * returned. With nothing written it costs nothing, and returns the same number as before. */
uint64_t vx_store_commit(vx_store *view);
/* The number that the latest vx_store_commit() returned. */
uint64_t vx_store_committed(const vx_store *store);

/* Cheap. A threadless store first tries to write what is committed. */
vx_store_status vx_store_poll(vx_store *view);
/* The same `full`, without the writing. */
bool vx_store_full(vx_store *view);
size_t vx_store_queued_bytes(vx_store *view);
/* Blocks until all that is committed is durable, or an attempt fails or outlasts the patience. For
 * start-up, shutdown and tools. */
vx_err vx_store_sync(vx_store *view);

/* Reading is for any thread, and sees every write made so far, durable or not. It takes no lock
 * that a slow write holds, but may have to fetch a page from the disk. */

/* Replaces the content of `value`. VX_ERR_NOT_FOUND, or _CORRUPT or _VERSION for a record that
 * exists but cannot be read, which must not be treated as absent. */
vx_err vx_store_get(vx_store *view, vx_table table, vx_bytes key, vx_writer *value);

/* Any thread. All that is durable now. It holds up neither writes nor the close. */
vx_err vx_store_snapshot(vx_store *store, vx_snapshot **snapshot);

/* Main thread. The view's world, and the server's meta and players tables, as of the latest commit,
 * durable or not. Whoever holds it may also write to it, which changes nothing else. It is never
 * committed or closed, only released. */
vx_err vx_store_freeze(vx_store *view, vx_store **frozen);
/* vx_snapshot_check() for a store over a snapshot. */
vx_err vx_store_check_snapshot(const vx_store *store, vx_err outcome);
/* Like a frozen one, with nothing in it. */
vx_store *vx_store_create_empty(void);

/* Visits, in order, the keys from `first` on that share its first `prefix_size` bytes. */
vx_err vx_store_scan(vx_store *view, vx_table table, vx_bytes first, size_t prefix_size,
                     vx_record_visitor *visit, void *user);

/* Makes a new, tightly packed database from records that are sealed already. */
#pragma once

#include "world/storage/store.h"

typedef struct vx_builder vx_builder;

/* Makes `directory` if it is missing. VX_ERR_EXISTS if it has a database. */
vx_err vx_builder_open(const char *directory, vx_builder **builder);
/* Any order works, and that of tables and keys packs best. A record that is there already stays,
 * and the result is VX_ERR_EXISTS. */
vx_err vx_builder_add(vx_builder *builder, vx_table table, vx_bytes key, vx_bytes sealed);
/* Syncs the database, or removes it if `err` is a failure. Frees the builder, and returns the first
 * failure. */
vx_err vx_builder_finish(vx_builder *builder, vx_err err);

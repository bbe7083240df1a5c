/* Brings the schema up to date, while servers of older releases use it. */
#pragma once

#include "server/database/connection.h"

typedef struct vx_migration {
    const char *name, *sql;
} vx_migration;

/* Applies those that the database lacks, in one transaction. VX_ERR_REFUSED if it has one that is
 * not among them and is marked `required`. */
vx_err vx_migrate(vx_pq_connection *connection, const vx_migration *migrations, size_t count);

/* Which database to connect to, and how: the operator's connection string over safe defaults. */
#pragma once

#include "server/database/libpq.h"

typedef struct vx_database_target {
    vx_libpq pq;
    PQconninfoOption *options;
    char *password_path; /* may be NULL */
    bool is_local;
    bool lost_password; /* the string came from a backup */
} vx_database_target;

/* Loads libpq. No message quotes `connection`. `password_path` may be NULL. Free the target
 * whatever happens. */
vx_err vx_database_target_parse(vx_database_target *target, const char *connection,
                                const char *password_path);
void vx_database_target_free(vx_database_target *target);

/* Blocks for a few seconds for each host. It reads the password file anew. */
vx_err vx_database_target_connect(const vx_database_target *target, PGconn **connection);

/* Starts an error message with libpq's `text`, on one line. */
void vx_database_error_set(const char *text);

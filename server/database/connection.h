/* One connection, on the database's thread. Every wait has a limit. */
#pragma once

#include <stdatomic.h>

#include "core/array.h"
#include "server/database/encoding.h"
#include "server/database/target.h"

/* A statement is given up by the database after the first, and the link by this side after the
 * second. */
enum { VX_STATEMENT_TIMEOUT_S = 5, VX_SILENCE_TIMEOUT_S = 8 };

typedef struct vx_pq_statement {
    const char *sql; /* a constant, since it is prepared once for each connection */
    vx_writer params;
} vx_pq_statement;

typedef struct vx_pq_connection {
    /* Set by the owner. */
    const vx_libpq *pq;
    int alarm;                    /* an eventfd that interrupts a wait */
    _Atomic uint64_t deadline_ms; /* by vx_pq_connection_now_ms(), for all waits; or 0 */

    PGconn *link; /* NULL while it is closed */
    unsigned patience_s;
    vx_pq_params params[2];
    VX_ARRAY(const char *) prepared; /* each is named by its index */
} vx_pq_connection;

uint64_t vx_pq_connection_now_ms(void);

/* Sets up `link`, which has just been connected. */
vx_err vx_pq_connection_begin(vx_pq_connection *connection);
void vx_pq_connection_close(vx_pq_connection *connection);

/* Both yield:
 * - VX_ERR_INVALID if a statement failed for a reason of its own,
 * - VX_ERR_TIMEOUT if it failed for one that may pass, or VX_ERR_BUSY if in a deadlock,
 * - VX_ERR_REFUSED if it raised the SQLSTATE VX001,
 * - VX_ERR_LIMIT if it took effect but its answer cannot be used,
 * - VX_ERR_IO if the connection is no longer of use. */

/* Several statements without parameters. */
vx_err vx_pq_connection_run_script(vx_pq_connection *connection, const char *sql);
/* One or two statements in one round trip, and outside a script's BEGIN in one transaction. Appends
 * the rows of the last. */
vx_err vx_pq_connection_run(vx_pq_connection *connection, const vx_pq_statement *statements,
                            size_t count, vx_writer *rows);

/* Waits for the alarm or for input, which it reads. */
vx_err vx_pq_connection_wait(vx_pq_connection *connection, int timeout_ms);

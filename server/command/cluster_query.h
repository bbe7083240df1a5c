/* A command's question to the cluster's database. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/command/command.h"

/* Asks on the first run, and waits. Later runs yield the same rows, which last as long as the call.
 * So a call may ask several statements, but each only once. It frees `params`, which may be NULL,
 * and uses the call's attachment. On a lone server, or with the database away, it fails. */
vx_err vx_call_query(vx_call *call, const char *sql, vx_writer *params, vx_sql_rows *rows)
    __attribute__((warn_unused_result));

/* Between the bytes of values.h and libpq's parameters and results. */
#pragma once

#include "server/database/libpq.h"
#include "server/database/values.h"

/* Bytes go as they are, and all else as text. All zeroes at the start; it can be reused. */
typedef struct vx_pq_params {
    int count;
    const char *values[VX_SQL_MAX_PARAMS];
    int lengths[VX_SQL_MAX_PARAMS], formats[VX_SQL_MAX_PARAMS];
    vx_writer texts;
} vx_pq_params;

/* The result points into `params`. */
vx_err vx_pq_params_decode(vx_bytes params, vx_pq_params *decoded);

/* Appends a result that is in binary form. */
vx_err vx_pq_rows_encode(const vx_libpq *pq, const PGresult *result, vx_writer *rows);

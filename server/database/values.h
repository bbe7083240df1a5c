/* A statement's parameters and its rows, as bytes that threads, the outbox and recordings can hold.
 * Each value is a tag and its buffer field. */
#pragma once

#include "core/buffer.h"

/* Stored in the outbox. */
typedef enum vx_sql_tag {
    VX_SQL_NULL,
    VX_SQL_INT,
    VX_SQL_BOOL,
    VX_SQL_FLOAT,
    VX_SQL_TEXT,
    VX_SQL_BYTES
} vx_sql_tag;

enum { VX_SQL_MAX_PARAMS = 32, VX_SQL_MAX_COLUMNS = 32, VX_SQL_MAX_BYTES = 32 << 20 };

/* Each appends the next of $1, $2... Their SQL types are inferred from the statement. */
void vx_sql_put_null(vx_writer *params);
void vx_sql_put_int(vx_writer *params, int64_t value);
void vx_sql_put_bool(vx_writer *params, bool value);
void vx_sql_put_float(vx_writer *params, double value);
void vx_sql_put_text(vx_writer *params, const char *text); /* UTF-8 */
void vx_sql_put_bytes(vx_writer *params, vx_bytes bytes);

/* Columns may be smallint, integer, bigint, boolean, double precision, text, bytea or void. As with
 * a packet, read straight down and check once:
 *
 *     while (vx_sql_next_row(rows)) {
 *         vx_sql_get_text(rows, name, sizeof name);
 *         const int64_t count = vx_sql_get_int(rows, 0, 100);
 *         VX_TRY(vx_sql_check(rows));
 *     }
 */
typedef struct vx_sql_rows {
    vx_reader all, row;
    size_t count; /* of rows in all */
} vx_sql_rows;

/* `bytes` are a count and a blob of values for each row. */
vx_sql_rows vx_sql_rows_of(vx_bytes bytes);
/* Skips the columns that were not read, and forgets a failure in them. */
bool vx_sql_next_row(vx_sql_rows *rows);
/* Whether all that was read from this row is valid. A failure if there is no row. */
vx_err vx_sql_check(const vx_sql_rows *rows) __attribute__((warn_unused_result));

/* Takes the next column only if it is NULL. For the others, NULL or another type is a failure. */
bool vx_sql_get_null(vx_sql_rows *rows);
int64_t vx_sql_get_int(vx_sql_rows *rows, int64_t min, int64_t max);
bool vx_sql_get_bool(vx_sql_rows *rows);
double vx_sql_get_float(vx_sql_rows *rows); /* finite */
/* Valid UTF-8, which may hold control characters. */
void vx_sql_get_text(vx_sql_rows *rows, char *text, size_t capacity);
/* Points into the rows. It also takes text. */
vx_bytes vx_sql_get_bytes(vx_sql_rows *rows, size_t max_size);
/* Exactly `size` bytes, such as a key. */
void vx_sql_get_raw(vx_sql_rows *rows, void *bytes, size_t size);

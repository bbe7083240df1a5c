#include "server/database/values.h"

void vx_sql_put_null(vx_writer *params) {
    vx_write_u8(params, VX_SQL_NULL);
}

void vx_sql_put_int(vx_writer *params, int64_t value) {
    vx_write_u8(params, VX_SQL_INT);
    vx_write_svarint(params, value);
}

void vx_sql_put_bool(vx_writer *params, bool value) {
    vx_write_u8(params, VX_SQL_BOOL);
    vx_write_bool(params, value);
}

void vx_sql_put_float(vx_writer *params, double value) {
    vx_write_u8(params, VX_SQL_FLOAT);
    vx_write_f64(params, value);
}

void vx_sql_put_text(vx_writer *params, const char *text) {
    vx_write_u8(params, VX_SQL_TEXT);
    vx_write_string(params, text);
}

void vx_sql_put_bytes(vx_writer *params, vx_bytes bytes) {
    vx_write_u8(params, VX_SQL_BYTES);
    vx_write_blob(params, bytes);
}

vx_sql_rows vx_sql_rows_of(vx_bytes bytes) {
    vx_sql_rows rows = {.all = vx_reader_of(bytes)};
    const size_t count = vx_read_varint(&rows.all, bytes.size);
    rows.count = rows.all.failure ? 0 : count;
    vx_reader_reject(&rows.row, "there is no row");
    return rows;
}

bool vx_sql_next_row(vx_sql_rows *rows) {
    rows->row = vx_reader_of(vx_read_blob(&rows->all, VX_SQL_MAX_BYTES));
    if (rows->all.failure)
        vx_reader_reject(&rows->row, "there is no row");
    return !rows->all.failure;
}

vx_err vx_sql_check(const vx_sql_rows *rows) {
    return vx_context(vx_reader_check(&rows->row), "the database's answer");
}

static bool take_tag(vx_reader *row, vx_sql_tag tag) {
    if (row->failure || !vx_reader_left(row) || row->data[row->at] != tag)
        return false;
    row->at++;
    return true;
}

static vx_reader *expect(vx_sql_rows *rows, vx_sql_tag tag) {
    if (!take_tag(&rows->row, tag))
        vx_reader_reject(&rows->row, "a column is missing, null or of another type");
    return &rows->row;
}

bool vx_sql_get_null(vx_sql_rows *rows) {
    return take_tag(&rows->row, VX_SQL_NULL);
}

int64_t vx_sql_get_int(vx_sql_rows *rows, int64_t min, int64_t max) {
    const int64_t value = vx_read_svarint(expect(rows, VX_SQL_INT));
    if (value < min || value > max)
        vx_reader_reject(&rows->row, "a number is out of range");
    return rows->row.failure ? VX_CLAMP(0, min, max) : value;
}

bool vx_sql_get_bool(vx_sql_rows *rows) {
    return vx_read_bool(expect(rows, VX_SQL_BOOL));
}

double vx_sql_get_float(vx_sql_rows *rows) {
    return vx_read_f64(expect(rows, VX_SQL_FLOAT));
}

void vx_sql_get_text(vx_sql_rows *rows, char *text, size_t capacity) {
    vx_read_string(expect(rows, VX_SQL_TEXT), text, capacity);
}

vx_bytes vx_sql_get_bytes(vx_sql_rows *rows, size_t max_size) {
    return vx_read_blob(take_tag(&rows->row, VX_SQL_TEXT) ? &rows->row : expect(rows, VX_SQL_BYTES),
                        max_size);
}

void vx_sql_get_raw(vx_sql_rows *rows, void *bytes, size_t size) {
    const vx_bytes found = vx_sql_get_bytes(rows, size);
    if (found.size != size)
        vx_reader_reject(&rows->row, "a column is too short");
    if (rows->row.failure || !size)
        memset(bytes, 0, size);
    else
        memcpy(bytes, found.data, size);
}

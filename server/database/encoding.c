#include "server/database/encoding.h"

#include <inttypes.h>
#include <stdio.h>

/* PostgreSQL's numbers for its built-in types never change. */
enum {
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_NAME = 19,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_FLOAT8 = 701,
    OID_VARCHAR = 1043,
    OID_VOID = 2278,
};

static void append_text(vx_reader *reader, uint8_t tag, vx_writer *texts) {
    char number[32] = "";
    vx_bytes text = {0};
    if (tag == VX_SQL_INT)
        snprintf(number, sizeof number, "%" PRId64, vx_read_svarint(reader));
    else if (tag == VX_SQL_BOOL)
        number[0] = vx_read_bool(reader) ? 't' : 'f';
    else if (tag == VX_SQL_FLOAT)
        snprintf(number, sizeof number, "%.17g", vx_read_f64(reader));
    else if (tag == VX_SQL_TEXT)
        text = vx_read_blob(reader, VX_SQL_MAX_BYTES);
    else
        vx_reader_reject(reader, "a value has an unknown tag");
    if (text.size && memchr(text.data, 0, text.size))
        vx_reader_reject(reader, "a text holds a NUL");
    if (!text.size)
        text = vx_text_bytes(number);
    vx_write_raw(texts, text.data, text.size);
    vx_write_u8(texts, 0);
}

vx_err vx_pq_params_decode(vx_bytes params, vx_pq_params *decoded) {
    vx_reader reader = vx_reader_of(params);
    size_t offsets[VX_SQL_MAX_PARAMS] = {0};
    *decoded = (vx_pq_params){.texts = decoded->texts};
    decoded->texts.size = 0;
    while (vx_reader_left(&reader) && !reader.failure) {
        if (decoded->count == VX_SQL_MAX_PARAMS)
            return vx_fail(VX_ERR_LIMIT, "it has over %d parameters", VX_SQL_MAX_PARAMS);
        const int i = decoded->count++;
        const uint8_t tag = vx_read_u8(&reader);
        offsets[i] = SIZE_MAX;
        if (tag == VX_SQL_BYTES) {
            const vx_bytes bytes = vx_read_blob(&reader, VX_SQL_MAX_BYTES);
            decoded->values[i] = bytes.size ? (const char *)bytes.data : "";
            decoded->lengths[i] = (int)bytes.size;
            decoded->formats[i] = 1;
        } else if (tag != VX_SQL_NULL) {
            offsets[i] = decoded->texts.size;
            append_text(&reader, tag, &decoded->texts);
        }
    }
    for (int i = 0; i < decoded->count; i++)
        if (offsets[i] != SIZE_MAX)
            decoded->values[i] = (const char *)decoded->texts.data + offsets[i];
    return vx_context(vx_reader_check(&reader), "its parameters");
}

/* Big-endian and signed. */
static uint64_t bits_of(vx_bytes value) {
    uint64_t bits = value.size && value.data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < value.size; i++)
        bits = bits << 8 | value.data[i];
    return bits;
}

static vx_err encode_value(Oid type, vx_bytes value, vx_writer *rows) {
    switch (type) {
    case OID_VOID:
        vx_sql_put_null(rows);
        return VX_OK;
    case OID_BOOL:
        vx_sql_put_bool(rows, bits_of(value));
        return VX_OK;
    case OID_INT2:
    case OID_INT4:
    case OID_INT8:
        vx_sql_put_int(rows, (int64_t)bits_of(value));
        return VX_OK;
    case OID_FLOAT8:
        vx_write_u8(rows, VX_SQL_FLOAT);
        vx_write_u64(rows, bits_of(value));
        return VX_OK;
    case OID_TEXT:
    case OID_NAME:
    case OID_VARCHAR:
    case OID_BYTEA:
        vx_write_u8(rows, type == OID_BYTEA ? VX_SQL_BYTES : VX_SQL_TEXT);
        vx_write_blob(rows, value);
        return VX_OK;
    default:
        return vx_fail(VX_ERR_INVALID, "a column has the unsupported type %u", type);
    }
}

vx_err vx_pq_rows_encode(const vx_libpq *pq, const PGresult *result, vx_writer *rows) {
    const int count = pq->ntuples(result), columns = pq->nfields(result);
    const size_t start = rows->size;
    if (columns > VX_SQL_MAX_COLUMNS)
        return vx_fail(VX_ERR_LIMIT, "the answer has over %d columns", VX_SQL_MAX_COLUMNS);
    vx_write_varint(rows, (uint64_t)count);
    for (int row = 0; row < count; row++) {
        const size_t begun = vx_write_begin_blob(rows);
        for (int column = 0; column < columns; column++) {
            const vx_bytes value = {(const uint8_t *)pq->getvalue(result, row, column),
                                    (size_t)pq->getlength(result, row, column)};
            if (rows->size - start + value.size > VX_SQL_MAX_BYTES)
                return vx_fail(VX_ERR_LIMIT, "the answer has over %d MiB", VX_SQL_MAX_BYTES >> 20);
            VX_TRY(encode_value(pq->getisnull(result, row, column) ? OID_VOID
                                                                   : pq->ftype(result, column),
                                value, rows));
        }
        vx_write_end_blob(rows, begun);
    }
    return VX_OK;
}

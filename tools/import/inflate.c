#define ZLIB_CONST
#include <zlib.h>

#include "import/readers.h"

enum { PIECE = 1 << 16, GZIP_OR_ZLIB = MAX_WBITS + 32 };

static bool at_gzip_member(const z_stream *stream) {
    return stream->avail_in >= 2 && stream->next_in[0] == 0x1f && stream->next_in[1] == 0x8b;
}

vx_err vx_import_inflate(vx_bytes file, size_t offset, size_t limit, vx_writer *out) {
    z_stream stream = {.next_in = file.data + offset, .avail_in = (uInt)(file.size - offset)};
    VX_ASSERT(inflateInit2(&stream, GZIP_OR_ZLIB) == Z_OK);
    int status = Z_OK;
    while (status == Z_OK && out->size <= limit) {
        stream.avail_out = (uInt)VX_MIN((size_t)PIECE, limit + 1 - out->size);
        stream.next_out = vx_write_space(out, stream.avail_out);
        status = inflate(&stream, Z_NO_FLUSH);
        out->size -= stream.avail_out;
        if (status == Z_STREAM_END && at_gzip_member(&stream)) /* as parallel packers write */
            status = inflateReset(&stream);
    }
    const size_t at = file.size - stream.avail_in;
    vx_err err = VX_OK;
    if (out->size > limit)
        err = vx_fail(VX_ERR_LIMIT, "at byte %zu: it inflates to more than the limit of %zu bytes",
                      at, limit);
    else if (status == Z_BUF_ERROR)
        err = vx_fail(VX_ERR_TRUNCATED, "the compressed data ends early at byte %zu", at);
    else if (status != Z_STREAM_END)
        err = vx_fail(VX_ERR_CORRUPT, "the compressed data is damaged at byte %zu: %s", at,
                      stream.msg ? stream.msg : zError(status));
    inflateEnd(&stream);
    return err;
}

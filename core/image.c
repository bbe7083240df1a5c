#include "core/image.h"

#include <spng.h>

enum { MAX_METADATA_BYTES = 16 << 20 }; /* unpacked */

static vx_err check(const char *name, int status) {
    if (status == SPNG_OK)
        return VX_OK;
    if (status == SPNG_IO_EOF)
        return vx_fail(VX_ERR_INVALID, "%s is cut short", name);
    return vx_fail(VX_ERR_INVALID, "%s is damaged: %s", name, spng_strerror(status));
}

static vx_err decode(spng_ctx *decoder, const char *name, vx_bytes png, uint32_t max_side,
                     vx_image *image) {
    struct spng_ihdr header;
    spng_set_chunk_limits(decoder, MAX_METADATA_BYTES, MAX_METADATA_BYTES);
    spng_set_png_buffer(decoder, png.data, png.size);
    const int status = spng_get_ihdr(decoder, &header);
    if (status == SPNG_EWIDTH || status == SPNG_EHEIGHT || status == SPNG_EOVERFLOW)
        return vx_fail(VX_ERR_LIMIT, "%s has an impossible size; use 1 to %u pixels each way", name,
                       max_side);
    if (status)
        return vx_fail(VX_ERR_INVALID, "%s is not a PNG file", name);
    if (VX_MAX(header.width, header.height) > max_side)
        return vx_fail(VX_ERR_LIMIT, "%s has %u x %u pixels; use 1 to %u each way", name,
                       header.width, header.height, max_side);
    const size_t size = (size_t)header.width * header.height * 4;
    *image = (vx_image){header.width, header.height, vx_alloc(size, 1)};
    VX_TRY(check(
        name, spng_decode_image(decoder, image->pixels, size, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS)));
    return check(name, spng_decode_chunks(decoder)); /* which meets the pixels' last checksum */
}

vx_err vx_image_decode(const char *name, vx_bytes png, uint32_t max_side, vx_image *image) {
    *image = (vx_image){0};
    spng_ctx *decoder = spng_ctx_new(0);
    vx_err err = decode(decoder, name, png, max_side, image);
    spng_ctx_free(decoder);
    if (err) {
        free(image->pixels);
        *image = (vx_image){0};
    }
    return err;
}

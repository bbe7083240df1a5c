#include "view/render/canvas.h"

#include <spng.h>

#include "core/file.h"

enum { MAX_PNG_CHUNK_BYTES = 1 << 20 };

void vx_canvas_resize(vx_canvas *canvas, int width, int height) {
    VX_ASSERT(VX_MIN(width, height) >= 1 && VX_MAX(width, height) <= VX_CANVAS_MAX_SIDE);
    if (canvas->width == width && canvas->height == height)
        return;
    free(canvas->pixels);
    *canvas = (vx_canvas){width, height, vx_alloc((size_t)width * height, sizeof(uint32_t))};
}

void vx_canvas_free(vx_canvas *canvas) {
    free(canvas->pixels);
    *canvas = (vx_canvas){0};
}

static vx_err check(int status) {
    return status ? vx_fail(VX_ERR_INVALID, "bad PNG: %s", spng_strerror(status)) : VX_OK;
}

static vx_err decode(spng_ctx *decoder, vx_bytes png, int max_side, vx_canvas *canvas) {
    struct spng_ihdr header;
    VX_TRY(check(spng_set_chunk_limits(decoder, MAX_PNG_CHUNK_BYTES, MAX_PNG_CHUNK_BYTES)));
    VX_TRY(check(spng_set_png_buffer(decoder, png.data, png.size)));
    VX_TRY(check(spng_get_ihdr(decoder, &header)));
    if (VX_MAX(header.width, header.height) > (uint32_t)max_side)
        return vx_fail(VX_ERR_LIMIT, "the picture is %ux%u; a side may be %d at most", header.width,
                       header.height, max_side);
    vx_canvas_resize(canvas, (int)header.width, (int)header.height);
    const size_t count = (size_t)header.width * header.height;
    VX_TRY(check(
        spng_decode_image(decoder, canvas->pixels, count * 4, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS)));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgba = (const uint8_t *)&canvas->pixels[i];
        canvas->pixels[i] =
            (uint32_t)rgba[3] << 24 | (uint32_t)(rgba[0] << 16 | rgba[1] << 8 | rgba[2]);
    }
    return VX_OK;
}

vx_err vx_canvas_decode_png(vx_bytes png, int max_side, vx_canvas *canvas) {
    spng_ctx *decoder = spng_ctx_new(0);
    vx_err err = decode(decoder, png, max_side, canvas);
    spng_ctx_free(decoder);
    if (err)
        vx_canvas_free(canvas);
    return err;
}

static vx_err encode(spng_ctx *encoder, const vx_canvas *canvas, vx_bytes rgb, const char *path) {
    struct spng_ihdr header = {.width = (uint32_t)canvas->width,
                               .height = (uint32_t)canvas->height,
                               .bit_depth = 8,
                               .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
    VX_TRY(check(spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1)));
    VX_TRY(check(spng_set_ihdr(encoder, &header)));
    VX_TRY(
        check(spng_encode_image(encoder, rgb.data, rgb.size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE)));
    size_t size = 0;
    int status = 0;
    uint8_t *png = spng_get_png_buffer(encoder, &size, &status);
    vx_err err = status ? check(status) : vx_file_write(path, (vx_bytes){png, size}, 0666);
    free(png);
    return err;
}

vx_err vx_canvas_write_png(const vx_canvas *canvas, const char *path) {
    const size_t size = (size_t)canvas->width * canvas->height * 3;
    uint8_t *rgb = vx_alloc(size, 1);
    for (size_t i = 0; i < size; i++)
        rgb[i] = (uint8_t)(canvas->pixels[i / 3] >> (16 - i % 3 * 8));
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    vx_err err = encode(encoder, canvas, (vx_bytes){rgb, size}, path);
    spng_ctx_free(encoder);
    free(rgb);
    return err;
}

#include "view/render/canvas.h"

#include <spng.h>

#include "core/file.h"
#include "core/image.h"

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

void vx_canvas_enlarge(const vx_canvas *from, int factor, vx_canvas *to) {
    for (int y = 0; y < to->height; y++) {
        uint32_t *row = &to->pixels[(size_t)y * to->width];
        const uint32_t *source = &from->pixels[(size_t)(y / factor) * from->width];
        if (y % factor)
            memcpy(row, row - to->width, to->width * sizeof *row);
        for (int first = 0; y % factor == 0 && first < factor; first++)
            for (int x = first, column = 0; x < to->width; x += factor)
                row[x] = source[column++];
    }
}

static vx_err check(int status) {
    return status ? vx_fail(VX_ERR_INVALID, "bad PNG: %s", spng_strerror(status)) : VX_OK;
}

vx_err vx_canvas_decode_png(vx_bytes png, int max_side, vx_canvas *canvas) {
    vx_image image;
    vx_canvas_free(canvas);
    VX_TRY(vx_context(vx_image_decode("it", png, (uint32_t)max_side, &image), "bad PNG"));
    vx_canvas_resize(canvas, (int)image.width, (int)image.height);
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        const uint8_t *rgba = image.pixels + 4 * i;
        canvas->pixels[i] =
            (uint32_t)rgba[3] << 24 | (uint32_t)(rgba[0] << 16 | rgba[1] << 8 | rgba[2]);
    }
    free(image.pixels);
    return VX_OK;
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

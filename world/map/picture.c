#include "world/map/picture.h"

#include <spng.h>
#include <strings.h>

#include "core/image.h"

enum { MAX_TEXTURE_BYTES = 16 << 20, MAX_TEXTURE_SIDE = 2048 };

/* Weighted by opacity. */
static bool average(const vx_file *png, vx_colour *colour) {
    vx_image image;
    if (vx_image_decode(png->name, vx_file_bytes(png), MAX_TEXTURE_SIDE, &image))
        return false;
    uint64_t sums[3] = {0}, weight = 0;
    for (size_t at = 0; at < (size_t)image.width * image.height * 4; at += 4) {
        for (size_t i = 0; i < 3; i++)
            sums[i] += (uint64_t)image.pixels[at + i] * image.pixels[at + 3];
        weight += image.pixels[at + 3];
    }
    free(image.pixels);
    for (size_t i = 0; weight > 0 && i < 3; i++)
        colour->rgb[i] = (uint8_t)(sums[i] / weight);
    return weight > 0;
}

typedef struct search {
    const vx_vfs *vfs;
    const char *name;
    vx_colour *colour;
    bool found;
} search;

static vx_err try_texture(void *user, const char *path, const char *name) {
    search *self = user;
    vx_file png;
    if (self->found || strcasecmp(name, self->name) != 0 ||
        vx_vfs_read(self->vfs, path, MAX_TEXTURE_BYTES, &png))
        return VX_OK;
    self->found = average(&png, self->colour);
    vx_file_free(&png);
    return VX_OK;
}

vx_colour vx_block_colour(const vx_vfs *vfs, const vx_id *block, const vx_id *texture) {
    vx_colour colour;
    uint64_t hash = vx_key_string(block->text).low;
    for (int i = 0; i < 3; i++)
        colour.rgb[i] = (uint8_t)(80 + (hash >> 8 * i & 127));
    if (texture->text[0]) {
        char mod[VX_NAMESPACE_SIZE];
        vx_id_namespace(texture, mod);
        char *folder = vx_format("game/%s/textures", mod);
        (void)vx_vfs_walk(vfs, folder, ".png", try_texture,
                          &(search){.vfs = vfs, .name = vx_id_path(texture), .colour = &colour});
        free(folder);
    }
    return colour;
}

static int encode(spng_ctx *encoder, const vx_colour *cells, int side, int scale) {
    const size_t width = (size_t)side * (size_t)scale;
    struct spng_ihdr header = {.width = (uint32_t)width,
                               .height = (uint32_t)width,
                               .bit_depth = 8,
                               .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
    int status = spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1);
    if (!status) /* a live map encodes tiles all the time */
        status = spng_set_option(encoder, SPNG_IMG_COMPRESSION_LEVEL, 1);
    if (!status)
        status = spng_set_option(encoder, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP);
    if (!status)
        status = spng_set_ihdr(encoder, &header);
    if (!status)
        status = spng_encode_image(encoder, NULL, 0, SPNG_FMT_PNG,
                                   SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    vx_colour *row = vx_alloc(width, sizeof *row);
    for (size_t y = 0; y < width && !status; y++) {
        for (size_t x = 0; x < width; x++)
            row[x] = cells[y / (size_t)scale * (size_t)side + x / (size_t)scale];
        status = spng_encode_row(encoder, row, width * sizeof *row);
    }
    free(row);
    return status == SPNG_EOI ? 0 : status;
}

vx_err vx_picture_encode(const vx_colour *cells, int side, int scale, vx_writer *png) {
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    int status = encode(encoder, cells, side, scale);
    size_t size = 0;
    uint8_t *bytes = status ? NULL : spng_get_png_buffer(encoder, &size, &status);
    if (!status)
        vx_write_raw(png, bytes, size);
    free(bytes);
    spng_ctx_free(encoder);
    return status ? vx_fail(VX_ERR_IO, "cannot make a PNG: %s", spng_strerror(status)) : VX_OK;
}

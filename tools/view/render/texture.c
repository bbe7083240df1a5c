#include "view/render/texture.h"

/* Colours count by their alpha, so that what is cut out does not stain what is left. */
static uint32_t average(const uint32_t *corner, size_t side) {
    const uint32_t four[] = {corner[0], corner[1], corner[side], corner[side + 1]};
    uint32_t weights = 0, sums[3] = {0};
    for (int i = 0; i < 4; i++) {
        const uint32_t weight = (four[i] >> 24) + 1;
        weights += weight;
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += weight * (four[i] >> 8 * channel & 255);
    }
    /* Alpha rounds up, which keeps a thin frame for longer. */
    return (weights - 1) / 4 << 24 | sums[2] / weights << 16 | sums[1] / weights << 8 |
           sums[0] / weights;
}

vx_texture *vx_texture_create(const vx_canvas *picture) {
    vx_texture *texture = VX_NEW(vx_texture);
    texture->width = picture->width;
    texture->height = picture->height;
    while (texture->bits < VX_TEXTURE_MAX_BITS &&
           1 << texture->bits < VX_MAX(picture->width, picture->height))
        texture->bits++;
    const size_t finest = (size_t)1 << texture->bits;
    texture->texels = vx_alloc(2 * finest * finest, sizeof(uint32_t));
    texture->picture = (vx_canvas){(int)finest, (int)finest, texture->texels + finest * finest};
    for (size_t y = 0; y < finest; y++) {
        const uint32_t *row = picture->pixels + y * picture->height / finest * picture->width;
        for (size_t x = 0; x < finest; x++)
            texture->picture.pixels[y * finest + x] = row[x * picture->width / finest];
    }
    for (size_t side = finest / 2; side > 0; side /= 2) {
        const uint32_t *finer = texture->texels + 4 * side * side;
        for (size_t y = 0; y < side; y++)
            for (size_t x = 0; x < side; x++)
                texture->texels[(side + y) * side + x] =
                    average(finer + 4 * y * side + 2 * x, 2 * side);
    }
    return texture;
}

void vx_texture_destroy(vx_texture *texture) {
    if (texture)
        free(texture->texels);
    free(texture);
}

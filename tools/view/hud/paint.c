#include "view/hud/paint.h"

enum { GLYPH_WIDTH = 5, GLYPH_ROWS = 8, FIRST_GLYPH = ' ', UNKNOWN_GLYPH = 0x7f };

/* ASCII. A byte to a row, from the top; the last row is for tails. The last glyph is a box. */
static const uint64_t glyphs[] = {
    0x0000000000000000, 0x0404040404000400, 0x0a0a000000000000, 0x0a0a1f0a1f0a0a00, /* 0x20 */
    0x040f140e051e0400, 0x1919020408131300, 0x0814140815120d00, 0x0404000000000000, /* 0x24 */
    0x0204080808040200, 0x0804020202040800, 0x00150e1f0e150000, 0x0004041f04040000, /* 0x28 */
    0x0000000000040408, 0x0000000e00000000, 0x0000000000000400, 0x0102020408081000, /* 0x2c */
    0x0e11111511110e00, 0x040c140404041f00, 0x0e11010608101f00, 0x1e01010e01011e00, /* 0x30 */
    0x1111111f01010100, 0x1f10101e01011e00, 0x0e10101e11110e00, 0x1f01010204040400, /* 0x34 */
    0x0e11110e11110e00, 0x0e11110f01010e00, 0x0000040000040000, 0x0000040000040408, /* 0x38 */
    0x0002040804020000, 0x00001f001f000000, 0x0008040204080000, 0x0e11010604000400, /* 0x3c */
    0x0e11171517100e00, 0x040a11111f111100, 0x1e11111e11111e00, 0x0f10101010100f00, /* 0x40 */
    0x1e11111111111e00, 0x1f10101e10101f00, 0x1f10101e10101000, 0x0f10101311110f00, /* 0x44 */
    0x1111111f11111100, 0x1f04040404041f00, 0x0701010101110e00, 0x1111121c12111100, /* 0x48 */
    0x1010101010101f00, 0x111b151111111100, 0x1119191513131100, 0x0e11111111110e00, /* 0x4c */
    0x1e1111111e101000, 0x0e11111111150e01, 0x1e11111e11111100, 0x0f10100e01011e00, /* 0x50 */
    0x1f04040404040400, 0x1111111111110e00, 0x1111110a0a040400, 0x11111111151b1100, /* 0x54 */
    0x11110a040a111100, 0x11110a0404040400, 0x1f01020408101f00, 0x0e08080808080e00, /* 0x58 */
    0x1008080402020100, 0x0e02020202020e00, 0x040a110000000000, 0x000000000000001f, /* 0x5c */
    0x0804000000000000, 0x00000e010f110f00, 0x10101e1111111e00, 0x00000f1010100f00, /* 0x60 */
    0x01010f1111110f00, 0x00000e111f100f00, 0x07081e0808080800, 0x00000f11110f011e, /* 0x64 */
    0x10101e1111111100, 0x04000c0404040e00, 0x020006020202120c, 0x101011121c121100, /* 0x68 */
    0x0c04040404040300, 0x00001e1515151500, 0x00001e1111111100, 0x00000e1111110e00, /* 0x6c */
    0x00001e11111e1010, 0x00000f11110f0101, 0x0000171810101000, 0x00000f100e011e00, /* 0x70 */
    0x08081e0808080700, 0x0000111111110f00, 0x000011110a0a0400, 0x0000111515150a00, /* 0x74 */
    0x0000110a040a1100, 0x00001111110f011e, 0x00001f0204081f00, 0x0304041804040300, /* 0x78 */
    0x0404040404040404, 0x1804040304041800, 0x0000081502000000, 0x1f11111111111f00, /* 0x7c */
};

/* U+00C0 to U+00FF without their accents. */
static const char plain_latin[] =
    "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy";

static uint32_t blend(uint32_t under, uint32_t over) {
    uint32_t alpha = (over >> 24) + (over >> 31), rest = 256 - alpha;
    uint32_t red_blue = ((over & 0xff00ff) * alpha + (under & 0xff00ff) * rest) >> 8;
    uint32_t green = ((over & 0xff00) * alpha + (under & 0xff00) * rest) >> 8;
    return 0xff000000 | (red_blue & 0xff00ff) | (green & 0xff00);
}

void vx_paint_box(vx_canvas *canvas, int x, int y, int width, int height, uint32_t colour) {
    int right = VX_MIN(x + width, canvas->width), bottom = VX_MIN(y + height, canvas->height);
    for (int row = VX_MAX(y, 0); row < bottom; row++) {
        uint32_t *pixels = &canvas->pixels[(size_t)row * (size_t)canvas->width];
        for (int column = VX_MAX(x, 0); column < right; column++)
            pixels[column] = blend(pixels[column], colour);
    }
}

const char *vx_paint_skip(const char *text, int characters) {
    for (; *text && characters > 0; characters--)
        do
            text++;
        while ((*text & 0xc0) == 0x80);
    return text;
}

int vx_paint_length(const char *text) {
    int length = 0;
    for (; *text; text = vx_paint_skip(text, 1))
        length++;
    return length;
}

static uint64_t glyph_of(const char *character) {
    unsigned code = (uint8_t)*character;
    if (code == 0xc3)
        code = (uint8_t)plain_latin[character[1] & 0x3f];
    return glyphs[(code >= FIRST_GLYPH && code < UNKNOWN_GLYPH ? code : UNKNOWN_GLYPH) -
                  FIRST_GLYPH];
}

static void paint_glyph(vx_canvas *canvas, int x, int y, int scale, uint32_t colour,
                        uint64_t glyph) {
    for (int row = 0; row < GLYPH_ROWS; row++)
        for (int column = 0; column < GLYPH_WIDTH; column++)
            if (glyph >> (8 * (GLYPH_ROWS - 1 - row) + GLYPH_WIDTH - 1 - column) & 1)
                vx_paint_box(canvas, x + column * scale, y + row * scale, scale, scale, colour);
}

void vx_paint_text(vx_canvas *canvas, int x, int y, int scale, uint32_t colour, const char *text) {
    const int shadow = (scale + 1) / 2;
    for (; *text && x < canvas->width;
         text = vx_paint_skip(text, 1), x += VX_LETTER_WIDTH * scale) {
        paint_glyph(canvas, x + shadow, y + shadow, scale, colour & 0xff000000, glyph_of(text));
        paint_glyph(canvas, x, y, scale, colour, glyph_of(text));
    }
}

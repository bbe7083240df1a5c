#include "view/render/signs.h"

#include "client/faces.h"
#include "world/blocks/world.h"

#define MARGIN 0.88f /* of the face, that the text may cover */
#define LEAST_LIGHT 0.3f

/* In pixels: a whole face, and the sizes of text on it. */
enum { SIDE = 1 << VX_TEXTURE_MAX_BITS, LARGEST = 44, SMALLEST = 12, BOLD_ALPHA = 40 };

typedef struct sign {
    vx_texture *texture;
    uint64_t frame; /* in which it was last drawn */
} sign;

static void discard(sign *made) {
    vx_texture_destroy(made->texture);
    free(made);
}

void vx_signs_free(vx_signs *signs) {
    VX_MAP_EACH (entry, &signs->made)
        discard(entry->value);
    vx_map_free(&signs->made);
}

/* The text is as large as fits in the middle `width` x `height` of the texture. */
static vx_texture *letter(vx_font *font, const char *text, int width, int height) {
    vx_text_style style = {LARGEST, VX_MAX(width, 1), 0, VX_ALIGN_CENTRE};
    while (style.size > SMALLEST && vx_font_measure(font, text, style)->height > height)
        style.size = style.size * 5 / 6;
    const vx_lettering *made = vx_font_render(font, text, style);
    const int columns = made->width + 2 * made->margin, rows = made->height + 2 * made->margin;
    const int left = (columns - SIDE) / 2,
              top = (VX_MIN(rows, height + 2 * made->margin) - SIDE) / 2;
    vx_canvas picture = {0};
    vx_canvas_resize(&picture, SIDE, SIDE);
    for (int y = VX_MAX(-top, 0); y < VX_MIN(rows - top, (SIDE + height) / 2); y++)
        for (int x = VX_MAX(-left, 0); x < VX_MIN(columns - left, SIDE); x++)
            picture.pixels[y * SIDE + x] =
                (uint32_t)made->coverage[(y + top) * columns + x + left] << 24 | 0xffffff;
    vx_texture *texture = vx_texture_create(&picture);
    vx_canvas_free(&picture);
    /* Under half alpha is a hole, so strokes would break up in the smaller levels. */
    for (size_t i = 0; i < 2 * (size_t)SIDE * SIDE; i++)
        texture->texels[i] = VX_MIN((texture->texels[i] >> 24) + BOLD_ALPHA, 255U) << 24 | 0xffffff;
    return texture;
}

/* Makes room by dropping one that the last frame did not show. */
static bool has_room(vx_signs *signs) {
    if (signs->made.count < VX_MAX_SIGNS)
        return true;
    VX_MAP_EACH (entry, &signs->made)
        if (((sign *)entry->value)->frame + 1 < signs->frame) {
            discard(vx_map_remove(&signs->made, entry->key));
            return true;
        }
    return false;
}

/* The board of a sign, and not its post. */
static const vx_shape_box *largest_face(const vx_shape *shape, vx_side side) {
    const int first = ((int)side / 2 + 1) % 3, second = (first + 1) % 3;
    const vx_shape_box *best = NULL;
    int most = 0;
    for (const vx_shape_box *box = shape->boxes; box < shape->boxes + shape->count; box++) {
        const int area =
            (box->max[first] - box->min[first]) * (box->max[second] - box->min[second]);
        if (area > most) {
            most = area;
            best = box;
        }
    }
    return best;
}

void vx_signs_draw(vx_signs *signs, const vx_drawing *drawing) {
    static const vx_shape_box cube = {{0, 0, 0}, {VX_SHAPE_GRID, VX_SHAPE_GRID, VX_SHAPE_GRID}};
    const vx_world *world = vx_client_world(drawing->client);
    const vx_client_block_text *text;
    int allowance = VX_SIGNS_A_FRAME;
    signs->frame++;
    for (size_t cursor = 0; (text = vx_client_next_block_text(drawing->client, &cursor));) {
        const vx_ivec3 at = vx_i3(text->at[0], text->at[1], text->at[2]);
        const vx_vec3 offset = vx_pos_delta(drawing->vantage.eye, vx_pos_of_block(at));
        vx_block block;
        if (vx_v3_length(offset) > VX_SIGN_RANGE || !vx_world_block(world, at, &block) ||
            !vx_raster_may_show(drawing->raster, offset, vx_v3_add(offset, vx_v3(1, 1, 1))))
            continue;
        const vx_shape_box *box = largest_face(vx_block_shape(world->types, block), text->side);
        vx_plate plate = vx_drawing_face(drawing, at, box ? box : &cube, text->side);
        const int width = (int)(2 * MARGIN * SIDE * vx_v3_length(plate.right));
        const int height = (int)(2 * MARGIN * SIDE * vx_v3_length(plate.up));
        vx_key key = vx_key_string(text->text);
        key.high ^= (uint64_t)(width << 16 | height);
        sign *made = vx_map_get(&signs->made, key);
        if (!made && (allowance-- <= 0 || !has_room(signs)))
            continue;
        if (!made) {
            made = VX_NEW(sign);
            made->texture = letter(signs->font, text->text, width, height);
            vx_map_put(&signs->made, key, made);
        }
        made->frame = signs->frame;
        plate.right = vx_v3_scale(vx_v3_unit(plate.right), 0.5f);
        plate.up = vx_v3_scale(vx_v3_unit(plate.up), 0.5f);
        plate.texture = made->texture;
        plate.tint = text->colour;
        plate.glows = true;
        plate.light = fmaxf(vx_drawing_light(drawing, vx_i3_add(at, vx_side_normal(text->side))),
                            LEAST_LIGHT);
        vx_drawing_plate(drawing, &plate);
    }
}

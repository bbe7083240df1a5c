#include "view/render/font.h"

#include <pango/pangoft2.h>

#include "core/map.h"

enum { ENTRY_BYTES = 256 }; /* charged for each lettering beyond its pixels */

struct vx_font {
    PangoLayout *layout;
    PangoFontDescription *face;
    vx_map letterings; /* by text and style */
    size_t bytes;
};

/* The sanitizers ask for these. They cannot follow fontconfig's offsets or GLib's locks. */
#pragma GCC visibility push(default)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);
const char *__tsan_default_options(void);
#pragma GCC visibility pop

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig.so\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}

const char *__tsan_default_options(void) {
    return "ignore_noninstrumented_modules=1";
}

vx_err vx_font_open(const char *family, vx_font **font) {
    const FcFontSet *installed = FcConfigGetFonts(NULL, FcSetSystem);
    if (!installed || !installed->nfont)
        return vx_fail(VX_ERR_NOT_FOUND, "no font is installed; install fonts-dejavu-core");
    PangoFontMap *fonts = pango_ft2_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    *font = VX_NEW(vx_font);
    (*font)->layout = pango_layout_new(context);
    (*font)->face = pango_font_description_new();
    pango_font_description_set_family((*font)->face, family);
    pango_layout_set_wrap((*font)->layout, PANGO_WRAP_WORD_CHAR);
    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    pango_layout_set_attributes((*font)->layout, attributes);
    pango_attr_list_unref(attributes);
    g_object_unref(context);
    g_object_unref(fonts);
    return VX_OK;
}

static void forget_letterings(vx_font *font) {
    VX_MAP_EACH (entry, &font->letterings) {
        free(((vx_lettering *)entry->value)->coverage);
        free(entry->value);
    }
    vx_map_free(&font->letterings);
    font->bytes = 0;
}

void vx_font_close(vx_font *font) {
    if (!font)
        return;
    forget_letterings(font);
    g_object_unref(font->layout);
    pango_font_description_free(font->face);
    free(font);
}

/* Returns what the text covers. */
static PangoRectangle lay_out(vx_font *font, const char *text, vx_text_style style) {
    static const PangoAlignment alignments[] = {PANGO_ALIGN_LEFT, PANGO_ALIGN_CENTER,
                                                PANGO_ALIGN_RIGHT};
    PangoLayout *layout = font->layout;
    pango_font_description_set_absolute_size(font->face, style.size * PANGO_SCALE);
    pango_layout_set_font_description(layout, font->face);
    pango_layout_set_width(layout, style.width > 0 ? style.width * PANGO_SCALE : -1);
    pango_layout_set_height(layout, style.height > 0 ? style.height * PANGO_SCALE : -1);
    pango_layout_set_ellipsize(layout,
                               style.height > 0 ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE);
    pango_layout_set_alignment(layout, alignments[style.align]);
    char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_text(layout, valid, -1);
    g_free(valid);
    PangoRectangle covered;
    pango_layout_get_pixel_extents(layout, NULL, &covered);
    return covered;
}

static vx_lettering *find(vx_font *font, const char *text, vx_text_style style) {
    vx_key key = vx_key_string(text);
    key.high ^= vx_key_bytes(&style, sizeof style).high;
    if (font->bytes > VX_MAX_LETTERING_BYTES)
        forget_letterings(font);
    vx_lettering *made = vx_map_get(&font->letterings, key);
    if (made)
        return made;
    const PangoRectangle covered = lay_out(font, text, style);
    made = VX_NEW(vx_lettering);
    made->width = VX_CLAMP(covered.width, 0, VX_MAX_LETTERING_SIDE);
    made->height = VX_CLAMP(covered.height, 0, VX_MAX_LETTERING_SIDE);
    made->margin = style.size / 8 + 1;
    vx_map_put(&font->letterings, key, made);
    font->bytes += ENTRY_BYTES;
    return made;
}

const vx_lettering *vx_font_measure(vx_font *font, const char *text, vx_text_style style) {
    return find(font, text, style);
}

const vx_lettering *vx_font_render(vx_font *font, const char *text, vx_text_style style) {
    vx_lettering *made = find(font, text, style);
    if (made->coverage)
        return made;
    const PangoRectangle covered = lay_out(font, text, style);
    const int columns = made->width + 2 * made->margin, rows = made->height + 2 * made->margin;
    made->coverage = vx_alloc((size_t)columns, (size_t)rows);
    FT_Bitmap bitmap = {.rows = (unsigned)rows,
                        .width = (unsigned)columns,
                        .pitch = columns,
                        .buffer = made->coverage,
                        .num_grays = 256,
                        .pixel_mode = FT_PIXEL_MODE_GRAY};
    pango_ft2_render_layout(&bitmap, font->layout, made->margin - covered.x,
                            made->margin - covered.y);
    font->bytes += (size_t)columns * rows;
    return made;
}

void vx_font_caret(vx_font *font, const char *text, vx_text_style style, size_t index, int *x,
                   int *y) {
    const PangoRectangle covered = lay_out(font, text, style);
    PangoRectangle caret;
    pango_layout_get_cursor_pos(font->layout, (int)index, &caret, NULL);
    *x = PANGO_PIXELS(caret.x) - covered.x;
    *y = PANGO_PIXELS(caret.y) - covered.y;
}

size_t vx_font_index_at(vx_font *font, const char *text, vx_text_style style, int x, int y) {
    const PangoRectangle covered = lay_out(font, text, style);
    int index, after;
    pango_layout_xy_to_index(font->layout, (x + covered.x) * PANGO_SCALE,
                             (y + covered.y) * PANGO_SCALE, &index, &after);
    return (size_t)(g_utf8_offset_to_pointer(text + index, after) - text);
}

/* A phrase is a byte that gives its kind, or for a translated one its depth, and then its fields.
 */
#include "server/assets/phrase.h"

#include "core/number.h"
#include "core/text.h"

enum { PLAIN, NUMBER, TRANSLATED };

/* Texts keep their NUL, so that they are read in place. */
static void write_text(vx_writer *out, const char *text) {
    vx_write_blob(out, (vx_bytes){(const uint8_t *)text, strlen(text) + 1});
}

static const char *read_text(vx_reader *reader) {
    return (const char *)vx_read_blob(reader, SIZE_MAX).data;
}

void vx_write_plain_phrase(vx_writer *out, const char *text) {
    vx_write_u8(out, PLAIN);
    write_text(out, text);
}

void vx_write_number_phrase(vx_writer *out, double number) {
    vx_write_u8(out, NUMBER);
    vx_write_f64(out, number);
}

vx_err vx_write_translated_phrase(vx_writer *out, const char *mod, const char *source,
                                  vx_bytes values) {
    unsigned kind = TRANSLATED, count = 0;
    for (vx_reader reader = vx_reader_of(values); vx_reader_left(&reader); count++) {
        vx_read_blob(&reader, SIZE_MAX);
        const unsigned inner = vx_read_blob(&reader, SIZE_MAX).data[0];
        kind = VX_MAX(kind, inner + 1);
    }
    VX_ASSERT(count <= VX_MAX_PHRASE_VALUES);
    if (kind >= TRANSLATED + VX_MAX_PHRASE_DEPTH)
        return vx_fail(VX_ERR_LIMIT, "texts are nested more than %d deep", VX_MAX_PHRASE_DEPTH);
    const size_t start = out->size;
    vx_write_u8(out, (uint8_t)kind);
    write_text(out, mod);
    write_text(out, source);
    vx_write_raw(out, values.data, values.size);
    if (out->size - start > VX_MAX_PHRASE_BYTES)
        return vx_fail(VX_ERR_LIMIT, "the text and its values are over %d bytes",
                       VX_MAX_PHRASE_BYTES);
    return VX_OK;
}

/* ---- Rendering ---- */

typedef struct rendering {
    const vx_locales *locales;
    const char *language;
    size_t capacity; /* no part needs to be longer than the whole */
} rendering;

typedef struct value {
    vx_bytes name;
    vx_writer text;
} value;

static void append(const rendering *work, vx_writer *out, const void *text, size_t size) {
    vx_write_raw(out, text, VX_MIN(size, work->capacity - out->size));
}

/* What a value holds is never searched for placeholders. */
static void fill_in(const rendering *work, const char *text, const value *values, size_t count,
                    vx_writer *out) {
    size_t size;
    for (const char *found; (found = vx_placeholder_find(text, &size)); text = found + size) {
        const vx_bytes name = {(const uint8_t *)found + 1, size - 2};
        vx_bytes filling = {(const uint8_t *)found, size};
        for (size_t i = 0; i < count; i++)
            if (vx_bytes_equal(values[i].name, name))
                filling = vx_writer_bytes(&values[i].text);
        append(work, out, text, (size_t)(found - text));
        append(work, out, filling.data, filling.size);
    }
    append(work, out, text, strlen(text));
}

/* Each value is rendered once, however often it is used, so the work grows only with the size. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static void render(const rendering *work, vx_bytes phrase, vx_writer *out) {
    vx_reader reader = vx_reader_of(phrase);
    const uint8_t kind = vx_read_u8(&reader);
    if (kind < TRANSLATED) {
        const vx_number_text digits = kind == NUMBER
                                          ? vx_number_format(vx_read_f64(&reader) + 0.0, false)
                                          : (vx_number_text){0};
        const char *text = kind == NUMBER ? digits.text : read_text(&reader);
        append(work, out, text, strlen(text));
        return;
    }
    const char *mod = read_text(&reader), *text = read_text(&reader);
    value values[VX_MAX_PHRASE_VALUES];
    size_t count = 0;
    double number = 0; /* chooses the plural form: `count`, or else the first */
    bool has_number = false;
    for (; vx_reader_left(&reader); count++) {
        values[count] = (value){.name = vx_read_blob(&reader, SIZE_MAX)};
        vx_reader inner = vx_reader_of(vx_read_blob(&reader, SIZE_MAX));
        render(work, (vx_bytes){inner.data, inner.size}, &values[count].text);
        if (vx_read_u8(&inner) == NUMBER &&
            (!has_number || vx_bytes_equal(values[count].name, vx_text_bytes("count")))) {
            number = vx_read_f64(&inner);
            has_number = true;
        }
    }
    if (work->locales)
        text = vx_translate_plural(work->locales, mod, text, work->language,
                                   has_number ? &number : NULL);
    fill_in(work, text, values, count, out);
    for (size_t i = 0; i < count; i++)
        vx_writer_free(&values[i].text);
}

void vx_phrase_render(const vx_locales *locales, vx_bytes phrase, const char *language, char *out,
                      size_t capacity) {
    vx_writer text = {0};
    render(&(rendering){locales, language, capacity}, phrase, &text);
    vx_write_u8(&text, 0);
    vx_text_copy(out, capacity, (const char *)text.data);
    vx_writer_free(&text);
}

void vx_phrase_show(const vx_locales *locales, vx_bytes phrase, const char *language, bool lines,
                    char *out, size_t capacity) {
    char *text = vx_alloc(capacity, 1);
    vx_phrase_render(locales, phrase, language, text, capacity);
    size_t size = 0;
    for (char *rest = text; rest && size + 1 < capacity;) {
        vx_text_escape(out + size, capacity - size, strsep(&rest, lines ? "\n" : ""));
        size += strlen(out + size);
        if (rest && size + 1 < capacity)
            out[size++] = '\n';
    }
    out[size] = '\0';
    free(text);
}

#include "core/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>

enum {
    MAX_COMPARED = 96, /* bytes of a word that count towards its distance */
    MAX_SPAN_DEPTH = 8,
};

/* The size of the valid character that starts `text`, or 0. */
static size_t read_character(const char *text, size_t size, uint32_t *code) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    size_t length = 2 + (size_t)(*code >= 0xe0) + (size_t)(*code >= 0xf0);
    if (*code < 0xc0 || *code > 0xf4 || length > size)
        return 0;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < lowest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* The size of the printable character that starts a terminated `text`, or 0. */
static size_t printable_size(const char *text) {
    static const uint32_t hidden[][2] = {
        {0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
    uint32_t code;
    size_t size = read_character(text, strnlen(text, 4), &code);
    for (size_t i = 0; i < VX_COUNT(hidden); i++)
        if (code >= hidden[i][0] && code <= hidden[i][1])
            return 0;
    return size;
}

static size_t utf8_prefix_size(const char *text, size_t size) {
    size_t at = 0;
    for (size_t step = 1; at < size && step; at += step) {
        uint32_t code;
        step = read_character(text + at, size - at, &code);
    }
    return at;
}

bool vx_text_is_utf8(const char *text, size_t size) {
    return utf8_prefix_size(text, size) == size;
}

/* The character that ends the right-to-left or left-to-right span which `code` starts, or 0. */
static uint32_t span_end(uint32_t code) {
    if (code == 0x202a || code == 0x202b)
        return 0x202c;
    return code >= 0x2066 && code <= 0x2068 ? 0x2069 : 0;
}

bool vx_text_is_printable(const char *text) {
    uint32_t awaited[MAX_SPAN_DEPTH];
    size_t depth = 0;
    for (size_t size; *text; text += size) {
        if ((size = printable_size(text)))
            continue;
        uint32_t code;
        size = read_character(text, strnlen(text, 4), &code);
        if (size && span_end(code) && depth < MAX_SPAN_DEPTH)
            awaited[depth++] = span_end(code);
        else if (!size || !depth || awaited[--depth] != code)
            return false;
    }
    return depth == 0;
}

char *vx_text_escape(char *out, size_t capacity, const char *text) {
    VX_ASSERT(capacity > 0);
    /* Embeddings and isolates are printable only as part of a whole text that closes them. */
    if (strnlen(text, capacity) < capacity && vx_text_is_printable(text))
        return memmove(out, text, strlen(text) + 1);
    size_t at = 0;
    while (*text) {
        size_t size = printable_size(text);
        size_t spelled = size ? size : strlen("\\xNN");
        if (at + spelled >= capacity)
            break;
        if (size)
            memcpy(out + at, text, size);
        else
            snprintf(out + at, capacity - at, "\\x%02x", (uint8_t)*text);
        at += spelled;
        text += size ? size : 1;
    }
    out[at] = '\0';
    return out;
}

void vx_text_copy(char *out, size_t capacity, const char *text) {
    VX_ASSERT(capacity > 0);
    size_t size = strnlen(text, capacity - 1);
    while (size > 0 && ((uint8_t)text[size] & 0xc0) == 0x80)
        size--;
    memmove(out, text, size);
    out[size] = '\0';
}

void vx_text_fold(char *text) {
    for (; *text; text++)
        *text = (char)tolower((uint8_t)*text);
}

char *vx_text_trim(char *text) {
    while (isspace((uint8_t)*text))
        text++;
    size_t size = strlen(text);
    while (size > 0 && isspace((uint8_t)text[size - 1]))
        size--;
    text[size] = '\0';
    return text;
}

static bool starts_with(vx_bytes bytes, const char *mark) {
    return bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
}

/* Appends as much as is valid, and says whether that was all. */
static bool convert_utf16(vx_bytes file, char *out, size_t capacity, size_t *size) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)file.data;
    size_t room = capacity;
    iconv(converter, &in, &file.size, &out, &room);
    iconv_close(converter);
    *size = capacity - room;
    return file.size == 0;
}

/* In place; returns the number of the last line. */
static int unify_line_ends(char *text) {
    int line = 1;
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] == '\r' && in[1] == '\n')
            continue;
        *out = (char)(*in == '\r' ? '\n' : *in);
        line += *out++ == '\n';
    }
    *out = '\0';
    return line;
}

vx_err vx_text_decode(const char *name, vx_bytes file, char **text) {
    static const char bom[] = "\xef\xbb\xbf";
    bool utf16 = starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff");
    size_t capacity = utf16 ? file.size * 2 : file.size;
    char *out = vx_alloc(capacity + 1, 1);
    size_t size = 0;
    bool whole = true;
    if (utf16) {
        whole = convert_utf16(file, out, capacity, &size);
    } else if (file.size) {
        size_t skipped = starts_with(file, bom) ? strlen(bom) : 0;
        size = file.size - skipped;
        memcpy(out, file.data + skipped, size);
    }
    size_t valid = utf8_prefix_size(out, strlen(out));
    out[valid] = '\0';
    int line = unify_line_ends(out);
    if (!whole || valid < size) {
        free(out);
        return vx_fail(VX_ERR_INVALID, "%s:%d: this is not UTF-8 text; save the file as UTF-8",
                       name, line);
    }
    *text = out;
    return VX_OK;
}

char *vx_text_list(char *out, size_t capacity, const char *const *words) {
    size_t at = 0;
    out[0] = '\0';
    for (size_t i = 0; words[i] && at < capacity; i++) {
        const char *joint = words[i + 1] ? ", " : " or ";
        at += (size_t)snprintf(out + at, capacity - at, "%s%s", i ? joint : "", words[i]);
    }
    return out;
}

static bool same_letter(char a, char b) {
    return tolower((uint8_t)a) == tolower((uint8_t)b);
}

/* How many letters must be added, dropped, replaced or swapped with a neighbour. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_size = strnlen(a, MAX_COMPARED);
    size_t b_size = strnlen(b, MAX_COMPARED);
    size_t rows[3][MAX_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b_size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = VX_MIN(replaced, VX_MIN(row[j - 1], above[j]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = VX_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

void vx_nearest_offer(vx_nearest *nearest, const char *candidate) {
    size_t distance = edit_distance(nearest->word, candidate);
    /* A word that was only shortened is as good as one with two slips. */
    if (strlen(nearest->word) >= 3 && strcasestr(candidate, nearest->word))
        distance = VX_MIN(distance, 2);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

/* Unquotes and terminates the word at `*cursor`, and moves past it. */
static vx_err take_word(char **cursor) {
    char *in = *cursor;
    char *out = in;
    bool quoted = false;
    for (; *in && (quoted || !isspace((uint8_t)*in)); in++) {
        if (*in == '"') {
            quoted = !quoted;
            continue;
        }
        if (quoted && in[0] == '\\' && in[1])
            in++;
        *out++ = *in;
    }
    *cursor = *in ? in + 1 : in;
    *out = '\0';
    return quoted ? vx_fail(VX_ERR_INVALID, "a double quote is not closed") : VX_OK;
}

vx_err vx_text_split(char *line, char **words, size_t max_words, size_t *count) {
    for (*count = 0;;) {
        while (isspace((uint8_t)*line))
            line++;
        if (!*line)
            return VX_OK;
        if (*count == max_words)
            return vx_fail(VX_ERR_LIMIT, "more than %zu words", max_words);
        words[(*count)++] = line;
        VX_TRY(take_word(&line));
    }
}

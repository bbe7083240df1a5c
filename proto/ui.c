#include "proto/ui.h"

#include <ctype.h>

#include "core/text.h"

uint32_t vx_count_lines(vx_bytes text) {
    uint32_t count = 1;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

static bool lines_are_printable(vx_bytes text) {
    char *copy = vx_format("%.*s", (int)text.size, text.size ? (const char *)text.data : "");
    bool printable = strlen(copy) == text.size;
    for (char *rest = copy; printable && rest;)
        printable = vx_text_is_printable(strsep(&rest, "\n"));
    free(copy);
    return printable;
}

vx_err vx_check_field_text(vx_bytes text, uint32_t max_characters, uint32_t max_lines) {
    const size_t lines = vx_count_lines(text);
    size_t characters = 0;
    for (size_t i = 0; i < text.size; i++)
        characters += (text.data[i] & 0xc0) != 0x80;
    if (characters > max_characters)
        return vx_fail(VX_ERR_LIMIT, "the text has %zu characters; the limit is %u", characters,
                       max_characters);
    if (lines > max_lines)
        return vx_fail(VX_ERR_LIMIT, "the text has %zu lines; the limit is %u", lines, max_lines);
    if (!lines_are_printable(text))
        return vx_fail(VX_ERR_INVALID, "the text has control characters or is not UTF-8");
    return VX_OK;
}

static bool within(float value, float max) {
    return value >= 0 && value <= max;
}

vx_err vx_check_particles(const vx_particles_packet *particles) {
    bool valid = particles->count && within(particles->size, VX_MAX_PARTICLE_SIZE) &&
                 within(particles->spread, VX_MAX_PARTICLE_SPREAD) &&
                 within(particles->speed, VX_MAX_PARTICLE_SPEED) &&
                 within(particles->seconds, VX_MAX_PARTICLE_SECONDS);
    for (int axis = 0; axis < 3; axis++)
        valid &= within(fabsf(particles->velocity.v[axis]), VX_MAX_PARTICLE_SPEED);
    return valid ? VX_OK : vx_fail(VX_ERR_INVALID, "a number is outside its limits");
}

bool vx_is_key_name(const char *key) {
    static const char *const long_names[] = {"f1", "f2", "f3",  "f4",  "f5",  "f6", "f7",
                                             "f8", "f9", "f10", "f11", "f12", "tab"};
    for (size_t i = 0; i < VX_COUNT(long_names); i++)
        if (strcmp(key, long_names[i]) == 0)
            return true;
    return key[0] && !key[1] && strchr("abcdefghijklmnopqrstuvwxyz0123456789", key[0]);
}

/* A region is in capitals, and a script such as Hant begins with one. */
static bool tidy_part(char *part, size_t size, bool first) {
    enum { LONGEST_PART = 8 };
    for (size_t i = 0; i < size; i++) {
        const int letter = (uint8_t)part[i];
        if (letter > 0x7f || !(first ? isalpha(letter) : isalnum(letter)))
            return false;
        const bool capital = !first && (size == 2 || (size == 4 && i == 0));
        part[i] = (char)(capital ? toupper(letter) : tolower(letter));
    }
    return first ? size == 2 || size == 3 : size >= 1 && size <= LONGEST_PART;
}

vx_err vx_language_parse(const char *text, vx_language *language) {
    const size_t size = strcspn(text, ".@");
    *language = (vx_language){0};
    bool valid = size <= VX_MAX_LANGUAGE;
    if (valid)
        memcpy(language->tag, text, size);
    for (char *part = language->tag; valid; *part++ = '-') {
        const size_t length = strcspn(part, "-_");
        valid = tidy_part(part, length, part == language->tag);
        part += length;
        if (valid && !*part)
            return VX_OK;
    }
    *language = (vx_language){0};
    return vx_fail(VX_ERR_INVALID, "\"%.40s\" is no language; use a code such as de or pt-BR",
                   text);
}

void vx_language_widen(vx_language *language) {
    char *last = strrchr(language->tag, '-');
    *(last ? last : language->tag) = '\0';
}

/* Numbers and words from text. */
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "core/number.h"
#include "core/text.h"

static const char *skip_spaces(const char *text) {
    while (isspace((uint8_t)*text))
        text++;
    return text;
}

vx_err vx_parse_int(const char *text, int64_t min, int64_t max, int64_t *value) {
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    bool whole = end != text && !*skip_spaces(end);
    if (whole && !errno && number >= min && number <= max) {
        *value = number;
        return VX_OK;
    }
    return vx_fail(VX_ERR_INVALID, "\"%.64s\" is %s; use %" PRId64 " to %" PRId64, text,
                   whole ? "out of range" : "not a whole number", min, max);
}

vx_err vx_parse_float(const char *text, double min, double max, double *value) {
    char *end;
    double number = strtod(text, &end);
    bool valid = end != text && !*skip_spaces(end) && isfinite(number) && !strpbrk(text, "xX");
    if (valid && number >= min && number <= max) {
        *value = number;
        return VX_OK;
    }
    if (min <= -DBL_MAX && max >= DBL_MAX)
        return vx_fail(VX_ERR_INVALID, "\"%.64s\" is not a number such as 2.5", text);
    return vx_fail(VX_ERR_INVALID, "\"%.64s\" is %s; use %s to %s", text,
                   valid ? "out of range" : "not a number such as 2.5", VX_NUMBER(min),
                   VX_NUMBER(max));
}

static int find_word(const char *text, const char *const *words) {
    text = skip_spaces(text);
    for (int i = 0; words[i]; i++) {
        size_t size = strlen(words[i]);
        if (strncasecmp(text, words[i], size) == 0 && !*skip_spaces(text + size))
            return i;
    }
    return -1;
}

vx_err vx_parse_bool(const char *text, bool *value) {
    static const char *const pairs[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int found = find_word(text, pairs);
    if (found < 0)
        return vx_fail(VX_ERR_INVALID, "\"%.64s\" is not true or false", text);
    *value = found % 2;
    return VX_OK;
}

vx_err vx_parse_word(const char *text, const char *const *words, int *index) {
    int found = find_word(text, words);
    if (found < 0) {
        char list[VX_ERROR_MESSAGE_SIZE / 2];
        return vx_fail(VX_ERR_INVALID, "\"%.64s\" is not a choice; use %s", text,
                       vx_text_list(list, sizeof list, words));
    }
    *index = found;
    return VX_OK;
}

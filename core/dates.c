#include "core/dates.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

enum { MAX_DURATION_DAYS = 36500 };
#define MAX_DURATION_MS (MAX_DURATION_DAYS * VX_MS_PER_DAY)
#define LAST_DATE_MS INT64_C(253402300799000) /* of the year 9999 */
#define MS_PER_HOUR INT64_C(3600000)
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Whether the `length` letters at `word` are one of `list`, which has a space after each. */
static bool is_among(const char *word, size_t length, const char *list) {
    for (; *list; list += strcspn(list, " ") + 1)
        if (strcspn(list, " ") == length && strncasecmp(list, word, length) == 0)
            return true;
    return false;
}

/* 0 if it is no unit. */
static int64_t ms_of_unit(const char *word, size_t length) {
    static const struct {
        const char *names;
        int64_t ms;
    } units[] = {
        {"s sec secs second seconds ", 1000},         {"m min mins minute minutes ", 60000},
        {"h hr hrs hour hours ", MS_PER_HOUR},        {"d day days ", VX_MS_PER_DAY},
        {"w wk wks week weeks ", 7 * VX_MS_PER_DAY},  {"mo mos month months ", 30 * VX_MS_PER_DAY},
        {"y yr yrs year years ", 365 * VX_MS_PER_DAY}};
    for (size_t i = 0; i < VX_COUNT(units); i++)
        if (is_among(word, length, units[i].names))
            return units[i].ms;
    return 0;
}

vx_err vx_parse_duration(const char *text, int64_t *ms) {
    int64_t total = 0, previous = 0;
    const char *at = text;
    do {
        const size_t digits = strspn(at, DIGITS);
        const char *unit = at + digits + strspn(at + digits, " ");
        const size_t letters = strspn(unit, LETTERS);
        const int64_t each = ms_of_unit(unit, letters);
        if (!digits || !each)
            return vx_fail(
                VX_ERR_INVALID,
                "\"%.64s\" is not a length of time such as 90s, 15m, 2h, 7d, 4w, 6mo or 1y", text);
        if (letters == 1 && *unit == 'M' && previous != MS_PER_HOUR)
            return vx_fail(VX_ERR_INVALID,
                           "the M of \"%.64s\" could be minutes or months; write m or mo", text);
        const int64_t count = strtoll(at, NULL, 10);
        if (count > (MAX_DURATION_MS - total) / each)
            return vx_fail(VX_ERR_INVALID, "\"%.64s\" is more than a hundred years", text);
        total += count * each;
        previous = each;
        at = unit + letters + strspn(unit + letters, " ");
    } while (*at);
    *ms = total;
    return VX_OK;
}

const char *vx_find_duration(const char *text) {
    static const char amounts[] = "a an one two three four five six seven eight nine ten eleven "
                                  "twelve fourteen fifteen twenty thirty sixty ninety few couple "
                                  "several half next ";
    static const char ends[] = "until till til tomorrow tonight fortnight temp temporary "
                               "temporarily ";
    const char *amount = NULL; /* the word before, if it is one */
    bool first = true;
    for (const char *at = text; *(at += strcspn(at, DIGITS LETTERS)); first = false) {
        const size_t digits = strspn(at, DIGITS), length = digits ? digits : strspn(at, LETTERS);
        const bool in_figures = amount && isdigit((uint8_t)*amount);
        /* As in "a second offence". */
        const bool is_ordinal = !in_figures && is_among(at, length, "second ");
        if (ms_of_unit(at, length) && !is_ordinal && (in_figures || length > 2) &&
            (amount || first))
            return amount ? amount : at;
        if (is_among(at, length, ends))
            return at;
        /* Digits within a name, as in "r2d2", are no amount. */
        const bool starts_word = at == text || !isalnum((uint8_t)at[-1]);
        amount = starts_word && (digits || is_among(at, length, amounts)) ? at : NULL;
        at += length;
    }
    return NULL;
}

const char *vx_date_text(int64_t unix_ms, char text[VX_DATE_TEXT_SIZE]) {
    const time_t seconds = (time_t)(VX_CLAMP(unix_ms, 0, LAST_DATE_MS) / 1000);
    struct tm utc;
    strftime(text, VX_DATE_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    return text;
}

#include "core/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { MIN_PLAIN_EXPONENT = -6, MAX_PLAIN_EXPONENT = 20 };

/* As D.DDDe+XX. */
static vx_number_text shortest(double number, bool single) {
    vx_number_text out;
    const bool subnormal = fabs(number) < (single ? FLT_MIN : DBL_MIN);
    for (int digits = subnormal ? 1 : single ? FLT_DIG : DBL_DIG;; digits++) {
        snprintf(out.text, sizeof out.text, "%.*e", digits - 1, number);
        const double read = strtod(out.text, NULL);
        if (digits == DBL_DECIMAL_DIG || (single ? (float)read == (float)number : read == number))
            return out;
    }
}

vx_number_text vx_number_format(double number, bool single) {
    static const char zeroes[] = "00000000000000000000";
    vx_number_text out;
    const char *sign = signbit(number) ? "-" : "";
    if (!isfinite(number)) {
        snprintf(out.text, sizeof out.text, "%s",
                 isnan(number) ? "NaN"
                 : number < 0  ? "-Infinity"
                               : "Infinity");
        return out;
    }
    const vx_number_text scientific = shortest(fabs(number), single);
    char digits[DBL_DECIMAL_DIG + 1] = "";
    int count = 0;
    const char *at = scientific.text;
    for (; *at != 'e'; at++)
        if (*at != '.')
            digits[count++] = *at;
    while (count > 1 && digits[count - 1] == '0')
        digits[--count] = '\0';
    const int exponent = (int)strtol(at + 1, NULL, 10), whole = exponent + 1;
    int size;
    if (exponent < MIN_PLAIN_EXPONENT || exponent > MAX_PLAIN_EXPONENT)
        size = snprintf(out.text, sizeof out.text, "%s%c%s%se%+d", sign, digits[0],
                        count > 1 ? "." : "", digits + 1, exponent);
    else if (whole <= 0)
        size = snprintf(out.text, sizeof out.text, "%s0.%.*s%s", sign, -whole, zeroes, digits);
    else if (whole >= count)
        size = snprintf(out.text, sizeof out.text, "%s%s%.*s", sign, digits, whole - count, zeroes);
    else
        size =
            snprintf(out.text, sizeof out.text, "%s%.*s.%s", sign, whole, digits, digits + whole);
    VX_ASSERT(size < (int)sizeof out.text);
    return out;
}

/* ---- JSON. jansson gives all reals one precision, which rounds some or pads others. ---- */

static void append(vx_writer *out, const char *text) {
    vx_write_raw(out, text, strlen(text));
}

static int append_piece(const char *piece, size_t size, void *out) {
    vx_write_raw(out, piece, size);
    return 0;
}

static void write_plain(vx_writer *out, const json_t *value, unsigned style) {
    if (!json_is_real(value)) {
        json_dump_callback(value, append_piece, out,
                           JSON_ENCODE_ANY | (style & VX_JSON_ASCII ? JSON_ENSURE_ASCII : 0));
        return;
    }
    const vx_number_text number = vx_number_format(json_real_value(value), false);
    append(out, number.text);
    if (!(style & VX_JSON_SHORT_REALS) && !strpbrk(number.text, ".e"))
        append(out, ".0");
}

// NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth of what it parses
static void write_value(vx_writer *out, const json_t *value, unsigned style) {
    if (!json_is_object(value) && !json_is_array(value)) {
        write_plain(out, value ? value : json_null(), style);
        return;
    }
    const bool compact = style & VX_JSON_COMPACT;
    void *member = json_object_iter((json_t *)value);
    append(out, json_is_array(value) ? "[" : "{");
    for (size_t i = 0; member || i < json_array_size(value); i++) {
        if (i)
            append(out, compact ? "," : ", ");
        if (!member) {
            write_value(out, json_array_get(value, i), style);
            continue;
        }
        json_t *key = json_string_nocheck(json_object_iter_key(member));
        write_plain(out, key, style);
        json_decref(key);
        append(out, compact ? ":" : ": ");
        write_value(out, json_object_iter_value(member), style);
        member = json_object_iter_next((json_t *)value, member);
    }
    append(out, json_is_array(value) ? "]" : "}");
}

char *vx_json_format(const json_t *value, unsigned style) {
    vx_writer out = {0};
    write_value(&out, value, style);
    vx_write_u8(&out, 0);
    return (char *)out.data;
}

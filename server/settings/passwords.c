/* libpq's parser is not used: a lone server does not load it, and a mistyped string has a password
 * too. */
#include "server/settings/passwords.h"

#include <strings.h>

#include "core/text.h"

#define DATABASE_KEY "cluster.database"
#define SPACES " \t\r\n\v\f"

typedef struct span {
    size_t start, end;
} span;

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* `at` is just after :// */
static span in_uri(const char *line, size_t at) {
    const char *rest = line + at;
    const size_t colon = strcspn(rest, ":"), slash = strcspn(rest, "/");
    size_t end = strcspn(rest, "@");
    const bool is_in_query = slash < end && memchr(rest + slash, '?', end - slash);
    if (!rest[end] || is_in_query)
        return (span){0};
    for (size_t i = end; rest[i] && rest[i] != '/' && rest[i] != '?'; i++)
        if (rest[i] == '@')
            end = i;
    return colon < end ? (span){at + colon + 1, at + end} : (span){0};
}

/* `at` is just after the keyword. */
static span after_keyword(const char *line, size_t at, bool is_in_query) {
    at += strspn(line + at, SPACES);
    if (line[at] != '=')
        return (span){0};
    if (is_in_query)
        return (span){at + 1, at + 1 + strcspn(line + at + 1, "&")};
    const size_t start = at + 1 + strspn(line + at + 1, SPACES);
    const bool quoted = line[start] == '\'';
    size_t end = start + quoted;
    while (line[end] && (quoted ? line[end] != '\'' : !strchr(SPACES, line[end])))
        end += line[end] == '\\' && line[end + 1] ? 2 : 1;
    return (span){start, end + strcspn(line + end, SPACES)};
}

/* The first from `at` on; empty if there is none. */
static span find(const char *line, size_t at) {
    for (const bool is_uri = strstr(line, "://"); line[at]; at++) {
        span found = {0};
        if (starts_with(line + at, "://")) {
            found = in_uri(line, at + strlen("://"));
        } else if (starts_with(line + at, "password")) {
            const size_t word = at >= 3 && starts_with(line + at - 3, "ssl") ? at - 3 : at;
            found = after_keyword(line, at + strlen("password"),
                                  is_uri && word && strchr("?&", line[word - 1]));
        }
        if (found.end > found.start)
            return found;
    }
    return (span){0};
}

static void write_hidden(const char *line, vx_writer *out) {
    size_t at = 0;
    for (span found; (found = find(line, at)).end; at = found.end) {
        vx_write_raw(out, line + at, found.start - at);
        vx_write_raw(out, VX_HIDDEN_PASSWORD, strlen(VX_HIDDEN_PASSWORD));
    }
    vx_write_raw(out, line + at, strlen(line + at));
}

char *vx_passwords_hide(const char *line) {
    vx_writer out = {0};
    write_hidden(line, &out);
    vx_write_u8(&out, 0);
    return (char *)out.data;
}

void vx_passwords_overwrite(char *line) {
    for (span found = {0}; (found = find(line, found.end)).end;)
        memset(line + found.start, '*', found.end - found.start);
}

char *vx_passwords_shown_value(const vx_config *config, const char *key) {
    const char *value = vx_config_string(config, key);
    if (strcmp(key, DATABASE_KEY) != 0)
        return vx_copy_string(value);
    char *hidden = vx_passwords_hide(value);
    if (strlen(hidden) > VX_CONFIG_MAX_STRING || !vx_text_is_printable(hidden)) {
        free(hidden);
        hidden = vx_copy_string(VX_HIDDEN_PASSWORD);
    }
    return hidden;
}

void vx_passwords_hide_in_config(vx_config *config) {
    char *hidden = vx_passwords_shown_value(config, DATABASE_KEY);
    if (hidden[0])
        VX_ASSERT(vx_config_set(config, DATABASE_KEY, hidden) == VX_OK);
    free(hidden);
}

/* The parser takes a no-break space for a space. */
static const char *skip_spaces(const char *text) {
    while (*text && (strchr(SPACES, *text) || starts_with(text, "\xc2\xa0")))
        text += *text == '\xc2' ? 2 : 1;
    return text;
}

void vx_passwords_hide_in_file(vx_bytes file, vx_writer *out) {
    char *text;
    if (vx_text_decode("the settings", file, &text)) {
        vx_write_u8(out, UINT8_MAX); /* just as unreadable */
        return;
    }
    bool in_section = false;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *start = skip_spaces(line);
        if (*start == '[')
            in_section = starts_with(skip_spaces(start + 1), "cluster");
        const bool hides = in_section || strchr("#;[", *start) || starts_with(start, "cluster.");
        if (hides && strlen(start) <= VX_CONFIG_MAX_LINE) {
            write_hidden(line, out);
        } else {
            if (hides) /* it must stay too long, and no search may take long */
                memset(line + (start - line) + 1, '*', strlen(start) - 1);
            vx_write_raw(out, line, strlen(line));
        }
        if (rest)
            vx_write_u8(out, '\n');
    }
    free(text);
}

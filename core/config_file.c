/* Settings as INI files. */
#include <ctype.h>
#include <ini.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>

#include "core/config.h"
#include "core/config_internal.h"
#include "core/log.h"
#include "core/number.h"
#include "core/text.h"

typedef struct parser {
    vx_config staged;
    int *set_on_line; /* for each setting; 0 if not yet */
    char *rest;       /* the lines not yet read */
    const char *name;
    int line;
    vx_err err;
} parser;

static bool is_blank_or_comment(const char *text) {
    text += strspn(text, " \t");
    return !*text || *text == '#' || *text == ';';
}

/* Text copied from a web page has no-break spaces, which look like any other. */
static char *plain_spaces(char *line) {
    char *out = line;
    for (const char *in = line; *in; in++) {
        bool no_break = strncmp(in, "\xc2\xa0", 2) == 0;
        *out++ = (char)(no_break ? ' ' : *in);
        in += no_break;
    }
    *out = '\0';
    return line;
}

/* inih would cut a long line, take an indented one as a continuation, and ignore what follows a
 * section's name, all without a word. So it is fed checked lines without indentation. */
static char *next_line(char *out, int capacity, void *user) {
    parser *parse = user;
    if (parse->err || !parse->rest)
        return NULL;
    parse->line++;
    const char *line = vx_text_trim(plain_spaces(strsep(&parse->rest, "\n")));
    if (is_blank_or_comment(line))
        line = "";
    const char *section_end = line[0] == '[' ? strchr(line, ']') : NULL;
    if (strlen(line) > VX_CONFIG_MAX_LINE)
        parse->err = vx_fail(VX_ERR_USAGE, "the line is longer than %d bytes", VX_CONFIG_MAX_LINE);
    else if (section_end && !is_blank_or_comment(section_end + 1))
        parse->err = vx_fail(VX_ERR_USAGE, "a [section] needs a line of its own");
    vx_text_copy(out, (size_t)capacity, line);
    return parse->err ? NULL : out;
}

/* In a string a mark must follow a space, and # must also precede one, as "room #1" shows. */
static bool starts_comment(const char *value, size_t at, const vx_setting *setting) {
    if (setting->prose || (value[at] != '#' && value[at] != ';'))
        return false;
    bool space_before = at == 0 || isspace((uint8_t)value[at - 1]);
    bool space_after = !value[at + 1] || isspace((uint8_t)value[at + 1]);
    return setting->type != VX_SETTING_STRING ||
           (space_before && (value[at] == ';' || space_after));
}

/* Whether a quote before `rest` ends the value. In prose, ;) and #1 are no comments. */
static bool ends_value(const char *rest, const vx_setting *setting) {
    rest += strspn(rest, " \t");
    const bool reads_on = setting->prose && rest[0] && rest[1] && strchr("()-0123456789", rest[1]);
    return is_blank_or_comment(rest) && !reads_on;
}

/* Takes off the quotes or the comment, in place. */
static char *bare_value(char *value, const vx_setting *setting) {
    if (value[0] == '"' || value[0] == '\'') {
        for (char *end = value; (end = strchr(end + 1, value[0]));) {
            if (ends_value(end + 1, setting)) {
                *end = '\0';
                return value + 1;
            }
        }
    }
    size_t size = 0;
    while (value[size] && !starts_comment(value, size, setting))
        size++;
    value[size] = '\0';
    return vx_text_trim(value);
}

/* Such as `depend`, or a known name in the wrong section. */
static bool is_slip(const vx_config *config, const char *key) {
    const char *dot = strrchr(key, '.');
    vx_nearest nearest = {.word = dot ? dot + 1 : key};
    for (size_t i = 0; i < config->count; i++)
        vx_nearest_offer(&nearest, config->settings[i].key);
    return nearest.distance <= (strlen(nearest.word) > 4 ? 2U : 1U);
}

/* The current message says that the key is unknown. */
static vx_err pass_unknown(const parser *parse, const char *key) {
    const char *const *expected = parse->staged.expected_keys;
    for (size_t i = 0; expected && expected[i]; i++)
        if (strcasecmp(key, expected[i]) == 0)
            return VX_OK;
    if (!expected || is_slip(&parse->staged, key))
        return VX_ERR_USAGE;
    vx_log_warning("%s:%d: the unknown key \"%.64s\" is ignored", parse->name, parse->line, key);
    return VX_OK;
}

static const vx_setting any_text = {.type = VX_SETTING_STRING};

static vx_err stage_extra(parser *parse, const char *key, char *value) {
    const vx_config_extra *earlier = vx_config_find_extra(&parse->staged, key);
    if (earlier)
        return vx_fail(VX_ERR_USAGE, "%s is already set on line %s", earlier->key,
                       strrchr(earlier->place, ':') + 1);
    char *place = vx_format("%s:%d", parse->name, parse->line);
    const vx_err err =
        vx_config_set_extra(&parse->staged, key, bare_value(value, &any_text), place);
    free(place);
    return err;
}

static vx_err stage(parser *parse, const char *key, char *value) {
    if (vx_config_is_extra(&parse->staged, key))
        return stage_extra(parse, key, value);
    size_t index;
    if (vx_config_find(&parse->staged, key, &index))
        return pass_unknown(parse, key);
    const vx_setting *setting = &parse->staged.settings[index];
    if (parse->set_on_line[index])
        return vx_fail(VX_ERR_USAGE, "%s is already set on line %d", setting->key,
                       parse->set_on_line[index]);
    parse->set_on_line[index] = parse->line;
    return vx_config_set(&parse->staged, key, bare_value(value, setting));
}

static int on_pair(void *user, const char *section, const char *name, const char *value) {
    parser *parse = user;
    char *padded = vx_copy_string(section);
    section = vx_text_trim(padded);
    char *key = vx_format("%s%s%s", section, *section ? "." : "", name);
    char *text = vx_copy_string(value);
    parse->err = stage(parse, key, text);
    free(text);
    free(key);
    free(padded);
    return !parse->err;
}

/* Debian's inih takes its options as variables. */
static void set_ini_options(void) {
    ini_max_line = VX_CONFIG_MAX_LINE + 3;
    ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
}

static vx_err parse_lines(parser *parse, const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_ini_options);
    if (ini_parse_stream(next_line, parse, on_pair, parse) != 0 && !parse->err)
        parse->err = vx_fail(VX_ERR_USAGE, "expected \"key = value\" or \"[section]\"");
    return vx_context(parse->err, "%s:%d", name, parse->line);
}

void vx_config_allow_unknown_keys(vx_config *config, const char *const *expected) {
    config->expected_keys = expected;
}

void vx_config_refuse_empty_files(vx_config *config) {
    config->refuses_empty = true;
}

vx_err vx_config_parse(vx_config *config, const char *name, vx_bytes bytes) {
    char *text;
    if (vx_text_decode(name, bytes, &text))
        return VX_ERR_USAGE;
    size_t size = config->count * sizeof(vx_config_value);
    parser parse = {.staged = *config,
                    .name = name,
                    .set_on_line = vx_alloc(config->count, sizeof(int)),
                    .rest = text};
    parse.staged.values = vx_copy(config->values, size);
    parse.staged.extras = (vx_config_extras){0}; /* those of this file alone */
    const bool blank = !text[strspn(text, " \t\n")] && strcmp(name, "/dev/null") != 0;
    vx_err err =
        blank && config->refuses_empty
            ? vx_fail(VX_ERR_USAGE,
                      "%s is empty; restore it, or write a comment in it to have the defaults",
                      name)
            : parse_lines(&parse, name);
    if (!err) {
        memcpy(config->values, parse.staged.values, size);
        vx_config_add_extras(config, &parse.staged);
    }
    vx_config_clear_extras(&parse.staged);
    free(parse.set_on_line);
    free(parse.staged.values);
    free(text);
    return err;
}

static vx_err parse_and_free(vx_config *config, vx_file *file) {
    vx_err err = vx_config_parse(config, file->name, vx_file_bytes(file));
    vx_file_free(file);
    return err;
}

vx_err vx_config_load(vx_config *config, const vx_vfs *vfs, const char *path) {
    vx_file file;
    VX_TRY(vx_vfs_read(vfs, path, VX_CONFIG_MAX_FILE_SIZE, &file));
    return parse_and_free(config, &file);
}

vx_err vx_config_load_host(vx_config *config, const char *host_path) {
    vx_file file;
    VX_TRY(vx_vfs_read_host(host_path, VX_CONFIG_MAX_FILE_SIZE, &file));
    return parse_and_free(config, &file);
}

static vx_err create_user_file(const vx_config *config, vx_vfs *vfs, const char *path) {
    vx_file shipped;
    vx_writer content = {0};
    vx_err err = vx_vfs_read(vfs, path, VX_CONFIG_MAX_FILE_SIZE, &shipped);
    if (err == VX_ERR_NOT_FOUND)
        vx_config_write_defaults(config, &content);
    else if (err)
        return err;
    vx_write_raw(&content, shipped.data, shipped.size);
    err = vx_vfs_write(vfs, path, vx_writer_bytes(&content));
    vx_writer_free(&content);
    vx_file_free(&shipped);
    return err;
}

vx_err vx_config_load_or_create(vx_config *config, vx_vfs *vfs, const char *path) {
    if (!vx_vfs_in_user_dir(vfs, path))
        VX_TRY(create_user_file(config, vfs, path));
    return vx_config_load(config, vfs, path);
}

/* Frees `text`. */
static void append(vx_writer *out, char *text) {
    vx_write_raw(out, text, strlen(text));
    free(text);
}

const char *vx_setting_allowed(const vx_setting *setting, char *allowed, size_t capacity) {
    allowed[0] = 0;
    if (setting->type == VX_SETTING_BOOL)
        snprintf(allowed, capacity, "true or false");
    else if (setting->type == VX_SETTING_CHOICE)
        vx_text_list(allowed, capacity, setting->choices);
    else if (setting->type == VX_SETTING_STRING && setting->max > 0)
        snprintf(allowed, capacity, "at most %.0f bytes", setting->max);
    else if (setting->min != 0 || setting->max != 0)
        snprintf(allowed, capacity, "%s to %s", VX_NUMBER(setting->min), VX_NUMBER(setting->max));
    return allowed;
}

static bool has_live_settings(const vx_config *config) {
    for (size_t i = 0; i < config->count; i++)
        if (config->settings[i].live)
            return true;
    return false;
}

static void write_comment(const vx_setting *setting, vx_writer *out) {
    char allowed[VX_CONFIG_MAX_STRING];
    vx_setting_allowed(setting, allowed, sizeof allowed);
    for (const char *help = setting->help; help && *help;) {
        size_t size = strcspn(help, "\n");
        append(out, vx_format("# %.*s\n", (int)size, help));
        help += size + (help[size] == '\n');
    }
    if (*allowed)
        append(out, vx_format("# Use %s.\n", allowed));
}

static bool reads_back(const vx_setting *setting, const char *value, const char *quote) {
    char *written = vx_format("%s%s%s", quote, value, quote);
    const bool same = strcmp(bare_value(vx_text_trim(written), setting), value) == 0;
    free(written);
    return same;
}

static const char *quote_for(const vx_setting *setting, const char *value) {
    if (!strpbrk(value, "#;") && reads_back(setting, value, ""))
        return "";
    return reads_back(setting, value, "\"") ? "\"" : "'";
}

static void write_file(const vx_config *config, bool defaults, vx_writer *out) {
    const char *previous = "";
    for (size_t i = 0; i < config->count; i++) {
        const vx_setting *setting = &config->settings[i];
        const char *dot = strrchr(setting->key, '.');
        const char *name = dot ? dot + 1 : setting->key;
        if (i > 0)
            vx_write_u8(out, '\n');
        if (dot && strncmp(previous, setting->key, (size_t)(name - setting->key)) != 0)
            append(out, vx_format("[%.*s]\n\n", (int)(dot - setting->key), setting->key));
        previous = setting->key;
        write_comment(setting, out);
        if (!setting->live && has_live_settings(config))
            append(out, vx_copy_string("# A change needs a restart.\n"));
        const char *value = defaults ? default_text(setting) : config->values[i].text;
        const char *quote = quote_for(setting, value);
        append(out, vx_format("%s =%s%s%s%s\n", name, *value ? " " : "", quote, value, quote));
    }
}

void vx_config_write_defaults(const vx_config *config, vx_writer *out) {
    write_file(config, true, out);
}

void vx_config_write_values(const vx_config *config, vx_writer *out) {
    write_file(config, false, out);
    const char *previous = "";
    VX_EACH (extra, &config->extras) {
        const char *name = strrchr(extra->key, '.') + 1, *quote = quote_for(&any_text, extra->text);
        if (strncmp(previous, extra->key, (size_t)(name - extra->key)) != 0)
            append(out, vx_format("\n[%.*s]\n\n", (int)(name - 1 - extra->key), extra->key));
        previous = extra->key;
        append(out, vx_format("%s = %s%s%s\n", name, quote, extra->text, quote));
    }
}

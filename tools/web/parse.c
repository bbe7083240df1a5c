#include "web/parse.h"

#include <strings.h>

#include "core/number.h"
#include "core/text.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { MAX_PATH_SIZE = 200 };

static vx_err load(vx_bytes body, json_t **root) {
    json_error_t error;
    *root = json_loadb(body.size ? (const char *)body.data : "", body.size, JSON_REJECT_DUPLICATES,
                       &error);
    if (!*root)
        return vx_fail(VX_ERR_USAGE, "the body is not JSON: line %d: %s", error.line, error.text);
    return VX_OK;
}

static vx_err take_words(const json_t *words, vx_web_command *command) {
    if (!json_is_array(words) || json_array_size(words) > VX_WEB_MAX_WORDS)
        return vx_fail(VX_ERR_USAGE, "words: give a list of at most %d", VX_WEB_MAX_WORDS);
    while (command->count < json_array_size(words)) {
        const json_t *word = json_array_get(words, command->count);
        if (!json_is_string(word) && !json_is_number(word))
            return vx_fail(VX_ERR_USAGE, "words[%zu]: give a string or a number", command->count);
        command->words[command->count++] = json_is_string(word)
                                               ? vx_copy_string(json_string_value(word))
                                               : vx_json_format(word, VX_JSON_SHORT_REALS);
    }
    return VX_OK;
}

static vx_err take_line(const char *line, vx_web_command *command) {
    char *copy = vx_copy_string(line), *words[VX_WEB_MAX_WORDS];
    size_t count;
    const vx_err err = vx_context(vx_text_split(copy, words, VX_WEB_MAX_WORDS, &count), "line");
    for (; !err && command->count < count; command->count++)
        command->words[command->count] = vx_copy_string(words[command->count]);
    free(copy);
    return err ? VX_ERR_USAGE : VX_OK;
}

static vx_err take_command(json_t *root, vx_web_command *command) {
    json_t *words = NULL, *world = NULL;
    const char *line = NULL;
    int wants_text = false;
    json_error_t error;
    if (json_unpack_ex(root, &error, JSON_STRICT, "{s?o s?s s?o s?b}", "words", &words, "line",
                       &line, "world", &world, "text", &wants_text))
        return vx_fail(VX_ERR_USAGE, "the body takes words or line, world and text: %s",
                       error.text);
    if (!words == !line)
        return vx_fail(VX_ERR_USAGE, "the body needs either words or line");
    if (json_is_string(world))
        command->world = vx_copy_string(json_string_value(world));
    else if (world && !json_is_null(world))
        return vx_fail(VX_ERR_USAGE, "world: give a name");
    command->wants_text = wants_text;
    VX_TRY(words ? take_words(words, command) : take_line(line, command));
    /* The daemon reads its options from the first words, and those are voxel-web's to write. */
    if (!command->count || command->words[0][0] == '-')
        return vx_fail(VX_ERR_USAGE, "the first word must be a command; help lists them");
    return VX_OK;
}

vx_err vx_web_parse_command(vx_bytes body, vx_web_command *command) {
    json_t *root;
    *command = (vx_web_command){0};
    VX_TRY(load(body, &root));
    const vx_err err = take_command(root, command);
    json_decref(root);
    return err;
}

void vx_web_command_free(vx_web_command *command) {
    free(command->world);
    while (command->count)
        free(command->words[--command->count]);
}

vx_err vx_web_parse_login(vx_bytes body, char code[VX_WEB_SECRET_SIZE]) {
    json_t *root;
    VX_TRY(load(body, &root));
    const char *given = json_string_value(json_object_get(root, "code"));
    const vx_err err =
        given ? VX_OK : vx_fail(VX_ERR_USAGE, "code: give what follows # in the link");
    vx_text_copy(code, VX_WEB_SECRET_SIZE, given ? given : "");
    json_decref(root);
    return err;
}

static bool is_plain(const char *text, size_t capacity) {
    return text && *text && *text != '-' && !text[strspn(text, PLAIN)] && strlen(text) < capacity;
}

bool vx_web_is_secret(const char *text) {
    return is_plain(text, VX_WEB_SECRET_SIZE);
}

bool vx_web_is_cursor(const char *text) {
    return is_plain(text, VX_WEB_CURSOR_SIZE) && strchr(text, '-');
}

bool vx_web_is_json_type(const char *content_type) {
    const size_t size = strlen("application/json");
    return content_type && strncasecmp(content_type, "application/json", size) == 0 &&
           (!content_type[size] || content_type[size] == ';' || content_type[size] == ' ');
}

const char *vx_web_bearer(const char *authorization) {
    if (!authorization || strncasecmp(authorization, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    const char *token = authorization + strlen("Bearer ");
    token += strspn(token, " ");
    return vx_web_is_secret(token) ? token : NULL;
}

const char *vx_web_file_type(const char *path) {
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    const char *extension = strrchr(path, '.');
    if (!extension || strlen(path) > MAX_PATH_SIZE || path[strspn(path, PLAIN "./")] ||
        *path == '.' || *path == '/' || strstr(path, "/.") || strstr(path, "//"))
        return NULL;
    for (size_t i = 0; i < VX_COUNT(types); i++)
        if (strcmp(extension, types[i].extension) == 0)
            return types[i].type;
    return NULL;
}

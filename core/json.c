/* Parsing. jansson reads the values but keeps no positions, so a second walk over the text pairs
 * each of them with its line. */
#include "core/json.h"

#include <ctype.h>

#include "core/map.h"
#include "core/text.h"

typedef struct document {
    vx_json root;
    char *name;
} document;

typedef struct scanner {
    const char *name;
    char *at;
    int line, max_depth;
} scanner;

/* Stops early at the end of the line, which jansson then reports. */
static void skip_string(scanner *scan) {
    for (scan->at++; *scan->at && *scan->at != '\n';) {
        char passed = *scan->at++;
        if (passed == '"')
            return;
        if (passed == '\\' && (*scan->at == '"' || *scan->at == '\\'))
            scan->at++;
    }
}

static void skip_token(scanner *scan) {
    size_t word_size = strcspn(scan->at, "{}[],:\"/# \t\n");
    if (*scan->at == '"')
        skip_string(scan);
    else
        scan->at += VX_MAX(word_size, 1);
}

/* Moves to the next token, and turns the comments on the way into spaces. */
static vx_err blank_comments(scanner *scan) {
    for (;;) {
        const char *end = scan->at;
        if (isspace((uint8_t)*scan->at)) {
            end++;
        } else if (*scan->at == '#' || strncmp(scan->at, "//", 2) == 0) {
            end += strcspn(end, "\n");
        } else if (strncmp(scan->at, "/*", 2) == 0) {
            for (end += 2; *end && strncmp(end, "*/", 2) != 0;)
                end++;
            if (!*end)
                return vx_fail(VX_ERR_INVALID, "%s:%d: this comment is not closed", scan->name,
                               scan->line);
            end += 2;
        } else {
            return VX_OK;
        }
        for (; scan->at < end; scan->at++) {
            if (*scan->at == '\n')
                scan->line++;
            else
                *scan->at = ' ';
        }
    }
}

/* Leaves strict JSON with every token on its old line, and checks the limits. */
static vx_err make_strict(scanner scan) {
    char *trailing_comma = NULL;
    char previous = '\0';
    int depth = 0;
    for (int values = 0;; skip_token(&scan)) {
        VX_TRY(blank_comments(&scan));
        char token = *scan.at;
        if (!token)
            return previous ? VX_OK : vx_fail(VX_ERR_INVALID, "%s:1: the file is empty", scan.name);
        bool opens = token == '{' || token == '[';
        bool closes = token == '}' || token == ']';
        if (closes && trailing_comma)
            *trailing_comma = ' ';
        trailing_comma = token == ',' && !strchr("{[,:", previous) ? scan.at : NULL;
        previous = token;
        depth += opens - closes;
        values += opens || token == ',';
        if (depth > scan.max_depth)
            return vx_fail(VX_ERR_LIMIT, "%s:%d: nested deeper than %d levels", scan.name,
                           scan.line, scan.max_depth);
        if (values >= VX_JSON_MAX_VALUES)
            return vx_fail(VX_ERR_LIMIT, "%s:%d: more than %d values", scan.name, scan.line,
                           VX_JSON_MAX_VALUES);
    }
}

/* Passes the next key, plain value or opening bracket, and returns its line. */
static int pass_value(scanner *scan) {
    for (; *scan->at && strchr(" \n,:]}", *scan->at); scan->at++)
        scan->line += *scan->at == '\n';
    skip_token(scan);
    return scan->line;
}

static vx_key folded_key(const char *key) {
    char *folded = vx_copy_string(key);
    vx_text_fold(folded);
    vx_key hash = vx_key_string(folded);
    free(folded);
    return hash;
}

/* jansson has refused exact duplicates; this finds those that differ in letter case. */
static const vx_json *find_twin(const vx_json *object) {
    vx_map seen = {0};
    const vx_json *twin = NULL;
    for (size_t i = 0; i < object->count && !twin; i++)
        if (vx_map_put(&seen, folded_key(object->items[i].key), &object->items[i]))
            twin = &object->items[i];
    vx_map_free(&seen);
    return twin;
}

/* Recursion is bounded by the limit on depth. */
static void build_items(vx_json *node, scanner *scan) { // NOLINT(misc-no-recursion)
    void *member = json_object_iter(node->value);
    node->count = json_object_size(node->value) + json_array_size(node->value);
    node->items = node->count ? vx_alloc(node->count, sizeof(vx_json)) : NULL;
    for (size_t i = 0; i < node->count; i++) {
        vx_json *item = &node->items[i];
        *item = (vx_json){.parent = node, .file = node->file, .line = pass_value(scan)};
        if (member) {
            item->key = json_object_iter_key(member);
            item->value = json_object_iter_value(member);
            member = json_object_iter_next(node->value, member);
            pass_value(scan);
        } else {
            item->value = json_array_get(node->value, i);
        }
        build_items(item, scan);
    }
    node->twin = json_is_object(node->value) ? find_twin(node) : NULL;
}

static void free_items(vx_json *node) { // NOLINT(misc-no-recursion)
    for (size_t i = 0; i < node->count; i++)
        free_items(&node->items[i]);
    free(node->items);
}

void vx_json_free(vx_json *root) {
    if (!root)
        return;
    document *whole = VX_CONTAINER_OF(root, document, root);
    free_items(root);
    json_decref(root->value);
    free(whole->name);
    free(whole);
}

/* jansson says only that the bracket was expected, though it is usually a comma that is missing. */
static vx_err fail_syntax(const char *name, const json_error_t *error) {
    bool unjoined = json_error_code(error) == json_error_invalid_syntax &&
                    (strstr(error->text, "'}' expected") == error->text ||
                     strstr(error->text, "']' expected") == error->text);
    return vx_fail(VX_ERR_INVALID, "%s:%d: %s%s", name, error->line, unjoined ? "',' or " : "",
                   error->text);
}

static vx_err parse_text(scanner scan, vx_json **root) {
    VX_TRY(make_strict(scan));
    json_error_t error;
    json_t *value = json_loads(scan.at, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        return fail_syntax(scan.name, &error);
    document *whole = VX_NEW(document);
    whole->name = vx_copy_string(scan.name);
    whole->root = (vx_json){.value = value, .file = whole->name, .line = pass_value(&scan)};
    build_items(&whole->root, &scan);
    *root = &whole->root;
    return VX_OK;
}

vx_err vx_json_parse(const char *name, vx_bytes bytes, vx_json **root) {
    return vx_json_parse_deep(name, bytes, VX_JSON_MAX_DEPTH, root);
}

vx_err vx_json_parse_deep(const char *name, vx_bytes bytes, int max_depth, vx_json **root) {
    *root = NULL;
    if (bytes.size > VX_JSON_MAX_SIZE)
        return vx_fail(VX_ERR_LIMIT, "%s is larger than the limit of %d bytes", name,
                       VX_JSON_MAX_SIZE);
    char *text;
    VX_TRY(vx_text_decode(name, bytes, &text));
    vx_err err = parse_text((scanner){name, text, 1, max_depth}, root);
    free(text);
    return err;
}

vx_err vx_json_load(const vx_vfs *vfs, const char *path, vx_json **root) {
    *root = NULL;
    vx_file file;
    VX_TRY(vx_vfs_read(vfs, path, VX_JSON_MAX_SIZE, &file));
    vx_err err = vx_json_parse(file.name, vx_file_bytes(&file), root);
    vx_file_free(&file);
    return err;
}

#include "core/id.h"

#include <stdio.h>

#include "core/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

vx_err vx_id_check_namespace(const char *name) {
    size_t size = strlen(name);
    if (size == 0 || size >= VX_NAMESPACE_SIZE || strspn(name, NAME_CHARACTERS) != size)
        return vx_fail(VX_ERR_INVALID,
                       "\"%.64s\" is not a namespace; use 1 to %d of a-z, 0-9 and _", name,
                       VX_NAMESPACE_SIZE - 1);
    return VX_OK;
}

static vx_err check_path(const char *path) {
    size_t size = strlen(path);
    if (size == 0)
        return vx_fail(VX_ERR_INVALID, "the name is empty");
    if (strspn(path, NAME_CHARACTERS "-/") != size)
        return vx_fail(VX_ERR_INVALID, "the name may hold only a-z, 0-9, _, - and /");
    if (path[0] == '/' || path[size - 1] == '/' || strstr(path, "//"))
        return vx_fail(VX_ERR_INVALID, "a / must stand between two words");
    return VX_OK;
}

/* Changes `text`. */
static vx_err parse_folded(char *text, const char *name_space, vx_id *id) {
    char *colon = strchr(text, ':');
    const char *path = vx_text_trim(colon ? colon + 1 : text);
    if (colon) {
        *colon = '\0';
        name_space = vx_text_trim(text);
    }
    if (!name_space)
        return vx_fail(VX_ERR_INVALID, "it needs a namespace, as in base:stone");
    VX_TRY(vx_id_check_namespace(name_space));
    VX_TRY(check_path(path));
    vx_id parsed = {0};
    if (snprintf(parsed.text, sizeof parsed.text, "%s:%s", name_space, path) >= VX_ID_SIZE)
        return vx_fail(VX_ERR_INVALID, "it is longer than %d characters", VX_ID_SIZE - 1);
    *id = parsed;
    return VX_OK;
}

vx_err vx_id_parse(const char *text, const char *default_namespace, vx_id *id) {
    char *folded = vx_copy_string(text);
    vx_text_fold(folded);
    vx_err err = parse_folded(folded, default_namespace, id);
    free(folded);
    return vx_context(err, "\"%.100s\" is not an identifier", text);
}

void vx_id_namespace(const vx_id *id, char name[VX_NAMESPACE_SIZE]) {
    snprintf(name, VX_NAMESPACE_SIZE, "%.*s", (int)strcspn(id->text, ":"), id->text);
}

const char *vx_id_path(const vx_id *id) {
    const char *colon = strchr(id->text, ':');
    return colon ? colon + 1 : id->text;
}

bool vx_id_belongs_to(const vx_id *id, const char *name_space) {
    size_t length = strlen(name_space);
    return strncmp(id->text, name_space, length) == 0 && id->text[length] == ':';
}

#include "world/animation/names.h"

#include <strings.h>

#include "core/text.h"

vx_err vx_name_parse(const char *text, vx_name *name) {
    *name = (vx_name){0};
    vx_text_copy(name->text, sizeof name->text, text);
    vx_text_fold(name->text);
    size_t valid = strspn(name->text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (valid > 0 && text[valid] == '\0')
        return VX_OK;
    char shown[2 * VX_ANIMATION_NAME_SIZE];
    return vx_fail(VX_ERR_INVALID, "\"%s\" is not a name; use 1 to %d of a-z, 0-9 and _",
                   vx_text_escape(shown, sizeof shown, text), VX_ANIMATION_NAME_SIZE - 1);
}

int vx_names_index(const vx_names *names, const char *text) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i].text, text) == 0)
            return (int)i;
    return -1;
}

vx_err vx_names_find(const vx_names *names, const char *what, const char *text, uint8_t *index) {
    vx_name name;
    VX_TRY(vx_name_parse(text, &name));
    int found = vx_names_index(names, name.text);
    if (found >= 0) {
        *index = (uint8_t)found;
        return VX_OK;
    }
    vx_nearest nearest = {.word = name.text};
    VX_EACH (other, names)
        vx_nearest_offer(&nearest, other->text);
    return vx_fail(VX_ERR_INVALID, "there is no %s \"%s\"%s%s", what, name.text,
                   nearest.best ? "; the nearest is " : "", nearest.best ? nearest.best : "");
}

vx_err vx_names_add(vx_names *names, const vx_json *node, const char *text, size_t limit,
                    const char *plural) {
    vx_name name;
    VX_TRY(vx_json_context(node, vx_name_parse(text, &name)));
    if (vx_names_index(names, name.text) >= 0)
        return vx_json_fail(node, "the name \"%s\" is taken", name.text);
    if (names->count >= limit)
        return vx_json_fail(node, "there may be at most %zu %s", limit, plural);
    vx_array_push(names, name);
    return VX_OK;
}

vx_err vx_names_read(const vx_names *names, const char *what, const vx_json *node, const char *key,
                     uint8_t *index) {
    const char *text = NULL;
    VX_TRY(vx_json_string(node, key, VX_ANIMATION_NAME_SIZE - 1, &text));
    if (!text)
        return key ? VX_OK : vx_json_fail(node, "this must be the name of a %s", what);
    return vx_json_context(vx_json_get(node, key), vx_names_find(names, what, text, index));
}

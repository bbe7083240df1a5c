/* Typed, checked access to a parsed file. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

#include "core/json.h"
#include "core/number.h"
#include "core/text.h"

enum { PATH_SIZE = 200 };

void vx_json_locate(const vx_json *node) {
    const vx_json *steps[VX_JSON_MAX_DEPTH];
    size_t depth = 0;
    for (const vx_json *step = node; step->parent && depth < VX_COUNT(steps); step = step->parent)
        steps[depth++] = step;
    char path[PATH_SIZE];
    for (size_t at = 0; depth > 0 && at < sizeof path;) {
        const vx_json *step = steps[--depth];
        if (step->key)
            at += (size_t)snprintf(path + at, sizeof path - at, "%s%s", at ? "." : "", step->key);
        else
            at +=
                (size_t)snprintf(path + at, sizeof path - at, "[%td]", step - step->parent->items);
    }
    if (node->parent)
        vx_error_prefix("%s", path);
    if (node->file)
        vx_error_prefix("%s:%d", node->file, node->line);
}

vx_err vx_json_context(const vx_json *node, vx_err err) {
    if (err)
        vx_json_locate(node);
    return err;
}

const vx_json *vx_json_get(const vx_json *node, const char *key) {
    if (!node || !key)
        return node && node->value && !json_is_null(node->value) ? node : NULL;
    VX_EACH (member, node)
        if (member->key && strcasecmp(member->key, key) == 0)
            return json_is_null(member->value) ? NULL : member;
    return NULL;
}

static vx_err fail_type(const vx_json *node, const char *wanted) {
    static const char *const found[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "text in quotes",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    return vx_json_fail(node, "expected %s, found %s", wanted, found[json_typeof(node->value)]);
}

static vx_err check_twins(const vx_json *node) {
    if (!node->twin)
        return VX_OK;
    const vx_json *first = node->items;
    while (strcasecmp(first->key, node->twin->key) != 0)
        first++;
    return vx_json_fail(node->twin, "duplicate key; it is on line %d too", first->line);
}

static vx_err check_object(const vx_json *node) {
    if (!vx_json_get(node, NULL))
        return VX_OK;
    return json_is_object(node->value) ? check_twins(node) : fail_type(node, "an object");
}

vx_err vx_json_require(const vx_json *object, const char *key) {
    VX_TRY(check_object(object));
    if (vx_json_get(object, key))
        return VX_OK;
    vx_error_set("\"%s\" is missing", key ? key : "a value");
    return object ? vx_json_context(object, VX_ERR_INVALID) : VX_ERR_INVALID;
}

static vx_err check_key(const vx_json *member, const char *const *keys) {
    for (const char *const *key = keys; *key; key++)
        if (strcasecmp(member->key, *key) == 0)
            return VX_OK;
    vx_nearest nearest = {.word = member->key};
    for (const char *const *key = keys; *key; key++)
        vx_nearest_offer(&nearest, *key);
    if (!nearest.best)
        return vx_json_fail(member, "unknown key");
    return vx_json_fail(member, "unknown key; did you mean \"%s\"?", nearest.best);
}

vx_err vx_json_check_keys(const vx_json *object, const char *const *keys) {
    VX_TRY(check_object(object));
    for (size_t i = 0; object && i < object->count; i++)
        VX_TRY(check_key(&object->items[i], keys));
    return VX_OK;
}

vx_err vx_json_check_format(const vx_json *root, int newest) {
    int format = 1;
    VX_TRY(check_object(root));
    VX_TRY(vx_json_int(root, "format", 1, INT_MAX, &format));
    if (format <= newest)
        return VX_OK;
    vx_error_set("%d is from a newer version; this one reads up to %d", format, newest);
    return vx_json_context(vx_json_get(root, "format"), VX_ERR_VERSION);
}

/* Moves `*node` to the value meant, or to NULL if that is absent. */
static vx_err find(const vx_json **node, const char *key, unsigned types, const char *wanted) {
    if (key)
        VX_TRY(check_object(*node));
    *node = vx_json_get(*node, key);
    if (*node && !(types >> json_typeof((*node)->value) & 1))
        return fail_type(*node, wanted);
    return *node ? check_twins(*node) : VX_OK;
}

enum {
    BOOLEANS = 1 << JSON_TRUE | 1 << JSON_FALSE,
    NUMBERS = 1 << JSON_INTEGER | 1 << JSON_REAL,
    STRINGS = 1 << JSON_STRING,
    OBJECTS = 1 << JSON_OBJECT,
    ARRAYS = 1 << JSON_ARRAY,
};

vx_err vx_json_bool(const vx_json *node, const char *key, bool *value) {
    VX_TRY(find(&node, key, BOOLEANS, "true or false"));
    if (node)
        *value = json_is_true(node->value);
    return VX_OK;
}

vx_err vx_json_int64(const vx_json *node, const char *key, int64_t min, int64_t max,
                     int64_t *value) {
    VX_TRY(find(&node, key, NUMBERS, "a whole number"));
    if (!node)
        return VX_OK;
    int64_t number = json_integer_value(node->value);
    if (json_is_real(node->value)) {
        /* Many programs write 15 as 15.0. */
        double real = json_real_value(node->value);
        if (real != floor(real) || fabs(real) > 0x1p53)
            return vx_json_fail(node, "%s is not a whole number from %" PRId64 " to %" PRId64,
                                VX_NUMBER(real), min, max);
        number = (int64_t)real;
    }
    if (number < min || number > max)
        return vx_json_fail(node, "%" PRId64 " is out of range; use %" PRId64 " to %" PRId64,
                            number, min, max);
    *value = number;
    return VX_OK;
}

vx_err vx_json_int(const vx_json *node, const char *key, int min, int max, int *value) {
    int64_t wide = 0;
    VX_TRY(vx_json_int64(node, key, min, max, &wide));
    if (vx_json_get(node, key))
        *value = (int)wide;
    return VX_OK;
}

static vx_err fail_range(const vx_json *node, const char *min, const char *max) {
    return vx_json_fail(node, "%s is out of range; use %s to %s",
                        VX_NUMBER(json_number_value(node->value)), min, max);
}

vx_err vx_json_double(const vx_json *node, const char *key, double min, double max, double *value) {
    VX_TRY(find(&node, key, NUMBERS, "a number"));
    if (!node)
        return VX_OK;
    double number = json_number_value(node->value);
    if (number < min || number > max)
        return fail_range(node, VX_NUMBER(min), VX_NUMBER(max));
    *value = number;
    return VX_OK;
}

/* Rounds before it compares, so that 0.1 is inside a range that ends at 0.1f. */
vx_err vx_json_float(const vx_json *node, const char *key, float min, float max, float *value) {
    VX_TRY(find(&node, key, NUMBERS, "a number"));
    if (!node)
        return VX_OK;
    float number = (float)json_number_value(node->value);
    if (!isfinite(number) || number < min || number > max)
        return fail_range(node, VX_NUMBER(min), VX_NUMBER(max));
    *value = number;
    return VX_OK;
}

static vx_err find_triple(const vx_json **node, const char *key) {
    VX_TRY(find(node, key, ARRAYS, "[x, y, z]"));
    if (!*node)
        return VX_OK;
    if ((*node)->count != 3)
        return vx_json_fail(*node, "expected [x, y, z], found %zu items", (*node)->count);
    VX_EACH (part, *node)
        if (json_is_null(part->value))
            return fail_type(part, "a number");
    return VX_OK;
}

vx_err vx_json_vec3(const vx_json *node, const char *key, float min, float max, vx_vec3 *value) {
    VX_TRY(find_triple(&node, key));
    for (int axis = 0; node && axis < 3; axis++)
        VX_TRY(vx_json_float(&node->items[axis], NULL, min, max, &value->v[axis]));
    return VX_OK;
}

vx_err vx_json_ivec3(const vx_json *node, const char *key, int min, int max, vx_ivec3 *value) {
    VX_TRY(find_triple(&node, key));
    for (int axis = 0; node && axis < 3; axis++)
        VX_TRY(vx_json_int(&node->items[axis], NULL, min, max, &value->v[axis]));
    return VX_OK;
}

vx_err vx_json_string(const vx_json *node, const char *key, size_t max_size, const char **value) {
    VX_TRY(find(&node, key, STRINGS, "text in quotes"));
    if (!node)
        return VX_OK;
    if (json_string_length(node->value) > max_size)
        return vx_json_fail(node, "the text is longer than %zu bytes", max_size);
    *value = json_string_value(node->value);
    return VX_OK;
}

vx_err vx_json_id(const vx_json *node, const char *key, const char *default_namespace,
                  vx_id *value) {
    VX_TRY(find(&node, key, STRINGS, "an identifier in quotes"));
    if (!node)
        return VX_OK;
    return vx_json_context(node,
                           vx_id_parse(json_string_value(node->value), default_namespace, value));
}

vx_err vx_json_word(const vx_json *node, const char *key, const char *const *words, int *value) {
    VX_TRY(find(&node, key, STRINGS, "a word in quotes"));
    if (!node)
        return VX_OK;
    return vx_json_context(node, vx_parse_word(json_string_value(node->value), words, value));
}

static const vx_json empty;

vx_err vx_json_object(const vx_json *node, const char *key, const vx_json **value) {
    *value = &empty;
    VX_TRY(find(&node, key, OBJECTS, "an object"));
    if (node)
        *value = node;
    return VX_OK;
}

vx_err vx_json_array(const vx_json *node, const char *key, size_t min_count, size_t max_count,
                     const vx_json **value) {
    *value = &empty;
    VX_TRY(find(&node, key, ARRAYS, "an array"));
    if (!node)
        return VX_OK;
    if (node->count != min_count && min_count == max_count)
        return vx_json_fail(node, "has %zu items; use %zu", node->count, min_count);
    if (node->count < min_count || node->count > max_count)
        return vx_json_fail(node, "has %zu items; use %zu to %zu", node->count, min_count,
                            max_count);
    *value = node;
    return VX_OK;
}

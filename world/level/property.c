#include "world/level/property.h"

#include <float.h>

#include "core/number.h"
#include "core/text.h"

static bool is_text(vx_value_type type) {
    return type == VX_VALUE_ID || type == VX_VALUE_TEXT;
}

static int real_count(vx_value_type type) {
    return type == VX_VALUE_DOUBLE ? 1 : type == VX_VALUE_DVEC3 ? 3 : 0;
}

static bool has_text(vx_value_type type) {
    return is_text(type) || type == VX_VALUE_JSON;
}

void vx_write_value(vx_writer *writer, const vx_value *value) {
    vx_write_u8(writer, (uint8_t)value->type);
    size_t begun = vx_write_begin_blob(writer);
    if (value->type == VX_VALUE_BOOL)
        vx_write_bool(writer, value->flag);
    else if (value->type == VX_VALUE_INT)
        vx_write_i32(writer, value->integer);
    else if (value->type == VX_VALUE_FLOAT)
        vx_write_f32(writer, value->number);
    else if (value->type == VX_VALUE_VEC3)
        vx_write_vec3(writer, value->vector);
    else if (value->type == VX_VALUE_ACTOR)
        vx_write_u64(writer, value->actor);
    else if (has_text(value->type))
        vx_write_string(writer, value->text);
    for (int i = 0; i < real_count(value->type); i++)
        vx_write_f64(writer, value->reals[i]);
    vx_write_end_blob(writer, begun);
}

void vx_read_value(vx_reader *reader, vx_value *value) {
    *value = (vx_value){.type = vx_read_u8(reader)};
    vx_reader inner = vx_reader_of(vx_read_blob(reader, SIZE_MAX));
    if (value->type == VX_VALUE_BOOL)
        value->flag = vx_read_bool(&inner);
    else if (value->type == VX_VALUE_INT)
        value->integer = vx_read_i32(&inner);
    else if (value->type == VX_VALUE_FLOAT)
        value->number = vx_read_f32(&inner);
    else if (value->type == VX_VALUE_VEC3)
        value->vector = vx_read_vec3(&inner);
    else if (value->type == VX_VALUE_ACTOR)
        value->actor = vx_read_u64(&inner);
    else if (has_text(value->type))
        vx_read_string(&inner, value->text,
                       is_text(value->type) ? VX_VALUE_TEXT_SIZE : VX_VALUE_JSON_SIZE);
    else if (!real_count(value->type))
        value->type = VX_VALUE_TYPES;
    for (int i = 0; i < real_count(value->type); i++)
        value->reals[i] = vx_read_f64(&inner);
    if (inner.failure)
        vx_reader_reject(reader, inner.cause);
}

bool vx_value_equal(const vx_value *a, const vx_value *b) {
    static const size_t sizes[VX_VALUE_TYPES + 1] = {
        [VX_VALUE_BOOL] = sizeof(bool),      [VX_VALUE_INT] = sizeof(int32_t),
        [VX_VALUE_FLOAT] = sizeof(float),    [VX_VALUE_VEC3] = sizeof(vx_vec3),
        [VX_VALUE_ACTOR] = sizeof(uint64_t), [VX_VALUE_DOUBLE] = sizeof(double),
        [VX_VALUE_DVEC3] = sizeof(double[3])};
    return a->type == b->type &&
           (has_text(a->type) ? strcmp(a->text, b->text)
                              : memcmp(a->text, b->text, sizes[a->type])) == 0;
}

/* The shortest decimal that gives the same float, so that 0.6 does not print as 0.60000002384. */
static double tidy(float number) {
    return strtod(VX_NUMBER(number), NULL);
}

/* NULL if it is not JSON. */
static json_t *load_json(const char *text) {
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    /* A whole number may be too large for 64 bits. */
    return json ? json : json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
}

json_t *vx_value_json(const vx_value *value) {
    switch (value->type) {
    case VX_VALUE_BOOL:
        return json_boolean(value->flag);
    case VX_VALUE_INT:
        return json_integer(value->integer);
    case VX_VALUE_FLOAT:
        return json_real(tidy(value->number));
    case VX_VALUE_VEC3:
        return json_pack("[fff]", tidy(value->vector.x), tidy(value->vector.y),
                         tidy(value->vector.z));
    case VX_VALUE_ACTOR:
        return json_integer((json_int_t)value->actor);
    case VX_VALUE_DOUBLE:
        return json_real(value->reals[0]);
    case VX_VALUE_DVEC3:
        return json_pack("[fff]", value->reals[0], value->reals[1], value->reals[2]);
    case VX_VALUE_JSON:
        return json_pack("o?", load_json(value->text));
    default:
        return is_text(value->type) ? json_string(value->text) : json_null();
    }
}

vx_value vx_property_get(const vx_property *property, const void *data) {
    vx_value value = {.type = property->type};
    memcpy(value.text, (const char *)data + property->offset, property->size);
    return value;
}

static vx_err check_number(const vx_property *property, double number) {
    /* Compared as floats, so that a value typed as the limit itself passes. */
    const bool single = property->type == VX_VALUE_FLOAT || property->type == VX_VALUE_VEC3;
    if (single ? number >= (float)property->min && number <= (float)property->max
               : number >= property->min && number <= property->max)
        return VX_OK;
    return vx_fail(VX_ERR_INVALID, "%s is %s; use %s to %s", property->name,
                   vx_number_format(number, single).text,
                   vx_number_format(property->min, single).text,
                   vx_number_format(property->max, single).text);
}

static vx_err check_text(const vx_property *property, const char *text) {
    vx_id id;
    if (strlen(text) >= property->size)
        return vx_fail(VX_ERR_LIMIT, "%s is over %zu bytes", property->name, property->size - 1);
    if (is_text(property->type) && !vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "%s holds a control character", property->name);
    if (property->type == VX_VALUE_ID && text[0])
        return vx_context(vx_id_parse(text, NULL, &id), "%s", property->name);
    return VX_OK;
}

vx_err vx_property_put(const vx_property *property, void *data, const vx_value *value) {
    if (value->type != property->type)
        return vx_fail(VX_ERR_INVALID, "%s has another type", property->name);
    if (value->type == VX_VALUE_INT)
        VX_TRY(check_number(property, value->integer));
    if (value->type == VX_VALUE_FLOAT)
        VX_TRY(check_number(property, value->number));
    for (int axis = 0; axis < 3 && value->type == VX_VALUE_VEC3; axis++)
        VX_TRY(check_number(property, value->vector.v[axis]));
    for (int i = 0; i < real_count(value->type); i++)
        VX_TRY(check_number(property, value->reals[i]));
    if (has_text(value->type))
        VX_TRY(check_text(property, value->text));
    memcpy((char *)data + property->offset, value->text, property->size);
    return VX_OK;
}

static vx_err take_text(const char *text, const char *mod, vx_value *value) {
    vx_id id;
    if (value->type == VX_VALUE_ID && text[0]) {
        VX_TRY(vx_id_parse(text, mod ? mod : "base", &id));
        text = id.text;
    }
    size_t size = is_text(value->type) ? VX_VALUE_TEXT_SIZE : VX_VALUE_JSON_SIZE;
    if (strlen(text) >= size)
        return vx_fail(VX_ERR_LIMIT, "the text is over %zu bytes", size - 1);
    vx_text_copy(value->text, sizeof value->text, text);
    return VX_OK;
}

static vx_err take_json(const char *text, vx_value *value) {
    VX_TRY(take_text(text, NULL, value));
    json_t *json = load_json(text);
    vx_err err = json ? VX_OK : vx_fail(VX_ERR_INVALID, "\"%.64s\" is not JSON", text);
    json_decref(json);
    return err;
}

static vx_err read_any_json(const vx_json *node, vx_value *value) {
    char *text = vx_json_format(node->value, VX_JSON_COMPACT | VX_JSON_SHORT_REALS);
    vx_err err = take_text(text, NULL, value);
    free(text);
    return vx_json_context(node, err);
}

static vx_err read_dvec3(const vx_json *node, double reals[3]) {
    const vx_json *parts;
    VX_TRY(vx_json_array(node, NULL, 3, 3, &parts));
    for (size_t i = 0; i < parts->count; i++)
        VX_TRY(vx_json_double(&parts->items[i], NULL, -DBL_MAX, DBL_MAX, &reals[i]));
    return VX_OK;
}

vx_err vx_property_read_json(const vx_property *property, const vx_json *node, const char *mod,
                             vx_value *value) {
    *value = (vx_value){.type = property->type};
    const char *text = "";
    int64_t actor = 0;
    switch (property->type) {
    case VX_VALUE_BOOL:
        return vx_json_bool(node, NULL, &value->flag);
    case VX_VALUE_INT:
        return vx_json_int(node, NULL, (int)property->min, (int)property->max, &value->integer);
    case VX_VALUE_FLOAT:
        return vx_json_float(node, NULL, -FLT_MAX, FLT_MAX, &value->number);
    case VX_VALUE_VEC3:
        return vx_json_vec3(node, NULL, -FLT_MAX, FLT_MAX, &value->vector);
    case VX_VALUE_DOUBLE:
        return vx_json_double(node, NULL, -DBL_MAX, DBL_MAX, value->reals);
    case VX_VALUE_DVEC3:
        return read_dvec3(node, value->reals);
    case VX_VALUE_JSON:
        return read_any_json(node, value);
    case VX_VALUE_ACTOR:
        VX_TRY(vx_json_int64(node, NULL, 0, INT64_MAX, &actor));
        value->actor = (uint64_t)actor;
        return VX_OK;
    default:
        VX_TRY(vx_json_string(node, NULL, VX_VALUE_TEXT_SIZE - 1, &text));
        return vx_json_context(node, take_text(text, mod, value));
    }
}

static vx_err parse_numbers(const char *text, int count, vx_value *value) {
    const double limit = real_count(value->type) ? DBL_MAX : FLT_MAX;
    for (int i = 0; i < count; i++) {
        size_t length = i + 1 < count ? strcspn(text, ",") : strlen(text);
        if (i + 1 < count && !text[length])
            return vx_fail(VX_ERR_INVALID, "write a vector as X,Y,Z");
        char *part = vx_format("%.*s", (int)length, text);
        double number = 0;
        vx_err err = vx_parse_float(part, -limit, limit, &number);
        free(part);
        VX_TRY(err);
        if (real_count(value->type))
            value->reals[i] = number;
        else
            value->vector.v[i] = (float)number;
        text += length + (i + 1 < count);
    }
    return VX_OK;
}

vx_err vx_property_parse(const vx_property *property, const char *text, vx_value *value) {
    *value = (vx_value){.type = property->type};
    int64_t whole = 0;
    switch (property->type) {
    case VX_VALUE_BOOL:
        return vx_parse_bool(text, &value->flag);
    case VX_VALUE_INT:
        VX_TRY(vx_parse_int(text, (int64_t)property->min, (int64_t)property->max, &whole));
        value->integer = (int32_t)whole;
        return VX_OK;
    case VX_VALUE_FLOAT:
    case VX_VALUE_DOUBLE:
        return parse_numbers(text, 1, value);
    case VX_VALUE_VEC3:
    case VX_VALUE_DVEC3:
        return parse_numbers(text, 3, value);
    case VX_VALUE_JSON:
        return take_json(text, value);
    case VX_VALUE_ACTOR:
        VX_TRY(vx_parse_int(text, 0, INT64_MAX, &whole));
        value->actor = (uint64_t)whole;
        return VX_OK;
    default:
        return take_text(text, NULL, value);
    }
}

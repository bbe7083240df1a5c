#include "core/config_internal.h"

#include <float.h>
#include <strings.h>

#include "core/config.h"
#include "core/text.h"

static const char *name_part(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* Compares whole keys, and names alone as well, to find a name that is in the wrong section. */
static vx_err fail_unknown(const vx_config *config, const char *key) {
    vx_nearest whole = {.word = key};
    vx_nearest name = {.word = name_part(key)};
    const char *best_by_name = NULL;
    for (size_t i = 0; i < config->count; i++) {
        const char *candidate = config->settings[i].key;
        vx_nearest_offer(&whole, candidate);
        vx_nearest_offer(&name, name_part(candidate));
        if (name.best == name_part(candidate))
            best_by_name = candidate;
    }
    return vx_fail(VX_ERR_USAGE, "unknown setting \"%.64s\"; did you mean \"%s\"?", key,
                   name.distance < whole.distance ? best_by_name : whole.best);
}

vx_err vx_config_find(const vx_config *config, const char *key, size_t *index) {
    for (*index = 0; *index < config->count; ++*index)
        if (strcasecmp(config->settings[*index].key, key) == 0)
            return VX_OK;
    return fail_unknown(config, key);
}

static int64_t saturate(double bound) {
    if (fabs(bound) < -(double)INT64_MIN)
        return (int64_t)bound;
    return bound < 0 ? INT64_MIN : INT64_MAX;
}

static vx_err parse_typed(const vx_setting *setting, const char *text, vx_config_value *value) {
    bool ranged = setting->min != 0 || setting->max != 0;
    double min = ranged ? setting->min : -DBL_MAX;
    double max = ranged ? setting->max : DBL_MAX;
    switch (setting->type) {
    case VX_SETTING_BOOL:
        return vx_parse_bool(text, &value->flag);
    case VX_SETTING_INT:
        return vx_parse_int(text, saturate(min), saturate(max), &value->integer);
    case VX_SETTING_FLOAT:
        return vx_parse_float(text, min, max, &value->real);
    case VX_SETTING_CHOICE:
        return vx_parse_word(text, setting->choices, &value->choice);
    case VX_SETTING_STRING:
        break;
    }
    int max_size = (int)VX_MIN(max, VX_CONFIG_MAX_STRING);
    if (strlen(text) > (size_t)max_size)
        return vx_fail(VX_ERR_LIMIT, "the text is longer than %d bytes", max_size);
    if (!vx_text_is_printable(text))
        return vx_fail(VX_ERR_INVALID, "the text holds a tab or another unprintable character");
    return VX_OK;
}

/* Leaves `*value` alone after a failure. */
static vx_err parse_value(const vx_setting *setting, const char *text, vx_config_value *value) {
    vx_config_value parsed = {0};
    vx_err err = parse_typed(setting, text, &parsed);
    if (!err && setting->check && strcmp(text, default_text(setting)) != 0)
        err = setting->check(text);
    if (err)
        return vx_context(VX_ERR_USAGE, "%s", setting->key);
    if (setting->type == VX_SETTING_CHOICE)
        text = setting->choices[parsed.choice];
    vx_text_copy(parsed.text, sizeof parsed.text, text);
    *value = parsed;
    return VX_OK;
}

vx_config *vx_config_create(const vx_setting *settings, size_t count) {
    VX_ASSERT(count > 0);
    vx_config *config = VX_NEW(vx_config);
    *config = (vx_config){
        .settings = settings, .values = vx_alloc(count, sizeof(vx_config_value)), .count = count};
    for (size_t i = 0; i < count; i++)
        if (parse_value(&settings[i], default_text(&settings[i]), &config->values[i]))
            vx_panic("bad default: %s", vx_error_message());
    return config;
}

void vx_config_destroy(vx_config *config) {
    if (!config)
        return;
    vx_config_clear_extras(config);
    free(config->values);
    free(config);
}

static const vx_config_value *value_of(const vx_config *config, const char *key) {
    size_t index;
    if (vx_config_find(config, key, &index))
        vx_panic("%s", vx_error_message());
    return &config->values[index];
}

static const vx_config_value *typed_value_of(const vx_config *config, const char *key,
                                             vx_setting_type type) {
    const vx_config_value *value = value_of(config, key);
    if (config->settings[value - config->values].type != type)
        vx_panic("the setting %s has another type", key);
    return value;
}

const bool *vx_config_bool(const vx_config *config, const char *key) {
    return &typed_value_of(config, key, VX_SETTING_BOOL)->flag;
}

const int64_t *vx_config_int(const vx_config *config, const char *key) {
    return &typed_value_of(config, key, VX_SETTING_INT)->integer;
}

const double *vx_config_float(const vx_config *config, const char *key) {
    return &typed_value_of(config, key, VX_SETTING_FLOAT)->real;
}

const int *vx_config_choice(const vx_config *config, const char *key) {
    return &typed_value_of(config, key, VX_SETTING_CHOICE)->choice;
}

const char *vx_config_string(const vx_config *config, const char *key) {
    return value_of(config, key)->text;
}

bool vx_config_is_set(const vx_config *config, const char *key) {
    return value_of(config, key)->is_set;
}

vx_err vx_config_set(vx_config *config, const char *key, const char *value) {
    if (vx_config_is_extra(config, key))
        return vx_config_set_extra(config, key, value, NULL);
    size_t index;
    VX_TRY(vx_config_find(config, key, &index));
    VX_TRY(parse_value(&config->settings[index], value, &config->values[index]));
    config->values[index].is_set = true;
    return VX_OK;
}

vx_err vx_config_assign(vx_config *config, const char *assignment) {
    size_t key_size = strcspn(assignment, "=");
    if (!assignment[key_size])
        return vx_fail(VX_ERR_USAGE, "\"%.64s\" is not of the form SECTION.KEY=VALUE", assignment);
    char *copy = vx_copy_string(assignment);
    copy[key_size] = '\0';
    vx_err err = vx_config_set(config, vx_text_trim(copy), vx_text_trim(copy + key_size + 1));
    free(copy);
    return err;
}

bool vx_config_agree(const vx_config *a, const vx_config *b, const char *key) {
    const vx_config_value *left = value_of(a, key), *right = value_of(b, key);
    switch (a->settings[left - a->values].type) {
    case VX_SETTING_BOOL:
        return left->flag == right->flag;
    case VX_SETTING_INT:
        return left->integer == right->integer;
    case VX_SETTING_FLOAT:
        return left->real == right->real;
    default:
        return strcmp(left->text, right->text) == 0;
    }
}

void vx_config_take(vx_config *config, const vx_config *from, const char *key) {
    VX_ASSERT(config->settings == from->settings);
    const vx_config_value *value = value_of(from, key);
    config->values[value - from->values] = *value;
}

void vx_config_overlay(vx_config *config, const vx_config *from) {
    for (size_t i = 0; i < from->count; i++)
        if (from->values[i].is_set)
            vx_config_take(config, from, from->settings[i].key);
    vx_config_add_extras(config, from);
}

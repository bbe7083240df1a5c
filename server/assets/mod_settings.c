#include "server/assets/mod_settings.h"

#include <ctype.h>
#include <float.h>
#include <strings.h>

#include "core/json.h"
#include "core/log.h"
#include "core/number.h"
#include "core/text.h"
#include "server/settings/settings.h"

enum { MAX_HELP = 300, MAX_CHOICE = 64 };

typedef enum setting_type { BOOLEAN, INTEGER, NUMBER, TEXT, CHOICE } setting_type;
static const char *const TYPES[] = {"boolean", "integer", "number", "text", "choice", NULL};

static const int64_t LARGEST_EXACT = INT64_C(1) << 53;

/* ---- Declarations ---- */

static vx_err read_text(const vx_json *node, const char *key, size_t max_size, const char **text) {
    VX_TRY(vx_json_string(node, key, max_size, text));
    return vx_text_is_printable(*text)
               ? VX_OK
               : vx_json_fail(vx_json_get(node, key), "it holds a control character");
}

static vx_err declare_integer(const vx_json *node, json_t *entry) {
    int64_t min = -LARGEST_EXACT, max = LARGEST_EXACT, initial = 0;
    VX_TRY(vx_json_int64(node, "min", min, max, &min));
    VX_TRY(vx_json_int64(node, "max", min, max, &max));
    VX_TRY(vx_json_int64(node, "default", min, max, &initial));
    json_object_set_new(entry, "default", json_integer(initial));
    if (vx_json_get(node, "min"))
        json_object_set_new(entry, "min", json_integer(min));
    if (vx_json_get(node, "max"))
        json_object_set_new(entry, "max", json_integer(max));
    return VX_OK;
}

static vx_err declare_number(const vx_json *node, json_t *entry) {
    double min = -DBL_MAX, max = DBL_MAX, initial = 0;
    VX_TRY(vx_json_double(node, "min", min, max, &min));
    VX_TRY(vx_json_double(node, "max", min, max, &max));
    VX_TRY(vx_json_double(node, "default", min, max, &initial));
    json_object_set_new(entry, "default", json_real(initial));
    if (vx_json_get(node, "min"))
        json_object_set_new(entry, "min", json_real(min));
    if (vx_json_get(node, "max"))
        json_object_set_new(entry, "max", json_real(max));
    return VX_OK;
}

static vx_err declare_text(const vx_json *node, json_t *entry) {
    int max = VX_CONFIG_MAX_STRING;
    const char *initial = "";
    VX_TRY(vx_json_int(node, "max", 1, max, &max));
    VX_TRY(read_text(node, "default", (size_t)max, &initial));
    json_object_set_new(entry, "default", json_string(initial));
    json_object_set_new(entry, "max", json_integer(max));
    return VX_OK;
}

static vx_err declare_choice(const vx_json *node, json_t *entry) {
    const vx_json *choices;
    const char *words[VX_MAX_SETTING_CHOICES + 1] = {0};
    int index;
    VX_TRY(vx_json_require(node, "choices"));
    VX_TRY(vx_json_array(node, "choices", 1, VX_MAX_SETTING_CHOICES, &choices));
    for (size_t i = 0; i < choices->count; i++) {
        const char *word = "";
        VX_TRY(read_text(&choices->items[i], NULL, MAX_CHOICE, &word));
        if (!*word || strpbrk(word, "#;") || word[0] == ' ' || word[strlen(word) - 1] == ' ')
            return vx_json_fail(&choices->items[i],
                                "a choice is a text without #, ; or a space at either end");
        if (i && vx_parse_word(word, words, &index) == VX_OK)
            return vx_json_fail(&choices->items[i], "\"%s\" is there twice", word);
        words[i] = word;
    }
    VX_TRY(vx_json_word(node, "default", words, &index));
    json_object_set_new(entry, "default", json_string(words[index]));
    json_object_set_new(entry, "choices", json_deep_copy(choices->value));
    return VX_OK;
}

static vx_err declare_boolean(const vx_json *node, json_t *entry) {
    bool initial = false;
    VX_TRY(vx_json_bool(node, "default", &initial));
    json_object_set_new(entry, "default", json_boolean(initial));
    return VX_OK;
}

static vx_err declare(const vx_json *node, json_t *entry) {
    static const struct {
        vx_err (*declare)(const vx_json *node, json_t *entry);
        const char *keys[6];
    } types[] = {[BOOLEAN] = {declare_boolean, {"type", "default", "help"}},
                 [INTEGER] = {declare_integer, {"type", "default", "help", "min", "max"}},
                 [NUMBER] = {declare_number, {"type", "default", "help", "min", "max"}},
                 [TEXT] = {declare_text, {"type", "default", "help", "max"}},
                 [CHOICE] = {declare_choice, {"type", "default", "help", "choices"}}};
    const size_t length =
        strspn(node->key, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    if (node->key[length] || length > VX_MAX_SETTING_KEY || !isalpha((uint8_t)node->key[0]))
        return vx_json_fail(node, "a key is a letter, and then up to %d of A-Z, a-z, 0-9 and _",
                            VX_MAX_SETTING_KEY - 1);
    int type = 0;
    const char *help = "";
    VX_TRY(
        vx_json_check_keys(node, VX_JSON_KEYS("type", "default", "help", "min", "max", "choices")));
    VX_TRY(vx_json_require(node, "type"));
    VX_TRY(vx_json_require(node, "default"));
    VX_TRY(vx_json_word(node, "type", TYPES, &type));
    VX_TRY(vx_json_check_keys(node, types[type].keys));
    VX_TRY(read_text(node, "help", MAX_HELP, &help));
    json_object_set_new(entry, "type", json_string(TYPES[type]));
    json_object_set_new(entry, "help", json_string(help));
    return types[type].declare(node, entry);
}

static vx_err declare_all(const vx_json *root, json_t *declared) {
    const vx_json *settings;
    VX_TRY(vx_json_check_format(root, 1));
    VX_TRY(vx_json_check_keys(root, VX_JSON_KEYS("format", "settings")));
    VX_TRY(vx_json_object(root, "settings", &settings));
    if (settings->count > VX_MAX_MOD_SETTINGS)
        return vx_json_fail(settings, "a mod may have %d settings", VX_MAX_MOD_SETTINGS);
    VX_EACH (node, settings) {
        json_t *entry = json_object();
        json_object_set_new(declared, node->key, entry);
        VX_TRY(declare(node, entry));
    }
    return VX_OK;
}

vx_err vx_mod_settings_load(const vx_vfs *vfs, vx_mod *mod) {
    char *path = vx_format("game/%s/settings.json", mod->name);
    vx_json *root;
    vx_err err = vx_json_load(vfs, path, &root);
    free(path);
    if (!err) {
        mod->settings = json_object();
        err = declare_all(root, mod->settings);
    }
    vx_json_free(root);
    return err == VX_ERR_NOT_FOUND ? VX_OK : vx_context(err, "mod %s", mod->name);
}

/* ---- Values ---- */

static double bound(const json_t *entry, const char *key, double otherwise) {
    const json_t *stated = json_object_get(entry, key);
    return stated ? json_number_value(stated) : otherwise;
}

static setting_type type_of(const json_t *entry) {
    setting_type type = BOOLEAN;
    while (strcmp(TYPES[type], json_string_value(json_object_get(entry, "type"))) != 0)
        type++;
    return type;
}

/* Returns `words`, which NULL ends. */
static const char **list_choices(const json_t *entry,
                                 const char *words[VX_MAX_SETTING_CHOICES + 1]) {
    const json_t *choices = json_object_get(entry, "choices");
    for (size_t i = 0; i <= VX_MAX_SETTING_CHOICES; i++)
        words[i] = json_string_value(json_array_get(choices, i));
    return words;
}

static vx_err parse_choice(const json_t *entry, const char *text, json_t **value) {
    const char *words[VX_MAX_SETTING_CHOICES + 1];
    int index;
    VX_TRY(vx_parse_word(text, list_choices(entry, words), &index));
    *value = json_string(words[index]);
    return VX_OK;
}

static vx_err parse_value(const json_t *entry, const char *given, json_t **value) {
    const setting_type type = type_of(entry);
    if (type == TEXT && (double)strlen(given) > bound(entry, "max", 0))
        return vx_fail(VX_ERR_LIMIT, "the text is longer than %.0f bytes", bound(entry, "max", 0));
    if (type == TEXT) {
        *value = json_string(given);
        return VX_OK;
    }
    char copy[VX_CONFIG_MAX_STRING + 1];
    vx_text_copy(copy, sizeof copy, given);
    copy[strcspn(copy, "#;")] = '\0'; /* the file was read without knowing that it is no text */
    const char *text = vx_text_trim(copy);
    bool flag;
    int64_t integer;
    double number;
    if (type == BOOLEAN) {
        VX_TRY(vx_parse_bool(text, &flag));
        *value = json_boolean(flag);
    } else if (type == INTEGER) {
        VX_TRY(vx_parse_int(text, (int64_t)bound(entry, "min", -(double)LARGEST_EXACT),
                            (int64_t)bound(entry, "max", (double)LARGEST_EXACT), &integer));
        *value = json_integer(integer);
    } else if (type == NUMBER) {
        VX_TRY(vx_parse_float(text, bound(entry, "min", -DBL_MAX), bound(entry, "max", DBL_MAX),
                              &number));
        *value = json_real(number);
    } else {
        return parse_choice(entry, text, value);
    }
    return VX_OK;
}

/* Yields the name of the mod that a key is for, and returns the rest of the key. */
static const char *split_key(const char *key, char mod[VX_ID_SIZE]) {
    const char *section = key + strlen(VX_MOD_SECTIONS "."), *dot = strrchr(section, '.');
    char *typed = vx_format("%.*s", (int)(dot - section), section);
    if (vx_mod_name_parse(typed, mod))
        vx_text_copy(mod, VX_ID_SIZE, typed);
    free(typed);
    return dot + 1;
}

/* Does nothing with another mod's. */
static vx_err apply(const vx_mod *mod, const vx_config_extra *given, json_t *values) {
    char owner[VX_ID_SIZE];
    vx_nearest nearest = {.word = split_key(given->key, owner)};
    if (strcmp(owner, mod->name) != 0)
        return VX_OK;
    const char *key;
    json_t *entry, *value;
    json_object_foreach (mod->settings, key, entry) {
        vx_nearest_offer(&nearest, key);
        if (strcasecmp(key, nearest.word) != 0)
            continue;
        VX_TRY(vx_context(parse_value(entry, given->text, &value), "%s", given->key));
        json_object_set_new(values, key, value);
        return VX_OK;
    }
    if (!nearest.best)
        return vx_fail(VX_ERR_USAGE, "unknown setting \"%s\"; the mod %s has none", given->key,
                       mod->name);
    return vx_fail(VX_ERR_USAGE,
                   "unknown setting \"%s\"; did you mean \"" VX_MOD_SECTIONS ".%s.%s\"?",
                   given->key, mod->name, nearest.best);
}

vx_err vx_mod_settings_check(const vx_mod *mod, const vx_config *config) {
    json_t *values = json_object();
    vx_err err = VX_OK;
    VX_EACH (given, vx_config_extras_of(config))
        if (!err && apply(mod, given, values))
            err = given->place ? vx_context(VX_ERR_USAGE, "%s", given->place) : VX_ERR_USAGE;
    json_decref(values);
    return err;
}

vx_err vx_mods_check_settings(const vx_mod_list *mods, const vx_config *config) {
    VX_EACH (mod, mods)
        VX_TRY(vx_mod_settings_check(mod, config));
    char owner[VX_ID_SIZE], warned[VX_ID_SIZE] = "";
    VX_EACH (given, vx_config_extras_of(config)) {
        split_key(given->key, owner);
        if (vx_mod_list_find(mods, owner) || strcmp(owner, warned) == 0)
            continue;
        vx_log_warning("%s%sthere is no mod %s, so its settings are not used",
                       given->place ? given->place : "", given->place ? ": " : "", owner);
        vx_text_copy(warned, sizeof warned, owner);
    }
    return VX_OK;
}

json_t *vx_mod_settings_values(const vx_mod *mod, const vx_config *config) {
    json_t *values = json_object(), *entry;
    const char *key;
    if (!mod || !mod->settings)
        return values;
    json_object_foreach (mod->settings, key, entry) {
        json_object_set_new(values, key, json_deep_copy(json_object_get(entry, "default")));
    }
    VX_EACH (given, vx_config_extras_of(config))
        (void)apply(mod, given, values); /* they are checked before they are in force */
    return values;
}

/* ---- For people ---- */

char *vx_mod_setting_text(const json_t *value) {
    if (json_is_integer(value))
        return vx_format("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return vx_copy_string(VX_NUMBER(json_real_value(value)));
    if (json_is_string(value))
        return vx_copy_string(json_string_value(value));
    return vx_copy_string(json_is_true(value) ? "true" : "false");
}

static char *allowed_values(const json_t *entry) {
    const setting_type type = type_of(entry);
    const char *words[VX_MAX_SETTING_CHOICES + 1];
    char list[VX_ERROR_MESSAGE_SIZE / 2];
    if (type == CHOICE)
        return vx_copy_string(vx_text_list(list, sizeof list, list_choices(entry, words)));
    if (type == BOOLEAN)
        return vx_copy_string("true or false");
    if (type == TEXT)
        return vx_format("text of up to %.0f bytes", bound(entry, "max", 0));
    const json_t *min = json_object_get(entry, "min"), *max = json_object_get(entry, "max");
    return vx_format("a %snumber%s%s%s%s", type == INTEGER ? "whole " : "", min ? " from " : "",
                     min ? VX_NUMBER(json_number_value(min)) : "", max ? " up to " : "",
                     max ? VX_NUMBER(json_number_value(max)) : "");
}

char *vx_mod_setting_terms(const json_t *declared) {
    const char *help = json_string_value(json_object_get(declared, "help"));
    char *allowed = allowed_values(declared);
    char *initial = vx_mod_setting_text(json_object_get(declared, "default"));
    char *terms = vx_format("%s%s(%s; by default %s)", help, *help ? " " : "", allowed,
                            *initial ? initial : "empty");
    free(initial);
    free(allowed);
    return terms;
}

#include "server/assets/manifest.h"

#include <jansson.h>

#include "core/config.h"
#include "core/text.h"

enum { FORMAT = 1 };

#define GUARD_WORD(NAME, word) word,
const char *const vx_guard_words[] = {VX_GUARDS(GUARD_WORD) NULL};

vx_err vx_mod_name_parse(const char *text, char name[VX_ID_SIZE]) {
    vx_text_copy(name, VX_ID_SIZE, text); /* which has room to show that it is too long */
    vx_text_fold(name);
    return vx_id_check_namespace(name);
}

bool vx_mod_names_have(const vx_mod_names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

/* A list may be typed as words, with commas, or as in JSON. False at its end. */
static bool next_word(const char **text, char word[VX_ID_SIZE]) {
    static const char between[] = ", \t[]\"'";
    *text += strspn(*text, between);
    size_t length = strcspn(*text, between);
    vx_text_copy(word, VX_MIN(length + 1, VX_ID_SIZE), *text);
    *text += length;
    return length > 0;
}

static vx_err add_names(const char *text, vx_mod_names *names) {
    for (char word[VX_ID_SIZE], name[VX_ID_SIZE]; next_word(&text, word);) {
        VX_TRY(vx_mod_name_parse(word, name));
        if (vx_mod_names_have(names, name))
            continue;
        if (names->count == VX_MAX_MOD_NAMES)
            return vx_fail(VX_ERR_USAGE, "it names more than %d mods", VX_MAX_MOD_NAMES);
        vx_text_copy(names->items[names->count++], VX_NAMESPACE_SIZE, name);
    }
    return VX_OK;
}

vx_err vx_guards_parse(const char *text, unsigned *guards) {
    for (char word[VX_ID_SIZE]; next_word(&text, word);) {
        int guard = 0;
        VX_TRY(vx_parse_word(word, vx_guard_words, &guard));
        *guards |= 1U << guard;
    }
    return VX_OK;
}

static vx_err check_name(const char *text) {
    char name[VX_ID_SIZE];
    return text[0] ? vx_mod_name_parse(text, name) : VX_OK;
}

static vx_err check_names(const char *text) {
    return add_names(text, &(vx_mod_names){0});
}

static vx_err check_guards(const char *text) {
    return vx_guards_parse(text, &(unsigned){0});
}

static vx_err check_language(const char *text) {
    return vx_language_parse(text, &(vx_language){0});
}

static vx_err check_format(const char *text) {
    const long format = strtol(text, NULL, 10);
    return format <= FORMAT
               ? VX_OK
               : vx_fail(VX_ERR_VERSION, "%ld is from a newer version; this one reads up to %d",
                         format, FORMAT);
}

const vx_setting vx_manifest_keys[] = {
    {"format", VX_SETTING_INT, "1", .min = 1, .max = INT32_MAX, .check = check_format,
     .help = "The version of the mod's layout; put it first. A higher one is refused as too new"},
    {"name", VX_SETTING_STRING, "", .check = check_name,
     .help =
         "The namespace of its identifiers. If it is empty, the folder's or zip's name is used"},
    {"version", VX_SETTING_STRING, "0", .max = 64,
     .help = "The mod's own version: any text of up to 64 bytes"},
    {"description", VX_SETTING_STRING, "", .prose = true, .help = "What the mod adds, in one line"},
    {"source_language", VX_SETTING_STRING, "en", .check = check_language,
     .help = "The language that its texts are written in, for players whose own it lacks"},
    {"depends", VX_SETTING_STRING, "", .check = check_names,
     .help = "Mods that it needs. They load before it"},
    {"optional_depends", VX_SETTING_STRING, "", .check = check_names,
     .help = "Mods that load before it if they are there"},
    {"conflicts", VX_SETTING_STRING, "", .check = check_names,
     .help = "Mods that it cannot run with"},
    {"guards", VX_SETTING_STRING, "", .check = check_guards,
     .help = "Actions that are refused while the mod cannot judge them, even if it has no handler "
             "or has never loaded"},
    {"unguarded", VX_SETTING_STRING, "", .check = check_guards,
     .help = "Actions that go ahead when its handler fails or the mod is off"},
};
const size_t vx_manifest_key_count = VX_COUNT(vx_manifest_keys);

static vx_config *create_config(void) {
    static const char *const for_people[] = {
        "title",   "author", "authors",    "contact", "email", "license", "licence", "homepage",
        "website", "url",    "repository", "source",  "tags",  "credits", NULL};
    vx_config *config = vx_config_create(vx_manifest_keys, vx_manifest_key_count);
    vx_config_allow_unknown_keys(config, for_people);
    return config;
}

static vx_err interpret(const vx_config *config, const char *name, vx_mod *mod) {
    *mod = (vx_mod){0};
    VX_TRY(vx_guards_parse(vx_config_string(config, "guards"), &mod->guards));
    VX_TRY(vx_guards_parse(vx_config_string(config, "unguarded"), &mod->unguarded));
    if (mod->guards & mod->unguarded)
        return vx_fail(VX_ERR_USAGE,
                       "mod %s: " VX_MANIFEST " has %s under both guards and unguarded", name,
                       vx_guard_words[__builtin_ctz(mod->guards & mod->unguarded)]);
    VX_TRY(vx_language_parse(vx_config_string(config, "source_language"), &mod->language));
    VX_TRY(add_names(vx_config_string(config, "depends"), &mod->depends));
    VX_TRY(add_names(vx_config_string(config, "optional_depends"), &mod->optional_depends));
    VX_TRY(add_names(vx_config_string(config, "conflicts"), &mod->conflicts));
    mod->name = vx_copy_string(name);
    mod->version = vx_copy_string(vx_config_string(config, "version"));
    mod->description = vx_copy_string(vx_config_string(config, "description"));
    return VX_OK;
}

vx_err vx_manifest_read_base(const vx_vfs *vfs, vx_mod *mod) {
    vx_config *config = create_config();
    vx_err err = vx_config_load(config, vfs, "game/" VX_BASE_MOD "/" VX_MANIFEST);
    if (!err)
        err = interpret(config, VX_BASE_MOD, mod);
    vx_config_destroy(config);
    return vx_context(err, "the base game");
}

static vx_err load(vx_config *config, const char *path, bool is_zip) {
    vx_vfs *vfs;
    VX_TRY(vx_vfs_create(&(vx_dirs){0}, &vfs));
    vx_err err =
        is_zip ? vx_vfs_mount_zip(vfs, path, "", VX_MANIFEST) : vx_vfs_mount(vfs, path, "");
    if (!err)
        err = vx_config_load(config, vfs, VX_MANIFEST);
    vx_vfs_release(vfs);
    return err;
}

static vx_err choose_name(const vx_config *config, const char *path, bool is_zip,
                          char name[VX_ID_SIZE]) {
    const char *stated = vx_config_string(config, "name"), *last = strrchr(path, '/') + 1;
    char *own = vx_format("%.*s", (int)(strlen(last) - (is_zip ? strlen(".zip") : 0)), last);
    vx_err err = vx_mod_name_parse(stated[0] ? stated : own, name);
    free(own);
    if (err)
        return vx_fail(VX_ERR_USAGE,
                       "%s/" VX_MANIFEST " gives no name, and the %s's will not do: %s", path,
                       is_zip ? "zip" : "folder", vx_error_message());
    return VX_OK;
}

vx_err vx_manifest_read(const char *path, bool is_zip, vx_mod *mod) {
    vx_config *config = create_config();
    char name[VX_ID_SIZE];
    vx_err err = load(config, path, is_zip);
    if (!err)
        err = choose_name(config, path, is_zip, name);
    if (!err)
        err = interpret(config, name, mod);
    vx_config_destroy(config);
    VX_TRY(err);
    mod->path = vx_copy_string(path);
    mod->is_zip = is_zip;
    return VX_OK;
}

vx_mod vx_mod_copy(const vx_mod *mod) {
    vx_mod copy = *mod;
    copy.name = vx_copy_string(mod->name);
    copy.version = vx_copy_string(mod->version);
    copy.description = vx_copy_string(mod->description);
    copy.path = mod->path ? vx_copy_string(mod->path) : NULL;
    copy.settings = json_deep_copy(mod->settings);
    return copy;
}

void vx_mod_free(vx_mod *mod) {
    free(mod->name);
    free(mod->version);
    free(mod->description);
    free(mod->path);
    json_decref(mod->settings);
}

const vx_mod *vx_mod_list_find(const vx_mod_list *list, const char *name) {
    VX_EACH (mod, list)
        if (strcmp(mod->name, name) == 0)
            return mod;
    return NULL;
}

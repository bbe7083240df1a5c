#include "server/assets/locales.h"

#include <strings.h>

#include "core/json.h"
#include "core/text.h"
#include "server/assets/plurals.h"

typedef struct translation {
    char *forms[VX_PLURALS]; /* NULL where the last one serves */
} translation;

typedef struct catalogue {
    vx_language language;
    const vx_plural_rule *rule;
    vx_map by_source;
} catalogue;

typedef struct mod_locales {
    vx_language source; /* the language that the mod is written in */
    VX_ARRAY(catalogue) catalogues;
} mod_locales;

const char *vx_placeholder_find(const char *text, size_t *size) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (; (text = strchr(text, '{')); text++) {
        const size_t length = strspn(text + 1, letters);
        *size = length + 2;
        if (length && length <= VX_MAX_PLACEHOLDER && text[length + 1] == '}')
            return text;
    }
    return NULL;
}

static const catalogue *find_catalogue(const mod_locales *own, const vx_language *language) {
    VX_EACH (each, &own->catalogues)
        if (strcmp(each->language.tag, language->tag) == 0)
            return each;
    return NULL;
}

/* ---- Reading ---- */

/* A source without any may be a key such as "shop.title", so it rules none out. */
static vx_err check_placeholders(const char *source, const char *text, bool plural) {
    size_t size;
    if (!vx_placeholder_find(source, &size))
        return VX_OK;
    for (; (text = vx_placeholder_find(text, &size)); text += size)
        if (!memmem(source, strlen(source), text, size) &&
            !(plural && strncmp(text, "{count}", size) == 0))
            return vx_fail(VX_ERR_INVALID, "the original has no placeholder %.*s", (int)size, text);
    return VX_OK;
}

/* An empty text is one that has not been translated yet. */
static vx_err read_form(const vx_json *node, const char *source, bool plural, char **form) {
    const char *text = "";
    VX_TRY(vx_json_string(node, NULL, VX_MAX_NOTICE, &text));
    VX_TRY(vx_json_context(node, vx_check_field_text(vx_text_bytes(text), UINT32_MAX, UINT32_MAX)));
    VX_TRY(vx_json_context(node, check_placeholders(source, text, plural)));
    *form = *text ? vx_copy_string(text) : NULL;
    return VX_OK;
}

static vx_err read_translation(const vx_json *node, translation *read) {
    if (!json_is_object(node->value))
        return read_form(node, node->key, false, &read->forms[VX_PLURAL_OTHER]);
    VX_TRY(vx_json_check_keys(node, vx_plural_names));
    VX_TRY(vx_json_require(node, "other"));
    for (int form = 0; form < VX_PLURALS; form++)
        VX_TRY(read_form(vx_json_get(node, vx_plural_names[form]), node->key, true,
                         &read->forms[form]));
    return VX_OK;
}

/* The keys are sources, in which letter case counts. */
static vx_err read_catalogue(const vx_json *root, catalogue *read) {
    if (!json_is_object(root->value))
        return vx_json_fail(root, "expected an object such as {\"Hello\": \"Hallo\"}");
    VX_EACH (node, root) {
        if (strcasecmp(node->key, "format") == 0 && json_is_number(node->value)) {
            if (json_number_value(node->value) != 1)
                return vx_json_fail(node, "this version reads only format 1");
            continue;
        }
        translation *entry = VX_NEW(translation);
        vx_map_put(&read->by_source, vx_key_string(node->key), entry);
        VX_TRY(read_translation(node, entry));
    }
    return VX_OK;
}

typedef struct reading {
    const vx_vfs *vfs;
    mod_locales *own;
} reading;

static vx_err read_file(void *user, const char *path, const char *name) {
    const reading *work = user;
    catalogue added = {0};
    VX_TRY(vx_context(vx_language_parse(name, &added.language), "%s", path));
    if (find_catalogue(work->own, &added.language))
        return vx_fail(VX_ERR_EXISTS, "%s: another file has the language %s too", path,
                       added.language.tag);
    if (work->own->catalogues.count == VX_MAX_LANGUAGES)
        return vx_fail(VX_ERR_LIMIT, "%s: a mod may have %d languages", path, VX_MAX_LANGUAGES);
    added.rule = vx_plural_rule_of(added.language.tag);
    vx_json *root;
    VX_TRY(vx_json_load(work->vfs, path, &root));
    const vx_err err = read_catalogue(root, &added);
    vx_json_free(root);
    vx_array_push(&work->own->catalogues, added);
    return err;
}

vx_err vx_locales_load(vx_locales *locales, const vx_mods *mods, const char *only) {
    VX_EACH (mod, &mods->all) {
        if (only && strcmp(only, mod->name) != 0)
            continue;
        mod_locales *own = VX_NEW(mod_locales);
        own->source = mod->language;
        vx_map_put(&locales->by_mod, vx_key_string(mod->name), own);
        char *folder = vx_format("game/%s/locale", mod->name);
        const vx_err err =
            vx_vfs_walk(mods->vfs, folder, ".json", read_file, &(reading){mods->vfs, own});
        free(folder);
        VX_TRY(vx_context(err, "mod %s", mod->name));
    }
    return VX_OK;
}

static void free_mod(mod_locales *own) {
    if (!own)
        return;
    VX_EACH (each, &own->catalogues) {
        VX_MAP_EACH (entry, &each->by_source) {
            for (int form = 0; form < VX_PLURALS; form++)
                free(((translation *)entry->value)->forms[form]);
            free(entry->value);
        }
        vx_map_free(&each->by_source);
    }
    vx_array_free(&own->catalogues);
    free(own);
}

void vx_locales_replace(vx_locales *locales, const char *mod, vx_locales *from) {
    const vx_key key = vx_key_string(mod);
    free_mod(vx_map_remove(&locales->by_mod, key));
    mod_locales *next = vx_map_remove(&from->by_mod, key);
    if (next)
        vx_map_put(&locales->by_mod, key, next);
    locales->revision++;
}

void vx_locales_free(vx_locales *locales) {
    VX_MAP_EACH (entry, &locales->by_mod)
        free_mod(entry->value);
    vx_map_free(&locales->by_mod);
}

/* ---- Translating ---- */

/* In the language or a wider one. NULL if there is none. */
static const char *look_up(const mod_locales *own, vx_language language, vx_key source,
                           const double *count) {
    for (; language.tag[0]; vx_language_widen(&language)) {
        const catalogue *found = find_catalogue(own, &language);
        const translation *entry = found ? vx_map_get(&found->by_source, source) : NULL;
        if (!entry || !entry->forms[VX_PLURAL_OTHER])
            continue;
        const char *form = count ? entry->forms[vx_plural_of(found->rule, *count)] : NULL;
        return form ? form : entry->forms[VX_PLURAL_OTHER];
    }
    return NULL;
}

const char *vx_translate_plural(const vx_locales *locales, const char *mod, const char *source,
                                const char *language, const double *count) {
    const mod_locales *own = vx_map_get(&locales->by_mod, vx_key_string(mod));
    if (!own || !own->catalogues.count)
        return source;
    vx_language wanted;
    vx_text_copy(wanted.tag, sizeof wanted.tag, language);
    const vx_key key = vx_key_string(source);
    const char *text = look_up(own, wanted, key, count);
    if (!text)
        text = look_up(own, own->source, key, count);
    return text ? text : source;
}

const char *vx_translate(const vx_locales *locales, const char *mod, const char *source,
                         const char *language) {
    return vx_translate_plural(locales, mod, source, language, NULL);
}

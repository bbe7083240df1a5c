/* Settings that are not in the table, and are kept as text for whoever knows them. */
#include <strings.h>

#include "core/config.h"
#include "core/config_internal.h"
#include "core/text.h"

void vx_config_open_sections(vx_config *config, const char *prefix) {
    config->open_prefix = prefix;
}

const vx_config_extras *vx_config_extras_of(const vx_config *config) {
    return &config->extras;
}

bool vx_config_is_extra(const vx_config *config, const char *key) {
    const size_t length = config->open_prefix ? strlen(config->open_prefix) : 0;
    return length && strncasecmp(key, config->open_prefix, length) == 0 && key[length] == '.';
}

const vx_config_extra *vx_config_find_extra(const vx_config *config, const char *key) {
    VX_EACH (extra, &config->extras)
        if (strcasecmp(extra->key, key) == 0)
            return extra;
    return NULL;
}

static void free_extra(const vx_config_extra *extra) {
    free(extra->key);
    free(extra->text);
    free(extra->place);
}

static void put(vx_config *config, const char *key, const char *text, const char *place) {
    const vx_config_extra *old = vx_config_find_extra(config, key);
    const vx_config_extra extra = {vx_copy_string(key), vx_copy_string(text),
                                   place ? vx_copy_string(place) : NULL};
    if (old) {
        free_extra(old);
        config->extras.items[old - config->extras.items] = extra;
    } else {
        vx_array_push(&config->extras, extra);
    }
}

/* It must read back from a file as it is written. */
static bool is_valid_key(const char *rest) {
    const char *dot = strchr(rest, '.');
    const size_t length =
        strspn(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.");
    return !rest[length] && dot && dot > rest && dot - rest <= VX_CONFIG_MAX_OPEN_SECTION &&
           dot[1] && !strchr(dot + 1, '.') && length <= VX_CONFIG_MAX_EXTRA_KEY;
}

vx_err vx_config_set_extra(vx_config *config, const char *key, const char *text,
                           const char *place) {
    const char *prefix = config->open_prefix;
    if (!is_valid_key(key + strlen(prefix) + 1))
        return vx_fail(VX_ERR_USAGE,
                       "\"%.64s\" is not of the form %s.NAME.KEY; in a file, KEY stands under "
                       "[%s.NAME]",
                       key, prefix, prefix);
    if (strlen(text) > VX_CONFIG_MAX_STRING)
        return vx_fail(VX_ERR_USAGE, "%s: the text is longer than %d bytes", key,
                       VX_CONFIG_MAX_STRING);
    if (!vx_text_is_printable(text))
        return vx_fail(VX_ERR_USAGE, "%s: the text holds a tab or another unprintable character",
                       key);
    if (config->extras.count >= VX_CONFIG_MAX_EXTRAS && !vx_config_find_extra(config, key))
        return vx_fail(VX_ERR_USAGE, "there may be %d settings under [%s.NAME] in all",
                       VX_CONFIG_MAX_EXTRAS, prefix);
    put(config, key, text, place);
    return VX_OK;
}

void vx_config_add_extras(vx_config *config, const vx_config *from) {
    VX_EACH (extra, &from->extras)
        put(config, extra->key, extra->text, extra->place);
}

void vx_config_clear_extras(vx_config *config) {
    VX_EACH (extra, &config->extras)
        free_extra(extra);
    vx_array_free(&config->extras);
}

void vx_config_take_extras(vx_config *config, const vx_config *from) {
    vx_config_clear_extras(config);
    vx_config_add_extras(config, from);
}

bool vx_config_extras_agree(const vx_config *a, const vx_config *b) {
    VX_EACH (extra, &a->extras) {
        const vx_config_extra *other = vx_config_find_extra(b, extra->key);
        if (!other || strcmp(extra->text, other->text) != 0)
            return false;
    }
    return a->extras.count == b->extras.count;
}

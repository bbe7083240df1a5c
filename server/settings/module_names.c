#include "server/settings/module_names.h"

#include <strings.h>

#include "core/text.h"

#define SEPARATORS ", \t"

const char *vx_module_names_find(const vx_module_names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            return names->items[i];
    return NULL;
}

static vx_err add_names(const char *text, vx_module_names *names) {
    char words[VX_CONFIG_MAX_STRING + 1], *rest;
    vx_text_copy(words, sizeof words, text);
    vx_text_fold(words);
    size_t count = 0;
    for (const char *word = strtok_r(words, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        if (strpbrk(word, "./"))
            return vx_fail(VX_ERR_USAGE, "\"%s\": give a name without folder or .so", word);
        if (vx_id_check_namespace(word))
            return VX_ERR_USAGE;
        if (++count > VX_MAX_MODULES)
            return vx_fail(VX_ERR_USAGE, "it names over %d modules", VX_MAX_MODULES);
        if (!vx_module_names_find(names, word))
            vx_text_copy(names->items[names->count++], VX_NAMESPACE_SIZE, word);
    }
    return VX_OK;
}

vx_err vx_module_names_check(const char *text) {
    return add_names(text, &(vx_module_names){0});
}

void vx_module_names_read(const vx_config *config, vx_module_names *names) {
    names->count = 0;
    /* Both were checked when they were set. */
    (void)add_names(vx_config_string(config, "modules.load"), names);
    names->at_start = names->count;
    (void)add_names(vx_config_string(config, "modules.on_demand"), names);
}

char *vx_module_path(const vx_config *config, const vx_dirs *dirs, const char *name) {
    const char *folder = vx_config_string(config, "modules.dir");
    return folder[0] == '/' ? vx_format("%s/%s.so", folder, name)
                            : vx_format("%s/%s/%s.so", dirs->user, folder, name);
}

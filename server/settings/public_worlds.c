#include "server/settings/public_worlds.h"

#include "core/setting.h"
#include "core/text.h"

#define SEPARATORS ", \t"

vx_err vx_public_worlds_parse(const char *text, vx_public_worlds *worlds) {
    char words[VX_CONFIG_MAX_STRING + 1], *rest;
    vx_text_copy(words, sizeof words, text);
    vx_text_fold(words);
    worlds->count = 0;
    for (const char *word = strtok_r(words, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        if (vx_world_name_check(word))
            return VX_ERR_USAGE;
        if (worlds->count == VX_MAX_PUBLIC_WORLDS)
            return vx_fail(VX_ERR_USAGE, "it names over %d worlds", VX_MAX_PUBLIC_WORLDS);
        vx_text_copy(worlds->names[worlds->count++], VX_WORLD_NAME_SIZE, word);
    }
    return VX_OK;
}

vx_err vx_public_worlds_check(const char *text) {
    return vx_public_worlds_parse(text, &(vx_public_worlds){0});
}

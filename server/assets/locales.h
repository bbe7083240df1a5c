/* The mods' translations, from locale/LANGUAGE.json. */
#pragma once

#include "core/map.h"
#include "proto/ui.h"
#include "server/assets/mods.h"

enum { VX_MAX_LANGUAGES = 256 /* of one mod */, VX_MAX_PLACEHOLDER = 32 /* bytes of its name */ };

/* All zeroes is empty. */
typedef struct vx_locales {
    vx_map by_mod;
    uint32_t revision; /* grows when a mod's are replaced */
} vx_locales;

/* Reads those of all the mods, or of `only`. Free them after a failure too. Any thread. */
vx_err vx_locales_load(vx_locales *locales, const vx_mods *mods, const char *only);
/* Moves the mod's out of `from`, in place of those in `locales`. It may have none there. */
void vx_locales_replace(vx_locales *locales, const char *mod, vx_locales *from);
void vx_locales_free(vx_locales *locales);

/* The mod's text in the language, such as "pt-BR" or "", or in the nearest that it has, or else
 * `source` itself. It lasts until the mod is reloaded. */
const char *vx_translate(const vx_locales *locales, const char *mod, const char *source,
                         const char *language);
/* The same in the plural form for `*count`, which may be NULL. */
const char *vx_translate_plural(const vx_locales *locales, const char *mod, const char *source,
                                const char *language, const double *count);

/* The start of the first placeholder, such as {name}, or NULL. `size` counts its braces. */
const char *vx_placeholder_find(const char *text, size_t *size);

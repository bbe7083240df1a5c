/* The settings that a mod declares in its settings.json, and the values that admins give them under
 * [mod.NAME]. Any thread. */
#pragma once

#include <jansson.h>

#include "server/assets/manifest.h"

enum { VX_MAX_MOD_SETTINGS = 128, VX_MAX_SETTING_KEY = 48, VX_MAX_SETTING_CHOICES = 64 };

/* Sets `mod->settings` from the mounted mod: by key, an object with `type`, `default` and `help`,
 * and with `min`, `max` and `choices` where they apply. It stays NULL without the file. */
vx_err vx_mod_settings_load(const vx_vfs *vfs, vx_mod *mod);

/* Fails, naming the place, for a key that the mod lacks or a value that it does not take. */
vx_err vx_mod_settings_check(const vx_mod *mod, const vx_config *config);
/* The same for all mods. The section of a mod that is not there is only warned of. */
vx_err vx_mods_check_settings(const vx_mod_list *mods, const vx_config *config);

/* A new object with the value of each setting. `mod` may be NULL. */
json_t *vx_mod_settings_values(const vx_mod *mod, const vx_config *config);

/* For people: a value as it would be typed; and a setting's help, range and default. */
char *vx_mod_setting_text(const json_t *value) VX_ALLOCATES;
char *vx_mod_setting_terms(const json_t *declared) VX_ALLOCATES;

/* A map of settings. One table gives their parsing, checks, defaults and help. Keys and choices
 * match in any letter case. One thread at a time. Bad keys, values and syntax are VX_ERR_USAGE. */
#pragma once

#include "core/buffer.h"
#include "core/setting.h"
#include "core/vfs.h"

/* Its range or choices in words, such as "0 to 15"; empty if it takes anything. Returns `allowed`.
 */
const char *vx_setting_allowed(const vx_setting *setting, char *allowed, size_t capacity);

typedef struct vx_config vx_config;

/* Starts with the defaults. The table must outlive the map. Rows of one section stand together,
 * and those without a section come first. */
vx_config *vx_config_create(const vx_setting *settings, size_t count) VX_ALLOCATES;
void vx_config_destroy(vx_config *config);

/* Bound references: they stay valid and current until the map is destroyed. The key must be in the
 * table, with that type. */
const bool *vx_config_bool(const vx_config *config, const char *key);
const int64_t *vx_config_int(const vx_config *config, const char *key);
const double *vx_config_float(const vx_config *config, const char *key);
const int *vx_config_choice(const vx_config *config, const char *key); /* index in `choices` */
/* Works for every type, giving the value as text. */
const char *vx_config_string(const vx_config *config, const char *key);
/* Whether a file or a call has set it, even to its default. */
bool vx_config_is_set(const vx_config *config, const char *key);

vx_err vx_config_set(vx_config *config, const char *key, const char *value);
/* Takes "SECTION.KEY=VALUE". */
vx_err vx_config_assign(vx_config *config, const char *assignment);

/* These three are for two maps of one table. */
bool vx_config_agree(const vx_config *a, const vx_config *b, const char *key);
void vx_config_take(vx_config *config, const vx_config *from, const char *key);
/* Takes all that is set in `from`. */
void vx_config_overlay(vx_config *config, const vx_config *from);

/* From now on any PREFIX.NAME.KEY can be set, and is kept as text. Such extras are overlaid and
 * written with the rest. `prefix` must outlive the map. */
void vx_config_open_sections(vx_config *config, const char *prefix);
const vx_config_extras *vx_config_extras_of(const vx_config *config);
/* NULL if it is not set. */
const vx_config_extra *vx_config_find_extra(const vx_config *config, const char *key);
bool vx_config_extras_agree(const vx_config *a, const vx_config *b);
/* Replaces all of them. */
void vx_config_take_extras(vx_config *config, const vx_config *from);

/* From now on a file's unknown keys are only warned of, unless they look like a slip for a known
 * one. Those among `expected`, which NULL ends, get no warning. */
void vx_config_allow_unknown_keys(vx_config *config, const char *const *expected);
/* From now on a file that is empty or blank is refused. */
void vx_config_refuse_empty_files(vx_config *config);

/* Each applies a whole INI file or nothing of it. Messages give file, line and cause. A missing
 * file is VX_ERR_NOT_FOUND. */
vx_err vx_config_parse(vx_config *config, const char *name, vx_bytes bytes);
vx_err vx_config_load(vx_config *config, const vx_vfs *vfs, const char *path);
vx_err vx_config_load_host(vx_config *config, const char *host_path);
/* Like vx_config_load(), but first creates the file if the user directory lacks it: as a copy of
 * the one in the game data, or else from vx_config_write_defaults(). */
vx_err vx_config_load_or_create(vx_config *config, vx_vfs *vfs, const char *path);

/* Both append an INI file with every setting and a comment: with its default, or its value. */
void vx_config_write_defaults(const vx_config *config, vx_writer *out);
void vx_config_write_values(const vx_config *config, vx_writer *out);

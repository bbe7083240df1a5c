/* The modules that server.conf names, and where their files are. */
#pragma once

#include "core/config.h"
#include "core/dirs.h"
#include "core/id.h"

enum { VX_MAX_MODULES = 64 }; /* in each setting */

typedef struct vx_module_names {
    char items[2 * VX_MAX_MODULES][VX_NAMESPACE_SIZE];
    size_t count;
    size_t at_start; /* the first so many are from modules.load */
} vx_module_names;

/* For the settings: names, with commas or spaces between them. */
vx_err vx_module_names_check(const char *text);
/* Each name once. */
void vx_module_names_read(const vx_config *config, vx_module_names *names);
/* The list's spelling of a name in any letter case, or NULL. */
const char *vx_module_names_find(const vx_module_names *names, const char *name);
char *vx_module_path(const vx_config *config, const vx_dirs *dirs, const char *name) VX_ALLOCATES;

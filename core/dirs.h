/* Where user data, game data and mods are on the host. */
#pragma once

#include "core/memory.h"

/* Absolute paths. */
typedef struct vx_dirs {
    char *user, *data, *mods;
} vx_dirs;

/* Each argument is the operator's choice, or NULL for the default. Nothing is created.
 *   user: vx_dirs_default_user("voxeld")
 *   data: ../share/voxeld from the running program, or else config/ in the source tree
 *   mods: USER/mods
 * VX_ERR_USAGE if game data, or a mods folder that was named, is not there. */
vx_err vx_dirs_resolve(const char *user, const char *data, const char *mods, vx_dirs *dirs);
vx_dirs vx_dirs_copy(const vx_dirs *dirs);
void vx_dirs_free(vx_dirs *dirs);

/* From the current directory, without slashes at the end. The caller frees it. */
char *vx_dirs_absolute(const char *path) VX_ALLOCATES;

/* The folder `name` in the first of $APPDATA, $XDG_DATA_HOME, $HOME/.local/share and the current
 * directory. The caller frees it. */
char *vx_dirs_default_user(const char *name) VX_ALLOCATES;

/* The installed service's user directory. Those of its instances are in VX_INSTANCES_DIR. */
#define VX_SERVICE_DIR "/var/lib/voxeld"
#define VX_INSTANCES_DIR VX_SERVICE_DIR "/instances"
#define VX_CONTROL_SOCKET "control.sock"

/* The user directory that a tool works on: `named`, or that of the service's `instance`. With both
 * NULL it is the caller's own or the service's, whichever has a running server, or else a world.
 * The caller frees `*found`. */
vx_err vx_dirs_find_user(const char *named, const char *instance, char **found);

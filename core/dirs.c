#include "core/dirs.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "core/file.h"

char *vx_dirs_absolute(const char *path) {
    char *current = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *full = current ? vx_format("%s/%s", current, path) : vx_copy_string(path);
    free(current);
    for (size_t size = strlen(full); size > 1 && full[size - 1] == '/'; size--)
        full[size - 1] = '\0';
    return full;
}

char *vx_dirs_default_user(const char *name) {
    static const struct {
        const char *variable, *below;
    } places[] = {{"APPDATA", ""}, {"XDG_DATA_HOME", ""}, {"HOME", "/.local/share"}};
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        const char *base = getenv(places[i].variable);
        /* As the XDG rules have it, an empty or relative path counts as not set. */
        if (base && base[0] == '/')
            return vx_format("%s%s/%s", base, places[i].below, name);
    }
    return vx_dirs_absolute(name);
}

/* 0, or why it cannot be reached. */
static int look_for(const char *directory, const char *name) {
    char *path = vx_format("%s/%s", directory, name);
    int failure = access(path, F_OK) == 0 ? 0 : errno;
    free(path);
    return failure;
}

static bool service_is_meant(const char *own) {
    if (!look_for(own, VX_CONTROL_SOCKET))
        return false;
    /* A service that is closed to the caller may be running, and the refusal says what to do. */
    return !look_for(VX_SERVICE_DIR, VX_CONTROL_SOCKET) ||
           (look_for(own, "world") && vx_file_is_dir(VX_SERVICE_DIR));
}

vx_err vx_dirs_find_user(const char *named, const char *instance, char **found) {
    if (named && instance)
        return vx_fail(VX_ERR_USAGE, "give --user-dir or --instance, not both");
    if (named && !*named)
        return vx_fail(VX_ERR_USAGE, "the name of a directory is empty");
    if (instance && (!*instance || *instance == '.' || strchr(instance, '/')))
        return vx_fail(VX_ERR_USAGE, "--instance takes the NAME of voxeld@NAME.service");
    *found = named      ? vx_dirs_absolute(named)
             : instance ? vx_format(VX_INSTANCES_DIR "/%s", instance)
                        : vx_dirs_default_user("voxeld");
    if (!named && !instance && service_is_meant(*found)) {
        free(*found);
        *found = vx_copy_string(VX_SERVICE_DIR);
    }
    return VX_OK;
}

static char *default_data(void) {
    /* The client's package has its own copy, so that playing alone installs no service. */
    static const char *const shares[] = {"voxeld", "voxel-view"};
    char *program = realpath("/proc/self/exe", NULL), *found = NULL;
    const char *prefix = program ? dirname(dirname(program)) : NULL;
    for (size_t i = 0; prefix && !found && i < VX_COUNT(shares); i++) {
        char *installed = vx_format("%s/share/%s", prefix, shares[i]);
        /* Under ~/.local the user directory has the same name, so look for the game in it. */
        if (look_for(installed, "game/base"))
            free(installed);
        else
            found = installed;
    }
    free(program);
    return found ? found : vx_copy_string(VX_FALLBACK_DATA_DIR);
}

vx_err vx_dirs_resolve(const char *user, const char *data, const char *mods, vx_dirs *dirs) {
    *dirs = (vx_dirs){0};
    if ((user && !*user) || (data && !*data) || (mods && !*mods))
        return vx_fail(VX_ERR_USAGE, "the name of a directory is empty");
    dirs->user = user ? vx_dirs_absolute(user) : vx_dirs_default_user("voxeld");
    dirs->data = data ? vx_dirs_absolute(data) : default_data();
    dirs->mods = mods ? vx_dirs_absolute(mods) : vx_format("%s/mods", dirs->user);
    vx_err err = VX_OK;
    if (!vx_file_is_dir(dirs->data))
        err = vx_fail(VX_ERR_USAGE, "no game data: %s is not a folder; name it with --data-dir",
                      dirs->data);
    else if (mods && !vx_file_is_dir(dirs->mods))
        err = vx_fail(VX_ERR_USAGE, "the mods directory %s is not a folder", dirs->mods);
    if (err)
        vx_dirs_free(dirs);
    return err;
}

vx_dirs vx_dirs_copy(const vx_dirs *dirs) {
    return (vx_dirs){vx_copy_string(dirs->user), vx_copy_string(dirs->data),
                     vx_copy_string(dirs->mods)};
}

void vx_dirs_free(vx_dirs *dirs) {
    free(dirs->user);
    free(dirs->data);
    free(dirs->mods);
    *dirs = (vx_dirs){0};
}

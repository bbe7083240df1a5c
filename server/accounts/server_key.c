#include "server/accounts/server_key.h"

#include "core/file.h"
#include "world/storage/backup.h"

char *vx_identity_path(const char *user_dir) {
    return vx_format("%s/" VX_SERVER_KEY_FILE, user_dir);
}

vx_err vx_server_key_load(const char *user_dir, vx_keypair *keys) {
    char *path = vx_identity_path(user_dir);
    const vx_err err = vx_keypair_load(path, keys);
    if (err == VX_ERR_NOT_FOUND)
        vx_error_set("%s is missing, though there is a world", path);
    free(path);
    if (err != VX_ERR_NOT_FOUND && err != VX_ERR_CORRUPT)
        return err;
    return vx_fail(err,
                   "%s; put the file back, take it from a backup with `voxel-world restore-key "
                   "FILE`, or run `voxel-world new-key`, after which every client that knows this "
                   "server refuses it until its player confirms the new key",
                   vx_error_message());
}

vx_err vx_server_key_load_or_create(const char *user_dir, vx_keypair *keys) {
    char *path = vx_identity_path(user_dir);
    const vx_err err = vx_file_exists(path) ? vx_server_key_load(user_dir, keys)
                                            : vx_keypair_load_or_create(path, keys);
    free(path);
    return err;
}

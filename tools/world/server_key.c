/* new-key and restore-key, and the key's part in a restore. */
#include "server_key.h"

#include <sodium.h>
#include <stdio.h>

#include "core/file.h"
#include "reading.h"
#include "server/accounts/server_key.h"

static vx_err read_public_key(const char *user_dir, vx_public_key *key) {
    vx_keypair keys = {0};
    const vx_err err = vx_server_key_load(user_dir, &keys);
    *key = keys.public_key;
    sodium_memzero(&keys, sizeof keys);
    return err;
}

bool vx_server_key_is_unpacked(const vx_rewrite *rewrite) {
    return read_public_key(rewrite->scratch_user_dir, &(vx_public_key){0}) == VX_OK;
}

bool vx_server_key_is_same(const vx_rewrite *rewrite) {
    vx_public_key present, unpacked;
    return !read_public_key(rewrite->tool->user_dir, &present) &&
           !read_public_key(rewrite->scratch_user_dir, &unpacked) &&
           vx_public_key_equal(&present, &unpacked);
}

static vx_err move_in(vx_rewrite *rewrite) {
    if (vx_server_key_is_same(rewrite))
        return VX_OK;
    char *unpacked = vx_identity_path(rewrite->scratch_user_dir);
    char *path = vx_identity_path(rewrite->tool->user_dir);
    vx_file key;
    vx_err err = vx_file_read(unpacked, VX_BACKUP_MAX_KEY_FILE, &key);
    if (!err) {
        err = vx_rewrite_keep_copy(rewrite, path, VX_SERVER_KEY_FILE);
        if (!err)
            err = vx_rewrite_put(rewrite, path, vx_file_bytes(&key));
        sodium_memzero(key.data, key.size);
    }
    vx_file_free(&key);
    free(unpacked);
    free(path);
    return err;
}

static vx_err make_new(vx_rewrite *rewrite) {
    char *path = vx_identity_path(rewrite->scratch_user_dir), text[VX_KEY_TEXT_SIZE];
    remove(path);
    vx_keypair keys = {0};
    const vx_err err = vx_keypair_load_or_create(path, &keys);
    vx_public_key_text(&keys.public_key, text);
    sodium_memzero(&keys, sizeof keys);
    free(path);
    VX_TRY(err);
    VX_TRY(move_in(rewrite));
    vx_tool_say(rewrite->tool,
                "the server has the new key %s; a client that knows another refuses it until its "
                "player confirms this one",
                text);
    return VX_OK;
}

vx_err vx_server_key_install(vx_rewrite *rewrite) {
    if (vx_server_key_is_unpacked(rewrite))
        return move_in(rewrite);
    const vx_err err = read_public_key(rewrite->tool->user_dir, &(vx_public_key){0});
    if (err != VX_ERR_NOT_FOUND && err != VX_ERR_CORRUPT)
        return err;
    vx_tool_say(rewrite->tool, "%s holds no key", rewrite->tool->file);
    return make_new(rewrite);
}

static vx_err renew(vx_tool *tool, vx_rewrite *rewrite) {
    if (!read_public_key(tool->user_dir, &(vx_public_key){0}) && !vx_args_has(tool->args, "force"))
        return vx_fail(VX_ERR_EXISTS, "%s has a sound key; --force sets it aside", tool->user_dir);
    return make_new(rewrite);
}

static vx_err take_from_backup(vx_tool *tool, vx_rewrite *rewrite) {
    VX_TRY(vx_unpack_backup(tool, vx_backup_unpack, rewrite->scratch_user_dir,
                            &(vx_backup_summary){0}));
    if (!vx_server_key_is_unpacked(rewrite))
        return vx_fail(VX_ERR_NOT_FOUND, "%s holds no sound key", tool->file);
    VX_TRY(move_in(rewrite));
    vx_tool_say(tool, "the server has the key from %s", tool->file);
    return VX_OK;
}

static vx_err change_key(vx_tool *tool, vx_err (*change)(vx_tool *tool, vx_rewrite *rewrite)) {
    VX_TRY(vx_world_folder_check(tool));
    vx_rewrite rewrite;
    vx_public_key key;
    vx_err err = vx_rewrite_begin(tool, &rewrite);
    if (!err)
        err = change(tool, &rewrite);
    if (!err)
        err = read_public_key(tool->user_dir, &key);
    if (!err) {
        char text[VX_KEY_TEXT_SIZE];
        vx_tool_answer(tool, "key", json_string(vx_public_key_text(&key, text)));
        vx_rewrite_report_kept(&rewrite, tool);
    }
    vx_rewrite_end(&rewrite);
    return err;
}

vx_err vx_tool_new_key(vx_tool *tool) {
    return change_key(tool, renew);
}

vx_err vx_tool_restore_key(vx_tool *tool) {
    return change_key(tool, take_from_backup);
}

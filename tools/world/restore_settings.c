#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "restore.h"
#include "server/daemon/last_start.h"
#include "server/daemon/restored.h"
#include "server/settings/cluster_settings.h"
#include "server/settings/passwords.h"
#include "server/settings/settings.h"
#include "server_setup.h"

static const char *const guarded[] = {VX_GUARDED_SETTINGS};

typedef struct restorer {
    vx_tool *tool;
    vx_rewrite *rewrite;
    char *path;        /* that gets them; never one that the backup chose */
    bool is_elsewhere; /* than in the user directory */
    vx_config *wanted;
    vx_writer text; /* of `wanted`; empty to have it written out */
} restorer;

static void choose_path(restorer *self) {
    const char *named = vx_args_string(self->tool->args, "config", NULL);
    self->path = named ? realpath(named, NULL) : vx_service_config(self->tool->user_dir);
    if (named && !self->path)
        self->path = vx_dirs_absolute(named);
    self->is_elsewhere = self->path != NULL;
    if (!self->path)
        self->path = vx_format("%s/" VX_SETTINGS_FILE, self->tool->user_dir);
}

static bool is_in_place(const restorer *self) {
    vx_config *present = vx_server_config_create();
    bool same = vx_config_load_host(present, self->path) == VX_OK &&
                vx_config_extras_agree(present, self->wanted);
    for (size_t i = 0; same && i < vx_server_setting_count; i++)
        same = vx_config_agree(present, self->wanted, vx_server_settings[i].key);
    vx_config_destroy(present);
    return same;
}

/* Whoever could read the old file can read the new one. */
static vx_err write_elsewhere(const restorer *self) {
    struct stat before = {.st_mode = 0640, .st_uid = geteuid(), .st_gid = self->rewrite->group};
    (void)stat(self->path, &before);
    VX_TRY(vx_file_write(self->path, vx_writer_bytes(&self->text), 0600));
    const bool owned = geteuid() != 0 || chown(self->path, before.st_uid, before.st_gid) == 0;
    return owned && chmod(self->path, before.st_mode & 0777) == 0
               ? VX_OK
               : vx_file_fail("set the owner and the mode of", self->path);
}

/* The service's user may restore too, but only root can change its settings. */
static void avoid_closed_folder(restorer *self) {
    char *copy = vx_copy_string(self->path);
    const bool closed = access(dirname(copy), W_OK) != 0;
    free(copy);
    if (!closed || !self->is_elsewhere || vx_args_has(self->tool->args, "config"))
        return;
    char *own = vx_format("%s/" VX_SETTINGS_FILE, self->tool->user_dir);
    vx_tool_say(self->tool, "%s cannot be written; as root, copy %s over it", self->path, own);
    free(self->path);
    self->path = own;
    self->is_elsewhere = false;
}

static vx_err write_file(restorer *self) {
    if (is_in_place(self))
        return VX_OK;
    avoid_closed_folder(self);
    if (self->text.size == 0)
        vx_config_write_values(self->wanted, &self->text);
    VX_TRY(vx_rewrite_keep_copy(self->rewrite, self->path, VX_SETTINGS_FILE));
    return self->is_elsewhere
               ? write_elsewhere(self)
               : vx_rewrite_put(self->rewrite, self->path, vx_writer_bytes(&self->text));
}

/* So that the next start notices if it is given other settings. */
static vx_err note_restore(const restorer *self) {
    const char *user_dir = self->tool->user_dir;
    vx_last_start last;
    (void)vx_last_start_read(user_dir, &last);
    if (last.config_path && strcmp(last.config_path, self->path) != 0)
        vx_tool_say(self->tool, "the server last ran with %s, which is left as it is",
                    last.config_path);
    free(last.restored_path);
    last.restored_path = vx_copy_string(self->path);
    const vx_err err = vx_last_start_write(user_dir, &last);
    vx_last_start_free(&last);
    VX_TRY(err);
    return vx_rewrite_hand_over(self->rewrite, user_dir, VX_LAST_START_FILE);
}

static vx_err install(restorer *self) {
    VX_TRY(write_file(self));
    VX_TRY(note_restore(self));
    vx_tool_answer(self->tool, "settings", vx_tool_text(self->path));
    return VX_OK;
}

/* Closing the server, or keeping history for longer, is a later decision like a ban. */
static void keep_stricter(restorer *self) {
    vx_backup_source current;
    /* Its mods need not be there any more, so only the settings' own failure counts. */
    (void)vx_server_setup_find(self->tool, NULL, &current);
    for (size_t i = 0; i < VX_COUNT(guarded); i++) {
        const char *key = guarded[i];
        if (vx_config_is_set(current.config, key) &&
            vx_setting_is_looser(self->wanted, current.config, key)) {
            vx_tool_say(self->tool, "%s stays %s, where the backup has %s", key,
                        vx_config_string(current.config, key), vx_config_string(self->wanted, key));
            vx_config_take(self->wanted, current.config, key);
            self->text.size = 0;
        }
    }
    vx_backup_source_free(&current);
}

/* A backup has no password, so the one in the file that it replaces stays. */
static void keep_password(restorer *self) {
    static const char key[] = "cluster.database";
    if (!strstr(vx_config_string(self->wanted, key), VX_HIDDEN_PASSWORD))
        return;
    vx_config *present = vx_server_config_create();
    (void)vx_config_load_host(present, self->path);
    char *hidden = vx_passwords_shown_value(present, key);
    if (strcmp(hidden, vx_config_string(self->wanted, key)) == 0 &&
        !vx_config_agree(present, self->wanted, key)) {
        vx_config_take(self->wanted, present, key);
        self->text.size = 0;
    } else {
        vx_tool_say(self->tool,
                    "a backup holds no password: in %s, put the database's in place "
                    "of " VX_HIDDEN_PASSWORD ", or set cluster.password_file",
                    key);
    }
    free(hidden);
    vx_config_destroy(present);
}

static void check_password_file(const restorer *self) {
    char *path = vx_cluster_password_path(self->wanted, self->tool->user_dir);
    if (path && !vx_file_exists(path))
        vx_tool_say(self->tool, "a backup holds no password: put the database's in %s", path);
    free(path);
}

static vx_err restore_unpacked(restorer *self, const vx_file *unpacked, bool same_server) {
    if (vx_config_parse(self->wanted, "its settings", vx_file_bytes(unpacked)))
        return vx_context(VX_ERR_VERSION, "%s", self->tool->file);
    vx_write_raw(&self->text, unpacked->data, unpacked->size);
    if (same_server && !vx_args_has(self->tool->args, "discard-moderation"))
        keep_stricter(self);
    keep_password(self);
    check_password_file(self);
    VX_TRY(install(self));
    vx_tool_say(self->tool, "the settings are in %s", self->path);
    return VX_OK;
}

static bool has_decided(const vx_config *config) {
    vx_config *defaults = vx_server_config_create();
    bool decided = false;
    for (size_t i = 0; i < VX_COUNT(guarded); i++)
        decided |= !vx_config_agree(config, defaults, guarded[i]);
    vx_config_destroy(defaults);
    return decided;
}

/* Unless the operator has settings for this world, nobody new gets in and nothing is deleted. */
static vx_err restore_unknown(restorer *self, bool same_server) {
    vx_backup_source current;
    const bool has_own = vx_server_setup_find(self->tool, NULL, &current) == VX_OK;
    vx_backup_source_free(&current);
    if (same_server && has_own)
        return VX_OK;
    const vx_err err = vx_config_load_host(self->wanted, self->path);
    if (err && err != VX_ERR_NOT_FOUND)
        return VX_ERR_INVALID;
    if (!err && (vx_args_has(self->tool->args, "config") || has_decided(self->wanted)))
        return install(self);
    VX_TRY(vx_config_set(self->wanted, "server.allow_list", "true"));
    VX_TRY(vx_config_set(self->wanted, "storage.history_days", "0"));
    VX_TRY(vx_config_set(self->wanted, "storage.audit_days", "0"));
    VX_TRY(install(self));
    vx_tool_say(self->tool,
                "%s holds no settings and no mods, so %s now has the allow list on, and keeps "
                "history and the audit log for ever; put the server's own settings there, and its "
                "mods in place",
                self->tool->file, self->path);
    return VX_OK;
}

vx_err vx_restore_settings(vx_tool *tool, vx_rewrite *rewrite, bool same_server) {
    restorer self = {.tool = tool, .rewrite = rewrite, .wanted = vx_server_config_create()};
    choose_path(&self);
    vx_tool_answer(tool, "settings", json_null());
    char *unpacked_path = vx_format("%s/" VX_SETTINGS_FILE, rewrite->scratch_user_dir);
    vx_file unpacked;
    vx_err err = vx_file_read(unpacked_path, VX_CONFIG_MAX_FILE_SIZE, &unpacked);
    if (err == VX_ERR_NOT_FOUND)
        err = restore_unknown(&self, same_server);
    else if (!err)
        err = restore_unpacked(&self, &unpacked, same_server);
    vx_file_free(&unpacked);
    free(unpacked_path);
    vx_writer_free(&self.text);
    vx_config_destroy(self.wanted);
    free(self.path);
    return err;
}

#include "server/backup/make.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <unistd.h>

#include "core/text.h"
#include "server/accounts/server_key.h"
#include "server/backup/files.h"
#include "server/settings/module_names.h"
#include "server/settings/passwords.h"
#include "server/settings/settings.h"

vx_backup_source vx_backup_source_copy(const vx_dirs *dirs, const vx_config *config,
                                       const char *config_path) {
    vx_backup_source source = {.dirs = vx_dirs_copy(dirs),
                               .config = vx_server_config_create(),
                               .config_path = config_path ? vx_copy_string(config_path) : NULL};
    vx_config_overlay(source.config, config);
    return source;
}

void vx_backup_source_free(vx_backup_source *source) {
    vx_dirs_free(&source->dirs);
    vx_config_destroy(source->config);
    free(source->config_path);
}

/* Whether the text sets every setting to that value, so that no later default can change one. */
static bool says_all(vx_bytes text, const vx_config *config) {
    vx_config *parsed = vx_server_config_create();
    bool all = vx_config_parse(parsed, VX_SETTINGS_FILE, text) == VX_OK &&
               vx_config_extras_agree(parsed, config);
    for (size_t i = 0; all && i < vx_server_setting_count; i++) {
        const char *key = vx_server_settings[i].key;
        all = vx_config_is_set(parsed, key) && vx_config_agree(parsed, config, key);
    }
    vx_config_destroy(parsed);
    return all;
}

/* The operator's own file, with its comments, if it says what is in force. Never a password. */
static void write_settings(const vx_backup_source *source, vx_writer *text) {
    vx_config *config = vx_server_config_create();
    vx_config_overlay(config, source->config);
    vx_module_names modules;
    vx_module_names_read(config, &modules);
    if (modules.count > 0) /* where a restore puts them */
        VX_ASSERT(vx_config_set(config, "modules.dir", "modules") == VX_OK);
    vx_passwords_hide_in_config(config);
    vx_file own = {0};
    if (source->config_path &&
        vx_vfs_read_host(source->config_path, VX_CONFIG_MAX_FILE_SIZE, &own) == VX_OK)
        vx_passwords_hide_in_file(vx_file_bytes(&own), text);
    if (!text->size || !says_all(vx_writer_bytes(text), config)) {
        text->size = 0;
        vx_config_write_values(config, text);
    }
    vx_file_free(&own);
    vx_config_destroy(config);
}

static vx_err read_key(const char *user_dir, vx_file *key) {
    vx_keypair keys;
    const vx_err damage = vx_server_key_load(user_dir, &keys);
    sodium_memzero(&keys, sizeof keys);
    if (damage)
        return damage == VX_ERR_CORRUPT ? VX_ERR_INVALID : damage;
    char *path = vx_identity_path(user_dir);
    const vx_err err = vx_file_read(path, VX_BACKUP_MAX_KEY_FILE, key);
    free(path);
    return err;
}

vx_err vx_backup_make(const vx_backup_source *source, vx_snapshot *snapshot,
                      const vx_backup_file *file, int64_t unix_ms, vx_backup_summary *summary) {
    vx_file key = {0};
    vx_writer settings = {0};
    vx_backup_extras extras = {0};
    vx_err err = read_key(source->dirs.user, &key);
    if (!err)
        err = vx_backup_files_list(&source->dirs, source->config, &extras.files);
    if (!err) {
        write_settings(source, &settings);
        extras.key_file = vx_file_bytes(&key);
        extras.settings = vx_writer_bytes(&settings);
        err = vx_backup_write(file, snapshot, &extras, unix_ms, summary);
        sodium_memzero(key.data, key.size);
    }
    vx_snapshot_close(snapshot);
    vx_file_free(&key);
    vx_writer_free(&settings);
    vx_backup_files_free(&extras.files);
    return err;
}

vx_err vx_backup_read_back(const vx_backup_file *file, vx_backup_summary *summary) {
    if (fdatasync(file->descriptor) != 0 ||
        lseek(file->descriptor, -(off_t)summary->bytes, SEEK_CUR) < 0)
        return vx_file_fail("write", file->name);
    /* So that the disk is read, and not the cache. */
    posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return vx_context(vx_backup_verify(file, summary), "reading it back");
}

char *vx_backup_sentence(const char *name, const vx_backup_summary *summary) {
    char *whole = vx_format("wrote and verified %s: %" PRIu64 " records, the settings and %" PRIu64
                            " file%s in %" PRIu64 " bytes",
                            name, summary->records, summary->files, summary->files == 1 ? "" : "s",
                            summary->bytes);
    if (!summary->damaged)
        return whole;
    char *longer = vx_format("%s; %" PRIu64 " of the records are damaged in the world too; see "
                             "`voxel-world check`",
                             whole, summary->damaged);
    free(whole);
    return longer;
}

json_t *vx_backup_json(const char *name, const vx_backup_summary *summary) {
    char shown[VX_ERROR_MESSAGE_SIZE];
    return json_pack("{ss sI sI sI sI}", "file", vx_text_escape(shown, sizeof shown, name), "bytes",
                     (json_int_t)summary->bytes, "records", (json_int_t)summary->records, "files",
                     (json_int_t)summary->files, "damaged", (json_int_t)summary->damaged);
}

#include "server/admin/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/dates.h"
#include "core/log.h"
#include "proto/transport.h"
#include "server/settings/passwords.h"
#include "server/tape/files.h"
#include "world/storage/backup.h"

static char *choose_path(const char *named, int64_t unix_ms) {
    if (!vx_file_is_dir(named))
        return vx_copy_string(named);
    char date[VX_DATE_TEXT_SIZE];
    vx_date_text(unix_ms, date);
    for (char *colon; (colon = strchr(date, ':'));)
        *colon = '-';
    return vx_format("%s%s%s-%d.vxrec", named, named[strlen(named) - 1] == '/' ? "" : "/", date,
                     (int)getpid());
}

static void note_setting(vx_tape *tape, const char *key, const char *value, bool overridden) {
    vx_writer *fields = vx_tape_draft(tape);
    vx_write_string(fields, key);
    vx_write_string(fields, value);
    vx_write_bool(fields, overridden);
    vx_tape_note(tape, VX_FACT_SETTING);
}

static void note_settings(vx_tape *tape, const vx_config *config, const vx_config *overrides) {
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const char *key = vx_server_settings[i].key;
        char *value = vx_passwords_shown_value(config, key);
        note_setting(tape, key, value, overrides && vx_config_is_set(overrides, key));
        free(value);
    }
    VX_EACH (extra, vx_config_extras_of(config))
        note_setting(tape, extra->key, extra->text,
                     overrides && vx_config_find_extra(overrides, extra->key));
}

vx_recording *vx_recording_create(const char *path, const vx_settings *settings,
                                  const vx_start_entry *start) {
    vx_recording *recording = VX_NEW(vx_recording);
    recording->path = choose_path(path, start->unix_ms);
    recording->unix_ms = start->unix_ms;
    const int64_t max_mib = *vx_config_int(settings->config, "storage.max_recording_mib");
    vx_tape *tape = recording->tape =
        vx_tape_to_record(vx_spool_create(recording->path, (uint64_t)max_mib << 20));
    vx_writer *fields = vx_tape_draft(tape);
    vx_write_string(fields, start->release);
    vx_write_svarint(fields, start->unix_ms);
    vx_write_varint(fields, start->peer_slots);
    vx_write_bool(fields, start->players_are_admins);
    vx_write_bool(fields, start->reloads_settings);
    vx_tape_note(tape, VX_ENTRY_START);
    note_settings(tape, settings->config, settings->source.overrides);
    return recording;
}

vx_err vx_recording_note_files(vx_recording *recording, const vx_dirs *dirs) {
    vx_writer files = {0};
    vx_err err = vx_files_pack(dirs, &files);
    if (!err)
        vx_tape_note_files(recording->tape, vx_writer_bytes(&files));
    vx_writer_free(&files);
    return err;
}

/* Without the server's key, so that a recording can be handed on. */
static vx_err write_backup(vx_recording *recording, vx_store *store, int descriptor) {
    vx_snapshot *snapshot = NULL;
    VX_TRY(vx_store_snapshot(store, &snapshot));
    vx_err err = vx_backup_write(&(vx_backup_file){descriptor, recording->path, NULL, NULL},
                                 snapshot, NULL, recording->unix_ms, &(vx_backup_summary){0});
    vx_snapshot_close(snapshot);
    return err;
}

vx_err vx_recording_begin(vx_recording *recording, vx_store *store) {
    if (!recording)
        return VX_OK;
    const char *path = recording->path;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0 && errno == EEXIST)
        return vx_fail(VX_ERR_EXISTS, "%s exists; record to a new file, or name a folder", path);
    if (descriptor < 0 && errno == EISDIR) /* it ends in a slash */
        return vx_fail(VX_ERR_NOT_FOUND, "there is no folder %s to record in", path);
    if (descriptor < 0)
        return vx_file_fail("write", path);
    recording->created = true;
    vx_err err = write_backup(recording, store, descriptor);
    if (err) {
        close(descriptor);
        return err;
    }
    VX_TRY(vx_spool_start(recording->tape->spool, descriptor));
    vx_log_warning("recording to %s. It is private: it holds the world with its seed, the mods, "
                   "the chat, and players' addresses",
                   path);
    return VX_OK;
}

void vx_recording_destroy(vx_recording *recording, bool started) {
    if (!recording)
        return;
    vx_tape_note_entry(recording->tape, VX_ENTRY_END);
    vx_tape_destroy(recording->tape);
    if (!started && recording->created)
        unlink(recording->path);
    free(recording->path);
    free(recording);
}

vx_err vx_start_entry_read(vx_reader *fields, vx_start_entry *start) {
    vx_read_string(fields, start->release, sizeof start->release);
    start->unix_ms = vx_entry_read_date(fields, 0);
    start->peer_slots = (uint32_t)vx_read_varint(fields, VX_MAX_SHARES << 12);
    start->players_are_admins = vx_read_bool(fields);
    start->reloads_settings = vx_read_bool(fields);
    return vx_reader_check(fields);
}

vx_err vx_start_entry_settings(vx_tape *tape, vx_config *config, vx_config *overrides) {
    for (vx_reader fields; vx_tape_take(tape, VX_FACT_SETTING, &fields);) {
        char key[VX_CONFIG_MAX_STRING + 1], value[VX_CONFIG_MAX_STRING + 1];
        vx_read_string(&fields, key, sizeof key);
        vx_read_string(&fields, value, sizeof value);
        const bool overridden = vx_read_bool(&fields);
        VX_TRY(vx_reader_check(&fields));
        if (vx_config_set(config, key, value) ||
            (overridden && vx_config_set(overrides, key, value)))
            return vx_context(VX_ERR_VERSION, "this release cannot use its settings");
    }
    return VX_OK;
}

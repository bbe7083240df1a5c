#include "server/admin/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/dates.h"
#include "core/log.h"
#include "core/text.h"
#include "proto/control.h"
#include "server/command/command.h"
#include "server/tape/files.h"
#include "world/storage/backup.h"

static const int64_t latest_date_ms = INT64_C(1) << 48;

static void note_bare(vx_tape *tape, vx_fact kind) {
    if (vx_tape_records(tape)) {
        vx_tape_draft(tape);
        vx_tape_note(tape, kind);
    }
}

/* ---- The start ---- */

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

static void note_settings(vx_tape *tape, const vx_config *config, const vx_config *overrides) {
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const char *key = vx_server_settings[i].key;
        vx_writer *fields = vx_tape_draft(tape);
        vx_write_string(fields, key);
        vx_write_string(fields, vx_config_string(config, key));
        vx_write_bool(fields, overrides && vx_config_is_set(overrides, key));
        vx_tape_note(tape, VX_FACT_SETTING);
    }
}

vx_err vx_recording_prepare(vx_server *server) {
    vx_server_def *def = &server->def;
    if (!def->record_path)
        return VX_OK;
    server->recording.path = choose_path(def->record_path, def->unix_ms);
    const int64_t max_mib = *vx_config_int(def->config, "storage.max_recording_mib");
    def->tape = vx_tape_to_record(vx_spool_create(server->recording.path, (uint64_t)max_mib << 20));
    vx_writer *fields = vx_tape_draft(def->tape);
    vx_write_string(fields, VX_VERSION);
    vx_write_svarint(fields, def->unix_ms);
    vx_write_varint(fields, def->transport->peer_slots);
    vx_write_bool(fields, def->players_are_admins);
    vx_write_bool(fields, def->source.path);
    vx_tape_note(def->tape, VX_TURN_START);
    note_settings(def->tape, def->config, def->source.overrides);
    vx_writer files = {0};
    vx_err err = vx_files_pack(def->dirs, &files);
    if (!err)
        vx_tape_note_files(def->tape, vx_writer_bytes(&files));
    vx_writer_free(&files);
    return err;
}

/* Without the server's key, so that a recording can be handed on. */
static vx_err write_backup(vx_server *server, int descriptor) {
    vx_snapshot *snapshot = NULL;
    VX_TRY(vx_store_snapshot(vx_save_store(server->save), &snapshot));
    vx_err err = vx_backup_write(&(vx_backup_file){descriptor, server->recording.path, NULL, NULL},
                                 snapshot, NULL, server->def.unix_ms, &(vx_backup_summary){0});
    vx_snapshot_close(snapshot);
    return err;
}

vx_err vx_recording_begin(vx_server *server) {
    const char *path = server->recording.path;
    if (!path)
        return VX_OK;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0 && errno == EEXIST)
        return vx_fail(VX_ERR_EXISTS, "%s exists; record to a new file, or name a folder", path);
    if (descriptor < 0 && errno == EISDIR) /* it ends in a slash */
        return vx_fail(VX_ERR_NOT_FOUND, "there is no folder %s to record in", path);
    if (descriptor < 0)
        return vx_file_fail("write", path);
    server->recording.created = true;
    vx_err err = write_backup(server, descriptor);
    if (err) {
        close(descriptor);
        return err;
    }
    VX_TRY(vx_spool_start(server->def.tape->spool, descriptor));
    vx_log_warning("recording to %s. It is private: it holds the world with its seed, the mods, "
                   "the chat, and players' addresses",
                   path);
    return VX_OK;
}

void vx_recording_end(vx_server *server, bool started) {
    if (!server->recording.path)
        return;
    note_bare(server->def.tape, VX_TURN_END);
    vx_tape_destroy(server->def.tape);
    if (!started && server->recording.created)
        unlink(server->recording.path);
    free(server->recording.path);
}

static int64_t read_date(vx_reader *fields, int64_t from) {
    int64_t date;
    if (!__builtin_add_overflow(from, vx_read_svarint(fields), &date) && date >= 0 &&
        date <= latest_date_ms)
        return date;
    vx_reader_reject(fields, "a date is out of range");
    return 0;
}

vx_err vx_start_turn_read(vx_reader *fields, vx_start_turn *start) {
    vx_read_string(fields, start->release, sizeof start->release);
    start->unix_ms = read_date(fields, 0);
    start->peer_slots = (uint32_t)vx_read_varint(fields, UINT16_MAX);
    start->players_are_admins = vx_read_bool(fields);
    start->reloads_settings = vx_read_bool(fields);
    return vx_reader_check(fields);
}

vx_err vx_start_turn_settings(vx_tape *tape, vx_config *config, vx_config *overrides) {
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

/* ---- Time ---- */

void vx_turn_time(vx_server *server, vx_fact kind, vx_time now) {
    if (!vx_tape_records(server->def.tape))
        return;
    vx_writer *fields = vx_tape_draft(server->def.tape);
    vx_write_varint(fields, now.ns - server->now.ns);
    vx_write_svarint(fields, now.unix_ms - server->now.unix_ms);
    vx_tape_note(server->def.tape, kind);
}

vx_err vx_turn_read_time(vx_reader *fields, vx_time *now) {
    const uint64_t passed_ns = vx_read_varint(fields, INT64_MAX - now->ns);
    const int64_t unix_ms = read_date(fields, now->unix_ms);
    VX_TRY(vx_reader_check(fields));
    *now = (vx_time){now->ns + passed_ns, unix_ms};
    return VX_OK;
}

void vx_turn_step(vx_server *server) {
    vx_tape *tape = server->def.tape;
    note_bare(tape, VX_TURN_STEP);
    if (!vx_tape_replays(tape))
        return;
    const vx_fact next = vx_tape_next_turn(tape, &(vx_reader){0});
    if (next && next != VX_TURN_STEP)
        vx_tape_insist(tape, vx_fail(VX_ERR_INVALID, "the recorded run took no step here"));
}

void vx_turn_stop(vx_server *server) {
    note_bare(server->def.tape, VX_TURN_STOP);
}

/* ---- The operator's calls ---- */

/* The words of a command need not be UTF-8. */
static char *read_text(vx_reader *fields) {
    const vx_bytes text = vx_read_blob(fields, VX_CONTROL_MAX_REQUEST);
    return vx_format("%.*s", (int)text.size, text.size ? (const char *)text.data : "");
}

void vx_turn_call(vx_call *call) {
    vx_tape *tape = call->server->def.tape;
    if (call->caller || !vx_tape_records(tape))
        return;
    const bool first = !call->number;
    if (first)
        call->number = ++call->server->recording.calls;
    vx_writer *fields = vx_tape_draft(tape);
    vx_write_varint(fields, call->number);
    if (first) {
        vx_write_string(fields, call->who);
        vx_write_bool(fields, vx_call_has_file(call));
        vx_write_varint(fields, call->word_count);
        for (size_t i = 0; i < call->word_count; i++)
            vx_write_string(fields, call->words[i]);
    }
    vx_tape_note(tape, VX_TURN_CALL);
}

void vx_turn_call_end(const vx_call *call) {
    if (!call->number)
        return;
    vx_write_varint(vx_tape_draft(call->server->def.tape), call->number);
    vx_tape_note(call->server->def.tape, VX_TURN_CALL_END);
}

vx_err vx_turn_read_call(vx_server *server, vx_reader *fields, vx_call **call) {
    char who[sizeof(*call)->who], *words[VX_CONTROL_MAX_WORDS];
    vx_read_string(fields, who, sizeof who);
    const bool has_file = vx_read_bool(fields);
    const size_t count = vx_read_varint(fields, VX_COUNT(words));
    VX_TRY(vx_reader_check(fields));
    for (size_t i = 0; i < count; i++)
        words[i] = read_text(fields);
    vx_err err = vx_reader_check(fields);
    if (!err) {
        *call = vx_call_create(server, words, count);
        memcpy((*call)->who, who, strlen(who) + 1);
        if (has_file) /* what is read comes from the tape, and what is written goes nowhere */
            vx_call_attach_file(*call, memfd_create("replay", MFD_CLOEXEC));
    }
    for (size_t i = 0; i < count; i++)
        free(words[i]);
    return err;
}

/* ---- Tasks ---- */

static void note_task(void *tape, uint64_t number) {
    vx_write_varint(vx_tape_draft(tape), number);
    vx_tape_note(tape, VX_FACT_TASK);
}

void vx_turn_finish_tasks(vx_server *server) {
    vx_tape *tape = server->def.tape;
    if (!vx_tape_replays(tape)) {
        vx_pool_poll_noting(server->def.pool, tape ? note_task : NULL, tape);
        return;
    }
    for (vx_reader fields; vx_tape_take(tape, VX_FACT_TASK, &fields);) {
        const uint64_t number = vx_read_varint(&fields, UINT64_MAX);
        if (!vx_pool_finish(server->def.pool, number))
            vx_tape_insist(tape, vx_fail(VX_ERR_INVALID,
                                         "the recorded run finished task %" PRIu64
                                         ", which this one does not have",
                                         number));
    }
}

#include "server/replay/replay.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/large_pages.h"
#include "core/text.h"
#include "proto/null_transport.h"
#include "server/admin/digest.h"
#include "server/admin/recording.h"
#include "server/command/call.h"
#include "server/command/tape_entries.h"
#include "server/parts.h"
#include "server/tape/files.h"
#include "world/storage/backup.h"

enum { MAX_CALLS = 256 }; /* more than a daemon lets the operator have under way */

typedef struct player {
    const vx_replay_def *def;
    vx_replay_summary *summary;
    vx_tape *tape;
    vx_start_entry start;
    vx_config *config, *overrides;
    vx_dirs dirs;
    vx_vfs *vfs;
    vx_pool *pool;
    vx_transport *transport;
    vx_server *server;
    vx_map calls; /* by number */
    vx_time now;
    uint64_t first_tick, backup_bytes;
} player;

static vx_err failure_of(const vx_tape *tape) {
    return tape->failure ? vx_fail(tape->failure, "%s", tape->message) : VX_OK;
}

static vx_err read_start(vx_tape *tape, vx_start_entry *start, vx_replay_summary *summary) {
    vx_reader fields;
    const vx_fact entry = vx_tape_next_entry(tape, &fields);
    VX_TRY(failure_of(tape));
    if (entry != VX_ENTRY_START || !tape->lanes[VX_FACT_FILES].facts.count)
        return vx_fail(VX_ERR_TRUNCATED, "the recording ends before the server has started");
    VX_TRY(vx_start_entry_read(&fields, start));
    memcpy(summary->release, start->release, sizeof summary->release);
    summary->older = tape->parts.format < VX_RECORDING_FORMAT;
    summary->unix_ms = start->unix_ms;
    return VX_OK;
}

static vx_err set_for_good(const player *self, const char *key, const char *value) {
    VX_TRY(vx_config_set(self->config, key, value));
    return vx_config_set(self->overrides, key, value);
}

static vx_err take_settings(player *self) {
    const vx_replay_def *def = self->def;
    VX_TRY(vx_start_entry_settings(self->tape, self->config, self->overrides));
    if (!def->modules_dir && vx_config_string(self->config, "modules.load")[0])
        return vx_fail(VX_ERR_NOT_FOUND,
                       "it needs native modules (%s), which a recording does not hold; name their "
                       "folder with --modules-dir",
                       vx_config_string(self->config, "modules.load"));
    /* No recording can put a file in this folder of the user directory. */
    VX_TRY(set_for_good(self, "modules.dir", def->modules_dir ? def->modules_dir : "modules"));
    return set_for_good(self, "world.vector_path", def->vector_path ? def->vector_path : "auto");
}

static vx_err unpack(player *self) {
    const vx_replay_def *def = self->def;
    self->dirs = (vx_dirs){.user = vx_format("%s/" VX_PACKED_USER, def->root),
                           .data = vx_format("%s/" VX_PACKED_DATA, def->root),
                           .mods = vx_format("%s/" VX_PACKED_MODS, def->root)};
    vx_backup_summary backup = {0};
    const vx_err err = vx_backup_unpack(&(vx_backup_file){def->descriptor, "its start", NULL, NULL},
                                        self->dirs.user, &backup);
    if (err == VX_ERR_INVALID && !backup.release[0])
        return vx_fail(err, "it is not a recording of a voxeld world");
    VX_TRY(err);
    self->backup_bytes = backup.bytes;
    VX_TRY(vx_tape_to_replay(def->descriptor, def->name, &self->tape));
    VX_TRY(read_start(self->tape, &self->start, self->summary));
    VX_TRY(take_settings(self));
    self->tape->root = def->root;
    vx_tape_take_files(self->tape);
    return failure_of(self->tape);
}

static vx_err start_server(player *self) {
    VX_TRY(vx_vfs_create(&self->dirs, &self->vfs));
    VX_TRY(vx_pool_create(self->def->threads, &self->pool));
    self->transport =
        vx_null_transport_create(self->start.peer_slots, vx_server_shares(self->def->cores));
    self->now.unix_ms = self->start.unix_ms;
    const vx_server_def def = {
        .config = self->config,
        .source = {.path = self->start.reloads_settings ? "the recorded server.conf" : NULL,
                   .overrides = self->overrides},
        .dirs = &self->dirs,
        .vfs = self->vfs,
        .pool = self->pool,
        .transport = self->transport,
        .cores = self->def->cores,
        .unix_ms = self->start.unix_ms,
        .players_are_admins = self->start.players_are_admins,
        .tape = self->tape,
    };
    VX_TRY(vx_server_create(&def, &self->server));
    self->summary->tick = self->first_tick = vx_game_tick(self->server->worlds->main);
    return VX_OK;
}

static vx_err play_call(player *self, vx_fact entry, vx_reader *fields) {
    const vx_key number = vx_key_number(vx_read_varint(fields, UINT64_MAX));
    if (entry == VX_ENTRY_CALL_END) {
        vx_call_destroy(vx_map_remove(&self->calls, number));
        return vx_reader_check(fields);
    }
    vx_call *call = vx_map_get(&self->calls, number);
    if (!call && self->calls.count == MAX_CALLS)
        return vx_fail(VX_ERR_LIMIT, "over %d commands run at once", MAX_CALLS);
    if (!call) {
        VX_TRY(vx_call_read_entry(self->server->commands, fields, &call));
        vx_map_put(&self->calls, number, call);
    }
    vx_call_advance(call);
    return VX_OK;
}

static vx_err play_entry(player *self, vx_fact entry, vx_reader *fields) {
    if (entry == VX_ENTRY_CALL || entry == VX_ENTRY_CALL_END)
        return play_call(self, entry, fields);
    if (entry != VX_ENTRY_RECEIVE && entry != VX_ENTRY_ADVANCE)
        return vx_fail(VX_ERR_INVALID, "the recorded run took a step that this one does not");
    VX_TRY(vx_entry_read_time(fields, &self->now));
    self->summary->unix_ms = self->now.unix_ms;
    if (entry == VX_ENTRY_RECEIVE)
        vx_server_receive(self->server, self->now);
    else
        vx_server_advance(self->server, self->now);
    vx_use_large_pages();
    return VX_OK;
}

static void take_stock(const player *self) {
    vx_replay_summary *summary = self->summary;
    summary->tick = vx_game_tick(self->server->worlds->main);
    summary->steps = summary->tick - self->first_tick;
    summary->checks = self->server->digest->checks;
    summary->hash = vx_digest_value(self->server->digest);
    summary->bytes = self->backup_bytes + self->tape->parts.bytes;
}

static vx_err play(player *self) {
    const vx_replay_def *def = self->def;
    while (!def->until_tick || self->summary->tick < def->until_tick) {
        if (def->last_checked_tick && self->summary->tick >= def->last_checked_tick)
            self->server->digest->off = true;
        vx_reader fields;
        const vx_fact entry = vx_tape_next_entry(self->tape, &fields);
        if (entry == VX_ENTRY_STOP) {
            vx_digest_all(self->server->digest);
            self->summary->complete = true;
        } else if (entry) {
            vx_tape_require(self->tape, play_entry(self, entry, &fields));
        }
        take_stock(self);
        if (self->tape->failure)
            return vx_context(failure_of(self->tape), "at step %" PRIu64, self->summary->tick);
        if (!entry || entry == VX_ENTRY_STOP)
            break;
        if (def->progress)
            VX_TRY(def->progress(def->user, self->summary));
    }
    return VX_OK;
}

/* Returns the first failure, `err` included. */
static vx_err stop_server(player *self, vx_err err) {
    char message[VX_ERROR_MESSAGE_SIZE];
    vx_text_copy(message, sizeof message, vx_error_message());
    if (!self->summary->complete)
        self->tape->abandoned = true; /* the rest is not what the recorded run did */
    VX_MAP_EACH (call, &self->calls)
        vx_call_destroy(call->value);
    const vx_err saving = vx_server_stop(self->server, "the replay is over");
    return err ? vx_fail(err, "%s", message) : saving;
}

vx_err vx_replay_run(const vx_replay_def *def, vx_replay_summary *summary) {
    *summary = (vx_replay_summary){0};
    player self = {.def = def,
                   .summary = summary,
                   .config = vx_server_config_create(),
                   .overrides = vx_server_config_create()};
    vx_err err = unpack(&self);
    if (!err)
        err = start_server(&self);
    if (!err) {
        err = stop_server(&self, play(&self));
        summary->bytes_sent = self.transport->counts.bytes_sent;
    }
    vx_map_free(&self.calls);
    vx_transport_destroy(self.transport);
    vx_pool_destroy(self.pool);
    if (self.vfs)
        vx_vfs_release(self.vfs);
    vx_dirs_free(&self.dirs);
    vx_tape_destroy(self.tape);
    vx_config_destroy(self.config);
    vx_config_destroy(self.overrides);
    /* No failure here is a usage error. */
    return vx_context(err == VX_ERR_USAGE ? VX_ERR_INVALID : err, "%s", def->name);
}

static vx_err read_entries(vx_tape *tape, vx_replay_summary *summary) {
    VX_TRY(read_start(tape, &(vx_start_entry){0}, summary));
    for (vx_fact entry; (entry = vx_tape_next_entry(tape, &(vx_reader){0}));) {
        summary->steps += entry == VX_ENTRY_STEP;
        summary->complete |= entry == VX_ENTRY_STOP;
    }
    summary->bytes = tape->parts.bytes;
    return failure_of(tape);
}

vx_err vx_replay_verify(int descriptor, const char *name, vx_replay_summary *summary) {
    *summary = (vx_replay_summary){0};
    vx_tape *tape = NULL;
    if (pread(descriptor, &(char){0}, 1, lseek(descriptor, 0, SEEK_CUR)) == 0)
        return VX_OK;
    vx_err err = vx_tape_to_replay(descriptor, name, &tape);
    if (err == VX_ERR_INVALID)
        err = vx_fail(VX_ERR_CORRUPT,
                      "its backup is whole, but what follows that is damaged, or is no recording");
    if (!err)
        err = read_entries(tape, summary);
    vx_tape_destroy(tape);
    return vx_context(err, "%s", name);
}

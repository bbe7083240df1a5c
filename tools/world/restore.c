#include "restore.h"

#include <inttypes.h>

#include "accounts.h"
#include "core/dates.h"
#include "core/file.h"
#include "inspect.h"
#include "reading.h"
#include "salvage.h"
#include "server_key.h"
#include "world/storage/folder.h"

typedef struct restore {
    vx_tool *tool;
    vx_rewrite rewrite;
    vx_backup_summary summary;
    vx_inspection found;
    vx_stored_accounts backup, current; /* the second is empty without a world */
    vx_kinship kinship;
    bool same_server;
    vx_findings doubts; /* about the newer moderation */
    char *review;
} restore;

static vx_err check_room(const vx_tool *tool) {
    vx_err err = vx_world_folder_check(tool);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    if (!vx_args_has(tool->args, "force"))
        return vx_fail(VX_ERR_EXISTS,
                       "%s has a world already; --force sets it aside and restores in its place",
                       tool->user_dir);
    /* Whatever else is wrong with it is a reason to restore. */
    vx_snapshot *snapshot = NULL;
    err = vx_snapshot_open(tool->world_dir, (vx_pin){0}, &snapshot);
    vx_snapshot_close(snapshot);
    return err == VX_ERR_VERSION ? err : VX_OK;
}

/* A backup holds the damaged records that its world had. Only one that cannot start is refused. */
static vx_err check_unpacked(const vx_tool *tool, const char *directory, vx_inspection *found) {
    vx_snapshot *snapshot;
    VX_TRY(vx_snapshot_open(directory, (vx_pin){0}, &snapshot));
    vx_opened world;
    vx_err err = vx_opened_open(tool->file, snapshot, &world);
    vx_opened_close(&world);
    if (!err)
        err = vx_inspect(snapshot, found);
    vx_snapshot_close(snapshot);
    return err;
}

static bool keeps_moderation(const restore *self) {
    return !vx_args_has(self->tool->args, "discard-moderation");
}

/* A database that does not open may still hold the bans. */
static vx_err salvage_current(restore *self) {
    vx_findings_add(&self->doubts, VX_TABLE_ACCESS, (vx_bytes){0},
                    "the replaced world was damaged, so bans and demotions since the backup may "
                    "be missing: %s",
                    vx_damage_cause());
    vx_stored_accounts_close(&self->current);
    char *directory = vx_format("%s/salvaged", self->rewrite.scratch_user_dir);
    vx_findings notes = {0}, older = {0};
    vx_err err = vx_salvage(self->tool->world_dir, directory, &notes, &older);
    if (!err)
        err = vx_stored_accounts_open(directory, true, &self->current);
    vx_findings_free(&notes);
    vx_findings_free(&older);
    free(directory);
    if (err)
        vx_stored_accounts_close(&self->current);
    return err == VX_ERR_CORRUPT || err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

static vx_err read_current(restore *self) {
    if (vx_world_folder_check(self->tool) == VX_ERR_NOT_FOUND || !keeps_moderation(self))
        return VX_OK;
    vx_err err = vx_stored_accounts_open(self->tool->world_dir, false, &self->current);
    if (err == VX_ERR_CORRUPT)
        err = salvage_current(self);
    if (err && err != VX_ERR_CANCELLED)
        return vx_fail(err,
                       "the newer moderation cannot be read: %s; --discard-moderation does "
                       "without it",
                       vx_error_message());
    VX_EACH (damage, &self->current.damage)
        if (damage->table != VX_TABLE_AUTHORS && damage->table != VX_TABLE_AUDIT)
            vx_findings_add(&self->doubts, VX_TABLE_ACCESS, (vx_bytes){0},
                            "damaged in the replaced world, so perhaps out of date: %s",
                            damage->text);
    return err;
}

static vx_err compare_worlds(restore *self) {
    VX_TRY(vx_stored_accounts_open(self->rewrite.scratch_world_dir, false, &self->backup));
    VX_TRY(read_current(self));
    const bool same_key = vx_server_key_is_same(&self->rewrite);
    self->same_server = same_key;
    if (!self->current.snapshot)
        return VX_OK;
    bool share_past;
    VX_TRY(vx_stored_accounts_compare(&self->current, &self->backup, same_key, &self->kinship,
                                      &share_past));
    /* The key alone may have been copied into a fresh install. A recording has none. */
    const bool same_map =
        self->kinship == VX_KIN_LATER && self->current.settings.seed == self->backup.settings.seed;
    self->same_server = share_past || (same_key && self->current.lost.count > 0) ||
                        (same_map && (same_key || !vx_server_key_is_unpacked(&self->rewrite)));
    return VX_OK;
}

static vx_err amend(restore *self, vx_opened *world) {
    /* The recording of a first run begins before its world has a seed. */
    if (vx_save_is_new(world->save))
        return self->kinship == VX_KIN_NOTHING_NEW
                   ? VX_OK
                   : vx_fail(VX_ERR_REFUSED,
                             "%s holds no map yet; `voxel-world new-map` makes one and keeps the "
                             "accounts, or give --discard-moderation",
                             self->tool->file);
    if (self->kinship == VX_KIN_LATER)
        VX_TRY(vx_stored_accounts_carry(&self->current, &self->backup, world->save));
    if (self->kinship == VX_KIN_APART)
        VX_TRY(vx_stored_accounts_add_restrictions(&self->current, &self->backup, world->save));
    char date[VX_DATE_TEXT_SIZE];
    char *action = vx_format("restore %s%s, made %s", self->tool->file,
                             keeps_moderation(self) ? "" : " --discard-moderation",
                             vx_date_text(self->summary.unix_ms, date));
    vx_stored_accounts_audit(world->save, action);
    free(action);
    return vx_opened_commit(world);
}

static vx_err prepare_world(restore *self) {
    const vx_rewrite *rewrite = &self->rewrite;
    VX_TRY(vx_unpack_backup(self->tool, vx_backup_unpack_all, rewrite->scratch_user_dir,
                            &self->summary));
    VX_TRY(check_unpacked(self->tool, rewrite->scratch_world_dir, &self->found));
    vx_findings_name_worlds(&self->found.findings, &self->found.worlds);
    VX_TRY(compare_worlds(self));
    vx_opened world;
    vx_err err = vx_opened_open(rewrite->scratch_world_dir, NULL, &world);
    if (!err)
        err = amend(self, &world);
    vx_opened_close(&world);
    return err;
}

static void report(const restore *self) {
    static const struct {
        const char *word, *sentence;
    } outcomes[] = {
        [VX_KIN_NOTHING_NEW] = {"backup", "names, roles, bans and the audit log are the backup's"},
        [VX_KIN_LATER] = {"kept", "names, keys, roles, bans, mutes, the allow list, invites and "
                                  "the audit log stay as they were before this restore"},
        [VX_KIN_APART] = {"merged", "the replaced world did not come from this backup, so only its "
                                    "bans, mutes and audit log are added to the backup's"},
    };
    vx_tool *tool = self->tool;
    vx_tool_answer(tool, "records", json_integer((json_int_t)self->summary.records));
    vx_tool_answer(tool, "files", json_integer((json_int_t)self->summary.files));
    vx_tool_answer(tool, "moderation", json_string(outcomes[self->kinship].word));
    vx_tool_answer(tool, "review", self->review ? vx_tool_text(self->review) : json_null());
    vx_tool_say(tool, "restored %" PRIu64 " records and %" PRIu64 " files to %s",
                self->summary.records, self->summary.files, tool->user_dir);
    vx_tool_say(tool, "%s", outcomes[self->kinship].sentence);
    vx_rewrite_report_kept(&self->rewrite, tool);
    vx_findings_show(&self->found.findings, tool, "problems");
    if (self->found.findings.count > 0)
        vx_tool_say(tool,
                    "the world had this damage when it was backed up; run `voxel-world repair`");
    if (self->review)
        vx_tool_say(tool, VX_REVIEW_ADVICE, self->review);
}

/* The database comes last, so that it never stands beside settings that would expose it. */
static vx_err run(restore *self) {
    vx_rewrite *rewrite = &self->rewrite;
    VX_TRY(check_room(self->tool)); /* again, now that nobody else can make one */
    VX_TRY(prepare_world(self));
    VX_TRY(vx_restore_settings(self->tool, rewrite, self->same_server));
    VX_TRY(vx_rewrite_keep_database(rewrite));
    if (self->summary.settings_bytes > 0)
        VX_TRY(vx_restore_files(rewrite));
    VX_TRY(vx_server_key_install(rewrite));
    VX_TRY(vx_rewrite_ask_for_review(rewrite, &self->doubts, &self->review));
    VX_TRY(vx_rewrite_install(rewrite));
    report(self);
    return VX_OK;
}

vx_err vx_tool_restore(vx_tool *tool) {
    VX_TRY(check_room(tool));
    if (!vx_file_exists(tool->file))
        return vx_file_fail("read", tool->file);
    restore self = {.tool = tool};
    vx_err err = vx_rewrite_begin(tool, &self.rewrite);
    if (!err)
        err = run(&self);
    vx_stored_accounts_close(&self.backup);
    vx_stored_accounts_close(&self.current);
    vx_inspection_free(&self.found);
    vx_findings_free(&self.doubts);
    free(self.review);
    vx_rewrite_end(&self.rewrite);
    return err;
}

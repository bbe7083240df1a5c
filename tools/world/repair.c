#include <inttypes.h>

#include "reading.h"
#include "reconcile.h"
#include "rewrite.h"
#include "salvage.h"
#include "world/storage/folder.h"

typedef struct repair {
    vx_tool *tool;
    vx_rewrite rewrite;
    vx_inspection found;
    vx_findings notes, older;
    char *review; /* the file, if this repair added to it */
} repair;

static vx_err inspect(repair *self, const char *directory) {
    vx_inspection_free(&self->found);
    return vx_inspect_folder(directory, &self->found);
}

static vx_err make_sound_copy(repair *self) {
    const char *scratch = self->rewrite.scratch_world_dir;
    VX_TRY(vx_salvage(self->tool->world_dir, scratch, &self->notes, &self->older));
    if (self->notes.count == 0) /* only the inspection saw what was wrong */
        VX_EACH (finding, &self->found.findings)
            vx_findings_add_in(&self->notes, finding->world, finding->table, (vx_bytes){0}, "%s",
                               finding->text);
    VX_TRY(inspect(self, scratch));
    VX_TRY(vx_reconcile(self->tool, scratch, &self->found, &self->older, &self->notes));
    VX_TRY(inspect(self, scratch));
    vx_findings_name_worlds(&self->notes, &self->found.worlds);
    vx_findings_name_worlds(&self->found.findings, &self->found.worlds);
    if (self->found.findings.count > 0)
        return vx_fail(VX_ERR_CORRUPT, "%s", self->found.findings.items[0].text);
    return VX_OK;
}

static vx_err keep_report(repair *self) {
    vx_writer report = {0};
    VX_EACH (note, &self->notes)
        vx_finding_write_line(note, &report);
    vx_err err = vx_rewrite_keep(&self->rewrite, "report.txt", vx_writer_bytes(&report));
    vx_writer_free(&report);
    return err;
}

static vx_err run(repair *self) {
    vx_tool *tool = self->tool;
    VX_TRY(inspect(self, tool->world_dir));
    if (self->found.findings.count == 0) {
        vx_tool_answer(tool, "repaired", json_false());
        vx_tool_say(tool, "ok: there is nothing to repair");
        return VX_OK;
    }
    vx_err err = make_sound_copy(self);
    if (err == VX_ERR_CORRUPT || err == VX_ERR_NOT_FOUND)
        return vx_fail(err, "%s cannot be repaired, and is left as it is: %s; " VX_RESTORE_ADVICE,
                       tool->world_dir, vx_damage_cause());
    VX_TRY(err);
    VX_TRY(vx_rewrite_keep_database(&self->rewrite));
    VX_TRY(keep_report(self));
    VX_TRY(vx_rewrite_ask_for_review(&self->rewrite, &self->notes, &self->review));
    VX_TRY(vx_rewrite_install(&self->rewrite));
    vx_tool_answer(tool, "repaired", json_true());
    vx_tool_answer(tool, "records", json_integer((json_int_t)self->found.records));
    vx_tool_answer(tool, "set_aside", vx_tool_text(self->rewrite.kept));
    vx_findings_show(&self->notes, tool, "notes");
    const uint64_t *left = self->found.in_table;
    vx_tool_say(tool,
                "repaired, with %" PRIu64 " records (chunks %" PRIu64 ", actors %" PRIu64
                ", players %" PRIu64 "); the old database and this report are in %s",
                self->found.records, left[VX_TABLE_CHUNKS], left[VX_TABLE_ACTORS],
                left[VX_TABLE_PLAYERS], self->rewrite.kept);
    vx_tool_answer(tool, "review", self->review ? vx_tool_text(self->review) : json_null());
    if (self->review)
        vx_tool_say(tool, VX_REVIEW_ADVICE, self->review);
    return VX_OK;
}

vx_err vx_tool_repair(vx_tool *tool) {
    VX_TRY(vx_world_folder_check(tool));
    repair self = {.tool = tool};
    vx_err err = vx_rewrite_begin(tool, &self.rewrite);
    if (!err)
        err = run(&self);
    vx_rewrite_end(&self.rewrite);
    vx_inspection_free(&self.found);
    vx_findings_free(&self.notes);
    vx_findings_free(&self.older);
    free(self.review);
    return err;
}

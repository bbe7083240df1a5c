/* What mods have put before the players, in all worlds. Replication reads it. */
#pragma once

#include "server/ui/actions.h"
#include "server/ui/forms.h"
#include "server/ui/name_tags.h"

typedef struct vx_ui {
    vx_subscriber subscriber;
    const vx_common *common;
    vx_forms forms;
    vx_name_tags tags;
    vx_actions actions;
} vx_ui;

/* Before any mod subscribes, so that a form has closed when they hear of a leave or a move. */
vx_ui *vx_ui_create(vx_common *common) VX_ALLOCATES;
/* Stop the mods first. */
void vx_ui_destroy(vx_ui *ui);
/* After the simulation. */
void vx_ui_step(vx_ui *ui);
/* Adds nothing while it is empty. */
void vx_ui_write_digest(const vx_ui *ui, vx_writer *out);

/* Until it is, no client needs to be told anything of it. */
static inline bool vx_ui_is_used(const vx_ui *ui) {
    return ui->forms.opened | ui->tags.revision | ui->actions.revision;
}

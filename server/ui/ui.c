#include "server/ui/ui.h"

#include "server/game/events.h"
#include "server/game/presence.h"
#include "server/game/windows.h"

enum { STEPS_PER_TAG_REFRESH = 8 };

/* A player may die and respawn within one step, which the forms' own step would miss. */
static vx_err on_event(vx_subscriber *self, vx_event *event) {
    vx_forms *forms = &(VX_CONTAINER_OF(self, vx_ui, subscriber))->forms;
    if (event->kind != VX_ON_LEAVE && event->kind != VX_ON_RESPAWN)
        return VX_OK;
    const vx_avatar *avatar = vx_avatar_of_actor(event->game, event->actor);
    if (avatar)
        vx_form_close_any(forms, avatar, event->kind == VX_ON_LEAVE);
    return VX_OK;
}

static void on_arrival(vx_subscriber *self, vx_avatar *avatar, vx_game *from) {
    vx_ui *ui = VX_CONTAINER_OF(self, vx_ui, subscriber);
    vx_form_close_any(&ui->forms, avatar, false);
    vx_windows_close_onto(&avatar->belongings);
    vx_actor *actor = vx_actor_deref(avatar->actor);
    if (actor)
        vx_name_tag_carry(&ui->tags, from, actor);
}

vx_ui *vx_ui_create(vx_common *common) {
    vx_ui *ui = VX_NEW(vx_ui);
    ui->subscriber = (vx_subscriber){.on_event = on_event, .on_arrival = on_arrival};
    ui->common = common;
    vx_events_subscribe(common, &ui->subscriber);
    return ui;
}

void vx_ui_destroy(vx_ui *ui) {
    vx_forms_free(&ui->forms);
    vx_name_tags_free(&ui->tags);
    vx_array_free(&ui->actions.all);
    free(ui);
}

void vx_ui_step(vx_ui *ui) {
    vx_forms_step(&ui->forms);
    if (ui->tags.all.count && ui->common->tick % STEPS_PER_TAG_REFRESH == 0)
        vx_name_tags_refresh(&ui->tags);
}

void vx_ui_write_digest(const vx_ui *ui, vx_writer *out) {
    VX_MAP_EACH (entry, &ui->forms.by_avatar) {
        const vx_form *form = entry->value;
        vx_write_varint(out, form->avatar->identity.number);
        vx_write_string(out, form->title);
        VX_EACH (element, &form->elements)
            vx_write_form_element(out, &element->packet);
    }
    VX_EACH (tag, &ui->tags.all) {
        vx_write_varint(out, tag->actor.id);
        vx_write_blob(out, vx_writer_bytes(&tag->style->phrase));
    }
}

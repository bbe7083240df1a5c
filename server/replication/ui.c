#include "server/replication/ui.h"

#include "core/text.h"

enum { SLOTS_PER_TAG_SCAN = 8 };

static bool keeps_up(const vx_viewer *viewer) {
    return vx_viewer_queued(viewer) < VX_BACKLOG;
}

static void send_form(vx_viewer *viewer, const vx_form *form) {
    vx_sent_ui *sent = &viewer->ui;
    vx_writer *out = vx_viewer_outbox(viewer);
    if (sent->form && (!form || form->number != sent->form)) {
        vx_write_form_closed(out, &(vx_form_closed_packet){sent->form});
        sent->form = 0;
    }
    if (!form || (sent->form && sent->form_revision == form->revision) || !keeps_up(viewer))
        return;
    if (!sent->form) {
        vx_form_packet packet = {form->number, .count = (uint8_t)form->elements.count};
        vx_text_copy(packet.title, sizeof packet.title, form->title);
        vx_write_form(out, &packet);
    }
    VX_EACH (element, &form->elements)
        if (!sent->form || element->changed_in > sent->form_revision)
            vx_write_form_element(out, &element->packet);
    sent->form = form->number;
    sent->form_revision = form->revision;
}

static void send_actions(const vx_replication *replication, vx_viewer *viewer,
                         const vx_avatar *avatar) {
    const vx_actions *actions = &replication->ui->actions;
    if (viewer->ui.actions_revision == actions->revision || !keeps_up(viewer))
        return;
    viewer->ui.actions_revision = actions->revision;
    vx_write_actions(vx_viewer_outbox(viewer), &(vx_actions_packet){(uint32_t)actions->all.count});
    VX_EACH (action, &actions->all) {
        vx_action_packet packet;
        vx_text_copy(packet.id, sizeof packet.id, (*action)->id.text);
        vx_text_copy(packet.key, sizeof packet.key, (*action)->key);
        vx_phrase_show(&replication->game->assets->locales, vx_writer_bytes(&(*action)->label),
                       avatar->language, false, packet.label, sizeof packet.label);
        vx_write_action(vx_viewer_outbox(viewer), &packet);
    }
}

/* ---- Name tags ---- */

static bool is_within(vx_ivec3 a, vx_ivec3 b, int64_t metres) {
    uint64_t squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t gap = (int64_t)a.v[axis] - b.v[axis];
        squared += (uint64_t)(gap * gap);
    }
    return squared <= (uint64_t)(metres * metres);
}

static void write_tag(const vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar,
                      const vx_name_tag *tag) {
    vx_name_tag_packet packet = {tag->actor.id, .colour = tag->style->colour,
                                 .range = tag->style->range};
    vx_phrase_show(&replication->game->assets->locales, vx_writer_bytes(&tag->style->phrase),
                   avatar->language, false, packet.text, sizeof packet.text);
    vx_write_name_tag(vx_viewer_outbox(viewer), &packet);
}

static void write_gone(vx_viewer *viewer, uint64_t actor) {
    vx_write_name_tag_gone(vx_viewer_outbox(viewer), &(vx_name_tag_gone_packet){actor});
}

/* Walks the game's tags and the client's together; both are sorted by actor. */
static void send_tags(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar) {
    vx_sent_tags *held = &viewer->ui.tags, *next = &replication->tag_scratch;
    const vx_ivec3 centre = vx_pos_block(avatar->actor.actor->motion.position);
    size_t at = 0, writes_left = VX_NAME_TAGS_PER_SCAN;
    next->count = 0;
    VX_EACH (tag, &replication->ui->tags.all) {
        if (!is_within(centre, tag->block, VX_MAX_NAME_TAG_RANGE + VX_NAME_TAG_MARGIN) ||
            !tag->shown || tag->actor.id == avatar->actor.id)
            continue;
        for (; at < held->count && held->items[at].actor < tag->actor.id; at++)
            write_gone(viewer, held->items[at].actor);
        const bool known = at < held->count && held->items[at].actor == tag->actor.id;
        if (!known && (!writes_left || next->count + held->count - at == VX_MAX_NAME_TAGS))
            continue;
        vx_sent_tag sent = known ? held->items[at++] : (vx_sent_tag){.actor = tag->actor.id};
        if (sent.revision != tag->revision && writes_left) {
            write_tag(replication, viewer, avatar, tag);
            sent.revision = tag->revision;
            writes_left--;
        }
        vx_array_push(next, sent);
    }
    for (; at < held->count; at++)
        write_gone(viewer, held->items[at].actor);
    const vx_sent_tags before = *held;
    *held = *next;
    *next = before;
}

void vx_ui_send(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar) {
    const vx_game *game = replication->game;
    vx_sent_ui *sent = &viewer->ui;
    if (sent->locales_revision != game->assets->locales.revision) {
        sent->locales_revision = game->assets->locales.revision;
        sent->actions_revision = 0;
        VX_EACH (tag, &sent->tags)
            tag->revision = 0;
    }
    send_form(viewer, vx_form_of(&replication->ui->forms, avatar));
    send_actions(replication, viewer, avatar);
    if ((vx_game_tick(game) + avatar->id.slot) / VX_STEPS_PER_SNAPSHOT % SLOTS_PER_TAG_SCAN == 0 &&
        keeps_up(viewer))
        send_tags(replication, viewer, avatar);
}

/* ---- Particles ---- */

void vx_particles_send(vx_replication *replication, const vx_particles_packet *particles) {
    const vx_viewer_list *nearby = vx_viewer_map_at(&replication->viewer_map, particles->chunk);
    if (!nearby)
        return;
    const vx_ivec3 centre = vx_pos_block((vx_pos){particles->chunk, particles->offset});
    vx_writer *packet = vx_replication_scratch(replication);
    vx_write_particles(packet, particles);
    VX_EACH (each, nearby) {
        vx_viewer *viewer = *each;
        const vx_actor *actor =
            vx_actor_deref(replication->viewers.items[viewer->avatar.slot].avatar->actor);
        if (viewer->features & VX_FEATURE_UI && actor &&
            viewer->ui.particles.size + packet->size <= VX_PARTICLE_BYTES_PER_SEND &&
            is_within(centre, vx_pos_block(actor->motion.position), VX_PARTICLE_RANGE) &&
            vx_allowance_take_many(&viewer->ui.particle_rate, vx_game_ms(replication->game),
                                   1000000 / VX_PARTICLES_PER_SECOND, VX_PARTICLES_PER_SECOND,
                                   particles->count))
            vx_write_raw(&viewer->ui.particles, packet->data, packet->size);
    }
}

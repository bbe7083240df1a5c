#include "server/replication/ui.h"

#include "core/text.h"

enum {
    SLOTS_PER_TAG_SCAN = 8,
    TAG_DISTANCE = VX_MAX_NAME_TAG_RANGE + VX_NAME_TAG_MARGIN,
    TAG_SLACK = 2, /* m by which a tag must be nearer to take the place of another */
    LONGEST_WAIT = VX_MAX_NAME_TAGS / VX_NAME_TAGS_PER_SCAN,
    RANKS = TAG_DISTANCE + LONGEST_WAIT + 2,
};
_Static_assert(VX_MAX_TAGGED_ACTORS <= UINT16_MAX + 1, "a tag's place must fit");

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
        vx_phrase_show(&replication->worlds->common.assets->locales,
                       vx_writer_bytes(&(*action)->label), avatar->language, false, packet.label,
                       sizeof packet.label);
        vx_write_action(vx_viewer_outbox(viewer), &packet);
    }
}

/* ---- Name tags ---- */

static uint64_t distance_squared(vx_ivec3 a, vx_ivec3 b) {
    uint64_t squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t gap = (int64_t)a.v[axis] - b.v[axis];
        squared += (uint64_t)(gap * gap);
    }
    return squared;
}

static bool is_within(vx_ivec3 a, vx_ivec3 b, uint64_t metres) {
    return distance_squared(a, b) <= metres * metres;
}

static void write_tag(const vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar,
                      const vx_name_tag *tag) {
    vx_name_tag_packet packet = {tag->actor.id, .colour = tag->style->colour,
                                 .range = tag->style->range};
    vx_phrase_show(&replication->worlds->common.assets->locales,
                   vx_writer_bytes(&tag->style->phrase), avatar->language, false, packet.text,
                   sizeof packet.text);
    vx_write_name_tag(vx_viewer_outbox(viewer), &packet);
}

static void write_gone(vx_viewer *viewer, uint64_t actor) {
    vx_write_name_tag_gone(vx_viewer_outbox(viewer), &(vx_name_tag_gone_packet){actor});
}

/* Walks the world's tags and the client's together; both are sorted by actor. */
static void list_near(const vx_name_tags *tags, vx_viewer *viewer, const vx_avatar *avatar,
                      vx_sent_tags *near) {
    const vx_sent_tags *held = &viewer->ui.tags;
    const vx_ivec3 centre = vx_pos_block(avatar->actor.actor->motion.position);
    size_t at = 0;
    near->count = 0;
    const uint32_t world = avatar->game->record->number;
    for (size_t place = vx_name_tags_first_in(tags, world);
         place < tags->all.count && tags->all.items[place].world == world; place++) {
        const vx_name_tag *tag = &tags->all.items[place];
        if (!is_within(centre, tag->block, TAG_DISTANCE) || !tag->shown ||
            tag->actor.id == avatar->actor.id)
            continue;
        for (; at < held->count && held->items[at].actor < tag->actor.id; at++)
            write_gone(viewer, held->items[at].actor);
        const bool known = at < held->count && held->items[at].actor == tag->actor.id;
        vx_sent_tag entry = known ? held->items[at++] : (vx_sent_tag){.actor = tag->actor.id};
        entry.metres = (uint8_t)sqrtf((float)distance_squared(centre, tag->block));
        entry.place = (uint16_t)place;
        vx_array_push(near, entry);
    }
    for (; at < held->count; at++)
        write_gone(viewer, held->items[at].actor);
}

/* Chooses the lowest ranks without sorting: count each, share out the room, and take each. */
typedef struct quota {
    uint16_t of_rank[RANKS];
} quota;

static void share_out(quota *counts, size_t room) {
    for (size_t rank = 0; rank < RANKS; rank++) {
        counts->of_rank[rank] = (uint16_t)VX_MIN(counts->of_rank[rank], room);
        room -= counts->of_rank[rank];
    }
}

static bool take(quota *left, unsigned rank) {
    const bool chosen = left->of_rank[rank] > 0;
    left->of_rank[rank] -= chosen;
    return chosen;
}

static unsigned rank_to_hold(const vx_sent_tag *entry) {
    return entry->metres + (entry->held ? 0U : TAG_SLACK);
}

static void keep_nearest(vx_viewer *viewer, vx_sent_tags *near) {
    quota room = {0};
    size_t kept = 0;
    VX_EACH (entry, near)
        room.of_rank[rank_to_hold(entry)]++;
    share_out(&room, VX_MAX_NAME_TAGS);
    VX_EACH (entry, near)
        if (take(&room, rank_to_hold(entry)))
            near->items[kept++] = *entry;
        else if (entry->held)
            write_gone(viewer, entry->actor);
    near->count = kept;
}

/* New ones by distance, and then changes by age, so that tags which keep changing hold up none. */
static unsigned rank_to_send(const vx_sent_tag *entry) {
    return entry->held ? RANKS - 1U - entry->waited : entry->metres;
}

static void send_tags(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar) {
    const vx_name_tags *tags = &replication->ui->tags;
    vx_sent_tags *held = &viewer->ui.tags, *near = &replication->tag_scratch;
    list_near(tags, viewer, avatar, near);
    if (near->count > VX_MAX_NAME_TAGS)
        keep_nearest(viewer, near);
    held->count = 0;
    if (!near->count)
        return;
    quota writes = {0};
    VX_EACH (entry, near)
        if (entry->revision != tags->all.items[entry->place].revision)
            writes.of_rank[rank_to_send(entry)]++;
    share_out(&writes, VX_NAME_TAGS_PER_SCAN);
    VX_EACH (entry, near) {
        const vx_name_tag *tag = &tags->all.items[entry->place];
        const bool due = entry->revision != tag->revision;
        if (due && take(&writes, rank_to_send(entry))) {
            write_tag(replication, viewer, avatar, tag);
            *entry = (vx_sent_tag){entry->actor, tag->revision, .held = true};
        } else if (due && entry->waited < LONGEST_WAIT) {
            entry->waited++;
        }
        if (entry->held)
            vx_array_push(held, *entry);
    }
}

void vx_ui_send(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar) {
    const vx_game *game = avatar->game;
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

void vx_ui_leave_world(vx_viewer *viewer) {
    VX_EACH (tag, &viewer->ui.tags)
        write_gone(viewer, tag->actor);
    viewer->ui.tags.count = viewer->ui.particles.size = 0;
}

/* ---- Particles ---- */

void vx_particles_send(vx_replication *replication, const vx_game *game,
                       const vx_particles_packet *particles) {
    const vx_scene *scene = vx_scene_in(replication, game->slot);
    const vx_viewer_list *nearby =
        scene ? vx_viewer_map_at(&scene->viewer_map, particles->chunk) : NULL;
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
            vx_allowance_take_many(&viewer->ui.particle_rate, vx_game_ms(game),
                                   1000000 / VX_PARTICLES_PER_SECOND, VX_PARTICLES_PER_SECOND,
                                   particles->count))
            vx_write_raw(&viewer->ui.particles, packet->data, packet->size);
    }
}

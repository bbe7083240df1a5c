/* What mods show over the world: HUD images and bars, particles and name tags. */
#include "client/state.h"
#include "core/text.h"
#include "world/level/builtin.h"

void vx_client_ui_free(vx_client_ui *ui) {
    vx_seen_form_free(&ui->form);
    vx_array_free(&ui->graphics);
    vx_array_free(&ui->actions);
    VX_MAP_EACH (entry, &ui->name_tags)
        free(entry->value);
    vx_map_free(&ui->name_tags);
}

static vx_err tidy_id(char text[VX_ID_SIZE]) {
    vx_id id;
    VX_TRY(vx_id_parse(text, NULL, &id));
    vx_text_copy(text, VX_ID_SIZE, id.text);
    return VX_OK;
}

/* ---- Images and bars ---- */

static vx_err tidy_graphic(vx_hud_graphic_packet *graphic) {
    VX_TRY(tidy_id(graphic->id));
    if (graphic->kind > VX_HUD_BAR)
        graphic->kind = VX_HUD_NOTHING;
    if (graphic->anchor > VX_HUD_BOTTOM_RIGHT)
        graphic->anchor = VX_HUD_TOP;
    const bool is_image = graphic->kind == VX_HUD_IMAGE;
    if (is_image || graphic->texture[0])
        VX_TRY(tidy_id(graphic->texture));
    graphic->amount = is_image
                          ? VX_CLAMP(graphic->amount, 1.0f / VX_MAX_HUD_SCALE, VX_MAX_HUD_SCALE)
                          : VX_CLAMP(graphic->amount, 0, 1);
    return VX_OK;
}

vx_err vx_client_on_hud_graphic(vx_client *client, const vx_packet *packet) {
    vx_hud_graphic_packet sent = packet->hud_graphic;
    VX_TRY(tidy_graphic(&sent));
    __auto_type all = &client->ui.graphics;
    size_t at = 0;
    while (at < all->count && strcmp(all->items[at].id, sent.id) < 0)
        at++;
    if (at < all->count && strcmp(all->items[at].id, sent.id) == 0)
        memmove(&all->items[at], &all->items[at + 1], (--all->count - at) * sizeof sent);
    if (sent.kind != VX_HUD_NOTHING) {
        if (all->count == VX_MAX_HUD_GRAPHICS)
            return vx_fail(VX_ERR_LIMIT, "there are more than %d images and bars",
                           VX_MAX_HUD_GRAPHICS);
        vx_array_push(all, sent);
        memmove(&all->items[at + 1], &all->items[at], (all->count - 1 - at) * sizeof sent);
        all->items[at] = sent;
    }
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_GRAPHIC, .name = sent.id});
    return VX_OK;
}

bool vx_client_next_graphic(const vx_client *client, size_t *cursor, vx_client_graphic *graphic) {
    if (*cursor >= client->ui.graphics.count)
        return false;
    const vx_hud_graphic_packet *held = &client->ui.graphics.items[(*cursor)++];
    const bool is_image = held->kind == VX_HUD_IMAGE;
    *graphic = (vx_client_graphic){.kind = is_image ? VX_GRAPHIC_IMAGE : VX_GRAPHIC_BAR,
                                   .id = held->id,
                                   .anchor = (vx_hud_anchor)held->anchor,
                                   .texture = held->texture,
                                   .scale = is_image ? held->amount : 1,
                                   .label = held->label,
                                   .fraction = is_image ? 0 : held->amount,
                                   .colour = held->colour};
    return true;
}

bool vx_client_find_graphic(const vx_client *client, const char *id, vx_client_graphic *graphic) {
    for (size_t cursor = 0; vx_client_next_graphic(client, &cursor, graphic);)
        if (strcmp(graphic->id, id) == 0)
            return true;
    return false;
}

/* ---- Particles ---- */

vx_err vx_client_on_particles(vx_client *client, const vx_packet *packet) {
    vx_particles_packet sent = packet->particles;
    const vx_pos centre = {sent.chunk, sent.offset};
    if (!vx_pos_valid(centre))
        return vx_fail(VX_ERR_INVALID, "they are outside the world");
    VX_TRY(vx_check_particles(&sent));
    if (sent.texture[0])
        VX_TRY(tidy_id(sent.texture));
    vx_client_particles particles = {.count = sent.count,
                                     .colour = sent.colour,
                                     .texture = sent.texture,
                                     .size = sent.size,
                                     .spread = sent.spread,
                                     .speed = sent.speed,
                                     .seconds = sent.seconds,
                                     .falls = sent.falls};
    for (int axis = 0; axis < 3; axis++) {
        particles.position[axis] = vx_pos_metres(centre, axis);
        particles.velocity[axis] = sent.velocity.v[axis];
    }
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_PARTICLES, .particles = &particles});
    return VX_OK;
}

/* ---- Name tags ---- */

vx_err vx_client_on_name_tag(vx_client *client, const vx_packet *packet) {
    const vx_name_tag_packet *sent = &packet->name_tag;
    vx_map *tags = &client->ui.name_tags;
    free(vx_map_put(tags, vx_key_number(sent->actor), vx_copy(sent, sizeof *sent)));
    if (tags->count > VX_MAX_NAME_TAGS)
        return vx_fail(VX_ERR_LIMIT, "there are more than %d name tags", VX_MAX_NAME_TAGS);
    vx_client_emit(
        client,
        (vx_client_event){.kind = VX_EVENT_NAME_TAG, .actor = sent->actor, .text = sent->text});
    return VX_OK;
}

vx_err vx_client_on_name_tag_gone(vx_client *client, const vx_packet *packet) {
    const uint64_t actor = packet->name_tag_gone.actor;
    free(vx_map_remove(&client->ui.name_tags, vx_key_number(actor)));
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_NAME_TAG_GONE, .actor = actor});
    return VX_OK;
}

bool vx_client_get_name_tag(const vx_client *client, const vx_client_actor *actor,
                            vx_client_name_tag *tag) {
    const vx_name_tag_packet *held = vx_map_get(&client->ui.name_tags, vx_key_number(actor->id));
    const bool is_player = strcmp(actor->class_id, VX_PLAYER_CLASS) == 0;
    *tag = held ? (vx_client_name_tag){held->text, held->colour, held->range}
                : (vx_client_name_tag){is_player ? actor->name : "", 0xffffff, VX_NAME_TAG_RANGE};
    return tag->text[0] != '\0';
}

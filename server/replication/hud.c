#include "server/replication/hud.h"

#include "core/text.h"

static vx_err check_room(const vx_hud *hud, const vx_hud_entry *added) {
    const int most = added->graphic ? VX_MAX_HUD_GRAPHICS : VX_MAX_HUD_TEXTS;
    const int most_own = added->graphic ? VX_HUD_GRAPHICS_PER_MOD : VX_HUD_TEXTS_PER_MOD;
    char mod[VX_NAMESPACE_SIZE];
    vx_id_namespace(&added->id, mod);
    int all = 0, own = 0;
    VX_EACH (entry, &hud->entries)
        if (entry->packet.size && entry->graphic == added->graphic) {
            all++;
            own += vx_id_belongs_to(&entry->id, mod);
        }
    if (own == most_own || all == most)
        return vx_fail(VX_ERR_LIMIT, "a player's HUD holds %d %s of one mod, and %d in all",
                       most_own, added->graphic ? "images and bars" : "texts", most);
    return VX_OK;
}

/* Keeps a removed entry only until the client has been told. */
static void drop_removed(vx_hud *hud) {
    for (size_t i = hud->entries.count; i-- > 0;)
        if (!hud->entries.items[i].packet.size && !hud->entries.items[i].shown) {
            vx_writer_free(&hud->entries.items[i].packet);
            vx_array_swap_remove(&hud->entries, i);
        }
}

/* Takes over `packet`. */
static vx_err set(vx_hud *hud, const char *id, bool graphic, vx_writer packet) {
    vx_hud_entry added = {.graphic = graphic}, *found = NULL;
    vx_text_copy(added.id.text, sizeof added.id.text, id);
    VX_EACH (entry, &hud->entries)
        if (entry->graphic == graphic && strcmp(entry->id.text, id) == 0)
            found = entry;
    if (packet.size && !(found && found->packet.size) && check_room(hud, &added)) {
        vx_writer_free(&packet);
        return VX_ERR_LIMIT;
    }
    if (!found) {
        vx_array_push(&hud->entries, added);
        found = &hud->entries.items[hud->entries.count - 1];
    }
    if (!vx_bytes_equal(vx_writer_bytes(&found->packet), vx_writer_bytes(&packet)))
        hud->changed = found->changed = true;
    vx_writer_free(&found->packet);
    found->packet = packet;
    drop_removed(hud);
    return VX_OK;
}

vx_err vx_hud_set_text(vx_hud *hud, const vx_hud_packet *packet) {
    vx_writer bytes = {0};
    if (packet->text[0])
        vx_write_hud(&bytes, packet);
    return set(hud, packet->id, false, bytes);
}

vx_err vx_hud_set_graphic(vx_hud *hud, const vx_hud_graphic_packet *packet) {
    vx_writer bytes = {0};
    if (packet->kind != VX_HUD_NOTHING)
        vx_write_hud_graphic(&bytes, packet);
    return set(hud, packet->id, true, bytes);
}

void vx_hud_remove_mod(vx_hud *hud, const char *mod) {
    VX_EACH (entry, &hud->entries)
        if (vx_id_belongs_to(&entry->id, mod)) {
            entry->packet.size = 0;
            hud->changed = entry->changed = true;
        }
    drop_removed(hud);
}

static void write_removal(vx_writer *out, const vx_hud_entry *entry) {
    if (entry->graphic) {
        vx_hud_graphic_packet packet = {.kind = VX_HUD_NOTHING};
        vx_text_copy(packet.id, sizeof packet.id, entry->id.text);
        vx_write_hud_graphic(out, &packet);
    } else {
        vx_hud_packet packet = {.text = ""};
        vx_text_copy(packet.id, sizeof packet.id, entry->id.text);
        vx_write_hud(out, &packet);
    }
}

void vx_hud_send(vx_hud *hud, vx_connection *connection) {
    if (!hud->changed || vx_connection_queued(connection) >= VX_BACKLOG)
        return;
    /* Removals go first, so that the client never holds more than the limit. */
    for (int shown = 0; shown < 2; shown++)
        VX_EACH (entry, &hud->entries) {
            if (!entry->changed || (entry->packet.size > 0) != shown ||
                (entry->graphic && !hud->sends_graphics))
                continue;
            if (shown)
                vx_write_raw(&connection->main, entry->packet.data, entry->packet.size);
            else
                write_removal(&connection->main, entry);
            entry->shown = shown;
            entry->changed = false;
        }
    hud->changed = false;
    drop_removed(hud);
}

void vx_hud_free(vx_hud *hud) {
    VX_EACH (entry, &hud->entries)
        vx_writer_free(&entry->packet);
    vx_array_free(&hud->entries);
}

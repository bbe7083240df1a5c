#include "server/replication/inventories.h"

#include "core/text.h"
#include "server/game/windows.h"

enum { LIST_BYTES_PER_SEND = 8192 };

/* ---- Types and recipes ---- */

static void send_type(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar,
                      const vx_item_type *type) {
    const vx_locales *locales = &viewer->scene->game->assets->locales;
    vx_writer *tags = vx_replication_scratch(replication);
    VX_EACH (tag, &type->tags)
        vx_write_string(tags, tag->text);
    vx_item_type_packet packet = {.stack = type->stack_size,
                                  .places = type->places,
                                  .uses = type->uses,
                                  .tags = vx_writer_bytes(tags)};
    vx_text_copy(packet.id, sizeof packet.id, type->id.text);
    vx_text_copy(packet.icon, sizeof packet.icon, type->icon.text);
    vx_text_copy(packet.name, sizeof packet.name,
                 vx_translate(locales, type->text_mod, type->name, avatar->language));
    vx_text_copy(packet.description, sizeof packet.description,
                 vx_translate(locales, type->text_mod, type->description, avatar->language));
    vx_write_item_type(vx_viewer_outbox(viewer), &packet);
}

static void begin_list(vx_viewer *viewer, const vx_items *items) {
    vx_item_list_packet packet = {.recipes = (uint32_t)items->recipes.count};
    VX_EACH (type, &items->types.all)
        packet.types += !(*type)->missing;
    vx_write_item_list(vx_viewer_outbox(viewer), &packet);
    viewer->items.listing = items->types.revision + 1;
    viewer->items.next_type = viewer->items.next_recipe = 0;
}

static void send_list(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar) {
    const vx_items *items = vx_game_items(viewer->scene->game);
    vx_sent_items *sent = &viewer->items;
    vx_writer *out = vx_viewer_outbox(viewer);
    if (sent->listing != items->types.revision + 1)
        begin_list(viewer, items);
    for (const size_t end = out->size + LIST_BYTES_PER_SEND; out->size < end;) {
        if (sent->next_type < items->types.all.count) {
            const vx_item_type *type = items->types.all.items[sent->next_type++];
            if (!type->missing)
                send_type(replication, viewer, avatar, type);
        } else if (sent->next_recipe < items->recipes.count) {
            vx_writer *recipe = vx_replication_scratch(replication);
            vx_write_item_recipe(recipe, &items->recipes.items[sent->next_recipe++]);
            vx_write_recipe(out, &(vx_recipe_packet){vx_writer_bytes(recipe)});
        } else {
            sent->listed = sent->listing;
            return;
        }
    }
}

/* ---- Windows ---- */

static void send_window(vx_replication *replication, vx_viewer *viewer, vx_window *window) {
    const vx_inventory *inventory = window->inventory;
    vx_writer *stacks = vx_replication_scratch(replication);
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        if (window->unsent_whole ? inventory->slots[slot].count
                                 : window->unsent_slots[slot / 64] >> slot % 64 & 1) {
            vx_write_varint(stacks, slot);
            vx_write_stack(stacks, &inventory->slots[slot], false);
        }
    if (window->unsent_whole) {
        vx_inventory_opened_packet packet = {window->handle, .size = inventory->size,
                                             .access = (uint8_t)window->access,
                                             .stacks = vx_writer_bytes(stacks)};
        vx_text_copy(packet.name, sizeof packet.name, window->name);
        vx_write_inventory_opened(vx_viewer_outbox(viewer), &packet);
    } else if (stacks->size) {
        vx_write_slots(vx_viewer_outbox(viewer),
                       &(vx_slots_packet){window->handle, vx_writer_bytes(stacks)});
    }
    window->unsent_whole = false;
    memset(window->unsent_slots, 0, sizeof window->unsent_slots);
}

static void send_belongings(vx_replication *replication, vx_viewer *viewer, vx_belongings *player) {
    vx_sent_items *sent = &viewer->items;
    vx_writer *out = vx_viewer_outbox(viewer);
    if (!sent->open_count)
        vx_write_held_slot(out, &(vx_held_slot_packet){player->held_slot});
    if (!sent->open_count || sent->mode != player->mode)
        vx_write_mode(out, &(vx_mode_packet){(uint8_t)player->mode});
    sent->mode = player->mode;
    for (uint32_t i = 0; i < sent->open_count; i++)
        if (!vx_window_find(player, sent->open[i]))
            vx_write_inventory_closed(out, &(vx_inventory_closed_packet){sent->open[i]});
    sent->open_count = 0;
    VX_EACH (window, &player->windows) {
        send_window(replication, viewer, *window);
        sent->open[sent->open_count++] = (*window)->handle;
    }
    player->unsent = false;
}

void vx_inventories_send_news(vx_replication *replication, vx_viewer *viewer, vx_avatar *avatar) {
    const size_t queued = vx_viewer_queued(viewer);
    if (queued < VX_SEND_WINDOW * 2 &&
        viewer->items.listed != vx_game_items(viewer->scene->game)->types.revision + 1)
        send_list(replication, viewer, avatar);
    if (avatar->belongings.unsent && queued < VX_BACKLOG)
        send_belongings(replication, viewer, &avatar->belongings);
}

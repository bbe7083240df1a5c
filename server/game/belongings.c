#include "server/game/belongings.h"

static void on_main_changed(vx_inventory_watcher *watcher, vx_inventory *inventory, int slot) {
    (void)inventory, (void)slot;
    VX_CONTAINER_OF(watcher, vx_belongings, watchers[0])->unsaved = true;
}

static void on_grid_changed(vx_inventory_watcher *watcher, vx_inventory *inventory, int slot) {
    on_main_changed(watcher - 1, inventory, slot);
}

vx_err vx_belongings_read(vx_belongings *belongings, vx_items *items, bool listed, vx_bytes stored,
                          vx_mode usual_mode) {
    vx_inventories *list = listed ? &items->inventories : NULL;
    const vx_inventory_owner owner = {.kind = VX_OWNED_BY_PLAYER};
    *belongings =
        (vx_belongings){.mode = usual_mode,
                        .main = vx_inventory_create(list, "main", VX_MAIN_SLOTS, owner),
                        .grid = vx_inventory_create(list, "craft", VX_GRID_SLOTS, owner),
                        .watchers = {{.changed = on_main_changed}, {.changed = on_grid_changed}}};
    vx_reader reader = vx_reader_of(stored);
    if (stored.size) {
        const uint64_t mode = vx_read_varint(&reader, VX_MODES);
        belongings->mode_chosen = mode > 0;
        belongings->mode = mode > 0 ? (vx_mode)(mode - 1) : usual_mode;
        belongings->held_slot = (uint8_t)vx_read_varint(&reader, VX_HOTBAR_SLOTS - 1);
        vx_read_inventory(&reader, &items->types, belongings->main);
        vx_read_inventory(&reader, &items->types, belongings->grid);
    }
    vx_inventory_watch(belongings->main, &belongings->watchers[0]);
    vx_inventory_watch(belongings->grid, &belongings->watchers[1]);
    return vx_context(vx_reader_check(&reader), "the stored inventory");
}

void vx_belongings_write(vx_writer *writer, const vx_belongings *belongings) {
    if (!belongings->mode_chosen && !belongings->held_slot &&
        vx_inventory_is_empty(belongings->main) && vx_inventory_is_empty(belongings->grid))
        return;
    vx_write_varint(writer, belongings->mode_chosen ? belongings->mode + 1 : 0);
    vx_write_varint(writer, belongings->held_slot);
    vx_write_inventory(writer, belongings->main);
    vx_write_inventory(writer, belongings->grid);
}

void vx_belongings_free(vx_belongings *belongings) {
    VX_ASSERT(belongings->windows.count == 0);
    vx_array_free(&belongings->windows);
    vx_inventory_destroy(belongings->main);
    vx_inventory_destroy(belongings->grid);
    belongings->main = belongings->grid = NULL;
}

vx_inventory *vx_belongings_inventory(const vx_belongings *belongings, const char *name) {
    if (strcmp(name, "main") == 0)
        return belongings->main;
    return strcmp(name, "craft") == 0 ? belongings->grid : NULL;
}

void vx_belongings_hold(vx_belongings *belongings, uint8_t slot) {
    VX_ASSERT(slot < VX_HOTBAR_SLOTS);
    belongings->held_unsaved |= slot != belongings->held_slot;
    belongings->held_slot = slot;
}

void vx_belongings_choose_mode(vx_belongings *belongings, vx_mode mode) {
    belongings->mode = mode;
    belongings->mode_chosen = belongings->unsaved = belongings->unsent = true;
}

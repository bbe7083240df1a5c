#include "server/game/windows.h"

#include "core/text.h"

static void on_changed(vx_inventory_watcher *watcher, vx_inventory *inventory, int slot) {
    vx_window *window = VX_CONTAINER_OF(watcher, vx_window, watcher);
    (void)inventory;
    if (slot == VX_ANY_SLOT)
        window->unsent_whole = true;
    else
        window->unsent_slots[slot / 64] |= UINT64_C(1) << slot % 64;
    window->player->unsent = true;
}

static void on_gone(vx_inventory_watcher *watcher) {
    vx_window *window = VX_CONTAINER_OF(watcher, vx_window, watcher);
    window->inventory = NULL;
    vx_window_close(window->player, window->handle);
}

static uint32_t add(vx_belongings *player, const char *name, vx_inventory *inventory,
                    vx_access access) {
    vx_window *window = VX_NEW(vx_window);
    *window = (vx_window){.watcher = {.changed = on_changed, .gone = on_gone},
                          .player = player,
                          .inventory = inventory,
                          .handle = ++player->last_handle,
                          .access = access,
                          .unsent_whole = true};
    vx_text_copy(window->name, sizeof window->name, name);
    vx_inventory_watch(inventory, &window->watcher);
    vx_array_push(&player->windows, window);
    player->unsent = true;
    return window->handle;
}

void vx_windows_open_own(vx_belongings *player) {
    VX_ASSERT(add(player, "main", player->main, VX_ACCESS_BOTH) == VX_HANDLE_MAIN);
    VX_ASSERT(add(player, "craft", player->grid, VX_ACCESS_BOTH) == VX_HANDLE_GRID);
}

void vx_windows_close_all(vx_belongings *player) {
    while (player->windows.count)
        vx_window_close(player, player->windows.items[0]->handle);
}

static void close_others(const vx_belongings *owner, const vx_inventory *inventory) {
    for (vx_inventory_watcher *watcher = inventory->watchers, *next; watcher; watcher = next) {
        next = watcher->next;
        if (watcher->changed != on_changed)
            continue;
        const vx_window *window = VX_CONTAINER_OF(watcher, vx_window, watcher);
        if (window->player != owner)
            vx_window_close(window->player, window->handle);
    }
}

void vx_windows_close_onto(const vx_belongings *player) {
    close_others(player, player->main);
    close_others(player, player->grid);
}

vx_err vx_window_open(vx_belongings *player, const char *name, vx_inventory *inventory,
                      vx_access access, uint32_t *handle) {
    if (!player->main)
        return vx_fail(VX_ERR_NOT_FOUND, "that player has left");
    if (player->windows.count == VX_MAX_WINDOWS || player->last_handle == UINT32_MAX)
        return vx_fail(VX_ERR_LIMIT, "at most %d other inventories can be open to a player",
                       VX_MAX_WINDOWS - VX_HANDLE_GRID);
    *handle = add(player, name, inventory, access);
    return VX_OK;
}

vx_window *vx_window_find(const vx_belongings *player, uint32_t handle) {
    VX_EACH (window, &player->windows)
        if ((*window)->handle == handle)
            return *window;
    return NULL;
}

void vx_window_close(vx_belongings *player, uint32_t handle) {
    vx_window *window = vx_window_find(player, handle);
    if (!window)
        return;
    if (window->inventory)
        vx_inventory_unwatch(window->inventory, &window->watcher);
    vx_array_remove_value(&player->windows, window);
    free(window);
    player->unsent = true;
}

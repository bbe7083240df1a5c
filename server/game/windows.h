/* A window is an inventory that is open to one player. Their client names it by its handle, and is
 * sent its changes. A player's own two are always open. */
#pragma once

#include "server/game/belongings.h"

typedef struct vx_window {
    vx_inventory_watcher watcher;
    vx_belongings *player;
    vx_inventory *inventory;
    char name[VX_INVENTORY_NAME_SIZE]; /* for the client; "main" and "craft" are its own */
    uint32_t handle;
    vx_access access;
    /* What the client has not been sent yet. Replication clears it. */
    bool unsent_whole;
    uint64_t unsent_slots[VX_MAX_SLOTS / 64];
} vx_window;

/* Opens the player's own inventories, as VX_HANDLE_MAIN and VX_HANDLE_GRID. */
void vx_windows_open_own(vx_belongings *player);
void vx_windows_close_all(vx_belongings *player);
/* Closes those that show this player's inventories to others. */
void vx_windows_close_onto(const vx_belongings *player);

/* Yields a handle that this visit never uses again. VX_ERR_LIMIT beyond VX_MAX_WINDOWS. Reach and
 * protection are checked at each move, not here. */
vx_err vx_window_open(vx_belongings *player, const char *name, vx_inventory *inventory,
                      vx_access access, uint32_t *handle);
/* Does nothing for a handle that is not open. */
void vx_window_close(vx_belongings *player, uint32_t handle);
/* NULL unless it is open. A window closes when its inventory is destroyed. */
vx_window *vx_window_find(const vx_belongings *player, uint32_t handle);

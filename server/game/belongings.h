/* What a player carries, and their mode. It is saved in their record, in the step that changes it.
 */
#pragma once

#include "proto/item_packets.h"
#include "world/items/items.h"

enum { VX_MAX_WINDOWS = 16 }; /* open to one player, with their own two */

/* The avatar holds it. The pointers are NULL once the player has left. */
typedef struct vx_belongings {
    bool unsaved;
    bool held_unsaved; /* which can wait for the next save */
    bool unsent;       /* the held slot, the mode, or something in `windows` */
    bool mode_chosen;  /* otherwise it follows players.mode at each login */
    uint8_t held_slot;
    vx_mode mode;
    vx_inventory *main, *grid;
    vx_inventory_watcher watchers[2];
    VX_ARRAY(struct vx_window *) windows; /* see windows.h */
    uint32_t last_handle;
} vx_belongings;

/* Makes the inventories, and fills them from what vx_belongings_write() wrote, which may be
 * nothing. `listed` puts them in the world's list. Free them after a failure too. */
vx_err vx_belongings_read(vx_belongings *belongings, vx_items *items, bool listed, vx_bytes stored,
                          vx_mode usual_mode);
/* Writes nothing for a player who has nothing, and no mode of their own. */
void vx_belongings_write(vx_writer *writer, const vx_belongings *belongings);
/* Its windows must have been closed. */
void vx_belongings_free(vx_belongings *belongings);

/* It may be empty. */
static inline const vx_stack *vx_held_stack(const vx_belongings *belongings) {
    return &belongings->main->slots[belongings->held_slot];
}

/* NULL unless the player is in survival and holds a tool. */
static inline const vx_item_type *vx_held_tool(const vx_belongings *belongings) {
    const vx_item_type *type = vx_held_stack(belongings)->type;
    return belongings->mode == VX_SURVIVAL && type && type->is_tool ? type : NULL;
}

/* "main" or "craft"; otherwise NULL. */
vx_inventory *vx_belongings_inventory(const vx_belongings *belongings, const char *name);
/* One of the hotbar's. */
void vx_belongings_hold(vx_belongings *belongings, uint8_t slot);
/* Only stores it: vx_avatar_set_mode() is for a player who is there. */
void vx_belongings_choose_mode(vx_belongings *belongings, vx_mode mode);

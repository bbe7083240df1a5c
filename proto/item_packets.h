/* The values that the packets of items carry. */
#pragma once

/* The numbers are sent and stored. */
typedef enum vx_mode { VX_CREATIVE, VX_SURVIVAL, VX_SPECTATOR, VX_MODES } vx_mode;

/* What a player may do with an inventory that is open to them. */
typedef enum vx_access {
    VX_ACCESS_NONE = 0,
    VX_ACCESS_TAKE = 1,
    VX_ACCESS_PUT = 2,
    VX_ACCESS_BOTH = VX_ACCESS_TAKE | VX_ACCESS_PUT,
} vx_access;

/* By number. NULL ends each. */
extern const char *const vx_mode_names[], *const vx_access_names[];

enum {
    VX_MAIN_SLOTS = 36,
    VX_HOTBAR_SLOTS = 9, /* the first of those */
    VX_HANDLE_MAIN = 1,
    VX_HANDLE_GRID = 2,
    VX_MAX_CRAFT_TIMES = 99,          /* in one request */
    VX_ITEM_REQUESTS_PER_SECOND = 40, /* moves and crafts together */
    VX_ITEM_REQUEST_BURST = 160,
};

/* What the client knows of items. Not for the library's users. */
#pragma once

#include "client/client.h"
#include "proto/packets.h"
#include "world/items/recipes.h"

typedef struct vx_open_inventory {
    uint32_t handle;
    vx_access access;
    vx_inventory *inventory;
} vx_open_inventory;

/* All zeroes at the start. */
typedef struct vx_client_items {
    vx_item_types types;
    vx_item_recipes recipes;
    uint32_t types_due, recipes_due;
    bool listed;
    VX_ARRAY(vx_open_inventory) open;
    vx_mode mode;
    uint8_t held_slot;
    bool has_held; /* the player has chosen a slot on this visit */
} vx_client_items;

void vx_client_items_free(vx_client_items *items);
/* NULL unless it is open. */
vx_open_inventory *vx_open_inventory_of(const vx_client_items *items, uint32_t handle);

/* For every packet of proto/item_packet_table.h that a server sends. */
vx_err vx_client_on_items(vx_client *client, const vx_packet *packet);

/* clang-format off */
#define VX_CLIENT_ITEM_RULES \
    [VX_PACKET_ITEM_LIST] = {vx_client_on_items, false}, \
    [VX_PACKET_ITEM_TYPE] = {vx_client_on_items, false}, \
    [VX_PACKET_RECIPE] = {vx_client_on_items, false}, \
    [VX_PACKET_INVENTORY_OPENED] = {vx_client_on_items, false}, \
    [VX_PACKET_SLOTS] = {vx_client_on_items, false}, \
    [VX_PACKET_INVENTORY_CLOSED] = {vx_client_on_items, false}, \
    [VX_PACKET_MODE] = {vx_client_on_items, false}, \
    [VX_PACKET_HELD_SLOT] = {vx_client_on_items, false}
/* clang-format on */

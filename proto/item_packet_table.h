/* The rows of packet_table.h for items, inventories and modes. They need the items feature. */
#pragma once

#include "proto/item_packets.h"

/* clang-format off */
#define VX_ITEM_PACKETS(P) \
    P(ITEM_LIST, item_list, 70, SERVER, MAIN, "Forget all item types and recipes: these many follow. It comes after `join`, and again when a mod changes.") \
    P(ITEM_TYPE, item_type, 71, SERVER, MAIN, "Defines a type of item.") \
    P(RECIPE, recipe, 72, SERVER, MAIN, "Defines a recipe.") \
    P(INVENTORY_OPENED, inventory_opened, 73, SERVER, MAIN, "Opens an inventory to the player, or replaces all of an open one.") \
    P(SLOTS, slots, 74, SERVER, MAIN, "Some slots of an open inventory have changed.") \
    P(INVENTORY_CLOSED, inventory_closed, 75, SERVER, MAIN, "An inventory is no longer open.") \
    P(MODE, mode, 76, SERVER, MAIN, "The player's mode. Sent after `join` and on every change.") \
    P(HELD_SLOT, held_slot, 77, SERVER, MAIN, "The slot that the player held when they last left. Sent once, after `join`.") \
    P(HOLD, hold, 78, CLIENT, MAIN, "Chooses the held slot. There is no answer. From revision 4.") \
    P(MOVE_ITEM, move_item, 79, CLIENT, MAIN, "Asks to move or swap items. The answer is a `verdict`. From revision 4.") \
    P(CRAFT, craft, 80, CLIENT, MAIN, "Asks to craft into the main inventory. The answer is a `verdict`. From revision 4.")

#define VX_FIELDS_ITEM_LIST(F) \
    F(U32, types, 131072, "The number of `item_type` packets.") \
    F(U32, recipes, 16384, "The number of `recipe` packets, which come last.")
#define VX_FIELDS_ITEM_TYPE(F) \
    F(TEXT, id, 95, "Such as `base:stone`.") \
    F(TEXT, name, 255, "In the player's language.") \
    F(TEXT, description, VX_MAX_NOTICE, "Likewise. It may be empty.") \
    F(TEXT, icon, 95, "A texture. If it is empty, draw the block that it places.") \
    F(U32, stack, 9999, "The most that a slot holds.") \
    F(U32, places, 65535, "A block type's number, or 0.") \
    F(U32, uses, 1000000, "The wear at which it is used up. 0 if it does not wear.") \
    F(BLOB, tags, 6144, "A string for each of up to 64 tags.")
#define VX_FIELDS_RECIPE(F) \
    F(BLOB, recipe, 2048, "What it needs and makes.")
#define VX_FIELDS_INVENTORY_OPENED(F) \
    F(U32, handle, UINT32_MAX, "1 is the player's main inventory, and 2 their crafting grid. No handle is used twice.") \
    F(TEXT, name, 32, "`main`, `craft`, or the name of a form's slots.") \
    F(U32, size, 256, "Slots.") \
    F(U8, access, 3, "Bit 0: the player may take. Bit 1: they may put.") \
    F(BLOB, stacks, 32768, "A varint slot and a stack for each slot that is not empty.")
#define VX_FIELDS_SLOTS(F) \
    F(U32, handle, UINT32_MAX, "From `inventory_opened`.") \
    F(BLOB, stacks, 32768, "A varint slot and a stack, which may be empty, for each.")
#define VX_FIELDS_INVENTORY_CLOSED(F) \
    F(U32, handle, UINT32_MAX, "From `inventory_opened`.")
#define VX_FIELDS_MODE(F) \
    F(U8, mode, 255, "0 creative, 1 survival, 2 spectator. Treat others as 1.")
#define VX_FIELDS_HELD_SLOT(F) \
    F(U8, slot, VX_HOTBAR_SLOTS - 1, "Of the main inventory.")
#define VX_FIELDS_HOLD VX_FIELDS_HELD_SLOT
#define VX_FIELDS_MOVE_ITEM(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(U32, from, UINT32_MAX, "An inventory's handle.") \
    F(U32, from_slot, 255, "A slot of it.") \
    F(TEXT, item, 95, "What the client expects in that slot.") \
    F(U32, count, 9999, "How many to move. It is refused if fewer are there.") \
    F(U32, to, UINT32_MAX, "An inventory's handle.") \
    F(I32, to_slot, 0, "A slot of it, or -1 for wherever there is room.") \
    F(TEXT, swap_for, 95, "The item that the client expects in `to_slot`, if it wants a swap. Otherwise empty.")
#define VX_FIELDS_CRAFT(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(TEXT, recipe, 95, "Its identifier.") \
    F(BOOL, from_grid, 1, "The ingredients lie in the grid. Otherwise they come from the main inventory.") \
    F(U32, times, VX_MAX_CRAFT_TIMES, "The most wanted. It is refused only if not even one is possible.")
/* clang-format on */

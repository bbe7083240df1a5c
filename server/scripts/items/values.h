/* Stacks and inventories between C and JavaScript. */
#pragma once

#include "server/scripts/runtime/bind.h"
#include "world/items/items.h"

enum { VX_MAX_SCRIPT_COUNT = 1000000 }; /* of a stack that a script names */

/* An identifier, or {item, count, wear, data} with a count of at least 1. The stack's data lasts
 * until the call ends, and is not to be freed. It may run the mod's code. */
vx_err vx_js_stack(vx_js_call *call, JSValueConst value, const char *what, vx_stack *stack);
/* The same, but undefined, null and a count of 0 give an empty stack. */
vx_err vx_js_optional_stack(vx_js_call *call, JSValueConst value, const char *what,
                            vx_stack *stack);
/* Undefined for an empty one. */
JSValue vx_js_new_stack(JSContext *js, const vx_stack *stack);
/* "ID" or "#TAG". */
vx_err vx_js_item_filter(vx_js_call *call, JSValueConst value, const char *what,
                         vx_item_filter *filter);
/* Of an array with at most VX_MAX_SLOTS entries. */
vx_err vx_js_stack_list_length(vx_js_call *call, JSValueConst list, const char *what,
                               uint32_t *length);

/* The one object that stands for that inventory in this mod, which may be gone already. */
JSValue vx_js_new_inventory(vx_script *script, uint64_t id);
/* 0 for anything but an Inventory. */
uint64_t vx_js_inventory_id(JSValueConst value);
/* Runs none of the mod's code. Fails for anything but an inventory that is still there. */
vx_err vx_js_inventory(vx_js_call *call, JSValueConst value, const char *what,
                       vx_inventory **inventory);
/* Adds to Inventory.prototype. For the `install` of a part that comes after ITEMS. */
void vx_js_define_inventory(vx_script *script, const vx_js_member *members, size_t count);
/* Where its owner is. */
vx_game *vx_js_inventory_game(const vx_js_call *call, const vx_inventory *inventory);

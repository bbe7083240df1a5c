/* The members of Inventory, and what actors and players have of them. */
#include "core/text.h"
#include "server/game/modes.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/actors/objects.h"
#include "server/scripts/items/values.h"
#include "server/scripts/runtime/part.h"
#include "world/items/actor_inventory.h"

static vx_err this_inventory(vx_js_call *call, vx_inventory **inventory) {
    return vx_js_inventory(call, call->self, "this", inventory);
}

/* Like storage and blocks, so that a trade is not half made while the disk is full. */
static vx_err this_to_change(vx_js_call *call, vx_inventory **inventory) {
    VX_TRY(this_inventory(call, inventory));
    return vx_saving_check_room(call->game);
}

static vx_err read_slot(vx_js_call *call, JSValueConst value, const vx_inventory *inventory,
                        uint32_t *slot) {
    int64_t read;
    VX_TRY(vx_js_integer(call, value, "the slot", 0, (int64_t)inventory->size - 1, &read));
    *slot = (uint32_t)read;
    return VX_OK;
}

static vx_err read_count(vx_js_call *call, JSValueConst value, uint32_t *count) {
    int64_t read = *count;
    if (!vx_js_absent(value))
        VX_TRY(vx_js_integer(call, value, "the count", 0, VX_MAX_SCRIPT_COUNT, &read));
    *count = (uint32_t)read;
    return VX_OK;
}

static vx_err return_bool(vx_js_call *call, bool flag) {
    return vx_js_return(call, JS_NewBool(call->js, flag));
}

static vx_err return_count(vx_js_call *call, uint32_t count) {
    return vx_js_return(call, JS_NewInt32(call->js, (int32_t)count));
}

/* ---- Looking ---- */

VX_JS_FUNCTION(get_name) {
    vx_inventory *inventory;
    VX_TRY(this_inventory(call, &inventory));
    return vx_js_return(call, JS_NewString(call->js, inventory->name));
}

VX_JS_FUNCTION(get_size) {
    vx_inventory *inventory;
    VX_TRY(this_inventory(call, &inventory));
    return return_count(call, inventory->size);
}

VX_JS_FUNCTION(get_alive) {
    vx_inventory *inventory;
    return return_bool(call, this_inventory(call, &inventory) == VX_OK);
}

VX_JS_FUNCTION(get_owner) {
    vx_inventory *inventory;
    VX_TRY(this_inventory(call, &inventory));
    const vx_inventory_owner owner = inventory->owner;
    return vx_js_return(call, owner.kind == VX_OWNED_BY_BLOCK
                                  ? vx_js_new_block_pos(call->js, owner.at)
                                  : vx_js_actor_or_dead(call->script, owner.actor));
}

VX_JS_FUNCTION(get) {
    vx_inventory *inventory;
    uint32_t slot;
    VX_TRY(this_inventory(call, &inventory));
    VX_TRY(read_slot(call, vx_js_arg(call, 0), inventory, &slot));
    return vx_js_return(call, vx_js_new_stack(call->js, &inventory->slots[slot]));
}

VX_JS_FUNCTION(list) {
    vx_inventory *inventory;
    VX_TRY(this_inventory(call, &inventory));
    VX_TRY(vx_js_return(call, JS_NewArray(call->js)));
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        VX_TRY(vx_js_append(call->js, call->result, slot,
                            vx_js_new_stack(call->js, &inventory->slots[slot])));
    return VX_OK;
}

VX_JS_FUNCTION(count_items) {
    vx_inventory *inventory;
    vx_item_filter filter;
    const bool all = vx_js_absent(vx_js_arg(call, 0));
    if (!all)
        VX_TRY(vx_js_item_filter(call, vx_js_arg(call, 0), "the item", &filter));
    VX_TRY(this_inventory(call, &inventory));
    return return_count(call, vx_inventory_count(inventory, all ? NULL : &filter));
}

VX_JS_FUNCTION(fits) {
    vx_inventory *inventory;
    vx_stack stack;
    VX_TRY(vx_js_stack(call, vx_js_arg(call, 0), "the stack", &stack));
    VX_TRY(this_inventory(call, &inventory));
    return return_bool(call, vx_inventory_room(inventory, &stack) >= stack.count);
}

/* ---- Changing ---- */

VX_JS_FUNCTION(set) {
    vx_inventory *inventory;
    vx_stack stack;
    uint32_t slot;
    VX_TRY(vx_js_optional_stack(call, vx_js_arg(call, 1), "the stack", &stack));
    if (stack.count > VX_MAX_STACK)
        return vx_fail(VX_ERR_LIMIT, "a slot holds at most %d", VX_MAX_STACK);
    VX_TRY(this_to_change(call, &inventory));
    VX_TRY(read_slot(call, vx_js_arg(call, 0), inventory, &slot));
    vx_inventory_set(inventory, slot, &stack);
    return VX_OK;
}

VX_JS_FUNCTION(add) {
    vx_inventory *inventory;
    vx_stack stack;
    VX_TRY(vx_js_stack(call, vx_js_arg(call, 0), "the stack", &stack));
    VX_TRY(this_to_change(call, &inventory));
    return return_bool(call, vx_inventory_add(inventory, &stack));
}

VX_JS_FUNCTION(take) {
    vx_inventory *inventory;
    vx_item_filter filter;
    uint32_t wanted = 1;
    VX_TRY(vx_js_item_filter(call, vx_js_arg(call, 0), "the item", &filter));
    VX_TRY(read_count(call, vx_js_arg(call, 1), &wanted));
    VX_TRY(this_to_change(call, &inventory));
    return return_bool(call, vx_inventory_take(inventory, &filter, wanted));
}

VX_JS_FUNCTION(clear) {
    vx_inventory *inventory;
    VX_TRY(this_to_change(call, &inventory));
    vx_inventory_clear(inventory);
    return VX_OK;
}

VX_JS_FUNCTION(move) {
    JSValueConst options = vx_js_arg(call, 2), target, limit;
    vx_inventory *from, *to;
    uint32_t from_slot, to_slot = 0, wanted = VX_MAX_STACK;
    VX_TRY(vx_js_check_options(call, options, "slot", "count"));
    VX_TRY(vx_js_option(call, options, "slot", &target));
    VX_TRY(vx_js_option(call, options, "count", &limit));
    VX_TRY(read_count(call, limit, &wanted));
    VX_TRY(this_to_change(call, &from));
    VX_TRY(vx_js_inventory(call, vx_js_arg(call, 1), "the destination", &to));
    VX_TRY(read_slot(call, vx_js_arg(call, 0), from, &from_slot));
    if (!vx_js_absent(target))
        VX_TRY(read_slot(call, target, to, &to_slot));
    return return_count(call, vx_inventory_move(from, from_slot, to,
                                                vx_js_absent(target) ? VX_ANY_SLOT : (int)to_slot,
                                                wanted));
}

/* ---- Exchanging ---- */

/* In the order in which they are applied, so that a tag does not use up what is asked for by name.
 */
typedef enum term_kind { TAKE_EXACT, TAKE_ITEM, TAKE_TAG, ADD, TERM_KINDS } term_kind;

typedef struct term {
    term_kind kind;
    vx_stack stack; /* a tag's has only a count */
    vx_item_filter filter;
} term;

typedef VX_ARRAY(term) terms;

static vx_err read_taking(vx_js_call *call, JSValueConst value, term *entry) {
    JSValueConst item = value, amount = JS_UNDEFINED;
    if (JS_IsObject(value))
        VX_TRY(vx_js_option(call, value, "item", &item));
    VX_TRY(vx_js_item_filter(call, item, "an item to take", &entry->filter));
    if (!entry->filter.is_tag) {
        VX_TRY(vx_js_stack(call, value, "a stack to take", &entry->stack));
        entry->kind = entry->stack.wear || entry->stack.data ? TAKE_EXACT : TAKE_ITEM;
        return VX_OK;
    }
    entry->kind = TAKE_TAG;
    entry->stack.count = 1;
    if (JS_IsObject(value)) {
        VX_TRY(vx_js_check_options(call, value, "item", "count"));
        VX_TRY(vx_js_option(call, value, "count", &amount));
    }
    return read_count(call, amount, &entry->stack.count);
}

static vx_err read_terms(vx_js_call *call, JSValueConst values, bool adds, terms *all) {
    uint32_t length;
    VX_TRY(vx_js_stack_list_length(call, values, adds ? "what to add" : "what to take", &length));
    for (uint32_t i = 0; i < length; i++) {
        term entry = {.kind = ADD};
        JSValue value = JS_GetPropertyUint32(call->js, values, i);
        VX_TRY(vx_js_keep(call, value));
        VX_TRY(adds ? vx_js_stack(call, value, "a stack to add", &entry.stack)
                    : read_taking(call, value, &entry));
        vx_array_push(all, entry);
    }
    return VX_OK;
}

static bool take_exact(vx_inventory *inventory, const vx_stack *stack) {
    uint32_t left = stack->count;
    for (uint32_t slot = inventory->size; left && slot-- > 0;)
        if (vx_stack_same_kind(&inventory->slots[slot], stack)) {
            const uint32_t taken = VX_MIN(left, inventory->slots[slot].count);
            vx_inventory_remove(inventory, slot, taken);
            left -= taken;
        }
    return left == 0;
}

static bool apply_term(vx_inventory *draft, const term *entry) {
    if (entry->kind == ADD)
        return vx_inventory_add(draft, &entry->stack);
    return entry->kind == TAKE_EXACT ? take_exact(draft, &entry->stack)
                                     : vx_inventory_take(draft, &entry->filter, entry->stack.count);
}

static vx_err exchange_terms(vx_js_call *call, terms *all) {
    vx_inventory *inventory;
    VX_TRY(read_terms(call, vx_js_arg(call, 0), false, all));
    VX_TRY(read_terms(call, vx_js_arg(call, 1), true, all));
    VX_TRY(this_to_change(call, &inventory));
    vx_inventory *draft = vx_inventory_draft(inventory);
    bool possible = true;
    for (term_kind kind = 0; kind < TERM_KINDS; kind++)
        VX_EACH (entry, all)
            possible = possible && (entry->kind != kind || apply_term(draft, entry));
    if (possible)
        vx_inventory_adopt(inventory, draft);
    else
        vx_inventory_destroy(draft);
    return return_bool(call, possible);
}

VX_JS_FUNCTION(exchange) {
    terms all = {0};
    const vx_err err = exchange_terms(call, &all);
    vx_array_free(&all);
    return err;
}

/* ---- Actors and players ---- */

VX_JS_FUNCTION(inventory_of) {
    char name[VX_INVENTORY_NAME_SIZE] = "main";
    vx_actor *actor;
    if (!vx_js_absent(vx_js_arg(call, 0)))
        VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the name", name, sizeof name));
    VX_TRY(vx_js_this_actor(call, &actor));
    const vx_avatar *avatar = vx_avatar_of_actor(call->game, actor);
    const vx_inventory *inventory = NULL;
    if (avatar)
        inventory = vx_belongings_inventory(&avatar->belongings, name);
    else if (strcmp(name, "main") == 0)
        inventory = vx_actor_inventory(vx_js_level(call), actor);
    if (avatar && !inventory)
        return vx_fail(VX_ERR_NOT_FOUND, "a player who is here has \"main\" and \"craft\"");
    return inventory ? vx_js_return(call, vx_js_new_inventory(call->script, inventory->id)) : VX_OK;
}

static vx_err this_player(vx_js_call *call, vx_avatar **avatar) {
    VX_TRY(vx_js_this_player(call, avatar));
    return (*avatar)->belongings.main ? VX_OK : vx_fail(VX_ERR_NOT_FOUND, "that player has left");
}

VX_JS_FUNCTION(held_slot) {
    vx_avatar *avatar;
    VX_TRY(this_player(call, &avatar));
    return return_count(call, avatar->belongings.held_slot);
}

VX_JS_FUNCTION(held) {
    vx_avatar *avatar;
    VX_TRY(this_player(call, &avatar));
    return vx_js_return(call, vx_js_new_stack(call->js, vx_held_stack(&avatar->belongings)));
}

VX_JS_FUNCTION(get_mode) {
    vx_avatar *avatar;
    VX_TRY(this_player(call, &avatar));
    return vx_js_return(call, JS_NewString(call->js, vx_mode_names[avatar->belongings.mode]));
}

VX_JS_FUNCTION(set_mode) {
    char word[VX_ID_SIZE];
    int mode;
    vx_avatar *avatar;
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the mode", word, sizeof word));
    VX_TRY(vx_context(vx_parse_word(word, vx_mode_names, &mode), "the mode"));
    VX_TRY(this_player(call, &avatar));
    vx_avatar_set_mode(call->game, avatar, (vx_mode)mode);
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"name", .get = get_name},   {"size", .get = get_size},
        {"alive", .get = get_alive}, {"owner", .get = get_owner},
        {"get", .function = get},    {"set", .function = set},
        {"list", .function = list},  {"count", .function = count_items},
        {"fits", .function = fits},  {"add", .function = add},
        {"take", .function = take},  {"exchange", .function = exchange},
        {"move", .function = move},  {"clear", .function = clear}};
    static const vx_js_member actor[] = {{"inventory", .function = inventory_of}};
    static const vx_js_member player[] = {{"inventory", .function = inventory_of},
                                          {"heldSlot", .function = held_slot},
                                          {"held", .function = held},
                                          {"mode", .function = get_mode},
                                          {"setMode", .function = set_mode}};
    vx_js_define_inventory(script, members, VX_COUNT(members));
    vx_js_define(script->js, vx_js_base_prototype(script, VX_JS_ACTOR), actor, VX_COUNT(actor));
    vx_js_define_player(script, player, VX_COUNT(player));
}

const vx_script_part vx_inventories_part = {.install = install};

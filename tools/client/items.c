#include "client/items.h"

#include "client/state.h"
#include "core/text.h"

enum { FIRST_REVISION_WITH_ITEMS = 4 };

_Static_assert((int)VX_CLIENT_MAIN == VX_HANDLE_MAIN && (int)VX_CLIENT_GRID == VX_HANDLE_GRID &&
                   (int)VX_CLIENT_HOTBAR == VX_HOTBAR_SLOTS &&
                   (int)VX_CLIENT_MAX_CRAFT_TIMES == VX_MAX_CRAFT_TIMES &&
                   (int)VX_CLIENT_SPECTATOR == VX_SPECTATOR &&
                   sizeof((vx_client_recipe){0}).needs[0] == VX_ITEM_FILTER_SIZE,
               "items.h repeats these, so that it needs no other header");

vx_client_mode vx_client_mode_of(const vx_client *client) {
    return (vx_client_mode)client->items.mode;
}

static vx_err check_server(const vx_client *client) {
    VX_TRY(vx_client_check_joined(client));
    return client->revision >= FIRST_REVISION_WITH_ITEMS
               ? VX_OK
               : vx_fail(VX_ERR_VERSION, "the server is too old to have items");
}

/* ---- Types and recipes ---- */

static vx_client_item describe_type(const vx_client *client, const vx_item_type *type) {
    return (vx_client_item){
        .id = type->id.text,
        .name = type->name,
        .description = type->description,
        .icon = type->icon.text,
        .block = type->places ? vx_block_type_of(client->world->types, type->places)->id.text : "",
        .stack = type->stack_size,
        .uses = type->uses,
        .missing = type->missing};
}

bool vx_client_items_listed(const vx_client *client) {
    return client->items.listed;
}

bool vx_client_next_item(const vx_client *client, size_t *cursor, vx_client_item *item) {
    while (*cursor < client->items.types.all.count) {
        *item = describe_type(client, client->items.types.all.items[(*cursor)++]);
        if (!item->missing)
            return true;
    }
    return false;
}

int vx_client_find_item(const vx_client *client, const char *id, vx_client_item *item) {
    const vx_item_type *type = vx_map_get(&client->items.types.by_id, vx_key_string(id));
    if (!type)
        VX_TRY(vx_item_types_find(&client->items.types, id, &type));
    *item = describe_type(client, type);
    return VX_OK;
}

bool vx_client_item_is(const vx_client *client, const char *item, const char *need) {
    const vx_item_type *type = vx_map_get(&client->items.types.by_id, vx_key_string(item));
    vx_item_filter filter;
    return type && vx_item_filter_parse(need, "base", &filter) == VX_OK &&
           vx_item_filter_matches(&filter, type);
}

static void describe_recipe(const vx_item_recipe *known, vx_client_recipe *recipe) {
    *recipe = (vx_client_recipe){.id = known->id.text,
                                 .kind = known->kind.text,
                                 .makes = known->makes.text,
                                 .count = known->count,
                                 .seconds = known->seconds,
                                 .width = known->width,
                                 .need_count = known->need_count};
    for (int need = 0; need < known->need_count; need++)
        vx_item_filter_text(&known->needs[need], recipe->needs[need]);
}

bool vx_client_next_recipe(const vx_client *client, size_t *cursor, vx_client_recipe *recipe) {
    if (*cursor >= client->items.recipes.count)
        return false;
    describe_recipe(&client->items.recipes.items[(*cursor)++], recipe);
    return true;
}

/* ---- Inventories ---- */

static vx_inventory *inventory_of(const vx_client *client, uint32_t handle) {
    const vx_open_inventory *open = vx_open_inventory_of(&client->items, handle);
    return open ? open->inventory : NULL;
}

/* NULL if it is empty or not there. */
static const vx_stack *stack_in(const vx_client *client, uint32_t handle, uint32_t slot) {
    const vx_inventory *inventory = inventory_of(client, handle);
    return inventory && slot < inventory->size && inventory->slots[slot].count
               ? &inventory->slots[slot]
               : NULL;
}

bool vx_client_get_inventory(const vx_client *client, uint32_t handle,
                             vx_client_inventory *inventory) {
    const vx_open_inventory *open = vx_open_inventory_of(&client->items, handle);
    if (open)
        *inventory =
            (vx_client_inventory){handle, open->inventory->name, open->inventory->size,
                                  open->access & VX_ACCESS_TAKE, open->access & VX_ACCESS_PUT};
    return open;
}

bool vx_client_next_inventory(const vx_client *client, size_t *cursor,
                              vx_client_inventory *inventory) {
    return *cursor < client->items.open.count &&
           vx_client_get_inventory(client, client->items.open.items[(*cursor)++].handle, inventory);
}

bool vx_client_slot(const vx_client *client, uint32_t handle, uint32_t slot,
                    vx_client_stack *stack) {
    const vx_stack *held = stack_in(client, handle, slot);
    if (held)
        *stack = (vx_client_stack){describe_type(client, held->type), held->count, held->wear};
    return held;
}

uint32_t vx_client_count_items(const vx_client *client, uint32_t handle, const char *need) {
    const vx_inventory *inventory = inventory_of(client, handle);
    vx_item_filter filter;
    return inventory && vx_item_filter_parse(need, "base", &filter) == VX_OK
               ? vx_inventory_count(inventory, &filter)
               : 0;
}

uint32_t vx_client_held_slot(const vx_client *client) {
    return client->items.held_slot;
}

int vx_client_hold(vx_client *client, uint32_t slot) {
    vx_client_items *items = &client->items;
    VX_TRY(check_server(client));
    if (slot >= VX_HOTBAR_SLOTS)
        return vx_fail(VX_ERR_INVALID, "the slot is %u; use 0 to %d", slot, VX_HOTBAR_SLOTS - 1);
    if (!items->has_held || slot != items->held_slot)
        vx_write_hold(vx_client_outbox(client), &(vx_hold_packet){(uint8_t)slot});
    items->held_slot = (uint8_t)slot;
    items->has_held = true;
    return VX_OK;
}

int vx_client_move_item(vx_client *client, uint32_t from, uint32_t from_slot, uint32_t to,
                        int to_slot, uint32_t count, uint32_t *request) {
    VX_TRY(check_server(client));
    const vx_stack *source = stack_in(client, from, from_slot);
    const vx_stack *target = stack_in(client, to, (uint32_t)to_slot);
    if (!source)
        return vx_fail(VX_ERR_NOT_FOUND, "there is nothing in slot %u", from_slot);
    if (count > source->count)
        return vx_fail(VX_ERR_INVALID, "slot %u holds only %u", from_slot, source->count);
    vx_move_item_packet move = {.from = from,
                                .from_slot = from_slot,
                                .count = count ? count : source->count,
                                .to = to,
                                .to_slot = to_slot};
    vx_text_copy(move.item, sizeof move.item, source->type->id.text);
    if (target && move.count == source->count)
        vx_text_copy(move.swap_for, sizeof move.swap_for, target->type->id.text);
    VX_TRY(vx_client_begin_request(client, request));
    move.request = client->requests.last;
    vx_write_move_item(vx_client_outbox(client), &move);
    return VX_OK;
}

/* ---- Crafting ---- */

bool vx_client_grid_recipe(const vx_client *client, vx_client_recipe *recipe) {
    const vx_inventory *grid = inventory_of(client, VX_HANDLE_GRID);
    const vx_item_recipe *found =
        grid ? vx_item_recipes_match(&client->items.recipes, "", grid->slots, grid->size) : NULL;
    if (found)
        describe_recipe(found, recipe);
    return found;
}

uint32_t vx_client_can_craft(const vx_client *client, const char *recipe, bool from_grid,
                             uint32_t most) {
    vx_crafting work = {.recipe = vx_item_recipe_named(&client->items.recipes, recipe),
                        .main = inventory_of(client, VX_HANDLE_MAIN),
                        .grid = from_grid ? inventory_of(client, VX_HANDLE_GRID) : NULL};
    if (work.recipe && !work.recipe->kind.text[0])
        work.makes = vx_item_type_named(&client->items.types, work.recipe->makes.text);
    return work.makes && work.main && from_grid == (work.grid != NULL)
               ? vx_crafting_possible(&work, VX_MIN(most, VX_MAX_CRAFT_TIMES))
               : 0;
}

int vx_client_craft(vx_client *client, const char *recipe, bool from_grid, uint32_t times,
                    uint32_t *request) {
    vx_id id;
    VX_TRY(check_server(client));
    VX_TRY(vx_id_parse(recipe, NULL, &id));
    VX_TRY(vx_client_begin_request(client, request));
    vx_craft_packet craft = {.request = client->requests.last,
                             .from_grid = from_grid,
                             .times = VX_MIN(times, VX_MAX_CRAFT_TIMES)};
    vx_text_copy(craft.recipe, sizeof craft.recipe, id.text);
    vx_write_craft(vx_client_outbox(client), &craft);
    return VX_OK;
}

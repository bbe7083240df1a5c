#include "client/state.h"

enum { MAX_OPEN = 16 };

void vx_client_items_free(vx_client_items *items) {
    VX_EACH (open, &items->open)
        vx_inventory_destroy(open->inventory);
    vx_array_free(&items->open);
    vx_array_free(&items->recipes);
    vx_item_types_free(&items->types);
}

vx_open_inventory *vx_open_inventory_of(const vx_client_items *items, uint32_t handle) {
    VX_EACH (open, &items->open)
        if (open->handle == handle)
            return open;
    return NULL;
}

/* ---- Types and recipes ---- */

static vx_err note_progress(vx_client *client) {
    client->items.listed = !client->items.types_due && !client->items.recipes_due;
    if (client->items.listed)
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_ITEMS});
    return VX_OK;
}

static vx_err begin_list(vx_client *client, const vx_item_list_packet *list) {
    vx_item_types_forget(&client->items.types);
    client->items.recipes.count = 0;
    client->items.types_due = list->types;
    client->items.recipes_due = list->recipes;
    return note_progress(client);
}

static vx_err read_tags(vx_bytes tags, vx_item_type *type) {
    for (vx_reader reader = vx_reader_of(tags); vx_reader_left(&reader);) {
        char text[VX_ID_SIZE];
        vx_id tag;
        vx_read_string(&reader, text, sizeof text);
        VX_TRY(vx_reader_check(&reader));
        VX_TRY(vx_id_parse(text, NULL, &tag));
        if (type->tags.count == VX_MAX_ITEM_TAGS)
            return vx_fail(VX_ERR_LIMIT, "it has over %d tags", VX_MAX_ITEM_TAGS);
        vx_array_push(&type->tags, tag);
    }
    return VX_OK;
}

static void replace_text(char **text, const char *value) {
    free(*text);
    *text = vx_copy_string(value);
}

static vx_err define_type(vx_client *client, const vx_item_type_packet *packet) {
    vx_id id;
    VX_TRY(vx_id_parse(packet->id, NULL, &id));
    vx_item_type *type = vx_item_types_reserve(&client->items.types, &id);
    if (!type || !client->items.types_due)
        return vx_fail(VX_ERR_LIMIT, "there are too many types");
    if (!packet->stack || packet->places >= client->world->types->all.count)
        return vx_fail(VX_ERR_INVALID, "%s has no stack size, or an unknown block", id.text);
    vx_item_type_reset(type);
    replace_text(&type->name, packet->name);
    replace_text(&type->description, packet->description);
    type->stack_size = packet->stack;
    type->places = (uint16_t)packet->places;
    type->uses = packet->uses;
    if (packet->icon[0])
        VX_TRY(vx_id_parse(packet->icon, NULL, &type->icon));
    VX_TRY(read_tags(packet->tags, type));
    client->items.types_due--;
    return note_progress(client);
}

static vx_err define_recipe(vx_client *client, vx_bytes bytes) {
    vx_item_recipe recipe;
    if (!client->items.recipes_due)
        return vx_fail(VX_ERR_LIMIT, "there are too many recipes");
    VX_TRY(vx_read_item_recipe(bytes, &recipe));
    vx_array_push(&client->items.recipes, recipe);
    client->items.recipes_due--;
    return note_progress(client);
}

/* ---- Inventories ---- */

static void announce(vx_client *client, vx_client_event_kind kind, const vx_open_inventory *open) {
    vx_client_emit(
        client,
        (vx_client_event){.kind = kind, .name = open->inventory->name, .request = open->handle});
}

static vx_err fill_slots(vx_client *client, uint32_t handle, vx_bytes stacks) {
    const vx_open_inventory *open = vx_open_inventory_of(&client->items, handle);
    if (!open)
        return vx_fail(VX_ERR_INVALID, "inventory %u is not open", handle);
    for (vx_reader reader = vx_reader_of(stacks); vx_reader_left(&reader);) {
        const uint32_t slot = (uint32_t)vx_read_varint(&reader, VX_MAX_SLOTS);
        if (slot >= open->inventory->size)
            vx_reader_reject(&reader, "there is no such slot");
        vx_stack stack = vx_read_stack(&reader, &client->items.types);
        VX_TRY(vx_reader_check(&reader));
        vx_inventory_set(open->inventory, slot, &stack);
        vx_stack_free(&stack);
    }
    announce(client, VX_EVENT_INVENTORY, open);
    return VX_OK;
}

static vx_err open_inventory(vx_client *client, const vx_inventory_opened_packet *packet) {
    vx_client_items *items = &client->items;
    if (!vx_open_inventory_of(items, packet->handle)) {
        if (items->open.count == MAX_OPEN)
            return vx_fail(VX_ERR_LIMIT, "more than %d inventories are open", MAX_OPEN);
        vx_array_push(&items->open, (vx_open_inventory){.handle = packet->handle});
    }
    vx_open_inventory *open = vx_open_inventory_of(items, packet->handle);
    vx_inventory_destroy(open->inventory);
    open->access = (vx_access)packet->access;
    open->inventory =
        vx_inventory_create(NULL, packet->name, packet->size, (vx_inventory_owner){0});
    return fill_slots(client, packet->handle, packet->stacks);
}

static vx_err close_inventory(vx_client *client, uint32_t handle) {
    vx_client_items *items = &client->items;
    vx_open_inventory *open = vx_open_inventory_of(items, handle);
    if (!open)
        return vx_fail(VX_ERR_INVALID, "inventory %u is not open", handle);
    const vx_open_inventory closed = *open;
    items->open.count--;
    memmove(open, open + 1, (size_t)(items->open.items + items->open.count - open) * sizeof *open);
    announce(client, VX_EVENT_INVENTORY_CLOSED, &closed);
    vx_inventory_destroy(closed.inventory);
    return VX_OK;
}

vx_err vx_client_on_items(vx_client *client, const vx_packet *packet) {
    vx_client_items *items = &client->items;
    switch (packet->kind) {
    case VX_PACKET_ITEM_LIST:
        return begin_list(client, &packet->item_list);
    case VX_PACKET_ITEM_TYPE:
        return define_type(client, &packet->item_type);
    case VX_PACKET_RECIPE:
        return define_recipe(client, packet->recipe.recipe);
    case VX_PACKET_INVENTORY_OPENED:
        return open_inventory(client, &packet->inventory_opened);
    case VX_PACKET_SLOTS:
        return fill_slots(client, packet->slots.handle, packet->slots.stacks);
    case VX_PACKET_INVENTORY_CLOSED:
        return close_inventory(client, packet->inventory_closed.handle);
    case VX_PACKET_HELD_SLOT:
        items->held_slot = items->has_held ? items->held_slot : packet->held_slot.slot;
        return VX_OK;
    default:
        items->mode = packet->mode.mode < VX_MODES ? (vx_mode)packet->mode.mode : VX_SURVIVAL;
        vx_client_emit(
            client, (vx_client_event){.kind = VX_EVENT_MODE, .name = vx_mode_names[items->mode]});
        return VX_OK;
    }
}

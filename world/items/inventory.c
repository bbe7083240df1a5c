#include "world/items/inventory.h"

#include "core/text.h"

vx_inventory *vx_inventory_create(vx_inventories *list, const char *name, uint32_t size,
                                  vx_inventory_owner owner) {
    VX_ASSERT(size <= VX_MAX_SLOTS);
    vx_inventory *inventory = VX_NEW(vx_inventory);
    *inventory = (vx_inventory){
        .owner = owner, .size = size, .slots = vx_alloc(size, sizeof(vx_stack)), .list = list};
    vx_text_copy(inventory->name, sizeof inventory->name, name);
    if (list) {
        inventory->id = ++list->created;
        vx_map_put(&list->by_id, vx_key_number(inventory->id), inventory);
    }
    return inventory;
}

void vx_inventory_destroy(vx_inventory *inventory) {
    if (!inventory)
        return;
    if (inventory->list)
        vx_map_remove(&inventory->list->by_id, vx_key_number(inventory->id));
    while (inventory->watchers) {
        vx_inventory_watcher *watcher = inventory->watchers;
        inventory->watchers = watcher->next;
        if (watcher->gone)
            watcher->gone(watcher);
    }
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        vx_stack_free(&inventory->slots[slot]);
    free(inventory->slots);
    free(inventory);
}

vx_inventory *vx_inventory_find(const vx_inventories *list, uint64_t id) {
    vx_inventory *inventory = vx_map_get(&list->by_id, vx_key_number(id));
    if (!inventory || inventory->owner.kind != VX_OWNED_BY_ACTOR)
        return inventory;
    return inventory->owner.actor.actor->stays_stored ? NULL : inventory;
}

void vx_inventory_watch(vx_inventory *inventory, vx_inventory_watcher *watcher) {
    watcher->next = inventory->watchers;
    inventory->watchers = watcher;
}

void vx_inventory_unwatch(vx_inventory *inventory, vx_inventory_watcher *watcher) {
    vx_inventory_watcher **link = &inventory->watchers;
    while (*link != watcher)
        link = &(*link)->next;
    *link = watcher->next;
}

static void tell_watchers(vx_inventory *inventory, int slot) {
    for (vx_inventory_watcher *watcher = inventory->watchers; watcher; watcher = watcher->next)
        watcher->changed(watcher, inventory, slot);
}

void vx_inventory_resize(vx_inventory *inventory, uint32_t size) {
    VX_ASSERT(size <= VX_MAX_SLOTS);
    for (uint32_t slot = size; slot < inventory->size; slot++)
        if (inventory->slots[slot].count)
            size = slot + 1;
    if (size == inventory->size)
        return;
    if (size > inventory->size)
        inventory->slots = vx_realloc(inventory->slots, size, sizeof(vx_stack));
    for (uint32_t slot = inventory->size; slot < size; slot++)
        inventory->slots[slot] = (vx_stack){0};
    inventory->size = size;
    tell_watchers(inventory, VX_ANY_SLOT);
}

/* ---- Looking ---- */

static bool matches(const vx_stack *stack, const vx_item_filter *filter) {
    return stack->count && (!filter || vx_item_filter_matches(filter, stack->type));
}

uint32_t vx_inventory_count(const vx_inventory *inventory, const vx_item_filter *filter) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        if (matches(&inventory->slots[slot], filter))
            count += inventory->slots[slot].count;
    return count;
}

bool vx_inventory_is_empty(const vx_inventory *inventory) {
    return vx_inventory_count(inventory, NULL) == 0;
}

uint32_t vx_inventory_room(const vx_inventory *inventory, const vx_stack *stack) {
    uint32_t room = 0;
    for (uint32_t slot = 0; stack->type && slot < inventory->size; slot++)
        room += vx_stack_room(&inventory->slots[slot], stack);
    return room;
}

/* ---- Changing ---- */

void vx_inventory_set(vx_inventory *inventory, uint32_t slot, const vx_stack *stack) {
    VX_ASSERT(slot < inventory->size && stack->count <= VX_MAX_STACK);
    if (vx_stack_equal(&inventory->slots[slot], stack))
        return;
    const vx_stack copy = vx_stack_copy(stack, stack->count); /* it may borrow the slot's data */
    vx_stack_free(&inventory->slots[slot]);
    inventory->slots[slot] = copy;
    tell_watchers(inventory, (int)slot);
}

void vx_inventory_clear(vx_inventory *inventory) {
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        vx_inventory_set(inventory, slot, &(vx_stack){0});
}

static void put(vx_inventory *inventory, uint32_t slot, const vx_stack *stack, uint32_t count) {
    vx_stack *held = &inventory->slots[slot];
    if (!count)
        return;
    if (held->count)
        held->count += count;
    else
        *held = vx_stack_copy(stack, count);
    tell_watchers(inventory, (int)slot);
}

uint32_t vx_inventory_add_some(vx_inventory *inventory, const vx_stack *stack) {
    const vx_stack wanted = *stack; /* it may be one of the slots */
    uint32_t left = wanted.count;
    for (int empty = 0; empty < 2; empty++)
        for (uint32_t slot = 0; left && slot < inventory->size; slot++) {
            const vx_stack *held = &inventory->slots[slot];
            if ((held->count == 0) != empty)
                continue;
            const uint32_t count = VX_MIN(left, vx_stack_room(held, &wanted));
            put(inventory, slot, &wanted, count);
            left -= count;
        }
    return wanted.count - left;
}

bool vx_inventory_add(vx_inventory *inventory, const vx_stack *stack) {
    if (vx_inventory_room(inventory, stack) < stack->count)
        return false;
    vx_inventory_add_some(inventory, stack);
    return true;
}

void vx_inventory_remove(vx_inventory *inventory, uint32_t slot, uint32_t count) {
    VX_ASSERT(slot < inventory->size && count <= inventory->slots[slot].count);
    if (!count)
        return;
    inventory->slots[slot].count -= count;
    if (!inventory->slots[slot].count)
        vx_stack_free(&inventory->slots[slot]);
    tell_watchers(inventory, (int)slot);
}

bool vx_inventory_take(vx_inventory *inventory, const vx_item_filter *filter, uint32_t count) {
    if (vx_inventory_count(inventory, filter) < count)
        return false;
    for (int rank = 0; rank < 3; rank++)
        for (uint32_t slot = inventory->size; count && slot-- > 0;) {
            const vx_stack *held = &inventory->slots[slot];
            if (!matches(held, filter) || rank != (held->data ? 2 : held->wear > 0))
                continue;
            const uint32_t taken = VX_MIN(count, held->count);
            vx_inventory_remove(inventory, slot, taken);
            count -= taken;
        }
    return true;
}

bool vx_inventory_wear(vx_inventory *inventory, uint32_t slot) {
    vx_stack *held = &inventory->slots[slot];
    if (!held->count || !held->type->uses)
        return false;
    if (++held->wear < held->type->uses) {
        tell_watchers(inventory, (int)slot);
        return false;
    }
    held->wear = 0; /* for the next one, in a stack from before its type wore */
    vx_inventory_remove(inventory, slot, 1);
    return true;
}

uint32_t vx_inventory_movable(const vx_inventory *from, uint32_t from_slot, const vx_inventory *to,
                              int to_slot, uint32_t count) {
    const vx_stack *stack = &from->slots[from_slot];
    count = VX_MIN(count, stack->count);
    if (!count || (from == to && (to_slot == VX_ANY_SLOT || to_slot == (int)from_slot)))
        return 0;
    const uint32_t room = to_slot == VX_ANY_SLOT ? vx_inventory_room(to, stack)
                                                 : vx_stack_room(&to->slots[to_slot], stack);
    return VX_MIN(count, room);
}

uint32_t vx_inventory_move(vx_inventory *from, uint32_t from_slot, vx_inventory *to, int to_slot,
                           uint32_t count) {
    vx_stack moved = from->slots[from_slot];
    moved.count = vx_inventory_movable(from, from_slot, to, to_slot, count);
    if (to_slot == VX_ANY_SLOT)
        vx_inventory_add_some(to, &moved);
    else
        put(to, (uint32_t)to_slot, &moved, moved.count);
    vx_inventory_remove(from, from_slot, moved.count);
    return moved.count;
}

void vx_inventory_swap(vx_inventory *a, uint32_t a_slot, vx_inventory *b, uint32_t b_slot) {
    const vx_stack first = a->slots[a_slot];
    a->slots[a_slot] = b->slots[b_slot];
    b->slots[b_slot] = first;
    tell_watchers(a, (int)a_slot);
    tell_watchers(b, (int)b_slot);
}

vx_inventory *vx_inventory_draft(const vx_inventory *inventory) {
    vx_inventory *draft =
        vx_inventory_create(NULL, inventory->name, inventory->size, (vx_inventory_owner){0});
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        vx_inventory_set(draft, slot, &inventory->slots[slot]);
    return draft;
}

void vx_inventory_adopt(vx_inventory *inventory, vx_inventory *draft) {
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        vx_inventory_set(inventory, slot, &draft->slots[slot]);
    vx_inventory_destroy(draft);
}

/* ---- As bytes ---- */

void vx_write_inventory(vx_writer *writer, const vx_inventory *inventory) {
    uint32_t used = 0;
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        used += inventory->slots[slot].count > 0;
    vx_write_varint(writer, used);
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        if (inventory->slots[slot].count) {
            vx_write_varint(writer, slot);
            vx_write_stack(writer, &inventory->slots[slot], true);
        }
}

void vx_read_inventory(vx_reader *reader, vx_item_types *types, vx_inventory *inventory) {
    for (uint64_t left = vx_read_varint(reader, VX_MAX_SLOTS); left && !reader->failure; left--) {
        const uint32_t slot = (uint32_t)vx_read_varint(reader, VX_MAX_SLOTS - 1);
        vx_stack stack = vx_read_stack(reader, types);
        if (stack.count && slot >= inventory->size)
            vx_inventory_resize(inventory, slot + 1);
        if (stack.count)
            vx_inventory_set(inventory, slot, &stack);
        vx_stack_free(&stack);
    }
}

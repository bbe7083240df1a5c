#include "world/block_data/inventories.h"

typedef struct vx_open_inventory {
    vx_inventory_watcher watcher;
    vx_block_inventories *all;
    vx_datum *datum;
    vx_inventory *inventory;
    size_t changed; /* 1 + its place in that list, or 0 */
} open_inventory;

static void on_changed(vx_inventory_watcher *watcher, vx_inventory *inventory, int slot) {
    (void)inventory, (void)slot;
    open_inventory *open = VX_CONTAINER_OF(watcher, open_inventory, watcher);
    if (open->changed)
        return;
    vx_array_push(&open->all->changed, open);
    open->changed = open->all->changed.count;
}

static void save(vx_block_inventories *all, open_inventory *open) {
    all->changed.items[all->changed.count - 1]->changed = open->changed;
    vx_array_swap_remove(&all->changed, open->changed - 1);
    open->changed = 0;
    all->scratch.size = 0;
    if (!vx_inventory_is_empty(open->inventory))
        vx_write_inventory(&all->scratch, open->inventory);
    vx_block_data_update(all->data, open->datum, vx_writer_bytes(&all->scratch));
}

static void flush(void *user, vx_datum *datum, bool close) {
    open_inventory *open = datum->open;
    if (open->changed)
        save(user, open);
    if (!close)
        return;
    vx_inventory_unwatch(open->inventory, &open->watcher);
    vx_inventory_destroy(open->inventory);
    free(open);
    datum->open = NULL;
}

void vx_block_inventories_save(vx_block_inventories *all) {
    while (all->changed.count)
        save(all, all->changed.items[all->changed.count - 1]);
}

void vx_block_inventories_init(vx_block_inventories *all, vx_block_data *data, vx_items *items) {
    *all = (vx_block_inventories){.data = data, .items = items};
    data->inventories = (vx_inventory_host){flush, all};
}

void vx_block_inventories_free(vx_block_inventories *all) {
    vx_array_free(&all->changed);
    vx_writer_free(&all->scratch);
}

/* Destroys the inventory if it fails. */
static vx_err fill(vx_inventory *inventory, vx_bytes value, vx_item_types *types) {
    vx_reader reader = vx_reader_of(value);
    if (value.size)
        vx_read_inventory(&reader, types, inventory);
    if (reader.failure)
        vx_inventory_destroy(inventory);
    return vx_reader_check(&reader);
}

vx_err vx_inventory_decode(vx_bytes value, vx_item_types *types, vx_inventory **inventory) {
    vx_inventory *made = vx_inventory_create(NULL, "", 1, (vx_inventory_owner){0});
    VX_TRY(fill(made, value, types));
    *inventory = made;
    return VX_OK;
}

static vx_err open_datum(vx_block_inventories *all, vx_datum *datum, vx_inventory **inventory) {
    VX_TRY(vx_datum_check_sound(datum));
    if (!datum->open) {
        vx_inventory *made = vx_inventory_create(
            &all->items->inventories, datum->name, 1,
            (vx_inventory_owner){VX_OWNED_BY_BLOCK, .at = datum->at, .world = all->data->world});
        VX_TRY(vx_context(fill(made, datum->value, &all->items->types),
                          "the inventory \"%s\" of block %d %d %d is damaged", datum->name,
                          datum->at.x, datum->at.y, datum->at.z));
        open_inventory *open = datum->open = VX_NEW(open_inventory);
        *open = (open_inventory){{.changed = on_changed}, all, datum, .inventory = made};
        vx_inventory_watch(made, &open->watcher);
    }
    *inventory = ((const open_inventory *)datum->open)->inventory;
    return VX_OK;
}

bool vx_block_inventories_hold(const vx_block_inventories *all, const vx_inventory *inventory) {
    const vx_datum *datum =
        vx_block_data_find(all->data, inventory->owner.at, VX_DATUM_INVENTORY, inventory->name);
    const open_inventory *open = datum ? datum->open : NULL;
    return open && open->inventory == inventory;
}

static const vx_block_slots *declared(const vx_world *world, vx_ivec3 at, const char *name) {
    vx_block block;
    if (!vx_world_block(world, at, &block))
        return NULL;
    const vx_block_type *type = vx_block_type_of(world->types, block);
    for (size_t i = 0; i < type->inventory_count; i++)
        if (!name || strcmp(type->inventories[i].name, name) == 0)
            return &type->inventories[i];
    return NULL;
}

vx_err vx_block_inventory(vx_block_inventories *all, vx_ivec3 at, const char *name,
                          vx_inventory **inventory) {
    const vx_block_slots *slots = declared(all->data->world, at, name);
    *inventory = NULL;
    if (!slots)
        return VX_OK;
    vx_datum *datum = vx_block_data_find(all->data, at, VX_DATUM_INVENTORY, slots->name);
    if (!datum)
        datum = vx_block_data_add_inventory(all->data, at, slots->name);
    VX_TRY(open_datum(all, datum, inventory));
    if ((*inventory)->size != slots->size)
        vx_inventory_resize(*inventory, slots->size);
    return VX_OK;
}

vx_err vx_block_record_check(const vx_record *record) {
    vx_datum datum;
    if (!vx_datum_read_key(record->key, &datum))
        return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
    if (datum.kind != VX_DATUM_INVENTORY && datum.kind != VX_DATUM_SPILL)
        return vx_datum_check(datum.kind, record->value);
    vx_item_types types = {0};
    vx_inventory *inventory = NULL;
    const vx_err err = vx_inventory_decode(record->value, &types, &inventory);
    vx_inventory_destroy(inventory);
    vx_item_types_free(&types);
    return err;
}

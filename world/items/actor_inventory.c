#include "world/items/actor_inventory.h"

#include <inttypes.h>

#include "core/log.h"

/* Apart from the component's data, which moves. */
typedef struct holding {
    vx_inventory_watcher watcher;
    vx_level *level;
    vx_inventory *inventory;
} holding;

typedef struct component_data {
    int32_t size;
    holding *holding;
    vx_bytes stored; /* borrowed from a record until it is attached */
} component_data;

static void set_defaults(void *data) {
    ((component_data *)data)->size = VX_GRID_SLOTS;
}

static vx_err configure(vx_level *level, void *data) {
    const component_data *self = data;
    (void)level;
    if (self->holding)
        vx_inventory_resize(self->holding->inventory, (uint32_t)self->size);
    return VX_OK;
}

static void on_changed(vx_inventory_watcher *watcher, vx_inventory *inventory, int slot) {
    if (slot != VX_ANY_SLOT)
        vx_actor_changed(VX_CONTAINER_OF(watcher, holding, watcher)->level,
                         inventory->owner.actor.actor);
}

static void on_attach(const vx_component *component) {
    component_data *data = component->data;
    vx_items *items = component->level->items;
    vx_inventory *inventory = vx_inventory_create(
        &items->inventories, "main", (uint32_t)data->size,
        (vx_inventory_owner){VX_OWNED_BY_ACTOR, .actor = vx_actor_ref_of(component->actor)});
    vx_reader reader = vx_reader_of(data->stored);
    if (data->stored.size)
        vx_read_inventory(&reader, &items->types, inventory);
    data->stored = (vx_bytes){0};
    data->holding = VX_NEW(holding);
    *data->holding = (holding){{.changed = on_changed}, component->level, inventory};
    vx_inventory_watch(inventory, &data->holding->watcher);
}

static void destroy(const vx_component *component) {
    component_data *data = component->data;
    vx_level *level = component->level;
    vx_actor *actor = component->actor;
    vx_inventory *inventory = data->holding->inventory;
    const bool is_kept = actor->stays_stored || level->max_actors == 0 ||
                         (actor->possessed && actor->state == VX_ACTOR_DOOMED);
    if (!is_kept && level->items->spill && !vx_inventory_is_empty(inventory))
        level->items->spill(level, actor, inventory);
    if (!is_kept && !vx_inventory_is_empty(inventory))
        vx_log_warning("%" PRIu32 " items are lost with the %s %" PRIu64,
                       vx_inventory_count(inventory, NULL), actor->type->id.text, actor->id);
    vx_inventory_destroy(inventory);
    free(data->holding);
    data->holding = NULL;
}

static void write_contents(const void *data, vx_writer *writer) {
    const holding *held = ((const component_data *)data)->holding;
    if (held && !vx_inventory_is_empty(held->inventory))
        vx_write_inventory(writer, held->inventory);
}

static vx_err take_contents(vx_level *level, void *data, vx_bytes contents) {
    vx_inventory *trial = vx_inventory_create(NULL, "", 0, (vx_inventory_owner){0});
    vx_reader reader = vx_reader_of(contents);
    vx_read_inventory(&reader, &level->items->types, trial);
    vx_inventory_destroy(trial);
    ((component_data *)data)->stored = contents;
    return vx_reader_check(&reader);
}

static const vx_property properties[] = {
    VX_PROPERTY(component_data, size, "size", INT, VX_SAVED, .min = 1, .max = VX_MAX_SLOTS,
                .help = "Slots. It never shrinks past one that is in use"),
};

const vx_component_type vx_inventory_type = {
    .id = {"base:inventory"},
    .size = sizeof(component_data),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .set_defaults = set_defaults,
    .configure = configure,
    .on_attach = on_attach,
    .destroy = destroy,
    .write_contents = write_contents,
    .take_contents = take_contents,
};

vx_inventory *vx_actor_inventory(const vx_level *level, const vx_actor *actor) {
    const component_data *data = vx_component_get(level, actor, VX_INVENTORY);
    return data && data->holding && !actor->stays_stored ? data->holding->inventory : NULL;
}

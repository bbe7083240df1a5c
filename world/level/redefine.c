#include "world/level/redefine.h"

#include "core/text.h"
#include "world/level/component.h"
#include "world/level/prototype.h"

static const vx_property *counterpart(const vx_component_type *type, const vx_property *property) {
    for (size_t i = 0; i < type->property_count; i++)
        if (strcmp(type->properties[i].name, property->name) == 0)
            return &type->properties[i];
    return NULL;
}

typedef struct migration {
    vx_level *level;
    const vx_component_type *from, *to;
    const vx_property *targets[VX_MAX_PROPERTIES]; /* for each property of `from` */
} migration;

/* Fills `data`, which is all zeroes. Values equal to those in `unset` are not carried over. */
static void convert(const migration *move, const uint8_t *old, const uint8_t *unset, void *data) {
    vx_component_defaults(move->to, data);
    for (size_t i = 0; i < move->from->property_count; i++) {
        const vx_property *property = &move->from->properties[i];
        if (!move->targets[i] ||
            (unset && !memcmp(old + property->offset, unset + property->offset, property->size)))
            continue;
        vx_value value = vx_property_get(property, old);
        (void)vx_property_put(move->targets[i], data, &value); /* or else the default stays */
    }
    if (!move->to->configure || move->to->configure(move->level, data) == VX_OK)
        return;
    memset(data, 0, move->to->size);
    vx_component_defaults(move->to, data);
}

/* Whether the same bytes are saved alike under both definitions. */
static bool keeps_meaning(const migration *move) {
    const vx_component_type *from = move->from, *to = move->to;
    if (from->size != to->size || from->property_count != to->property_count)
        return false;
    for (size_t i = 0; i < from->property_count; i++) {
        const vx_property *old = &from->properties[i], *new = &to->properties[i];
        if (move->targets[i] != new || old->type != new->type || old->offset != new->offset ||
            old->size != new->size || old->flags != new->flags || old->min != new->min ||
            old->max != new->max)
            return false;
    }
    uint8_t *defaults = vx_alloc(2, from->size);
    vx_component_defaults(from, defaults);
    vx_component_defaults(to, defaults + from->size);
    const bool same = memcmp(defaults, defaults + from->size, from->size) == 0;
    free(defaults);
    return same;
}

static bool same_values(const vx_component_type *type, const uint8_t *a, const uint8_t *b) {
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        if (memcmp(a + property->offset, b + property->offset, property->size) != 0)
            return false;
    }
    return true;
}

static void convert_store(const migration *move, vx_level *level) {
    const bool comparable = keeps_meaning(move);
    vx_component_store *store = &level->stores[move->from->kind];
    vx_component_store old = *store;
    memset(&store->pages, 0, sizeof store->pages);
    store->size = move->to->size;
    for (size_t i = 0; i < store->entries.count; i++) {
        if (i % VX_COMPONENT_PAGE == 0)
            vx_array_push(&store->pages, vx_alloc(VX_COMPONENT_PAGE, store->size));
        convert(move, vx_component_data(&old, i), NULL, vx_component_data(store, i));
        vx_actor *owner = store->entries.items[i].owner;
        if (comparable &&
            same_values(move->to, vx_component_data(&old, i), vx_component_data(store, i)))
            vx_actor_revise(level, owner); /* its record stays as it is */
        else
            vx_actor_changed(level, owner);
    }
    VX_EACH (page, &old.pages)
        free(*page);
    vx_array_free(&old.pages);
}

/* What a class left at the old default follows the new one. */
static void convert_classes(const migration *move) {
    void *unset = vx_alloc(1, move->from->size);
    vx_component_defaults(move->from, unset);
    VX_MAP_EACH (entry, &move->level->factory->classes)
        VX_EACH (prototype, &((vx_class *)entry->value)->components) {
            if (prototype->kind != move->from->kind)
                continue;
            void *data = vx_alloc(1, move->to->size);
            convert(move, prototype->data, unset, data);
            free(prototype->data);
            prototype->data = data;
        }
    free(unset);
}

/* Callbacks in one level may reach into the others. */
static void lock_all(const vx_factory *factory) {
    VX_EACH (level, &factory->levels)
        vx_level_lock(*level);
}

static void unlock_all(const vx_factory *factory) {
    VX_EACH (level, &factory->levels)
        vx_level_unlock(*level);
}

vx_err vx_level_put_component(vx_level *level, const vx_component_type *type,
                              vx_component_kind *kind) {
    vx_component_type *present = vx_factory_component(level->factory, type->id.text);
    if (!present)
        return vx_factory_add_component(level->factory, type, kind);
    VX_TRY(vx_factory_check_component(level->factory, type));
    const vx_component_type old = *present;
    migration move = {.level = level, .from = &old, .to = type};
    for (size_t i = 0; i < old.property_count; i++)
        move.targets[i] = counterpart(type, &old.properties[i]);
    VX_EACH (each, &level->factory->levels)
        convert_store(&move, *each);
    convert_classes(&move);
    free(old.kept);
    *present = *type;
    present->hash = old.hash;
    *kind = present->kind = old.kind;
    level->factory->redefinitions++;
    if (old.dormant) {
        lock_all(level->factory);
        VX_EACH (each, &level->factory->levels)
            vx_components_take_up(*each, old.kind);
        unlock_all(level->factory);
    }
    return VX_OK;
}

typedef struct kept_definition {
    vx_property properties[VX_MAX_PROPERTIES];
    char names[VX_MAX_PROPERTIES][VX_PROPERTY_NAME_SIZE];
    max_align_t defaults[];
} kept_definition;

void vx_level_retire_component(vx_level *level, vx_component_kind kind) {
    vx_component_type *type = level->factory->component_types.items[kind];
    if (type->dormant)
        return;
    lock_all(level->factory);
    type->dormant = true; /* so that the last callbacks cannot attach more */
    VX_EACH (each, &level->factory->levels)
        vx_components_let_go(*each, kind);
    kept_definition *kept = vx_alloc(1, sizeof *kept + type->size);
    vx_component_defaults(type, kept->defaults);
    for (size_t i = 0; i < type->property_count; i++) {
        vx_text_copy(kept->names[i], sizeof kept->names[i], type->properties[i].name);
        kept->properties[i] = type->properties[i];
        kept->properties[i].name = kept->names[i];
        kept->properties[i].help = "";
    }
    *type = (vx_component_type){.id = type->id,
                                .size = type->size,
                                .properties = kept->properties,
                                .property_count = type->property_count,
                                .defaults = kept->defaults,
                                .dormant = true,
                                .kept = kept,
                                .hash = type->hash,
                                .kind = kind};
    unlock_all(level->factory);
}

static bool same_prototypes(const vx_factory *factory, const vx_prototypes *a,
                            const vx_prototypes *b) {
    VX_EACH (prototype, a) {
        const void *other = vx_prototypes_find(b, prototype->kind);
        if (!other || memcmp(prototype->data, other,
                             factory->component_types.items[prototype->kind]->size) != 0)
            return false;
    }
    return a->count == b->count;
}

static void extend_actors(vx_level *level, const vx_class *present, const vx_prototypes *old) {
    VX_EACH (actor, &level->actors) {
        if ((*actor)->type != present)
            continue;
        VX_EACH (prototype, &present->components)
            if (!vx_prototypes_find(old, prototype->kind)) /* unless it has one */
                (void)vx_component_attach(level, *actor, prototype->kind, prototype->data);
        vx_actor_changed(level, *actor); /* its record holds what differs from the class */
    }
}

vx_err vx_level_put_class(vx_level *level, const vx_class *type) {
    vx_class *present = vx_map_get(&level->factory->classes, vx_key_string(type->id.text));
    if (!present)
        return vx_factory_add_class(level->factory, type);
    vx_class old = *present;
    *present = *type;
    present->instances = old.instances;
    if (!present->instances ||
        same_prototypes(level->factory, &old.components, &present->components)) {
        vx_prototypes_free(&old.components);
        return VX_OK;
    }
    lock_all(level->factory);
    VX_EACH (each, &level->factory->levels)
        extend_actors(*each, present, &old.components);
    unlock_all(level->factory);
    vx_prototypes_free(&old.components);
    return VX_OK;
}

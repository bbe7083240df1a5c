#include "server/editor/actor_change.h"

#include "core/text.h"
#include "world/items/actor_inventory.h"
#include "world/level/blame.h"
#include "world/level/component.h"
#include "world/level/record.h"

/* Whether the record is of an actor that is saved with its chunk comes first. */
vx_actor_change vx_actor_change_begin_removal(const vx_level *level,
                                              const vx_actor_store *actor_store,
                                              const vx_actor *actor) {
    vx_actor_change change = {.actor = actor->id, .aspect = VX_ASPECT_EXISTENCE};
    const vx_unknown_fields *unknown_fields = vx_actor_store_unknown_fields(actor_store, actor);
    vx_write_u8(&change.other, actor->persistent);
    vx_write_actor(&change.other, level, actor,
                   unknown_fields ? unknown_fields : &(vx_unknown_fields){0});
    return change;
}

static vx_err read_existence(const vx_actor_change *change, vx_saved_actor *saved) {
    return vx_read_actor((vx_bytes){change->other.data + 1, change->other.size - 1}, saved);
}

static bool is_enabled(const vx_level *level, const vx_actor *actor, vx_component_kind kind) {
    const vx_component_store *store = &level->stores[kind];
    return !(store->entries.items[vx_component_place(store, actor) - 1].flags &
             VX_COMPONENT_DISABLED);
}

vx_actor_change vx_actor_change_begin(const vx_level *level, const vx_actor *actor,
                                      vx_actor_aspect aspect, const vx_component_type *type,
                                      const vx_property *property) {
    vx_actor_change change = {.actor = actor->id, .aspect = aspect};
    const void *data = type ? vx_component_get(level, actor, type->kind) : NULL;
    if (type)
        change.component = type->id;
    if (property)
        vx_text_copy(change.property, sizeof change.property, property->name);
    if (aspect == VX_ASPECT_PLACE) {
        vx_write_motion(&change.other, &actor->motion);
    } else if (data && property) {
        const vx_value value = vx_property_get(property, data);
        vx_write_value(&change.other, &value);
    } else if (data) {
        vx_write_u8(&change.other, is_enabled(level, actor, type->kind));
        if (aspect == VX_ASPECT_COMPONENT)
            vx_write_components(&change.other, level, actor, &(vx_unknown_fields){0});
    }
    return change;
}

bool vx_actor_change_destination(const vx_actor_change *change, vx_pos *position) {
    vx_reader reader = vx_reader_of(vx_writer_bytes(&change->other));
    vx_saved_actor saved;
    if (change->aspect == VX_ASPECT_PLACE)
        *position = vx_read_motion(&reader).position;
    else if (change->aspect == VX_ASPECT_EXISTENCE && change->other.size &&
             read_existence(change, &saved) == VX_OK)
        *position = saved.motion.position;
    else
        return false;
    return true;
}

/* They were dropped when the actor or its component went, so undoing that must not double them. */
static void discard_items(const vx_level *level, const vx_actor *actor) {
    vx_inventory *inventory = vx_actor_inventory(level, actor);
    if (inventory)
        vx_inventory_clear(inventory);
}

static vx_err bring_back(vx_level *level, const vx_actor_store *actor_store,
                         vx_actor_change *change) {
    vx_saved_actor saved;
    VX_TRY(read_existence(change, &saved));
    const vx_spawn_def def = {.motion = saved.motion,
                              .look = saved.look,
                              .id = change->actor,
                              .transient = !change->other.data[0]};
    vx_unknown_fields unused = {0};
    vx_actor_ref made;
    vx_err err =
        vx_actor_restore(level, saved.class_id.text, def, saved.components, &unused, &made);
    vx_actor *actor = err ? NULL : vx_actor_deref(made);
    vx_unknown_fields *kept = NULL;
    if (actor) {
        vx_text_copy(actor->name, sizeof actor->name, saved.name);
        actor->persistent = !def.transient; /* whatever its class says */
        vx_blame_restore(level, actor, saved.blame);
        discard_items(level, actor);
        vx_actor_changed(level, actor);
        kept = vx_actor_store_unknown_fields(actor_store, actor);
    }
    vx_unknown_fields_free(kept ? kept : &unused);
    if (kept)
        *kept = unused;
    VX_TRY(err);
    vx_writer_free(&change->other);
    return VX_OK;
}

static vx_err attach_again(vx_level *level, vx_actor *actor, const vx_component_type *type,
                           vx_bytes state) {
    void *data = vx_alloc(1, type->size);
    vx_peek_component(level, actor->type, (vx_bytes){state.data + 1, state.size - 1}, type->kind,
                      data);
    vx_err err = vx_component_attach(level, actor, type->kind, data);
    free(data);
    if (!err)
        vx_component_enable(level, actor, type->kind, state.data[0]);
    if (!err && type->kind == VX_INVENTORY)
        discard_items(level, actor);
    return err;
}

static vx_err apply(vx_level *level, vx_actor *actor, const vx_actor_change *change,
                    const vx_component_type *type, const vx_property *property) {
    const vx_bytes state = vx_writer_bytes(&change->other);
    vx_reader reader = vx_reader_of(state);
    if (change->aspect == VX_ASPECT_EXISTENCE) {
        vx_level_destroy_actor(level, actor);
    } else if (!type) {
        const vx_motion motion = vx_read_motion(&reader);
        vx_level_warp(level, actor, &motion);
    } else if (property) {
        vx_value value;
        vx_read_value(&reader, &value);
        return vx_component_set(level, actor, type->kind, property, &value);
    } else if (change->aspect == VX_ASPECT_COMPONENT && state.size) {
        return attach_again(level, actor, type, state);
    } else if (!vx_component_get(level, actor, type->kind)) {
        return vx_fail(VX_ERR_NOT_FOUND, "it has no %s any more", type->id.text);
    } else if (change->aspect == VX_ASPECT_COMPONENT) {
        vx_component_detach(level, actor, type->kind);
    } else {
        vx_component_enable(level, actor, type->kind, vx_read_u8(&reader));
    }
    return VX_OK;
}

vx_err vx_actor_change_swap(vx_level *level, const vx_actor_store *actor_store,
                            vx_actor_change *change) {
    vx_actor *actor = vx_level_find(level, change->actor);
    if (!actor && change->aspect == VX_ASPECT_EXISTENCE && change->other.size)
        return bring_back(level, actor_store, change);
    if (!actor)
        return vx_fail(VX_ERR_NOT_FOUND, "it is gone or dormant");
    const vx_component_type *type = NULL;
    const vx_property *property = NULL;
    if (change->component.text[0])
        VX_TRY(vx_factory_find_component(level->factory, change->component.text, &type));
    if (type && change->property[0])
        VX_TRY(vx_component_find_property(type, change->property, &property));

    vx_actor_change present =
        change->aspect == VX_ASPECT_EXISTENCE
            ? vx_actor_change_begin_removal(level, actor_store, actor)
            : vx_actor_change_begin(level, actor, change->aspect, type, property);
    vx_level_lock(level); /* so that the actor outlasts the callbacks */
    vx_err err = apply(level, actor, change, type, property);
    if (!err && actor->state == VX_ACTOR_ALIVE)
        vx_actor_changed(level, actor);
    vx_level_unlock(level);
    vx_writer_free(err ? &present.other : &change->other);
    if (!err)
        change->other = present.other;
    return err;
}

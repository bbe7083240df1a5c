#include "world/level/component.h"

#include "world/level/builtin.h"

#include <inttypes.h>

static const vx_component_type *type_of(const vx_level *level, vx_component_kind kind) {
    return level->factory->component_types.items[kind];
}

static vx_component_kind kind_count(const vx_level *level) {
    return (vx_component_kind)level->factory->component_types.count;
}

static void call(vx_level *level, vx_component_kind kind, size_t index,
                 vx_component_callback *callback) {
    const vx_component_store *store = &level->stores[kind];
    if (callback)
        callback(&(vx_component){level, store->entries.items[index].owner,
                                 vx_component_data(store, index), type_of(level, kind)});
}

static size_t add_entry(vx_component_store *store, vx_actor *actor, size_t size) {
    size_t index = store->entries.count;
    store->size = size;
    if (index / VX_COMPONENT_PAGE == store->pages.count)
        vx_array_push(&store->pages, vx_alloc(VX_COMPONENT_PAGE, size));
    while (store->by_slot.count <= actor->slot)
        vx_array_push(&store->by_slot, 0);
    vx_array_push(&store->entries, (vx_component_entry){.owner = actor});
    store->by_slot.items[actor->slot] = (uint32_t)index + 1;
    store->unbegun++;
    memset(vx_component_data(store, index), 0, size);
    return index;
}

vx_err vx_component_attach(vx_level *level, vx_actor *actor, vx_component_kind kind,
                           const void *prototype) {
    const vx_component_type *type = type_of(level, kind);
    vx_component_store *store = &level->stores[kind];
    if (actor->state == VX_ACTOR_DOOMED)
        return vx_fail(VX_ERR_REFUSED, "actor %" PRIu64 " is being destroyed", actor->id);
    if (vx_component_place(store, actor))
        return vx_fail(VX_ERR_EXISTS, "actor %" PRIu64 " has a %s already", actor->id,
                       type->id.text);
    if (type->of_class && actor->type->own_kind != kind)
        return vx_fail(VX_ERR_REFUSED, "%s is a class, and cannot be attached", type->id.text);
    size_t index = add_entry(store, actor, type->size);
    store->entries.items[index].next_visit = (uint32_t)level->tick;
    if (prototype)
        memcpy(vx_component_data(store, index), prototype, type->size);
    else
        vx_component_defaults(type, vx_component_data(store, index));
    vx_actor_changed(level, actor);
    vx_level_lock(level);
    call(level, kind, index, type->on_attach);
    vx_level_unlock(level);
    return VX_OK;
}

vx_err vx_component_set(vx_level *level, vx_actor *actor, vx_component_kind kind,
                        const vx_property *property, const vx_value *value) {
    const vx_component_type *type = type_of(level, kind);
    void *data = vx_component_get(level, actor, kind);
    if (!data)
        return vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " has no %s", actor->id, type->id.text);
    if (property->flags & VX_READ_ONLY)
        return vx_fail(VX_ERR_REFUSED, "%s is read-only", property->name);
    _Alignas(max_align_t) uint8_t trial[VX_MAX_COMPONENT_SIZE];
    memcpy(trial, data, type->size);
    VX_TRY(vx_property_put(property, trial, value));
    if (type->configure)
        VX_TRY(type->configure(level, trial));
    memcpy(data, trial, type->size);
    vx_actor_changed(level, actor);
    return VX_OK;
}

void vx_components_use(vx_level *level, vx_actor *actor, vx_actor *user) {
    vx_level_lock(level);
    for (vx_component_kind kind = 0; kind < kind_count(level); kind++) {
        const vx_component_store *store = &level->stores[kind];
        const vx_component_type *type = type_of(level, kind);
        uint32_t place = vx_component_place(store, actor);
        if (type->use && place && vx_component_active(&store->entries.items[place - 1]))
            type->use(&(vx_component){level, actor, vx_component_data(store, place - 1), type},
                      user);
    }
    vx_level_unlock(level);
}

static vx_component_entry *entry_of(const vx_level *level, const vx_actor *actor,
                                    vx_component_kind kind) {
    uint32_t place = vx_component_place(&level->stores[kind], actor);
    return place ? &level->stores[kind].entries.items[place - 1] : NULL;
}

bool vx_component_is_vital(const vx_actor *actor, vx_component_kind kind) {
    return (actor->possessed && (kind == VX_BODY || kind == VX_CONTROLLER)) ||
           (kind && kind == actor->type->own_kind);
}

void vx_component_detach(vx_level *level, vx_actor *actor, vx_component_kind kind) {
    vx_component_entry *entry = entry_of(level, actor, kind);
    if (!entry || entry->flags & VX_COMPONENT_DETACHED || vx_component_is_vital(actor, kind))
        return;
    entry->flags |= VX_COMPONENT_DETACHED;
    vx_level_lock(level);
    vx_array_push(&level->detaching, (vx_detachment){vx_actor_ref_of(actor), kind});
    vx_level_unlock(level);
}

void vx_component_enable(vx_level *level, const vx_actor *actor, vx_component_kind kind,
                         bool enabled) {
    vx_component_entry *entry = entry_of(level, actor, kind);
    if (!entry || vx_component_is_vital(actor, kind))
        return;
    entry->flags =
        (entry->flags & ~(uint32_t)VX_COMPONENT_DISABLED) | (enabled ? 0 : VX_COMPONENT_DISABLED);
    vx_actor_changed(level, entry->owner);
}

static void end_play(vx_level *level, vx_component_kind kind, size_t index) {
    vx_component_store *store = &level->stores[kind];
    if (!(store->entries.items[index].flags & VX_COMPONENT_BEGUN))
        return;
    store->entries.items[index].flags &= ~(uint32_t)VX_COMPONENT_BEGUN;
    store->unbegun++;
    call(level, kind, index, type_of(level, kind)->end_play);
}

static void remove_component(vx_level *level, const vx_actor *actor, vx_component_kind kind) {
    vx_component_store *store = &level->stores[kind];
    uint32_t place = vx_component_place(store, actor);
    if (!place)
        return;
    size_t index = place - 1;
    store->entries.items[index].flags |= VX_COMPONENT_DETACHED;
    end_play(level, kind, index);
    call(level, kind, index, type_of(level, kind)->destroy);

    size_t last = store->entries.count - 1;
    memmove(vx_component_data(store, index), vx_component_data(store, last), store->size);
    store->by_slot.items[store->entries.items[last].owner->slot] = place;
    store->by_slot.items[actor->slot] = 0;
    vx_array_swap_remove(&store->entries, index);
    store->unbegun--;
}

void vx_components_finish_detachments(vx_level *level) {
    size_t count = level->detaching.count;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        vx_detachment detachment = level->detaching.items[i];
        vx_actor *owner = vx_actor_deref(detachment.owner);
        if (!owner)
            continue;
        remove_component(level, owner, detachment.kind);
        vx_actor_changed(level, owner);
    }
    level->detaching.count -= count;
    memmove(level->detaching.items, level->detaching.items + count,
            level->detaching.count * sizeof(vx_detachment));
}

void vx_components_remove_all(vx_level *level, vx_actor *actor) {
    /* All end play before any is destroyed, so that each can still use the others. */
    for (vx_component_kind kind = kind_count(level); kind-- > 0;) {
        uint32_t place = vx_component_place(&level->stores[kind], actor);
        if (place)
            end_play(level, kind, place - 1);
    }
    if (level->watcher.removing)
        level->watcher.removing(level->watcher.user, actor);
    for (vx_component_kind kind = kind_count(level); kind-- > 0;)
        remove_component(level, actor, kind);
}

static bool is_present(const vx_component_entry *entry) {
    return !(entry->flags & VX_COMPONENT_DETACHED) && entry->owner->state == VX_ACTOR_ALIVE;
}

void vx_components_begin_play(vx_level *level) {
    /* Counted first: whatever these callbacks attach begins on the next tick. */
    size_t counts[VX_MAX_COMPONENT_TYPES];
    vx_component_kind kinds = kind_count(level);
    for (vx_component_kind kind = 0; kind < kinds; kind++)
        counts[kind] = level->stores[kind].entries.count;

    vx_level_lock(level);
    for (vx_component_kind kind = 0; kind < kinds; kind++) {
        vx_component_store *store = &level->stores[kind];
        for (size_t i = 0; i < counts[kind] && store->unbegun; i++) {
            vx_component_entry *entry = &store->entries.items[i];
            if (entry->flags & VX_COMPONENT_BEGUN || !is_present(entry))
                continue;
            entry->flags |= VX_COMPONENT_BEGUN;
            store->unbegun--;
            call(level, kind, i, type_of(level, kind)->begin_play);
        }
    }
    vx_level_unlock(level);
}

static void call_in_frame(vx_level *level, vx_component_kind kind, size_t index,
                          vx_component_callback *callback) {
    vx_level_work_for(level, level->stores[kind].entries.items[index].owner);
    call(level, kind, index, callback);
}

static void end_pass(const vx_level *level, vx_component_kind kind) {
    const vx_component_type *type = type_of(level, kind);
    if (type->end_of_pass)
        type->end_of_pass(type);
}

void vx_components_update(vx_level *level) {
    vx_level_lock(level);
    for (vx_component_kind kind = 0; kind < kind_count(level); kind++) {
        const vx_component_store *store = &level->stores[kind];
        vx_component_callback *update = type_of(level, kind)->update;
        for (size_t i = 0, count = update ? store->entries.count : 0; i < count; i++)
            if (is_present(&store->entries.items[i]))
                call_in_frame(level, kind, i, update);
        end_pass(level, kind);
    }
    vx_level_unlock(level);
}

void vx_components_tick(vx_level *level) {
    vx_overlaps_clear(&level->overlaps);
    vx_level_lock(level);
    for (vx_component_kind kind = 0; kind < kind_count(level); kind++) {
        const vx_component_store *store = &level->stores[kind];
        vx_component_callback *tick = type_of(level, kind)->tick;
        for (size_t i = 0, count = tick ? store->entries.count : 0; i < count; i++) {
            const vx_component_entry *entry = &store->entries.items[i];
            if (entry->flags & VX_COMPONENT_BEGUN && vx_component_active(entry))
                call_in_frame(level, kind, i, tick);
        }
        end_pass(level, kind);
    }
    vx_level_unlock(level);
}

void vx_components_end_play(vx_level *level) {
    vx_level_lock(level);
    for (vx_component_kind kind = kind_count(level); kind-- > 0;)
        for (size_t i = 0, count = level->stores[kind].entries.count; i < count; i++)
            end_play(level, kind, i);
    vx_level_unlock(level);
}

void vx_components_let_go(vx_level *level, vx_component_kind kind) {
    const vx_component_store *store = &level->stores[kind];
    size_t count = store->entries.count;
    for (size_t i = 0; i < count; i++)
        end_play(level, kind, i);
    for (size_t i = 0; i < count; i++)
        call(level, kind, i, type_of(level, kind)->destroy);
}

void vx_components_take_up(vx_level *level, vx_component_kind kind) {
    vx_component_store *store = &level->stores[kind];
    size_t count = store->unbegun = store->entries.count;
    VX_EACH (entry, &store->entries)
        entry->flags &= ~(uint32_t)VX_COMPONENT_BEGUN;
    for (size_t i = 0; i < count; i++)
        call(level, kind, i, type_of(level, kind)->on_attach);
}

void vx_components_free(vx_level *level) {
    for (size_t kind = 0; kind < VX_MAX_COMPONENT_TYPES; kind++) {
        vx_component_store *store = &level->stores[kind];
        VX_EACH (page, &store->pages)
            free(*page);
        vx_array_free(&store->pages);
        vx_array_free(&store->entries);
        vx_array_free(&store->by_slot);
    }
}

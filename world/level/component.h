/* Components: attaching, finding, and their life cycle. */
#pragma once

#include "world/level/level.h"

/* The data of the store's entry `index`. */
static inline void *vx_component_data(const vx_component_store *store, size_t index) {
    return store->pages.items[index / VX_COMPONENT_PAGE] + index % VX_COMPONENT_PAGE * store->size;
}

/* The actor's index in the store + 1, or 0. */
static inline uint32_t vx_component_place(const vx_component_store *store, const vx_actor *actor) {
    return actor->slot < store->by_slot.count ? store->by_slot.items[actor->slot] : 0;
}

/* NULL if the actor has none. The pointer is good until the level is next unlocked. */
static inline void *vx_component_get(const vx_level *level, const vx_actor *actor,
                                     vx_component_kind kind) {
    const vx_component_store *store = &level->stores[kind];
    uint32_t place = vx_component_place(store, actor);
    return place ? vx_component_data(store, place - 1) : NULL;
}

/* For systems, which run over a whole store: whether this entry takes part in a game tick. */
static inline bool vx_component_active(const vx_component_entry *entry) {
    return !(entry->flags & (VX_COMPONENT_DISABLED | VX_COMPONENT_DETACHED)) &&
           entry->owner->state == VX_ACTOR_ALIVE;
}

/* A system may set `next_visit` to a tick up to 65,535 ahead, and until then pass the entry over
 * without reading its data. */
static inline bool vx_component_is_due(const vx_component_entry *entry, uint64_t tick) {
    return entry->next_visit - (uint32_t)tick - 1 >= UINT16_MAX;
}

/* Starts from a copy of `prototype`, or with NULL from the type's defaults. VX_ERR_EXISTS for a
 * second one of a type. */
vx_err vx_component_attach(vx_level *level, vx_actor *actor, vx_component_kind kind,
                           const void *prototype);
/* Sets one property from outside: checked, configured and marked as changed, or not at all. */
vx_err vx_component_set(vx_level *level, vx_actor *actor, vx_component_kind kind,
                        const vx_property *property, const vx_value *value);
/* Lets each of the actor's components react to being used. */
void vx_components_use(vx_level *level, vx_actor *actor, vx_actor *user);
/* A player's body and controller, and a class's own component, which are always there and enabled.
 */
bool vx_component_is_vital(const vx_actor *actor, vx_component_kind kind);
/* Both do nothing if the actor has none, or it is vital. */
void vx_component_detach(vx_level *level, vx_actor *actor, vx_component_kind kind);
void vx_component_enable(vx_level *level, const vx_actor *actor, vx_component_kind kind,
                         bool enabled);

/* For the engine. Each runs one callback over all components, type by type. */
void vx_components_begin_play(vx_level *level);
void vx_components_update(vx_level *level);
void vx_components_tick(vx_level *level);
void vx_components_end_play(vx_level *level);

/* For the level. */
void vx_components_finish_detachments(vx_level *level);
void vx_components_remove_all(vx_level *level, vx_actor *actor);
/* With the level locked: the callbacks of a removal and of an attachment, on data that stays. */
void vx_components_let_go(vx_level *level, vx_component_kind kind);
void vx_components_take_up(vx_level *level, vx_component_kind kind);
void vx_components_free(vx_level *level);

#include "server/replication/properties.h"

#include "core/text.h"
#include "world/level/component.h"

static void free_actor(vx_encoded_actor *actor) {
    vx_array_free(&actor->properties);
    vx_writer_free(&actor->packets);
}

void vx_property_cache_free(vx_property_cache *cache) {
    VX_EACH (actor, &cache->by_slot)
        free_actor(actor);
    vx_array_free(&cache->by_slot);
    free_actor(&cache->draft);
}

static void encode_component(vx_replication *replication, const vx_actor *actor,
                             const vx_component_type *type, const void *data,
                             vx_encoded_actor *draft) {
    vx_property_packet packet = {.actor = actor->id};
    vx_text_copy(packet.component, sizeof packet.component, type->id.text);
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        if (!(property->flags & VX_REPLICATED))
            continue;
        vx_value value = vx_property_get(property, data);
        vx_writer *bytes = vx_replication_scratch(replication);
        vx_write_value(bytes, &value);
        packet.value = vx_writer_bytes(bytes);
        vx_text_copy(packet.name, sizeof packet.name, property->name);
        uint32_t start = (uint32_t)draft->packets.size;
        vx_write_property(&draft->packets, &packet);
        vx_array_push(&draft->properties,
                      (vx_encoded_property){property, actor->revision, start,
                                            (uint32_t)draft->packets.size - start});
    }
}

static bool same_shape(const vx_encoded_actor *a, const vx_encoded_actor *b) {
    bool same = a->life == b->life && a->properties.count == b->properties.count;
    for (size_t i = 0; same && i < a->properties.count; i++)
        same = a->properties.items[i].property == b->properties.items[i].property;
    return same;
}

/* Each unchanged property keeps the revision in which it last changed. */
static void keep_revisions(vx_encoded_actor *now, const vx_encoded_actor *before) {
    now->reshaped_in = before->reshaped_in;
    for (size_t i = 0; i < now->properties.count; i++) {
        vx_encoded_property *a = &now->properties.items[i];
        const vx_encoded_property *b = &before->properties.items[i];
        if (a->size == b->size &&
            memcmp(now->packets.data + a->start, before->packets.data + b->start, a->size) == 0)
            a->changed_in = b->changed_in;
    }
}

static const vx_encoded_actor *encode(vx_replication *replication, const vx_actor *actor) {
    vx_property_cache *cache = &replication->properties;
    while (cache->by_slot.count <= actor->slot)
        vx_array_push(&cache->by_slot, (vx_encoded_actor){0});
    vx_encoded_actor *kept = &cache->by_slot.items[actor->slot];
    if (kept->life == actor->life && kept->revision == actor->revision)
        return kept;

    vx_encoded_actor draft = cache->draft;
    draft.life = actor->life;
    draft.revision = draft.reshaped_in = actor->revision;
    draft.properties.count = draft.packets.size = 0;
    const vx_level *level = vx_game_level(replication->game);
    VX_EACH (type, &level->factory->component_types) {
        const void *data = vx_component_get(level, actor, (*type)->kind);
        if (data)
            encode_component(replication, actor, *type, data, &draft);
    }
    if (same_shape(&draft, kept))
        keep_revisions(&draft, kept);
    cache->draft = *kept;
    *kept = draft;
    return kept;
}

void vx_properties_send(vx_replication *replication, vx_viewer *viewer, const vx_actor *actor,
                        uint32_t *known) {
    /* A client that is behind gets only the latest values, once it has caught up. */
    if (*known == actor->revision || vx_link_queued(viewer->link) > VX_SEND_WINDOW)
        return;
    const vx_encoded_actor *encoded = encode(replication, actor);
    if (*known && encoded->reshaped_in > *known)
        vx_write_property(vx_viewer_outbox(viewer), &(vx_property_packet){.actor = actor->id});
    VX_EACH (property, &encoded->properties)
        if (property->changed_in > *known)
            vx_write_raw(vx_viewer_outbox(viewer), encoded->packets.data + property->start,
                         property->size);
    *known = actor->revision;
}

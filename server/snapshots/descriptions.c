#include "server/snapshots/descriptions.h"

static bool has_shape(const vx_description *description, const vx_framed_actor *actor,
                      const vx_framed_property *properties) {
    bool same = description->enter.id == actor->enter.id &&
                description->properties.count == actor->property_count;
    for (size_t i = 0; same && i < actor->property_count; i++)
        same = description->properties.items[i].packet.key == properties[i].key;
    return same;
}

size_t vx_description_update(vx_description *description, const vx_framed_actor *actor,
                             const vx_framed_property *properties, const uint8_t *packets) {
    const uint32_t next = description->revision + 1;
    const bool reshaped = !has_shape(description, actor, properties);
    if (reshaped)
        description->revision = description->reshaped_in = next;
    vx_array_reserve(&description->properties, actor->property_count);
    description->properties.count = actor->property_count;
    size_t at = 0;
    for (size_t i = 0, old_at = 0; i < actor->property_count; at += properties[i++].size) {
        vx_described_property *kept = &description->properties.items[i];
        const size_t old_size = reshaped ? 0 : kept->packet.size;
        if (old_size != properties[i].size ||
            memcmp(description->packets.data + old_at, packets + at, old_size) != 0)
            description->revision = kept->changed_in = next;
        kept->packet = properties[i];
        old_at += old_size;
    }
    description->packets.size = 0;
    vx_write_raw(&description->packets, packets, at);
    description->enter = actor->enter;
    description->hidden = actor->hidden;
    return at;
}

void vx_description_free(vx_description *description) {
    vx_array_free(&description->properties);
    vx_writer_free(&description->packets);
}

void vx_description_send(const vx_description *description, vx_link *link, uint32_t *known) {
    /* A client that is behind gets only the latest values, once it has caught up. */
    if (*known == description->revision || vx_link_queued(link) > VX_SEND_WINDOW)
        return;
    if (*known && description->reshaped_in > *known)
        vx_write_property(vx_link_outbox(link, VX_CHANNEL_MAIN),
                          &(vx_property_packet){.actor = description->enter.id});
    const uint8_t *packet = description->packets.data;
    VX_EACH (property, &description->properties) {
        if (property->changed_in > *known)
            vx_write_raw(vx_link_outbox(link, VX_CHANNEL_MAIN), packet, property->packet.size);
        packet += property->packet.size;
    }
    *known = description->revision;
}

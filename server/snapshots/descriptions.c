#include "server/snapshots/descriptions.h"

/* How many of the properties are the same ones as before, from the first on. */
static size_t count_kept(const vx_description *description, const vx_framed_actor *actor,
                         const vx_framed_property *properties) {
    const size_t most = VX_MIN(description->properties.count, actor->property_count);
    size_t kept = 0;
    for (; kept < most; kept++) {
        const vx_framed_property *old = &description->properties.items[kept].packet;
        if (old->key != properties[kept].key || old->owner_only != properties[kept].owner_only)
            break;
    }
    return kept;
}

/* Returns how many properties can be compared with their old values. */
static size_t note_shape(vx_description *description, const vx_framed_actor *actor,
                         const vx_framed_property *properties, uint32_t next) {
    const size_t kept = count_kept(description, actor, properties);
    const bool went = kept < description->properties.count, came = kept < actor->property_count;
    const bool for_all = description->enter.id != actor->enter.id ||
                         (went && !description->properties.items[kept].packet.owner_only) ||
                         (came && !properties[kept].owner_only);
    if (for_all)
        description->reshaped_in = next;
    if (for_all || went || came)
        description->revision = description->reshaped_for_owner_in = next;
    return for_all ? 0 : kept;
}

size_t vx_description_update(vx_description *description, const vx_framed_actor *actor,
                             const vx_framed_property *properties, const uint8_t *packets) {
    const uint32_t next = description->revision + 1;
    const size_t comparable = note_shape(description, actor, properties, next);
    vx_array_reserve(&description->properties, actor->property_count);
    description->properties.count = actor->property_count;
    size_t at = 0;
    for (size_t i = 0, old_at = 0; i < actor->property_count; at += properties[i++].size) {
        vx_described_property *kept = &description->properties.items[i];
        const size_t old_size = i < comparable ? kept->packet.size : 0;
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

void vx_description_send(const vx_description *description, bool to_owner, vx_link *link,
                         uint32_t *known) {
    /* A client that is behind gets only the latest values, once it has caught up. */
    if (*known == description->revision || vx_link_queued(link) > VX_SEND_WINDOW)
        return;
    const bool reshaped =
        (to_owner ? description->reshaped_for_owner_in : description->reshaped_in) > *known;
    if (*known && reshaped)
        vx_write_property(vx_link_outbox(link, VX_CHANNEL_MAIN),
                          &(vx_property_packet){.actor = description->enter.id});
    const uint8_t *packet = description->packets.data;
    VX_EACH (property, &description->properties) {
        if ((reshaped || property->changed_in > *known) &&
            (to_owner || !property->packet.owner_only))
            vx_write_raw(vx_link_outbox(link, VX_CHANNEL_MAIN), packet, property->packet.size);
        packet += property->packet.size;
    }
    *known = description->revision;
}

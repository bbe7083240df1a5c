#include "server/replication/capture.h"

#include "core/text.h"
#include "world/animation/animator.h"
#include "world/components/body.h"

enum {
    DESCRIPTIONS_PER_STEP = 512, /* and one for each viewer. Players are described beyond that */
    /* Viewers look at others' properties no more often than this. */
    STEPS_PER_DESCRIPTION = 8,
};

/* Those that are `owner_only`, or else those for everybody. Returns whether it has the former. */
static bool describe_component(vx_capture *capture, const vx_actor *actor,
                               const vx_component_type *type, const void *data, bool owner_only,
                               vx_world_frame *frame) {
    vx_property_packet packet;
    packet.actor = 0;
    bool has_owner_only = false;
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        const bool for_owner = property->flags & VX_OWNER_ONLY;
        has_owner_only |= for_owner;
        if (for_owner != owner_only || !(property->flags & (VX_REPLICATED | VX_OWNER_ONLY)))
            continue;
        if (!packet.actor)
            vx_text_copy(packet.component, sizeof packet.component, type->id.text);
        packet.actor = actor->id;
        vx_text_copy(packet.name, sizeof packet.name, property->name);
        const vx_value value = vx_property_get(property, data);
        capture->value.size = 0;
        vx_write_value(&capture->value, &value);
        packet.value = vx_writer_bytes(&capture->value);
        const size_t start = frame->property_packets.size;
        vx_write_property(&frame->property_packets, &packet);
        vx_array_push(&frame->properties,
                      (vx_framed_property){(uintptr_t)property,
                                           (uint32_t)(frame->property_packets.size - start),
                                           owner_only});
    }
    return has_owner_only;
}

static bool describe_components(vx_capture *capture, const vx_level *level, const vx_actor *actor,
                                bool owner_only, vx_world_frame *frame) {
    bool has_owner_only = false;
    VX_EACH (type, &level->factory->component_types) {
        const void *data = vx_component_get(level, actor, (*type)->kind);
        if (data)
            has_owner_only |= describe_component(capture, actor, *type, data, owner_only, frame);
    }
    return has_owner_only;
}

static void describe(vx_capture *capture, const vx_level *level, const vx_actor *actor,
                     vx_world_frame *frame) {
    const size_t first = frame->properties.count;
    if (describe_components(capture, level, actor, false, frame) && actor->possessed)
        describe_components(capture, level, actor, true, frame);
    const vx_body *body = vx_body_of(level, actor);
    vx_framed_actor described = {actor->slot, (uint32_t)(frame->properties.count - first),
                                 .enter = {.id = actor->id,
                                           .width = body ? body->physique.width : 0,
                                           .height = body ? body->physique.height : 0}};
    vx_text_copy(described.enter.class_id, sizeof described.enter.class_id, actor->type->id.text);
    vx_text_copy(described.enter.name, sizeof described.enter.name, actor->name);
    described.hidden = actor->hidden;
    vx_array_push(&frame->actors, described);
    capture->by_slot.items[actor->slot] =
        (vx_captured){actor->life, actor->revision, (uint32_t)level->tick, false};
}

static void take_pose(const vx_actor *actor, vx_framed_pose *pose) {
    pose->slot = actor->slot;
    pose->position = actor->motion.position;
    pose->look = actor->look;
    pose->stance = actor->motion.up | (actor->motion.grounded ? VX_STANCE_GROUNDED : 0);
}

static void list_changed(vx_capture *capture, const vx_level *level, size_t slots) {
    while (capture->by_slot.count < slots)
        vx_array_push(&capture->by_slot, (vx_captured){0});
    vx_array_reserve(&capture->changed, slots);
    size_t count = 0;
    for (uint32_t slot = 0; slot < slots; slot++) {
        capture->changed.items[count] = slot;
        count +=
            vx_level_changed_since(level, slot, capture->tick) | capture->by_slot.items[slot].waits;
    }
    capture->changed.count = count;
}

static void take_animation(const vx_level *level, uint32_t slot, vx_world_frame *frame) {
    const vx_animator *animator = vx_animator_of(level, vx_level_actor_in(level, slot));
    vx_array_push(
        &frame->animations,
        (vx_framed_animation){slot, animator ? animator->runner.playback : (vx_playback){0}});
}

static void take_animations(vx_capture *capture, const vx_level *level, vx_world_frame *frame) {
    size_t count = 0;
    for (uint32_t slot = 0; slot < frame->slots; slot++) {
        capture->changed.items[count] = slot;
        count += vx_level_animated_since(level, slot, capture->tick) &
                 (capture->by_slot.items[slot].life != 0);
    }
    for (size_t i = 0; i < count; i++)
        take_animation(level, capture->changed.items[i], frame);
    VX_EACH (described, &frame->actors)
        take_animation(level, described->slot, frame);
}

/* Keeps in the list those that the frames have described. */
static void describe_changed(vx_capture *capture, const vx_level *level,
                             const vx_viewer_map *viewer_map, size_t left, vx_world_frame *frame) {
    const size_t first_slot = capture->first_slot;
    size_t kept = 0;
    capture->first_slot = 0;
    VX_EACH (slot, &capture->changed) {
        const vx_actor *actor = vx_level_actor_in(level, *slot);
        vx_captured *captured = &capture->by_slot.items[*slot];
        const bool present = actor->id && actor->listed;
        if (captured->life && (!present || captured->life != actor->life)) {
            vx_array_push(&frame->gone, *slot);
            captured->life = 0;
        }
        captured->waits = present && (!captured->life || captured->revision != actor->revision);
        if (captured->waits && actor->possessed) {
            describe(capture, level, actor, frame);
        } else if (captured->waits && left && *slot >= first_slot &&
                   (!captured->life ||
                    (uint32_t)level->tick - captured->described_at >= STEPS_PER_DESCRIPTION) &&
                   vx_viewer_map_at(viewer_map, actor->motion.position.chunk)) {
            describe(capture, level, actor, frame);
            capture->first_slot = --left ? 0 : *slot + 1;
        }
        capture->changed.items[kept] = *slot;
        kept += captured->life != 0;
    }
    capture->changed.count = kept;
}

void vx_capture_take(vx_capture *capture, const vx_level *level, const vx_viewer_map *viewer_map,
                     size_t viewers, vx_world_frame *frame) {
    frame->tick = level->tick;
    frame->slots = vx_level_slots(level);
    list_changed(capture, level, frame->slots);
    describe_changed(capture, level, viewer_map, DESCRIPTIONS_PER_STEP + viewers, frame);
    vx_array_reserve(&frame->poses, capture->changed.count);
    frame->poses.count = capture->changed.count;
    for (size_t i = 0; i < frame->poses.count; i++)
        take_pose(vx_level_actor_in(level, capture->changed.items[i]), &frame->poses.items[i]);
    take_animations(capture, level, frame);
    capture->tick = level->tick;
}

void vx_capture_free(vx_capture *capture) {
    vx_array_free(&capture->by_slot);
    vx_array_free(&capture->changed);
    vx_writer_free(&capture->value);
}

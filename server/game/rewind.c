#include "server/game/rewind.h"

static vx_past_place place_of(const vx_actor *actor) {
    return (vx_past_place){actor->motion.position, actor->life, actor->warps, actor->motion.up};
}

void vx_rewind_record(vx_rewind *rewind, const vx_level *level) {
    __auto_type frame = &rewind->frames[level->tick % VX_COUNT(rewind->frames)];
    const size_t slots = vx_level_slots(level);
    while (frame->by_slot.count < slots)
        vx_array_push(&frame->by_slot, (vx_past_place){0});
    /* The frame still holds the others' places. */
    for (size_t slot = 0; slot < slots; slot++)
        if (vx_level_changed_since(level, slot, frame->tick))
            frame->by_slot.items[slot] = place_of(vx_level_actor_in(level, slot));
    frame->tick = level->tick;
}

vx_motion vx_rewind_motion(const vx_rewind *rewind, const vx_level *level, const vx_actor *actor,
                           uint64_t tick) {
    vx_motion motion = actor->motion;
    uint64_t oldest = level->tick - VX_MIN(level->tick, VX_MAX_INPUT_LAG);
    for (tick = VX_MAX(tick, oldest); tick < level->tick; tick++) {
        __auto_type frame = &rewind->frames[tick % VX_COUNT(rewind->frames)];
        if (frame->tick != tick || actor->slot >= frame->by_slot.count)
            continue;
        const vx_past_place *place = &frame->by_slot.items[actor->slot];
        if (place->life == place_of(actor).life && place->warps == actor->warps) {
            motion.position = place->position;
            motion.up = place->up;
            break;
        }
    }
    return motion;
}

void vx_rewind_free(vx_rewind *rewind) {
    for (size_t i = 0; i < VX_COUNT(rewind->frames); i++)
        vx_array_free(&rewind->frames[i].by_slot);
}

#include "world/level/save_schedule.h"

#include "core/random.h"

enum { SPARE_PLACES = 32 }; /* in a step: enough for a usual region */

uint64_t vx_save_schedule_add(vx_save_schedule *schedule, vx_actor_id id, vx_ivec3 chunk,
                              uint64_t tick, size_t actors) {
    const size_t most = SPARE_PLACES + (actors + actors / 8) / VX_MOVEMENT_STEPS;
    const vx_key region = vx_key_ivec3(vx_region_of_chunk(chunk));
    size_t turn = vx_mix64(vx_mix64(region.low) + region.high) % VX_MOVEMENT_STEPS;
    for (int tried = 0; tried < VX_MOVEMENT_STEPS && schedule->turns[turn].count >= most; tried++)
        turn = (turn + 1) % VX_MOVEMENT_STEPS;
    vx_array_push(&schedule->turns[turn], id);
    return tick + 1 + (turn - tick - 1) % VX_MOVEMENT_STEPS;
}

const vx_actor_ids *vx_save_schedule_take(vx_save_schedule *schedule, uint64_t tick) {
    vx_actor_ids *turn = &schedule->turns[tick % VX_MOVEMENT_STEPS];
    const vx_actor_ids emptied = {schedule->taken.items, 0, schedule->taken.capacity};
    schedule->taken = *turn;
    *turn = emptied;
    return &schedule->taken;
}

void vx_save_schedule_free(vx_save_schedule *schedule) {
    for (size_t turn = 0; turn < VX_MOVEMENT_STEPS; turn++)
        vx_array_free(&schedule->turns[turn]);
    vx_array_free(&schedule->taken);
}

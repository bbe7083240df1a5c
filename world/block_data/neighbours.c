#include "world/block_data/neighbours.h"

static vx_key key_of(vx_notice notice) {
    vx_key key = vx_key_ivec3(notice.at);
    key.high |= (uint64_t)notice.side << 32;
    return key;
}

static void add(vx_neighbours *neighbours, vx_notice notice) {
    if (vx_map_get(&neighbours->waiting, key_of(notice)))
        return;
    if (neighbours->waiting.count == VX_MAX_WAITING_NOTICES) {
        neighbours->dropped++;
        return;
    }
    vx_map_put(&neighbours->waiting, key_of(notice), neighbours);
    vx_array_push(&neighbours->queue, notice);
}

void vx_neighbours_follow(vx_neighbours *neighbours, const vx_world *world) {
    VX_EACH (change, &world->changes)
        for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
            const vx_ivec3 at = vx_i3_sub(change->at, vx_side_normal(side));
            vx_block block;
            if (vx_world_block(world, at, &block) && vx_type_set_has(&neighbours->types, block))
                add(neighbours, (vx_notice){at, side});
        }
}

const vx_notice *vx_neighbours_peek(const vx_neighbours *neighbours) {
    return neighbours->waiting.count ? &neighbours->queue.items[neighbours->first] : NULL;
}

void vx_neighbours_pop(vx_neighbours *neighbours) {
    vx_notice *queue = neighbours->queue.items;
    vx_map_remove(&neighbours->waiting, key_of(queue[neighbours->first++]));
    const size_t left = neighbours->waiting.count;
    if (left > neighbours->first)
        return;
    memmove(queue, queue + neighbours->first, left * sizeof *queue);
    neighbours->queue.count = left;
    neighbours->first = 0;
}

void vx_neighbours_free(vx_neighbours *neighbours) {
    vx_array_free(&neighbours->queue);
    vx_map_free(&neighbours->waiting);
}

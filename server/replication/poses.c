#include "server/replication/poses.h"

#include "world/animation/animator.h"

enum {
    LONGEST_MOVE = INT16_MAX / VX_POSE_FRAMES, /* in one step: 4 m */
    FORGOTTEN_AFTER_STEPS = 128,
    AHEAD = 8,
};

/* Aligned to a cache line, so that no actor's entry spans two. */
static void *regrow(void *old, size_t old_count, size_t count, size_t size) {
    char *grown = aligned_alloc(VX_CACHE_LINE, count * size);
    VX_ASSERT(grown);
    if (old_count)
        memcpy(grown, old, old_count * size);
    memset(grown + old_count * size, 0, (count - old_count) * size);
    free(old);
    return grown;
}

static void make_room(vx_poses *poses, size_t slots) {
    if (slots <= poses->slots)
        return;
    slots = (slots + slots / 4 + VX_CACHE_LINE) / VX_CACHE_LINE * VX_CACHE_LINE;
    poses->now = regrow(poses->now, poses->slots, slots, sizeof *poses->now);
    poses->watches = regrow(poses->watches, poses->slots, slots, sizeof *poses->watches);
    for (size_t i = 0; i < VX_POSE_FRAMES; i++)
        poses->past[i] = regrow(poses->past[i], poses->slots, slots, sizeof(vx_past_pose));
    poses->slots = slots;
}

static uint16_t aged(uint16_t steps, bool renewed) {
    return renewed ? 0 : steps + (steps < VX_LONG_AGO);
}

static void take_one(vx_poses *poses, const vx_level *level, const vx_actor *actor) {
    const int dropped_bits = __builtin_ctz(VX_UNITS_PER_BLOCK / VX_POSE_UNITS_PER_METRE);
    vx_watched_actor *watched = &poses->now[actor->slot];
    vx_past_pose *past = &poses->past[level->tick % VX_POSE_FRAMES][actor->slot];
    vx_pose *pose = &watched->pose;
    bool moved = false, broken = watched->life != actor->life;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const int64_t units = vx_pos_units(actor->motion.position, axis);
        const int64_t position = (units + (1 << (dropped_bits - 1))) >> dropped_bits;
        moved |= position != pose->position[axis];
        broken |= llabs(position - pose->position[axis]) > LONGEST_MOVE;
        pose->position[axis] = position;
        past->position[axis] = (uint16_t)position;
    }
    const vx_direction look = vx_direction_of(actor->look);
    const uint8_t stance = actor->motion.up | (actor->motion.grounded ? VX_STANCE_GROUNDED : 0);
    moved |= (look.v[0] != pose->look.v[0]) | (look.v[1] != pose->look.v[1]) |
             (look.v[2] != pose->look.v[2]) | (stance != pose->stance);
    pose->look = past->look = look;
    pose->stance = past->stance = stance;

    static const vx_playback none;
    const vx_animator *animator = vx_animator_of(level, actor);
    const vx_playback *playback = animator ? &animator->runner.playback : &none;
    watched->animated =
        aged(watched->animated, memcmp(playback, &pose->animation, sizeof *playback) != 0);
    pose->animation = *playback;
    watched->moved = aged(watched->moved, moved);
    watched->unbroken = aged(watched->unbroken, broken);
    watched->life = actor->life;
    watched->revision = actor->revision;
}

static void prefetch_ahead(const vx_poses *poses, const vx_level *level, size_t slot) {
    if (slot + AHEAD >= poses->slots || !poses->watches[slot + AHEAD].actor.actor)
        return;
    slot += AHEAD;
    const vx_component_store *store = &level->stores[VX_ANIMATOR];
    const uint32_t place = slot < store->by_slot.count ? store->by_slot.items[slot] : 0;
    vx_actor_prefetch(poses->watches[slot].actor.actor);
    vx_prefetch(&poses->now[slot]);
    if (place) {
        const vx_animator *animator = vx_component_data(store, place - 1);
        vx_prefetch_range(&animator->runner.playback, sizeof(vx_playback));
    }
}

void vx_poses_take(vx_poses *poses, const vx_level *level) {
    make_room(poses, vx_level_slots(level));
    for (size_t slot = 0; slot < poses->slots; slot++) {
        prefetch_ahead(poses, level, slot);
        vx_watch *watch = &poses->watches[slot];
        if (!watch->actor.actor)
            continue;
        const vx_actor *actor = vx_actor_deref(watch->actor);
        if (actor && (uint32_t)level->tick - watch->looked_at < FORGOTTEN_AFTER_STEPS) {
            take_one(poses, level, actor);
        } else {
            watch->actor = (vx_actor_ref){0};
            poses->now[slot].life = 0;
        }
    }
}

void vx_poses_watch(vx_poses *poses, const vx_level *level, vx_actor *actor) {
    make_room(poses, vx_level_slots(level));
    poses->watches[actor->slot].looked_at = (uint32_t)level->tick;
    if (poses->now[actor->slot].life == actor->life)
        return;
    poses->watches[actor->slot].actor = vx_actor_ref_of(actor);
    take_one(poses, level, actor);
}

void vx_poses_free(vx_poses *poses) {
    free(poses->now);
    free(poses->watches);
    for (size_t i = 0; i < VX_POSE_FRAMES; i++)
        free(poses->past[i]);
}

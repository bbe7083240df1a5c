#include "server/snapshots/actor_table.h"

enum {
    LONGEST_MOVE = INT16_MAX / VX_POSE_FRAMES, /* from one frame to the next: 4 m */
    MIN_PIECE_SLOTS = 2048,
    MAX_PIECES = 32,
};

_Static_assert(sizeof(vx_actor_row) == 64, "one cache line");
_Static_assert(VX_SMALL_MOVE > LONGEST_MOVE * VX_MAX_SHARED_AGE * VX_STEPS_PER_SNAPSHOT,
               "a shared change is a small one");

static void *regrow(void *old, size_t old_count, size_t count, size_t size) {
    void *grown = vx_alloc_aligned(count, size, _Alignof(vx_actor_row));
    if (old_count)
        memcpy(grown, old, old_count * size);
    free(old);
    return grown;
}

static void make_room(vx_actor_table *table, size_t slots) {
    if (slots <= table->slots)
        return;
    const size_t old = table->slots;
    table->slots = slots = slots + slots / 4;
    table->actors = regrow(table->actors, old, slots, sizeof *table->actors);
    table->animations = regrow(table->animations, old, slots, sizeof *table->animations);
    table->descriptions = regrow(table->descriptions, old, slots, sizeof *table->descriptions);
    table->places = regrow(table->places, old, slots, sizeof *table->places);
    for (size_t slot = old; slot < slots; slot++)
        table->places[slot].slot = UINT32_MAX;
    for (size_t i = 0; i < VX_POSE_FRAMES; i++)
        table->past[i] = regrow(table->past[i], old, slots, sizeof(vx_past_pose));
}

static void take_gone_and_described(vx_actor_table *table, const vx_world_frame *frame) {
    VX_EACH (slot, &frame->gone) {
        table->actors[*slot].life = 0;
        table->descriptions[*slot].enter.id = 0;
        table->present--;
        table->places[*slot].slot = UINT32_MAX;
    }
    size_t property = 0, byte = 0;
    VX_EACH (described, &frame->actors) {
        vx_actor_row *actor = &table->actors[described->slot];
        vx_description *description = &table->descriptions[described->slot];
        /* A new life takes it out of every view. */
        const bool vanishes = described->hidden && !description->hidden;
        byte += vx_description_update(description, described, frame->properties.items + property,
                                      frame->property_packets.data + byte);
        property += described->property_count;
        if (!actor->life || vanishes) {
            const uint16_t life = actor->lives % UINT16_MAX + 1;
            table->present += !actor->life;
            /* Its first pose is then far away, which breaks its history. */
            *actor = (vx_actor_row){.life = life, .lives = life, .position = {INT64_MAX / 2}};
        }
        actor->revision = description->revision;
    }
}

/* Writing an age for all actors pays if viewers would write it at least as often. */
vx_shared_ages vx_choose_shared_ages(vx_age_counts wanted, size_t actors) {
    vx_shared_ages chosen;
    wanted.of[0] = (uint32_t)(actors / 2);
    for (size_t i = 0; i < VX_SHARED_AGES; i++) {
        unsigned best = 0;
        for (unsigned age = 1; age <= VX_MAX_SHARED_AGE; age++)
            best = wanted.of[age] > wanted.of[best] ? age : best;
        chosen.ages[i] = (uint8_t)best;
        if (best)
            wanted.of[best] = 0;
    }
    return chosen;
}

static void take_pose(vx_actor_table *table, const vx_framed_pose *pose, vx_past_pose *now) {
    vx_actor_row *actor = &table->actors[pose->slot];
    int64_t position[3];
    vx_pose_place(pose->position, position);
    uint64_t changed_bits = 0;
    bool broken = false;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        changed_bits |= (uint64_t)(position[axis] ^ actor->position[axis]);
        broken |= llabs(position[axis] - actor->position[axis]) > LONGEST_MOVE;
        actor->position[axis] = position[axis];
        now->position[axis] = (uint16_t)position[axis];
    }
    table->places[pose->slot] = (vx_filed_actor){vx_pose_metres(position), pose->slot};
    const vx_direction look = vx_direction_of(pose->look);
    for (int axis = 0; axis < 3; axis++) {
        changed_bits |= look.v[axis] != now->attitude.look.v[axis];
        now->attitude.look.v[axis] = look.v[axis];
    }
    changed_bits |= pose->stance != now->attitude.stance;
    now->attitude.stance = pose->stance;
    actor->moved = changed_bits ? 0 : actor->moved;
    actor->unbroken = broken ? 0 : actor->unbroken;
}

static void take_animation(vx_actor_table *table, const vx_framed_animation *framed) {
    vx_actor_animation *animation = &table->animations[framed->slot];
    if (memcmp(&framed->playback, &animation->playback, sizeof framed->playback) == 0)
        return;
    animation->playback = framed->playback;
    vx_put_animation(animation->bytes, &framed->playback);
    table->actors[framed->slot].animated = 0;
}

static void share_changes(const vx_actor_table *table, uint32_t slot, const vx_past_pose *now) {
    vx_actor_row *actor = &table->actors[slot];
    for (size_t i = 0; i < VX_SHARED_AGES && table->shared_ages[i]; i++) {
        const unsigned steps = table->shared_ages[i] * VX_STEPS_PER_SNAPSHOT;
        uint8_t change[VX_MAX_CHANGE_BYTES];
        uint8_t *end = change + 1;
        change[0] = 0;
        if (actor->moved < steps && steps <= actor->unbroken)
            end = vx_put_change_since(change, now, vx_actor_table_recall(table, slot, steps));
        actor->change_sizes[i] = (uint8_t)(end - change);
        memcpy(actor->changes[i], change, sizeof actor->changes[i]);
    }
}

static const vx_framed_pose *first_pose_from(const vx_world_frame *frame, size_t slot) {
    size_t low = 0, high = frame->poses.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (frame->poses.items[middle].slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return frame->poses.items + low;
}

static uint16_t aged(unsigned steps, unsigned elapsed) {
    return (uint16_t)VX_MIN(steps + elapsed, VX_LONG_AGO);
}

static void update_piece(void *user, size_t piece) {
    vx_actor_table *table = user;
    const vx_world_frame *frame = table->frame;
    const size_t first = piece * table->piece_slots;
    const size_t end = VX_MIN(first + table->piece_slots, frame->slots);
    const vx_framed_pose *pose = first_pose_from(frame, first);
    const vx_framed_pose *const poses_end = first_pose_from(frame, end);
    vx_past_pose *now = table->past[table->tick % VX_POSE_FRAMES];
    const unsigned elapsed = table->elapsed;
    memmove(now + first, table->previous + first, (end - first) * sizeof *now);
    for (uint32_t slot = (uint32_t)first; slot < end; slot++) {
        vx_actor_row *actor = &table->actors[slot];
        if (!actor->life)
            continue;
        actor->moved = aged(actor->moved, elapsed);
        actor->animated = aged(actor->animated, elapsed);
        actor->unbroken = aged(actor->unbroken, elapsed);
        if (pose < poses_end && pose->slot == slot)
            take_pose(table, pose++, &now[slot]);
        share_changes(table, slot, &now[slot]);
    }
}

void vx_actor_table_update(vx_actor_table *table, const vx_world_frame *frame,
                           vx_shared_ages shared, vx_team *team) {
    make_room(table, frame->slots);
    table->frame = frame;
    table->previous = table->past[table->tick % VX_POSE_FRAMES];
    table->elapsed = (uint16_t)VX_MIN(frame->tick - table->tick, VX_LONG_AGO);
    table->tick = frame->tick;
    take_gone_and_described(table, frame);
    memcpy(table->shared_ages, shared.ages, sizeof shared.ages);
    table->piece_slots = VX_MAX(frame->slots / MAX_PIECES + 1, MIN_PIECE_SLOTS);
    const size_t pieces = (frame->slots + table->piece_slots - 1) / table->piece_slots;
    vx_team_run(team, pieces, update_piece, table);
    VX_EACH (animation, &frame->animations)
        take_animation(table, animation);
    vx_cells_sort(&table->cells, table->places, frame->slots);
}

void vx_actor_table_free(vx_actor_table *table) {
    for (size_t slot = 0; slot < table->slots; slot++)
        vx_description_free(&table->descriptions[slot]);
    free(table->descriptions);
    free(table->actors);
    free(table->animations);
    for (size_t i = 0; i < VX_POSE_FRAMES; i++)
        free(table->past[i]);
    free(table->places);
    vx_cells_free(&table->cells);
}

#include "proto/snapshot.h"

/* The bits of an entry's mask, in the order of what follows it. */
enum {
    PART_X = 1 << 0, /* y and z are the next two */
    PART_LOOK = 1 << 3,
    PART_STANCE = 1 << 4,
    PART_AGE = 1 << 5,
    /* Every bit from here up stands for one blob, so that older clients can skip it. */
    FIRST_BLOB_PART = 6,
    PART_ANIMATION = 1 << 6,
};

static const int64_t max_coordinate = (int64_t)VX_POSE_UNITS_PER_METRE << 30;
static const vx_pose zero_pose;

static bool same_look(const vx_pose *a, const vx_pose *b) {
    return memcmp(a->look.v, b->look.v, sizeof a->look.v) == 0;
}

static uint32_t differing_parts(const vx_pose *a, const vx_pose *b) {
    uint32_t parts = (same_look(a, b) ? 0 : PART_LOOK) | (a->stance == b->stance ? 0 : PART_STANCE);
    for (int axis = 0; axis < 3; axis++)
        parts |= (uint32_t)(a->position[axis] != b->position[axis]) << axis;
    if (memcmp(&a->animation, &b->animation, sizeof a->animation) != 0)
        parts |= PART_ANIMATION;
    return parts;
}

bool vx_pose_equal(const vx_pose *a, const vx_pose *b) {
    return differing_parts(a, b) == 0;
}

void vx_write_snapshot_entry(vx_writer *writer, uint32_t handle, const vx_pose *pose,
                             const vx_pose *baseline, uint8_t age, uint8_t *last_age) {
    if (!baseline)
        baseline = &zero_pose;
    uint32_t parts = differing_parts(pose, baseline) | (age == *last_age ? 0 : PART_AGE);
    vx_write_varint(writer, handle);
    vx_write_varint(writer, parts);
    for (int axis = 0; axis < 3; axis++)
        if (parts & PART_X << axis)
            vx_write_svarint(writer, pose->position[axis] - baseline->position[axis]);
    if (parts & PART_LOOK)
        vx_write_raw(writer, pose->look.v, sizeof pose->look.v);
    if (parts & PART_STANCE)
        vx_write_u8(writer, pose->stance);
    if (parts & PART_AGE)
        vx_write_u8(writer, age);
    if (parts & PART_ANIMATION) {
        size_t begun = vx_write_begin_blob(writer);
        vx_write_playback(writer, &pose->animation);
        vx_write_end_blob(writer, begun);
    }
    *last_age = age;
}

static void read_animation(vx_reader *reader, vx_playback *animation) {
    vx_reader blob = vx_reader_of(vx_read_blob(reader, SIZE_MAX));
    vx_read_playback(&blob, animation);
    if (blob.failure)
        vx_reader_reject(reader, "the animation is malformed");
}

void vx_read_snapshot_entry(vx_reader *reader, vx_snapshot_entry *entry) {
    entry->handle = (uint32_t)vx_read_varint(reader, VX_MAX_HANDLES - 1);
    uint32_t parts = entry->parts = (uint32_t)vx_read_varint(reader, UINT32_MAX);
    vx_pose *change = &entry->change;
    for (int axis = 0; axis < 3; axis++)
        change->position[axis] = parts & PART_X << axis ? vx_read_svarint(reader) : 0;
    for (int axis = 0; axis < 3 && parts & PART_LOOK; axis++)
        change->look.v[axis] = (int8_t)vx_read_u8(reader);
    if (parts & PART_STANCE)
        change->stance = vx_read_u8(reader);
    if (parts & PART_AGE)
        entry->age = vx_read_u8(reader);
    if (entry->age > VX_MAX_BASELINE_AGE)
        vx_reader_reject(reader, "the baseline is too old");
    if (parts & PART_ANIMATION)
        read_animation(reader, &change->animation);
    for (uint32_t later = (parts & ~(uint32_t)PART_ANIMATION) >> FIRST_BLOB_PART; later;
         later &= later - 1)
        vx_read_blob(reader, SIZE_MAX);
}

bool vx_snapshot_entry_apply(const vx_snapshot_entry *entry, const vx_pose *baseline,
                             vx_pose *pose) {
    vx_pose result = baseline ? *baseline : zero_pose;
    for (int axis = 0; axis < 3; axis++) {
        int64_t *coordinate = &result.position[axis];
        if (__builtin_add_overflow(*coordinate, entry->change.position[axis], coordinate) ||
            *coordinate < -max_coordinate || *coordinate > max_coordinate)
            return false;
    }
    if (entry->parts & PART_LOOK)
        result.look = entry->change.look;
    if (entry->parts & PART_STANCE)
        result.stance = entry->change.stance;
    if (entry->parts & PART_ANIMATION)
        result.animation = entry->change.animation;
    *pose = result;
    return (result.stance & VX_STANCE_UP) < 6;
}

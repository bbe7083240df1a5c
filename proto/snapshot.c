#include "proto/snapshot.h"

static const int64_t max_coordinate = (int64_t)VX_POSE_UNITS_PER_METRE << 30;
static const vx_pose zero_pose;

uint8_t *vx_put_animation(uint8_t *out, const vx_playback *animation) {
    /* It never has to grow, though a varint asks for room that it does not use. */
    uint8_t room[VX_MAX_PLAYBACK_BYTES + VX_MAX_VARINT_SIZE];
    vx_writer playback = {room, 0, sizeof room};
    vx_write_playback(&playback, animation);
    *out = (uint8_t)playback.size;
    memcpy(out + 1, room, playback.size);
    return out + 1 + playback.size;
}

void vx_write_snapshot_entry(vx_writer *writer, uint32_t handle, const vx_pose *pose,
                             const vx_pose *baseline, bool with_animation, uint8_t age,
                             uint8_t *last_age) {
    if (!baseline)
        baseline = &zero_pose;
    int64_t moved[3];
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = pose->position[axis] - baseline->position[axis];
    uint8_t *mask = vx_put_varint(vx_write_space(writer, 2 * VX_MAX_ENTRY_BYTES), handle);
    uint8_t *out = vx_put_change(mask, moved, (vx_attitude){pose->look, pose->stance},
                                 (vx_attitude){baseline->look, baseline->stance});
    out = vx_put_age(out, mask, age, last_age);
    if (with_animation) {
        *mask |= VX_PART_ANIMATION;
        out = vx_put_animation(out, &pose->animation);
    }
    writer->size = (size_t)(out - writer->data);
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
        change->position[axis] = parts & VX_PART_X << axis ? vx_read_svarint(reader) : 0;
    for (int axis = 0; axis < 3 && parts & VX_PART_LOOK; axis++)
        change->look.v[axis] = (int8_t)vx_read_u8(reader);
    if (parts & VX_PART_STANCE)
        change->stance = vx_read_u8(reader);
    if (parts & VX_PART_AGE)
        entry->age = vx_read_u8(reader);
    if (entry->age > VX_MAX_BASELINE_AGE)
        vx_reader_reject(reader, "the baseline is too old");
    if (parts & VX_PART_ANIMATION)
        read_animation(reader, &change->animation);
    for (uint32_t later = (parts & ~(uint32_t)VX_PART_ANIMATION) >> VX_FIRST_BLOB_PART; later;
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
    if (entry->parts & VX_PART_LOOK)
        result.look = entry->change.look;
    if (entry->parts & VX_PART_STANCE)
        result.stance = entry->change.stance;
    if (entry->parts & VX_PART_ANIMATION)
        result.animation = entry->change.animation;
    *pose = result;
    return (result.stance & VX_STANCE_UP) < 6;
}

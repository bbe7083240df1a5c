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

void vx_write_snapshot_entry(vx_writer *writer, uint32_t handle, const vx_pose *pose,
                             const vx_pose *baseline, bool with_animation, uint8_t age,
                             uint8_t *last_age) {
    if (!baseline)
        baseline = &zero_pose;
    /* Each part is written, and kept only if it differs: which do is too hard to predict. */
    uint8_t *mask = vx_put_varint(vx_write_space(writer, 5 * VX_MAX_VARINT_SIZE), handle);
    uint8_t *out = mask + 1;
    unsigned parts = with_animation ? PART_ANIMATION : 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t change = vx_zigzag(pose->position[axis] - baseline->position[axis]);
        parts |= (unsigned)(change != 0) << axis;
        if (change >= 1 << 14) {
            out = vx_put_varint(out, change);
            continue;
        }
        out[0] = (uint8_t)((change & 0x7f) | (uint64_t)(change > 0x7f) << 7);
        out[1] = (uint8_t)(change >> 7);
        out += (change != 0) + (change > 0x7f);
    }
    const int8_t *look = pose->look.v, *old_look = baseline->look.v;
    const bool turned =
        (look[0] != old_look[0]) | (look[1] != old_look[1]) | (look[2] != old_look[2]);
    const bool shifted = pose->stance != baseline->stance, aged = age != *last_age;
    memcpy(out, look, sizeof pose->look.v);
    out += turned * sizeof pose->look.v;
    *out = pose->stance;
    out += shifted;
    *out = *last_age = age;
    out += aged;
    *mask = (uint8_t)(parts | turned * PART_LOOK | shifted * PART_STANCE | aged * PART_AGE);
    writer->size = (size_t)(out - writer->data);
    if (with_animation) {
        size_t begun = vx_write_begin_blob(writer);
        vx_write_playback(writer, &pose->animation);
        vx_write_end_blob(writer, begun);
    }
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

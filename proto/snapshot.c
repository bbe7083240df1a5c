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

/* A point of an octahedron, whose lower half is folded out beside the upper. */
enum { LOOK_RADIUS = 7, LOOK_SCALE = 127 / LOOK_RADIUS };

static void fold(int *x, int *y) {
    const int across = LOOK_RADIUS - abs(*y), along = LOOK_RADIUS - abs(*x);
    *x = *x < 0 ? -across : across;
    *y = *y < 0 ? -along : along;
}

static uint8_t coarse_look(vx_direction look) {
    const int length = abs(look.v[0]) + abs(look.v[1]) + abs(look.v[2]);
    const float scale = (float)LOOK_RADIUS / (float)VX_MAX(length, 1), half = LOOK_RADIUS + 0.5f;
    int x = (int)(look.v[0] * scale + half) - LOOK_RADIUS;
    int y = (int)(look.v[1] * scale + half) - LOOK_RADIUS;
    if (look.v[2] < 0)
        fold(&x, &y);
    return (uint8_t)((x + LOOK_RADIUS) | (y + LOOK_RADIUS) << 4);
}

static void read_coarse_look(vx_reader *reader, vx_direction *look) {
    const int bits = vx_read_u8(reader);
    int x = (bits & 15) - LOOK_RADIUS, y = (bits >> 4) - LOOK_RADIUS;
    const int z = LOOK_RADIUS - abs(x) - abs(y);
    if (x > LOOK_RADIUS || y > LOOK_RADIUS)
        vx_reader_reject(reader, "the look is no direction");
    if (z < 0)
        fold(&x, &y);
    *look = (vx_direction){
        {(int8_t)(x * LOOK_SCALE), (int8_t)(y * LOOK_SCALE), (int8_t)(z * LOOK_SCALE)}};
}

uint8_t *vx_put_coarse_change(uint8_t *mask, uint32_t handle, uint32_t *last_handle,
                              const int64_t moved[3], vx_attitude now, vx_attitude baseline) {
    uint8_t *out = mask + 1;
    *mask = handle == *last_handle + 1 ? 0 : VX_PART_HANDLE;
    if (*mask)
        out = vx_put_varint(out, handle);
    *last_handle = handle;
    for (int axis = 0; axis < 3; axis++)
        if (moved[axis]) {
            *mask |= VX_PART_X << axis;
            out = vx_put_varint(out, vx_zigzag(moved[axis]));
        }
    const uint8_t look = coarse_look(now.look);
    /* No coarse look stands for zero, as in the baseline of age 0. */
    const int8_t *was = baseline.look.v;
    if (look != coarse_look(baseline.look) || !(was[0] | was[1] | was[2])) {
        *mask |= VX_PART_LOOK;
        *out++ = look;
    }
    if (now.stance != baseline.stance) {
        *mask |= VX_PART_STANCE;
        *out++ = now.stance;
    }
    return out;
}

static void read_animation(vx_reader *reader, vx_playback *animation) {
    vx_reader blob = vx_reader_of(vx_read_blob(reader, SIZE_MAX));
    vx_read_playback(&blob, animation);
    if (blob.failure)
        vx_reader_reject(reader, "the animation is malformed");
}

/* Returns the mask. */
static uint32_t read_entry_head(vx_reader *reader, vx_snapshot_entry *entry) {
    if (!entry->coarse) {
        entry->handle = (uint32_t)vx_read_varint(reader, VX_MAX_HANDLES);
        entry->coarse = entry->handle == VX_MAX_HANDLES;
    }
    if (!entry->coarse)
        return (uint32_t)vx_read_varint(reader, UINT32_MAX);
    const uint32_t parts = vx_read_u8(reader);
    entry->handle =
        parts & VX_PART_HANDLE ? (uint32_t)vx_read_varint(reader, UINT32_MAX) : entry->handle + 1;
    if (entry->handle >= VX_MAX_HANDLES)
        vx_reader_reject(reader, "the handle is too large");
    return parts & ~(uint32_t)VX_PART_HANDLE;
}

void vx_read_snapshot_entry(vx_reader *reader, vx_snapshot_entry *entry) {
    const uint32_t parts = entry->parts = read_entry_head(reader, entry);
    vx_pose *change = &entry->change;
    for (int axis = 0; axis < 3; axis++)
        change->position[axis] = parts & VX_PART_X << axis ? vx_read_svarint(reader) : 0;
    if (parts & VX_PART_LOOK && entry->coarse)
        read_coarse_look(reader, &change->look);
    else if (parts & VX_PART_LOOK)
        change->look = vx_read_direction(reader);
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
        const int64_t change = entry->change.position[axis];
        if (change < -2 * max_coordinate || change > 2 * max_coordinate)
            return false;
        *coordinate = entry->coarse ? (vx_coarse_coordinate(*coordinate) + change) * VX_COARSE_UNITS
                                    : *coordinate + change;
        if (*coordinate < -max_coordinate || *coordinate > max_coordinate)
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

#include "world/level/record.h"

void vx_write_motion(vx_writer *writer, const vx_motion *motion) {
    vx_write_ivec3(writer, motion->position.chunk);
    vx_write_ivec3(writer, motion->position.offset);
    vx_write_vec3(writer, motion->velocity);
    vx_write_u8(writer, motion->up);
    vx_write_bool(writer, motion->grounded);
}

vx_motion vx_read_motion(vx_reader *reader) {
    vx_motion motion;
    motion.position.chunk = vx_read_ivec3(reader);
    motion.position.offset = vx_read_ivec3(reader);
    motion.velocity = vx_read_vec3(reader);
    motion.up = vx_read_u8(reader);
    motion.grounded = vx_read_bool(reader);
    if (!vx_pos_valid(motion.position) || motion.up >= VX_SIDE_COUNT)
        vx_reader_reject(reader, "the position is outside the world");
    return motion;
}

#include "world/storage/environment_record.h"

#include "world/blocks/position.h"
#include "world/storage/keys.h"

void vx_environment_record_encode(vx_writer *out, const vx_environment *terrain,
                                  const vx_sky_fade *sky) {
    vx_write_vec3(out, terrain->field);
    vx_write_varint(out, (uint64_t)terrain->max_fall);
    vx_sky_write(out, &terrain->sky);
    vx_sky_write(out, &sky->from);
    vx_sky_write(out, &sky->to);
    vx_write_varint(out, sky->start);
    vx_write_varint(out, sky->length);
}

vx_err vx_environment_record_decode(vx_bytes value, vx_environment *terrain, vx_sky_fade *sky) {
    vx_reader reader = vx_reader_of(value);
    terrain->field = vx_read_vec3(&reader);
    terrain->max_fall = (int)vx_read_varint(&reader, VX_LONGEST_MAX_FALL);
    terrain->sky = vx_sky_read(&reader);
    sky->from = vx_sky_read(&reader);
    sky->to = vx_sky_read(&reader);
    sky->start = vx_read_varint(&reader, VX_MAX_STORED_COUNT);
    sky->length = vx_read_varint(&reader, VX_MAX_SKY_FADE_SECONDS * 1000 / VX_STEP_MS);
    for (int axis = 0; axis < 3; axis++)
        if (fabsf(terrain->field.v[axis]) > VX_MAX_UNIFORM_FIELD)
            vx_reader_reject(&reader, "the field is out of range");
    return vx_reader_check(&reader);
}

/* The fields that the parts of a stored recipe share. Private to the terrain. */
#pragma once

#include "world/terrain/levels.h"

static inline void vx_recipe_require(vx_reader *reader, bool in_range) {
    if (!in_range)
        vx_reader_reject(reader, "a number is out of range");
}

static inline int32_t vx_recipe_read_int(vx_reader *reader, int32_t min, int32_t max) {
    int64_t value = vx_read_svarint(reader);
    vx_recipe_require(reader, value >= min && value <= max);
    return (int32_t)value;
}

static inline size_t vx_recipe_read_count(vx_reader *reader, size_t max) {
    size_t count = vx_read_varint(reader, max);
    return reader->failure ? 0 : count;
}

static inline void vx_recipe_write_levels(vx_writer *writer, const vx_levels *levels) {
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        vx_write_svarint(writer, levels->min[field]);
        vx_write_svarint(writer, levels->max[field]);
    }
}

static inline vx_levels vx_recipe_read_levels(vx_reader *reader) {
    vx_levels levels;
    for (int field = 0; field < VX_NOISE_FIELDS; field++) {
        levels.min[field] =
            (int16_t)vx_recipe_read_int(reader, -VX_LEVEL_LIMIT, VX_LEVEL_LIMIT + 1);
        levels.max[field] =
            (int16_t)vx_recipe_read_int(reader, -VX_LEVEL_LIMIT - 1, VX_LEVEL_LIMIT);
    }
    return levels;
}

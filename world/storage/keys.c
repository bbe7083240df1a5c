#include "world/storage/keys.h"

#include "world/terrain/generator.h"

static vx_store_key extend(vx_store_key key, uint64_t number, size_t size) {
    for (size_t i = size; i-- > 0;)
        key.data[key.size++] = (uint8_t)(number >> 8 * i);
    return key;
}

vx_store_key vx_number_key(uint64_t number) {
    return extend((vx_store_key){0}, number, sizeof number);
}

vx_store_key vx_world_number_key(uint32_t number) {
    return extend((vx_store_key){0}, number, sizeof number);
}

vx_store_key vx_region_key(vx_ivec3 region) {
    vx_store_key key = {0};
    for (int axis = 0; axis < 3; axis++)
        key = extend(key, (uint32_t)region.v[axis] ^ 0x80000000u, sizeof(uint32_t));
    return key;
}

vx_store_key vx_chunk_key(vx_ivec3 chunk) {
    return extend(vx_region_key(vx_region_of_chunk(chunk)), vx_chunk_index(chunk),
                  VX_CHUNK_KEY_SIZE - VX_REGION_KEY_SIZE);
}

vx_store_key vx_actor_key(vx_ivec3 chunk, uint64_t id) {
    return extend(vx_chunk_key(chunk), id, sizeof id);
}

bool vx_key_part(vx_bytes key, size_t from, size_t end, uint64_t *number) {
    *number = 0;
    if (key.size < end)
        return false;
    for (size_t i = from; i < end; i++)
        *number = *number << 8 | key.data[i];
    return true;
}

bool vx_key_region(vx_bytes key, vx_ivec3 *region) {
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t number;
        if (!vx_key_part(key, axis * sizeof(uint32_t), (axis + 1) * sizeof(uint32_t), &number))
            return false;
        region->v[axis] = (int32_t)(number ^ 0x80000000u);
    }
    const int32_t limit = VX_WORLD_LIMIT / VX_CHUNK_SIDE / VX_REGION_SIDE;
    return vx_coordinates_within(*region, -limit, limit);
}

bool vx_key_chunk(vx_bytes key, vx_ivec3 *chunk) {
    vx_ivec3 region;
    uint64_t index;
    if (!vx_key_region(key, &region) ||
        !vx_key_part(key, VX_REGION_KEY_SIZE, VX_CHUNK_KEY_SIZE, &index) ||
        index >= VX_REGION_CHUNKS)
        return false;
    *chunk = vx_chunk_at_index(region, (unsigned)index);
    return true;
}

bool vx_key_actor_id(vx_bytes key, uint64_t *id) {
    return vx_key_part(key, VX_CHUNK_KEY_SIZE, VX_ACTOR_KEY_SIZE, id) && *id > 0 &&
           *id <= VX_MAX_STORED_COUNT;
}

#include "world/storage/place.h"

#include "world/storage/keys.h"
#include "world/storage/record.h"

bool vx_table_is_per_world(vx_table table) {
    return table <= VX_TABLE_JOURNAL || table == VX_TABLE_ACTORS || table == VX_TABLE_AREAS ||
           table == VX_TABLE_BLOCK_DATA || table == VX_TABLE_HISTORY;
}

void vx_stored_key_make(vx_stored_key *stored, uint32_t world, vx_table table, vx_bytes key) {
    VX_ASSERT(key.size <= VX_STORE_MAX_KEY + 1);
    stored->table = world && vx_table_is_per_world(table) ? VX_TABLE_WORLD_DATA : table;
    stored->prefix_size = stored->table == table ? 0 : VX_WORLD_PREFIX_SIZE;
    if (stored->prefix_size) {
        memcpy(stored->data, vx_world_number_key(world).data, VX_WORLD_NUMBER_SIZE);
        stored->data[VX_WORLD_NUMBER_SIZE] = (uint8_t)table;
    }
    if (key.size)
        memcpy(stored->data + stored->prefix_size, key.data, key.size);
    stored->size = stored->prefix_size + key.size;
}

vx_world_key vx_world_key_of(vx_table table, vx_bytes key) {
    uint64_t world;
    if (table != VX_TABLE_WORLD_DATA || key.size <= VX_WORLD_PREFIX_SIZE ||
        !vx_key_part(key, 0, VX_WORLD_NUMBER_SIZE, &world) || world == 0 ||
        !vx_table_is_per_world(key.data[VX_WORLD_NUMBER_SIZE]))
        return (vx_world_key){0, table, key};
    return (vx_world_key){(uint32_t)world,
                          key.data[VX_WORLD_NUMBER_SIZE],
                          {key.data + VX_WORLD_PREFIX_SIZE, key.size - VX_WORLD_PREFIX_SIZE}};
}

bool vx_meta_is_servers(vx_bytes key) {
    static const char *const names[] = {"format", VX_SETTINGS_RECORD, VX_BLOCK_TABLE_RECORD,
                                        VX_STAND_INS_RECORD};
    for (size_t i = 0; i < VX_COUNT(names); i++)
        if (vx_bytes_equal(key, vx_text_bytes(names[i])))
            return true;
    return false;
}

#include "world/transfer/actor_ids.h"

#include "world/level/builtin.h"
#include "world/level/record.h"
#include "world/storage/keys.h"

static vx_err read_key(vx_bytes key, vx_ivec3 *chunk, uint64_t *id) {
    return key.size == VX_ACTOR_KEY_SIZE && vx_key_chunk(key, chunk) && vx_key_actor_id(key, id)
               ? VX_OK
               : vx_fail(VX_ERR_CORRUPT, "an actor's key means nothing");
}

vx_err vx_actor_ids_note(vx_actor_ids *ids, vx_bytes key) {
    vx_ivec3 chunk;
    uint64_t id;
    VX_TRY(read_key(key, &chunk, &id));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a number, and never followed */
    if (vx_map_put(&ids->places, vx_key_number(id), (void *)(ids->places.count + 1)))
        return vx_fail(VX_ERR_CORRUPT, "an actor is stored twice");
    return VX_OK;
}

static uint64_t new_id(const vx_actor_ids *ids, uint64_t id) {
    const uintptr_t place = (uintptr_t)vx_map_get(&ids->places, vx_key_number(id));
    return place ? ids->first + place - 1 : ids->foreign ? 0 : id;
}

/* `components` lies in `record`, where the references are replaced. See vx_write_components(). */
static vx_err replace_references(const vx_actor_ids *ids, vx_bytes components, uint8_t *record) {
    vx_reader list = vx_reader_of(components);
    while (!list.failure && vx_reader_left(&list)) {
        vx_read_blob(&list, VX_ID_SIZE);
        vx_read_varint(&list, UINT64_MAX);
        vx_reader properties = vx_reader_of(vx_read_blob(&list, SIZE_MAX));
        while (!properties.failure && vx_reader_left(&properties)) {
            vx_read_blob(&properties, SIZE_MAX);
            const uint8_t type = vx_read_u8(&properties);
            vx_reader value = vx_reader_of(vx_read_blob(&properties, SIZE_MAX));
            if (type != VX_VALUE_ACTOR || value.size < sizeof(uint64_t))
                continue;
            const uint64_t id = new_id(ids, vx_read_u64(&value));
            for (size_t i = 0; i < sizeof id; i++)
                record[(size_t)(value.data - record) + i] = (uint8_t)(id >> 8 * i);
        }
        VX_TRY(vx_reader_check(&properties));
    }
    return vx_reader_check(&list);
}

static vx_err rewrite(const vx_actor_ids *ids, vx_ivec3 chunk, vx_writer *value) {
    vx_saved_actor saved;
    VX_TRY(vx_read_actor(vx_writer_bytes(value), &saved));
    if (!vx_i3_equal(saved.motion.position.chunk, chunk))
        return vx_fail(VX_ERR_CORRUPT, "it stands in another chunk");
    if (strcmp(saved.class_id.text, VX_PLAYER_CLASS) == 0)
        return vx_fail(VX_ERR_CORRUPT, "it is a player");
    if (ids->foreign)
        value->size = saved.size_without_blame;
    return replace_references(ids, saved.components, value->data);
}

vx_err vx_actor_ids_apply(const vx_actor_ids *ids, const vx_record *record, vx_slice *slice) {
    vx_ivec3 chunk;
    uint64_t id;
    VX_TRY(read_key(record->key, &chunk, &id));
    vx_writer value = {0};
    vx_write_raw(&value, record->value.data, record->value.size);
    const vx_err err = rewrite(ids, chunk, &value);
    const vx_store_key key = vx_actor_key(chunk, new_id(ids, id));
    if (!err)
        vx_slice_add(slice, VX_TABLE_ACTORS, vx_store_key_bytes(&key), vx_writer_bytes(&value));
    vx_writer_free(&value);
    return vx_context(err, "an actor in chunk %d %d %d", chunk.x, chunk.y, chunk.z);
}

#include "world/storage/undecorated.h"

#include "core/log.h"
#include "world/storage/keys.h"
#include "world/storage/source.h"

#define DECORATORS_KEY vx_text_bytes("decorators")
#define PLACE_PREFIX "undecorated"

typedef struct place_key {
    uint8_t data[sizeof PLACE_PREFIX + VX_CHUNK_KEY_SIZE];
} place_key;

static vx_bytes key_of(place_key *key, vx_store_key place) {
    const size_t prefix = sizeof PLACE_PREFIX - 1;
    memcpy(key->data, PLACE_PREFIX, prefix);
    memcpy(key->data + prefix, place.data, place.size);
    return (vx_bytes){key->data, prefix + place.size};
}

#define REGION_KEY(region) key_of(&(place_key){0}, vx_region_key(region))
#define CHUNK_KEY(chunk) key_of(&(place_key){0}, vx_chunk_key(chunk))

static void read_words(vx_reader *reader, uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        words[i] = vx_read_varint(reader, UINT64_MAX);
}

static void write_words(vx_writer *writer, const uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        vx_write_varint(writer, words[i]);
}

static void put(vx_store *store, vx_bytes key, vx_writer *value) {
    vx_store_put(store, VX_TABLE_META, key, vx_writer_bytes(value));
    vx_writer_free(value);
}

static vx_err decode_region(vx_bytes value, vx_undecorated *undecorated) {
    vx_reader reader = vx_reader_of(value);
    read_words(&reader, undecorated->edited.words, VX_COUNT(undecorated->edited.words));
    for (uint64_t left = vx_read_varint(&reader, value.size); left > 0 && !reader.failure; left--) {
        vx_missed_passes missed = {0};
        vx_read_string(&reader, missed.mod.text, sizeof missed.mod.text);
        read_words(&reader, missed.chunks.words, VX_COUNT(missed.chunks.words));
        vx_array_push(&undecorated->mods, missed);
    }
    return vx_reader_check(&reader);
}

vx_err vx_undecorated_read(vx_store *store, vx_ivec3 region, vx_undecorated *undecorated) {
    vx_writer value = {0};
    vx_err err = vx_store_get(store, VX_TABLE_META, REGION_KEY(region), &value);
    if (!err)
        err = decode_region(vx_writer_bytes(&value), undecorated);
    vx_writer_free(&value);
    if (!vx_is_damage(err))
        return err;
    if (err != VX_ERR_NOT_FOUND)
        vx_log_error("region %d %d %d may stay undecorated: %s", region.x, region.y, region.z,
                     vx_error_message());
    vx_array_free(&undecorated->mods);
    *undecorated = (vx_undecorated){0};
    return VX_OK;
}

void vx_undecorated_write(vx_store *store, vx_ivec3 region, const vx_undecorated *undecorated) {
    if (!undecorated->mods.count) {
        vx_store_delete(store, VX_TABLE_META, REGION_KEY(region));
        return;
    }
    vx_writer value = {0};
    write_words(&value, undecorated->edited.words, VX_COUNT(undecorated->edited.words));
    vx_write_varint(&value, undecorated->mods.count);
    VX_EACH (missed, &undecorated->mods) {
        vx_write_string(&value, missed->mod.text);
        write_words(&value, missed->chunks.words, VX_COUNT(missed->chunks.words));
    }
    put(store, REGION_KEY(region), &value);
}

bool vx_undecorated_has(const vx_undecorated *undecorated, unsigned index) {
    VX_EACH (missed, &undecorated->mods)
        if (vx_chunk_set_has(&missed->chunks, index))
            return true;
    return false;
}

static vx_err decode_edited(vx_bytes value, size_t type_count, vx_edited_blocks *edited) {
    vx_reader reader = vx_reader_of(value);
    read_words(&reader, edited->bits, VX_COUNT(edited->bits));
    const vx_bytes encoded = vx_read_blob(&reader, VX_VOXELS_MAX_ENCODED);
    VX_TRY(vx_reader_check(&reader));
    return vx_voxels_decode(encoded, type_count, &edited->originals);
}

vx_err vx_edited_blocks_read(vx_store *store, vx_ivec3 chunk, size_t type_count,
                             vx_edited_blocks *edited) {
    vx_writer value = {0};
    vx_err err = vx_store_get(store, VX_TABLE_META, CHUNK_KEY(chunk), &value);
    if (!err)
        err = decode_edited(vx_writer_bytes(&value), type_count, edited);
    vx_writer_free(&value);
    return err;
}

void vx_edited_blocks_write(vx_store *store, vx_ivec3 chunk, const vx_edited_blocks *edited) {
    vx_writer value = {0};
    write_words(&value, edited->bits, VX_COUNT(edited->bits));
    const size_t begun = vx_write_begin_blob(&value);
    vx_voxels_encode(&edited->originals, &value);
    vx_write_end_blob(&value, begun);
    put(store, CHUNK_KEY(chunk), &value);
}

void vx_edited_blocks_delete(vx_store *store, vx_ivec3 chunk) {
    vx_store_delete(store, VX_TABLE_META, CHUNK_KEY(chunk));
}

bool vx_is_edited_blocks_key(vx_bytes key) {
    const size_t prefix = sizeof PLACE_PREFIX - 1;
    return key.size == prefix + VX_CHUNK_KEY_SIZE && memcmp(key.data, PLACE_PREFIX, prefix) == 0;
}

static vx_err decode_names(vx_bytes value, vx_decorator_names *mods) {
    vx_reader reader = vx_reader_of(value);
    for (uint64_t left = vx_read_varint(&reader, value.size); left > 0 && !reader.failure; left--) {
        vx_decorator_name name = {0};
        vx_read_string(&reader, name.text, sizeof name.text);
        vx_array_push(mods, name);
    }
    return vx_reader_check(&reader);
}

vx_err vx_decorating_mods_read(vx_store *store, vx_decorator_names *mods) {
    vx_writer value = {0};
    vx_err err = vx_store_get(store, VX_TABLE_META, DECORATORS_KEY, &value);
    if (!err)
        err = decode_names(vx_writer_bytes(&value), mods);
    vx_writer_free(&value);
    if (!vx_is_damage(err))
        return err;
    if (err != VX_ERR_NOT_FOUND)
        vx_log_error("the list of mods that decorate is begun anew: %s", vx_error_message());
    vx_array_free(mods);
    return VX_OK;
}

void vx_decorating_mods_write(vx_store *store, const vx_decorator_names *mods) {
    vx_writer value = {0};
    vx_write_varint(&value, mods->count);
    VX_EACH (name, mods)
        vx_write_string(&value, name->text);
    put(store, DECORATORS_KEY, &value);
}

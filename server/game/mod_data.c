#include "server/game/mod_data.h"

#include <xxhash.h>

#include "core/id.h"
#include "core/log.h"
#include "world/storage/keys.h"

/* A record's key is the owner's number, then MOD:KEY. */
enum { OWNER_SIZE = 8, NAME_SIZE = VX_NAMESPACE_SIZE + 1 + VX_MAX_DATA_KEY };

static size_t cost(const char *key, const char *value) {
    return VX_DATA_OVERHEAD + strlen(key) + (value ? strlen(value) : 0);
}

static void free_entry(vx_data_entry *entry) {
    free(entry->value);
    free(entry);
}

static void forget(vx_data_bucket *bucket, const char *key) {
    vx_data_entry *entry = vx_text_index_remove(&bucket->entries, key);
    if (!entry)
        return;
    bucket->bytes -= cost(entry->key, entry->value);
    free_entry(entry);
}

/* Takes over `value`. The key must be new. */
static void remember(vx_data_bucket *bucket, const char *key, char *value) {
    vx_data_entry *entry = vx_alloc(1, sizeof *entry + strlen(key) + 1);
    entry->value = value;
    memcpy(entry->key, key, strlen(key) + 1);
    bucket->bytes += cost(key, value);
    vx_text_index_add(&bucket->entries, entry->key, entry);
}

vx_data_bucket *vx_mod_data_bucket(vx_mod_data *data, const char *mod) {
    vx_key key = vx_key_string(mod);
    if (!vx_map_get(&data->buckets, key))
        vx_map_put(&data->buckets, key, VX_NEW(vx_data_bucket));
    return vx_map_get(&data->buckets, key);
}

static vx_err read_record(void *user, const vx_record *record) {
    char name[NAME_SIZE + 1] = "";
    if (record->key.size > OWNER_SIZE)
        memcpy(name, record->key.data + OWNER_SIZE,
               VX_MIN(record->key.size - OWNER_SIZE, NAME_SIZE));
    char *colon = strchr(name, ':');
    if (!colon || OWNER_SIZE + strlen(name) != record->key.size)
        return VX_OK;
    vx_reader reader = vx_reader_of(record->value);
    vx_bytes text = vx_read_blob(&reader, VX_MAX_DATA_VALUE);
    bool damaged = record->damage || vx_reader_check(&reader);
    if (damaged)
        vx_log_error("the stored value %s is damaged, and is kept as it is: %s", name,
                     vx_error_message());
    *colon = '\0';
    remember(vx_mod_data_bucket(user, name), colon + 1,
             damaged ? NULL : vx_format("%.*s", (int)text.size, (const char *)text.data));
    return VX_OK;
}

vx_err vx_mod_data_read(vx_store *store, uint32_t owner, vx_mod_data *data) {
    vx_store_key prefix = vx_number_key(owner);
    return vx_store_scan(store, VX_TABLE_MOD_DATA, vx_store_key_bytes(&prefix), OWNER_SIZE,
                         read_record, data);
}

void vx_mod_data_free(vx_mod_data *data) {
    VX_MAP_EACH (each, &data->buckets) {
        vx_data_bucket *bucket = each->value;
        vx_text_cursor cursor = {0};
        for (vx_data_entry *entry; (entry = vx_text_index_next(&bucket->entries, &cursor));)
            free_entry(entry);
        vx_text_index_free(&bucket->entries);
        free(bucket);
    }
    vx_map_free(&data->buckets);
}

static void write_record(const vx_data_place *place, const char *key, const char *value) {
    vx_writer record = {0};
    vx_write_raw(&record, vx_number_key(place->owner).data, OWNER_SIZE);
    vx_write_raw(&record, place->mod, strlen(place->mod));
    vx_write_u8(&record, ':');
    vx_write_raw(&record, key, strlen(key));
    size_t key_size = record.size;
    if (value) {
        vx_write_string(&record, value);
        vx_store_put(place->store, VX_TABLE_MOD_DATA, (vx_bytes){record.data, key_size},
                     (vx_bytes){record.data + key_size, record.size - key_size});
    } else {
        vx_store_delete(place->store, VX_TABLE_MOD_DATA, vx_writer_bytes(&record));
    }
    vx_writer_free(&record);
}

vx_err vx_mod_data_put(const vx_data_place *place, const char *key, const char *value) {
    vx_data_bucket *bucket = place->bucket;
    vx_data_entry *old = vx_text_index_get(&bucket->entries, key);
    if (value ? old && old->value && strcmp(old->value, value) == 0 : !old)
        return VX_OK;
    size_t before = old ? cost(key, old->value) : 0, after = value ? cost(key, value) : 0;
    if (value && strlen(value) > VX_MAX_DATA_VALUE)
        return vx_fail(VX_ERR_LIMIT, "the value of \"%s\" is over %d bytes", key,
                       VX_MAX_DATA_VALUE);
    if (after > before && bucket->bytes - before + after > place->max_bytes)
        return vx_fail(VX_ERR_LIMIT, "\"%s\" does not fit: this storage holds %zu bytes at most",
                       key, place->max_bytes);
    if (!value) {
        forget(bucket, key);
    } else if (old) {
        free(old->value);
        old->value = vx_copy_string(value);
        bucket->bytes = bucket->bytes - before + after;
    } else {
        remember(bucket, key, vx_copy_string(value));
    }
    write_record(place, key, value);
    bucket->history = XXH3_64bits_withSeed(value, value ? strlen(value) : 0,
                                           bucket->history + vx_key_string(key).low);
    return VX_OK;
}

void vx_mod_data_write_digest(const vx_mod_data *data, vx_writer *out) {
    VX_MAP_EACH (entry, &data->buckets)
        vx_write_u64(out, ((const vx_data_bucket *)entry->value)->history);
}

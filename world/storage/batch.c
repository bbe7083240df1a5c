#include "world/storage/batch.h"

#include "world/storage/keys.h"
#include "world/storage/place.h"

/* What a write costs in the allocator and the map, beyond its own bytes. */
enum { WRITE_OVERHEAD = 96 };

vx_pending *vx_pending_create(vx_bytes key, vx_bytes value, bool deletes) {
    VX_ASSERT(key.size > 0 && key.size <= VX_STORE_MAX_KEY);
    vx_pending *pending = vx_alloc(1, sizeof *pending + key.size + value.size);
    pending->key_size = key.size;
    pending->value_size = value.size;
    pending->deletes = deletes;
    memcpy(pending->bytes, key.data, key.size);
    if (value.size > 0)
        memcpy(pending->bytes + key.size, value.data, value.size);
    return pending;
}

int vx_compare_keys(vx_bytes a, vx_bytes b) {
    size_t shared = VX_MIN(a.size, b.size);
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static int compare_pending(const void *a, const void *b) {
    return vx_compare_keys(vx_pending_key(*(vx_pending *const *)a),
                           vx_pending_key(*(vx_pending *const *)b));
}

bool vx_key_in_range(vx_key_range range, vx_bytes key) {
    vx_bytes prefix = {range.first.data, range.prefix_size};
    vx_bytes start = {key.data, VX_MIN(key.size, range.prefix_size)};
    return vx_compare_keys(start, prefix) == 0 && vx_compare_keys(key, range.first) >= 0;
}

static size_t cost(const vx_pending *pending) {
    return pending ? WRITE_OVERHEAD + pending->key_size + pending->value_size : 0;
}

static size_t region_size(vx_table table) {
    return vx_table_prefix_size(table) + VX_REGION_KEY_SIZE;
}

void vx_batch_add(vx_batch *batch, vx_table table, vx_pending *pending) {
    static char present;
    if (pending->key_size >= region_size(table))
        vx_map_put(&batch->regions[table], vx_key_bytes(pending->bytes, region_size(table)),
                   &present);
    batch->bytes += cost(pending);
    vx_pending *replaced =
        vx_map_put(&batch->writes[table], vx_key_bytes(pending->bytes, pending->key_size), pending);
    batch->bytes -= cost(replaced);
    free(replaced);
}

void vx_batch_expire(vx_batch *batch, vx_table table, vx_pending *pending) {
    const vx_key prefix = vx_key_bytes(pending->bytes, vx_table_prefix_size(table));
    free(vx_map_put(&batch->expire_before[table], prefix, pending));
}

const vx_pending *vx_batch_find(const vx_batch *batch, vx_table table, vx_bytes key) {
    return vx_map_get(&batch->writes[table], vx_key_bytes(key.data, key.size));
}

void vx_batch_copy_range(const vx_batch *batch, vx_table table, vx_key_range range,
                         vx_batch *copies) {
    if (range.prefix_size >= region_size(table) &&
        !vx_map_get(&batch->regions[table], vx_key_bytes(range.first.data, region_size(table))))
        return;
    VX_MAP_EACH (entry, &batch->writes[table]) {
        const vx_pending *pending = entry->value;
        vx_bytes key = vx_pending_key(pending);
        if (vx_key_in_range(range, key))
            vx_batch_add(copies, table,
                         vx_pending_create(key, vx_pending_value(pending), pending->deletes));
    }
}

void vx_batch_list(const vx_batch *batch, vx_table table, vx_pending_list *list) {
    VX_MAP_EACH (entry, &batch->writes[table])
        vx_array_push(list, entry->value);
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(vx_pending *), compare_pending);
}

void vx_batch_merge(vx_batch *older, vx_batch *newer) {
    if (older->bytes == 0) {
        vx_batch_free(older);
        *older = *newer;
    } else {
        for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
            VX_MAP_EACH (entry, &newer->writes[table])
                vx_batch_add(older, table, entry->value);
            vx_map_free(&newer->writes[table]);
            vx_map_free(&newer->regions[table]);
            VX_MAP_EACH (entry, &newer->expire_before[table])
                vx_batch_expire(older, table, entry->value);
            vx_map_free(&newer->expire_before[table]);
        }
    }
    *newer = (vx_batch){0};
}

void vx_batch_free(vx_batch *batch) {
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        VX_MAP_EACH (entry, &batch->writes[table])
            free(entry->value);
        vx_map_free(&batch->writes[table]);
        vx_map_free(&batch->regions[table]);
        VX_MAP_EACH (entry, &batch->expire_before[table])
            free(entry->value);
        vx_map_free(&batch->expire_before[table]);
    }
    *batch = (vx_batch){0};
}

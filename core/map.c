#include "core/map.h"

#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

vx_key vx_key_bytes(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (vx_key){hash.low64, hash.high64};
}

vx_key vx_key_string(const char *text) {
    return vx_key_bytes(text, strlen(text));
}

/* The key's entry, or the free one where it belongs. */
static vx_map_entry *probe(const vx_map *map, vx_key key) {
    for (size_t i = vx_map_home(map, key);; i = (i + 1) & (map->capacity - 1)) {
        vx_map_entry *entry = &map->entries[i];
        if (!entry->value || (entry->key.low == key.low && entry->key.high == key.high))
            return entry;
    }
}

static void grow(vx_map *map) {
    vx_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->entries = vx_alloc(map->capacity, sizeof *map->entries);
    VX_MAP_EACH (entry, &old)
        *probe(map, entry->key) = *entry;
    free(old.entries);
}

void *vx_map_put(vx_map *map, vx_key key, void *value) {
    VX_ASSERT(value);
    if (map->count * 2 >= map->capacity)
        grow(map);
    vx_map_entry *entry = probe(map, key);
    void *old = entry->value;
    *entry = (vx_map_entry){key, value};
    map->count += !old;
    return old;
}

void *vx_map_remove(vx_map *map, vx_key key) {
    if (map->count == 0)
        return NULL;
    vx_map_entry *found = probe(map, key);
    void *old = found->value;
    if (!old)
        return NULL;
    /* Later entries move back into the gap, so that churn leaves no tombstones. */
    size_t mask = map->capacity - 1, gap = (size_t)(found - map->entries);
    for (size_t i = (gap + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        if (((i - vx_map_home(map, map->entries[i].key)) & mask) >= ((i - gap) & mask)) {
            map->entries[gap] = map->entries[i];
            gap = i;
        }
    }
    map->entries[gap].value = NULL;
    map->count--;
    return old;
}

void vx_map_clear(vx_map *map) {
    if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void vx_map_free(vx_map *map) {
    free(map->entries);
    *map = (vx_map){0};
}

/* A hash map from small keys to non-NULL pointers, in one flat array. All zeroes is an empty one.
 * The order of iteration depends only on the calls made, never on addresses. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

typedef struct vx_key {
    uint64_t low, high;
} vx_key;

typedef struct vx_map_entry {
    vx_key key;
    void *value; /* NULL in a free entry */
} vx_map_entry;

typedef struct vx_map {
    vx_map_entry *entries;
    size_t count, capacity; /* the capacity is zero or a power of two */
} vx_map;

static inline vx_key vx_key_number(uint64_t number) {
    return (vx_key){number, 0};
}

static inline vx_key vx_key_ivec3(vx_ivec3 at) {
    return (vx_key){(uint32_t)at.x | (uint64_t)(uint32_t)at.y << 32, (uint32_t)at.z};
}

static inline vx_ivec3 vx_ivec3_of_key(vx_key key) {
    return vx_i3((int32_t)(uint32_t)key.low, (int32_t)(key.low >> 32), (int32_t)key.high);
}

/* A 128-bit hash stands in for the bytes themselves. */
vx_key vx_key_bytes(const void *data, size_t size);
vx_key vx_key_string(const char *text);

static inline size_t vx_map_home(const vx_map *map, vx_key key) {
    uint64_t hash = key.low * 0x9e3779b97f4a7c15u + key.high * 0xc2b2ae3d27d4eb4fu;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9u;
    return (size_t)(hash >> 32) & (map->capacity - 1);
}

static inline void *vx_map_get(const vx_map *map, vx_key key) {
    if (map->count == 0)
        return NULL;
    for (size_t i = vx_map_home(map, key);; i = (i + 1) & (map->capacity - 1)) {
        const vx_map_entry *entry = &map->entries[i];
        if (!entry->value || (entry->key.low == key.low && entry->key.high == key.high))
            return entry->value;
    }
}

/* Both return the value that the key had, or NULL. */
void *vx_map_put(vx_map *map, vx_key key, void *value);
void *vx_map_remove(vx_map *map, vx_key key);
/* Empties the map and keeps its memory. */
void vx_map_clear(vx_map *map);
/* Leaves the values alone. */
void vx_map_free(vx_map *map);

/* The first entry in use at or after `from`, or NULL. */
static inline vx_map_entry *vx_map_next(const vx_map *map, size_t from) {
    for (size_t i = from; i < map->capacity; i++)
        if (map->entries[i].value)
            return &map->entries[i];
    return NULL;
}

/* The map must not change meanwhile. */
#define VX_MAP_EACH(entry, map)                            \
    for (vx_map_entry *entry = vx_map_next(map, 0); entry; \
         entry = vx_map_next(map, (size_t)(entry - (map)->entries) + 1))

/* Files small numbers under cubes of space. It is filled afresh for each step, and allocates only
 * when it has to grow. All zeroes is one that has not been reset yet. */
#pragma once

#include "core/array.h"
#include "core/vec.h"

typedef struct vx_cell_link {
    uint32_t item;
    uint32_t next; /* the link filed before it in the same cell, or 0 */
} vx_cell_link;

typedef struct vx_cell_slot {
    uint32_t key, newest;
} vx_cell_slot;

/* Two cells very rarely share a chain, so users check real positions too. */
typedef struct vx_cell_table {
    VX_ARRAY(vx_cell_slot) slots; /* a power of two, at most half full */
    VX_ARRAY(vx_cell_link) links; /* the first is unused */
} vx_cell_table;

/* Empties it, and makes room for `filings` calls of vx_cell_table_add(). */
static inline void vx_cell_table_reset(vx_cell_table *table, size_t filings) {
    size_t size = 16;
    while (size < 2 * filings)
        size *= 2;
    vx_array_reserve(&table->slots, size);
    memset(table->slots.items, 0, size * sizeof(vx_cell_slot));
    table->slots.count = size;
    vx_array_reserve(&table->links, filings + 1);
    table->links.count = 1;
}

static inline uint32_t vx_cell_key(vx_ivec3 cell) {
    uint64_t sum = (uint64_t)cell.x * 0x9e3779b97f4a7c15u + (uint64_t)cell.y * 0xc2b2ae3d27d4eb4fu +
                   (uint64_t)cell.z * 0xd6e8feb86659fd93u;
    return (uint32_t)(sum >> 32);
}

static inline vx_cell_slot *vx_cell_table_slot(const vx_cell_table *table, uint32_t key) {
    size_t index = (uint64_t)key * table->slots.count >> 32;
    while (table->slots.items[index].newest && table->slots.items[index].key != key)
        index = (index + 1) & (table->slots.count - 1);
    return &table->slots.items[index];
}

/* The cell's newest link, or 0. */
static inline uint32_t vx_cell_table_find(const vx_cell_table *table, vx_ivec3 cell) {
    return vx_cell_table_slot(table, vx_cell_key(cell))->newest;
}

/* Returns what vx_cell_table_find() would have before. */
static inline uint32_t vx_cell_table_add(vx_cell_table *table, vx_ivec3 cell, uint32_t item) {
    uint32_t key = vx_cell_key(cell);
    vx_cell_slot *slot = vx_cell_table_slot(table, key);
    uint32_t older = slot->newest;
    *slot = (vx_cell_slot){key, (uint32_t)table->links.count};
    table->links.items[table->links.count++] = (vx_cell_link){item, older};
    return older;
}

static inline void vx_cell_table_free(vx_cell_table *table) {
    vx_array_free(&table->slots);
    vx_array_free(&table->links);
}

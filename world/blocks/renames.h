/* Former identifiers of blocks and items. Nothing that is stored is rewritten for a rename: names
 * and numbers are translated as they are read. */
#pragma once

#include "core/array.h"
#include "core/buffer.h"
#include "core/id.h"
#include "core/map.h"

enum {
    VX_MAX_RENAMES = 16384, /* those that are declared and those that are remembered, together */
    VX_MAX_RENAME_CHAIN = 64,
};

typedef struct vx_rename {
    vx_id from, to;
    bool takes_data; /* the data and timer that the mod of `from` kept on a block change mods too */
} vx_rename;

/* All zeroes is an empty one. Once the mods are loaded, no `to` is a `from`. */
typedef struct vx_rename_table {
    VX_ARRAY(vx_rename *) all;
    vx_map by_from;
} vx_rename_table;

static inline vx_rename *vx_rename_of(const vx_rename_table *table, const char *from) {
    return table && table->all.count ? vx_map_get(&table->by_from, vx_key_string(from)) : NULL;
}

/* What `id` was renamed to, or else `id`. `table` may be NULL. */
static inline const vx_id *vx_renamed(const vx_rename_table *table, const vx_id *id) {
    const vx_rename *rename = vx_rename_of(table, id->text);
    return rename ? &rename->to : id;
}

/* Replaces any with the same `from`. */
void vx_rename_table_put(vx_rename_table *table, const vx_rename *rename);
void vx_rename_table_free(vx_rename_table *table);

typedef struct vx_renames {
    vx_rename_table blocks;
    vx_rename_table items; /* with those of blocks */
    vx_map data_takers;    /* derived by vx_renames_index() */
} vx_renames;

void vx_renames_free(vx_renames *renames);
void vx_renames_copy(vx_renames *to, const vx_renames *from);
/* After the tables have changed. */
void vx_renames_index(vx_renames *renames);
/* Whether what `mod` keeps on a block of that type belongs to the type's own mod now. */
bool vx_renames_take_data(const vx_renames *renames, const vx_id *block, const char *mod);

void vx_write_renames(vx_writer *writer, const vx_renames *renames);
/* Trusts nothing. Adds to `renames`. */
void vx_read_renames(vx_reader *reader, vx_renames *renames);

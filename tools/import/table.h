/* The table that maps other programs' names and colours to blocks. docs/modding/import.md has the
 * format of its files. */
#pragma once

#include "core/json.h"
#include "import/turn.h"
#include "world/blocks/block.h"

enum {
    VX_IMPORT_MAX_RULES = 16384 /* patterns and colours, in all files */,
    VX_IMPORT_MAX_FORMS = 16
};

typedef VX_ARRAY(vx_import_state) vx_import_patterns; /* whose names and values are globs */

typedef struct vx_import_form {
    vx_key name;
    uint16_t type;
} vx_import_form;

typedef struct vx_import_rule {
    vx_import_patterns patterns;
    /* A material's blocks. In a rule for names they are the forms to ask for, the best first; if
     * there are none, `type` holds. */
    VX_ARRAY(vx_import_form) forms;
    uint16_t type;
    vx_import_turn turn;
    int orientation;
    bool guess;
} vx_import_rule;

typedef struct vx_import_colour {
    uint32_t colour;
    vx_import_finish finish;
    uint16_t type;
} vx_import_colour;

typedef VX_ARRAY(vx_import_rule) vx_import_rules;

/* All zeroes but `types` is an empty one. */
typedef struct vx_import_table {
    const vx_block_types *types;
    vx_import_rules names, materials;
    VX_ARRAY(vx_import_colour) colours;
    size_t size;       /* patterns and colours */
    uint16_t fallback; /* for what nothing matches */
    bool has_fallback;
} vx_import_table;

/* Adds a file's rules after those that are there, which win. Its bare identifiers are `mod`'s.
 * After a failure the table can only be freed. */
vx_err vx_import_table_add(vx_import_table *table, const vx_json *root, const char *mod);
void vx_import_table_free(vx_import_table *table);

typedef struct vx_import_match {
    vx_block block;
    bool guessed;
} vx_import_match;

vx_import_match vx_import_table_match(const vx_import_table *table, const vx_import_state *state);

#define VX_IMPORT_FINISH_WORDS "plain", "glass", "emissive"

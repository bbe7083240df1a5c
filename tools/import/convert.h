/* From a model and a table to the text of level files. */
#pragma once

#include "import/table.h"
#include "world/level/level_file.h"

typedef struct vx_import_guess {
    char *source; /* a name, or a colour with its finish */
    uint16_t type;
    size_t count;
} vx_import_guess;

typedef struct vx_import_part {
    vx_level_box box;
    vx_writer text;
} vx_import_part;

typedef struct vx_import_result {
    VX_ARRAY(vx_import_part) parts;
    VX_ARRAY(vx_import_guess) guesses; /* the commonest first */
    size_t blocks;                     /* other than air */
} vx_import_result;

/* Each part loads at any place. If one level cannot hold the model, this makes several with
 * `split`, and otherwise fails with VX_ERR_LIMIT. Free the result after a failure too. */
vx_err vx_import_convert(const vx_import_model *model, const vx_import_table *table, bool split,
                         vx_import_result *result);
void vx_import_result_free(vx_import_result *result);

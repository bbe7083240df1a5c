/* The record of which types are concealed as which, so that they stay so while their mod is
 * missing. Main thread only. */
#pragma once

#include "world/blocks/block.h"
#include "world/storage/store.h"

typedef struct vx_saved_stand_ins {
    vx_writer value;   /* as the store has it */
    uint32_t revision; /* of the types, when they were last compared with it */
} vx_saved_stand_ins;

/* For types that have just been reserved. A damaged record is logged, and begun anew. */
vx_err vx_stand_ins_read(vx_saved_stand_ins *saved, vx_store *store, vx_block_types *types);
/* Puts the record if it has changed. */
void vx_stand_ins_write(vx_saved_stand_ins *saved, vx_store *store, const vx_block_types *types);

/* The reading of an exported world's file. Private to this folder. */
#pragma once

#include "server/worlds/operation.h"
#include "server/worlds/world_path.h"

enum {
    VX_MAX_EXPORTS = 256,               /* in the folder; past this, one can only be replaced */
    VX_MAX_RECORDED_IMPORT = 256 << 20, /* a recording holds the whole file */
};

typedef struct vx_import vx_import;

vx_err vx_import_create(const vx_worlds *worlds, vx_world_path file, vx_import **import);
/* VX_ERR_NOT_LOADED asks for another call in the next step. Not again after any other answer. */
vx_err vx_import_open(vx_worlds *worlds, vx_import *import, vx_world_record *exported);
/* Once it is open. */
vx_world_job *vx_import_start(const vx_import *import, const vx_world_job_host *host, uint32_t to);
/* Accepts NULL. */
void vx_import_drop(vx_worlds *worlds, vx_import *import);

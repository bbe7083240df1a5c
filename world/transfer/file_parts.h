/* The parts of a world file. Private to this folder. */
#pragma once

#include "world/storage/parts.h"
#include "world/storage/world_list.h"
#include "world/transfer/file_limits.h"
#include "world/transfer/slice.h"

enum { VX_PART_WORLD = 1, VX_PART_MEMBERS, VX_PART_RECORDS, VX_PART_END };
enum { VX_MAX_WORLD_PART = VX_WORLD_FILE_MAX_RECORD + 2 * VX_SLICE_BYTES };

typedef struct vx_world_head {
    vx_world_record record;
    vx_save_settings settings; /* with the tick of the export */
    vx_bytes block_table;      /* points into `content` */
} vx_world_head;

/* Goes to the start of the file, and reads its first part into `content`. */
vx_err vx_world_head_read(vx_parts *parts, int descriptor, const char *name, vx_writer *content,
                          vx_world_head *head);

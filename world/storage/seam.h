/* A region's seam as part of its record. */
#pragma once

#include "world/terrain/generator.h"

void vx_seam_write(vx_writer *writer, const vx_seam *seam);
/* Leaves its generators NULL. */
void vx_seam_read(vx_reader *reader, vx_seam *seam);
/* `seam` lists all explored neighbours of a region that will have `recipe`. Returns that region's
 * rank, and keeps the neighbours of a lower one, unless they all share its recipe. */
uint32_t vx_seam_settle(vx_seam *seam, uint64_t recipe);

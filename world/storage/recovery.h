/* Brings the stored chunks up to date after a crash. */
#pragma once

#include "world/storage/journal.h"
#include "world/storage/source.h"

/* Replays the journal from its checkpoint, into the open batch. A chunk may have some of the
 * changes already: they set blocks to values, in order, so applying them twice does no harm. */
vx_err vx_recover(vx_journal *journal, vx_source *source, const vx_block_types *types);

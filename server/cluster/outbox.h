/* The outbox: numbered operations that are stored in the same commit as their local effect, sent in
 * order once that is durable, and applied exactly once. Their numbers also show a restore. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/cluster/record_keys.h"

enum { VX_OUTBOX_MAX_OPERATIONS = 100000, VX_OUTBOX_MAX_BYTES = 256 << 20 };

/* VX_ERR_BUSY, with the reason, once the outbox is full. Ask before a change that can be refused.
 */
vx_err vx_outbox_check_room(const vx_cluster *cluster);
/* Never fails, also with the database away. It frees `params`, which may be NULL, and has this step
 * end with a commit. `kind` is one of a part's operations. Returns the operation's number. */
uint64_t vx_outbox_post(vx_cluster *cluster, const vx_cluster_operation *kind, vx_writer *params);
/* Posts an operation that does nothing. Call it after a request whose loss in a restore of the
 * database must be noticed. */
uint64_t vx_outbox_mark(vx_cluster *cluster);

/* Every operation up to this number is in the database. Numbers never go back, and a request that
 * is asked from now on sees their effects. */
uint64_t vx_outbox_applied(const vx_cluster *cluster);
/* The latest number. The outbox is empty if that has been applied. */
uint64_t vx_outbox_posted(const vx_cluster *cluster);

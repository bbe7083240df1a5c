/* The hash of the simulation's state, which a replay must arrive at too. Each step adds all its
 * block changes, and a share of the actors and chunks, so that it costs little. */
#pragma once

#include "core/buffer.h"
#include "server/sessions/sessions.h"

typedef enum vx_digest_part {
    VX_DIGEST_EDITS,
    VX_DIGEST_CHUNKS,
    VX_DIGEST_ACTORS,
    VX_DIGEST_DATA,
    VX_DIGEST_PARTS
} vx_digest_part;

enum { VX_DIGEST_STEPS = 16 }; /* between two hashes on the tape */

/* Set the first two members, and zero the rest. */
typedef struct vx_digest {
    vx_worlds *worlds;
    const vx_sessions *sessions;
    uint64_t parts[VX_DIGEST_PARTS];
    size_t next_chunk[VX_MAX_LOADED_WORLDS]; /* by slot */
    uint64_t checks;                         /* hashes that a replay has found right */
    bool off;                                /* a replay sets this, for good */
} vx_digest;

/* Adds one step to the hash. Both functions record the hash, or fail a replay whose recorded hash
 * differs. They do nothing without a tape. */
void vx_digest_step(vx_digest *digest);
/* Adds every loaded actor and chunk to the hash. */
void vx_digest_all(vx_digest *digest);

uint64_t vx_digest_value(const vx_digest *digest);

/* A saved world: its store, settings and journal. The root is world 0, and also holds what is the
 * server's: the database, the block table and the counters. Main thread only.
 *
 * Start:     vx_save_open, load the mods, build the recipe, vx_loader_create.
 * Each step: vx_pool_poll, vx_loader_step, any puts of the host's own, vx_save_commit; then tell
 *            authors about the batches that vx_store_poll() calls durable.
 * Stop:      one last vx_loader_step, vx_loader_flush_some, vx_loader_destroy, vx_save_close. */
#pragma once

#include "world/blocks/block.h"
#include "world/storage/clock.h"
#include "world/storage/store.h"

typedef struct vx_save vx_save;

/* The host changes these in place, and the next commit saves them. The tick, the three counters and
 * the clock are the server's, and mean something only in the root's. */
typedef struct vx_save_settings {
    uint64_t seed;
    vx_id terrain;
    uint64_t tick;               /* saved along with other changes, and at the close */
    uint64_t next_actor_id;      /* starts at 1 */
    uint32_t next_player_number; /* starts at 1; the author of a player's edits */
    uint32_t last_world_number;
    bool has_spawn;
    vx_pos spawn;
    bool spawn_chosen;      /* by a mod, and not by the generator */
    bool spawn_unprotected; /* as that mod asked */
    vx_ivec3 landing;       /* blocks from the spawn to where the latest player started */
    vx_world_clock clock;   /* saved as the tick is */
} vx_save_settings;

vx_err vx_save_settings_decode(vx_bytes bytes, vx_save_settings *settings);
/* Replaces the content of `writer`. */
void vx_save_settings_encode(vx_writer *writer, const vx_save_settings *settings);

/* Reserves the types of a block table's record in fresh `types`, and adds its renames. */
vx_err vx_block_table_decode(vx_bytes bytes, vx_block_types *types);

typedef struct vx_save_def {
    vx_store_def store;
    vx_block_types *types; /* fresh; it gets the world's numbers, and must outlive the save */
    uint64_t seed;         /* for a new world */
    vx_id terrain;         /* for a new world */
} vx_save_def;

vx_save_def vx_save_def_default(void);

/* A new world is written by its first commit, so a start that fails before then fixes no seed. */
vx_err vx_save_open(const vx_save_def *def, vx_save **save);
/* Commits, then closes as vx_store_close() does. The save is gone even if it fails. */
vx_err vx_save_close(vx_save *save);
/* Closes without committing, for a start that failed. */
void vx_save_abandon(vx_save *save);

/* `seed` and `terrain` are for a world that has no settings yet. Number 0 gives the root itself. A
 * world is open at most once, and is closed before the root. */
vx_err vx_save_open_world(vx_save *root, uint32_t number, uint64_t seed, const vx_id *terrain,
                          vx_save **save);
/* Puts its settings in the open batch. Does nothing for the root. */
void vx_save_close_world(vx_save *save);
vx_save *vx_save_root(vx_save *save);

bool vx_save_is_new(const vx_save *save);
vx_save_settings *vx_save_settings_of(vx_save *save);
/* For the host's own tables, and for vx_store_poll(). */
vx_store *vx_save_store(vx_save *save);

/* vx_store_commit(), with the block table and each open world's settings if they changed. Call it
 * only between steps, after vx_loader_step(): what it closes is the cut that a crash returns to. */
uint64_t vx_save_commit(vx_save *save);

struct vx_journal *vx_save_journal(vx_save *save);

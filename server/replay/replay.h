/* Runs a recording again, as the host of a server without a clock or a network. */
#pragma once

#include "core/memory.h"
#include "server/server.h"

typedef struct vx_replay_summary {
    char release[32]; /* that recorded it */
    bool older;       /* its format is an earlier one */
    int64_t unix_ms;  /* the recorded run's date, as far as the replay has come */
    uint64_t tick, steps;
    uint64_t checks, hash;
    uint64_t bytes;      /* of the file */
    uint64_t bytes_sent; /* sealed and dropped; it is set at the end */
    bool complete;       /* the recorded server stopped in good order */
} vx_replay_summary;

typedef struct vx_replay_def {
    int descriptor; /* at the start of the recording; it is left open */
    const char *name;
    /* An empty folder. Afterwards its "user" is a user directory with the world, and its "mods" has
     * the mods. */
    const char *root;
    /* Absolute. Native code never comes from a recording, so without this no module loads. */
    const char *modules_dir;
    const char *vector_path; /* NULL for the best */
    unsigned threads, cores; /* as server.threads and server.cores */
    uint64_t until_tick;     /* 0 for the end */
    /* 0 for all. After it the world is no longer hashed, and so costs what it does in play. */
    uint64_t last_checked_tick;
    /* May be NULL. Called after each entry; an error ends the replay. */
    vx_err (*progress)(void *user, const vx_replay_summary *summary);
    void *user;
} vx_replay_def;

/* Fails at the first difference from the recorded run. `summary` is filled in whatever happens,
 * and is up to date whenever the server logs. */
vx_err vx_replay_run(const vx_replay_def *def, vx_replay_summary *summary);

/* Reads what follows the backup at the descriptor's position, and runs nothing. Yields 0 steps if
 * nothing follows. */
vx_err vx_replay_verify(int descriptor, const char *name, vx_replay_summary *summary);

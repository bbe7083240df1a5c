/* The start of a recording: the settings, the mods' files and a backup of the world. */
#pragma once

#include "core/dirs.h"
#include "server/settings/settings.h"
#include "server/tape/entries.h"
#include "world/storage/store.h"

/* What the server was started with, apart from its settings and files. */
typedef struct vx_start_entry {
    char release[32];
    int64_t unix_ms;
    uint32_t peer_slots;
    bool players_are_admins, reloads_settings;
} vx_start_entry;

typedef struct vx_recording {
    vx_tape *tape;
    char *path;
    int64_t unix_ms;
    bool created; /* the file */
} vx_recording;

/* `path` is a new file or a folder. Call these two before anything else is noted on the tape. */
vx_recording *vx_recording_create(const char *path, const vx_settings *settings,
                                  const vx_start_entry *start) VX_ALLOCATES;
vx_err vx_recording_note_files(vx_recording *recording, const vx_dirs *dirs);
/* Creates the file, and backs up into it the world, which must be unchanged. Accepts NULL. */
vx_err vx_recording_begin(vx_recording *recording, vx_store *store);
/* The file of a server that did not start is removed. Accepts NULL. */
void vx_recording_destroy(vx_recording *recording, bool started);

vx_err vx_start_entry_read(vx_reader *fields, vx_start_entry *start);
/* Takes this entry's settings into both maps; `overrides` gets those of the command line. */
vx_err vx_start_entry_settings(vx_tape *tape, vx_config *config, vx_config *overrides);

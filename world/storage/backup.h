/* A world with its server's key, settings and files as one stream; docs/internals/formats.md has
 * the format. It is written and read at the descriptor's position, and says where it ends, so more
 * can follow.
 */
#pragma once

#include "core/array.h"
#include "world/storage/snapshot.h"

#define VX_SERVER_KEY_FILE "server.key"
#define VX_SETTINGS_FILE "server.conf"
/* The folders of a user directory that a backup's files may be in. */
#define VX_BACKUP_FOLDERS "mods", "game", "levels", "modules"

enum {
    VX_BACKUP_FORMAT = 2,
    VX_BACKUP_MAX_KEY_FILE = 4096,
    VX_BACKUP_MAX_FILES = 200000,
    VX_BACKUP_MAX_NAME = 1024,
    VX_BACKUP_MAX_DEPTH = 32, /* folders in a name */
};

typedef struct vx_backup_file {
    int descriptor;
    const char *name; /* for messages */
    /* May be NULL. Told of each record as it goes by; an error ends the work. */
    vx_err (*progress)(void *user, uint64_t records_done, uint64_t records);
    void *user;
} vx_backup_file;

typedef struct vx_backup_summary {
    int64_t unix_ms;  /* when it was made */
    char release[32]; /* that made it */
    uint64_t records, bytes;
    uint64_t damaged; /* records that the world could not read either, and that go along as is */
    char first_damage[256];
    uint64_t files, settings_bytes; /* both 0 in format 1 and in a recording */
} vx_backup_summary;

typedef struct vx_backup_entry {
    char *name; /* in the backup, such as "mods/shop/main.js" */
    char *path; /* on the host */
} vx_backup_entry;

typedef VX_ARRAY(vx_backup_entry) vx_backup_entries;

/* What goes along with the world. Each may be empty. */
typedef struct vx_backup_extras {
    vx_bytes key_file, settings; /* the content of server.key and of server.conf */
    vx_backup_entries files;     /* one that is gone by its turn is left out */
} vx_backup_extras;

/* `extras` may be NULL. */
vx_err vx_backup_write(const vx_backup_file *file, const vx_snapshot *snapshot,
                       const vx_backup_extras *extras, int64_t unix_ms, vx_backup_summary *summary);

/* These trust nothing. VX_ERR_VERSION for a backup from a newer release. */
vx_err vx_backup_verify(const vx_backup_file *file, vx_backup_summary *summary);
/* Makes world/ and server.key in a user directory that has neither. A failure leaves no world. */
vx_err vx_backup_unpack(const vx_backup_file *file, const char *user_dir,
                        vx_backup_summary *summary);
/* Likewise, with server.conf and the files, in a folder that is new and empty. */
vx_err vx_backup_unpack_all(const vx_backup_file *file, const char *user_dir,
                            vx_backup_summary *summary);

/* As vx_file_check_replaceable(), but a backup with more after it, a recording, is kept too. */
vx_err vx_backup_check_replaceable(const char *path);

/* A whole world and its server's key as one stream; docs/backup.md has the format. It is written
 * and read at the descriptor's position, and says where it ends, so more can follow it. */
#pragma once

#include "world/storage/snapshot.h"

#define VX_SERVER_KEY_FILE "server.key"

enum { VX_BACKUP_FORMAT = 1, VX_BACKUP_MAX_KEY_FILE = 4096 };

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
} vx_backup_summary;

/* `key_file` is the content of server.key, and may be empty. */
vx_err vx_backup_write(const vx_backup_file *file, const vx_snapshot *snapshot, vx_bytes key_file,
                       int64_t unix_ms, vx_backup_summary *summary);

/* Both trust nothing. VX_ERR_VERSION for a backup from a newer release. */
vx_err vx_backup_verify(const vx_backup_file *file, vx_backup_summary *summary);
/* Makes world/ and server.key in a user directory that has neither. A failure leaves no world. */
vx_err vx_backup_unpack(const vx_backup_file *file, const char *user_dir,
                        vx_backup_summary *summary);

/* As vx_file_check_replaceable(), but a backup with more after it, a recording, is kept too. */
vx_err vx_backup_check_replaceable(const char *path);

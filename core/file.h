/* The thin layer over the host's files. Any thread. Messages name the path and the cause. */
#pragma once

#include "core/memory.h"

/* A whole file in memory. All zeroes is none. */
typedef struct vx_file {
    char *name;    /* the host's path, for messages */
    uint8_t *data; /* followed by a NUL that `size` does not count */
    size_t size;
} vx_file;

static inline vx_bytes vx_file_bytes(const vx_file *file) {
    return (vx_bytes){file->data, file->size};
}

void vx_file_free(vx_file *file);

/* VX_ERR_NOT_FOUND if it is missing, VX_ERR_LIMIT if it is over `max_size`. */
vx_err vx_file_read(const char *path, size_t max_size, vx_file *file);
/* Atomic and durable: after a failure or a crash the file is whole, either old or new. The folder
 * must exist. `mode` is such as 0600, less the umask. */
vx_err vx_file_write(const char *path, vx_bytes content, unsigned mode);
/* Likewise, but VX_ERR_EXISTS instead of replacing a file, even in a race between processes. */
vx_err vx_file_create(const char *path, vx_bytes content, unsigned mode);

/* These two work on a file that is open already, and leave it open. `name` is for messages. */
vx_err vx_file_read_open(int descriptor, const char *name, size_t max_size, vx_file *file);
vx_err vx_file_write_open(int descriptor, const char *name, vx_bytes content);
/* Matches the temporary files that a crash may leave beside their targets. */
#define VX_TEMPORARY_PATTERN "*.[0-9]*-[0-9]*.tmp"
/* vx_file_write() in two halves, for content that is written in between. The first returns a
 * descriptor, or -1 with errno set. The caller closes it, and always frees `*temporary`. */
int vx_file_open_temporary(const char *path, unsigned mode, char **temporary);
vx_err vx_file_publish(int descriptor, const char *temporary, const char *path);
/* From now on, the calling thread's writes past a limit on file size fail, and not the process. */
void vx_file_survive_size_limit(void);

typedef struct vx_output_kind {
    const char *what;      /* such as "a PNG" */
    const char *signature; /* that such files begin with */
    const char *extension; /* that also makes a file one; may be NULL */
} vx_output_kind;

#define VX_PNG_FILE ((vx_output_kind){"a PNG", "\x89PNG", ".png"})

/* For output to a path that a person typed, so that a slip cannot cost a world or a key.
 * VX_ERR_EXISTS if a regular file is there that is neither empty nor of that kind. */
vx_err vx_file_check_replaceable(const char *path, vx_output_kind kind);

/* Makes the folder and its missing parents. */
vx_err vx_file_make_dirs(const char *path);
/* Removes as much as it can, and follows no symbolic link. */
void vx_file_remove_tree(const char *path);
bool vx_file_exists(const char *path);
bool vx_file_is_dir(const char *path);
/* Fails with "cannot VERB PATH: " and the text of errno. */
vx_err vx_file_fail(const char *verb, const char *path);
